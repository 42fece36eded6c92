"""Make a set of any size by recombining a given one. The result is fiction, for measuring only.

python benchmarks/corpus.py SET_FOLDER 1000000 NEW_FOLDER

Each new tender is a real one with the second half of its title and description from another of its category, the buyer
of a third, and a value near its own. It keeps the first one's awards. No new words come about, so the vocabulary stays
smaller than that of a real set of the same size.
"""

import argparse
import csv
import gzip
import random
import re
from collections import defaultdict
from itertools import chain
from pathlib import Path

FEWEST_PARTNERS = 30
"""A smaller category borrows from the whole set, or its few texts would come again and again."""


def read(folder, name):
    for path, opener in ((folder / f"{name}.csv.gz", gzip.open), (folder / f"{name}.csv", open)):
        if path.exists():
            csv.field_size_limit(2**30)
            with opener(path, "rt", encoding="utf-8", newline="") as file:
                return list(csv.DictReader(file))
    return []


def save(folder, name, rows):
    """The first row decides the columns. No rows, no file."""
    if first := next(rows := iter(rows), None):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            (table := csv.DictWriter(file, first)).writeheader()
            table.writerows(chain([first], rows))


def words_of(tender):
    return re.findall(r"[^\W\d_]{4,}", tender["title"].lower())


def query_for(tender, pick):
    """Two or three words of its title."""
    words = words_of(tender)
    return " ".join(pick.sample(words, min(len(words), pick.choice((2, 3)))))


def spliced(first, second):
    head, tail = first.split(), second.split()
    return " ".join(head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :])


def recombined(tenders, count, prefix="R", seed=0):
    """Each new tender, with the id of the real one that it starts from."""
    pick, by_category = random.Random(seed), defaultdict(list)
    for tender in tenders:
        by_category[tender.get("category", "")[:4]].append(tender)
    for number in range(count):
        base = pick.choice(tenders)
        kin = by_category[base.get("category", "")[:4]]
        other, third = pick.choices(kin if len(kin) >= FEWEST_PARTNERS else tenders, k=2)
        new = base | {"id": f"{prefix}{number}"}
        new |= {field: spliced(base[field], other[field]) for field in ("title", "description") if base.get(field)}
        if base.get("buyer"):
            new["buyer"] = third["buyer"]
        if base.get("reference"):
            new["reference"] = f"{prefix}-{number}"
        if base.get("value"):
            new["value"] = f"{float(base['value']) * pick.uniform(0.5, 2):.2f}"
        yield new, base["id"]


def newcomers(tenders, count, prefix):
    """Tenders that no set has, nor another prefix's newcomers."""
    return [tender for tender, _ in recombined(tenders, count, f"new-{prefix}-", seed=prefix)]


def write(source, count, target):
    tenders, awards, awards_of = read(source, "tenders"), read(source, "awards"), defaultdict(list)
    if not tenders:
        raise SystemExit(f"{source} has no tenders.csv or tenders.csv.gz.")
    for award in awards:
        awards_of[award["tender_id"]].append(award)
    target.mkdir(parents=True)
    won = []

    def noting_awards():
        for tender, base in recombined(tenders, count):
            won.extend((tender["id"], award) for award in awards_of.get(base, ()))
            yield tender

    save(target, "tenders", noting_awards())
    save(target, "awards", (award | {"tender_id": id} for id, award in won))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("target", type=Path)
    write(**vars(parser.parse_args()))
