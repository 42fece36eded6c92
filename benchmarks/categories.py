"""How right and how well calibrated category suggestions are for later tenders, and how well wrong codes are found.

Usage: python benchmarks/categories.py FOLDER...
Each FOLDER holds a tenders.csv.gz. The latest fifth of its coded tenders are held out as drafts, and one in fifty of
the others is given a code from another division.
"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from msgspec import structs

from tenderlens import sources, store
from tenderlens.progress import silent
from tenderlens.service import Tenderlens
from tenderlens.taxonomy.hierarchy import path
from tenderlens.tender import Tender

MOST_TENDERS, DRAFTS, SPOILT = 20_000, 1_000, 0.02


def codes(tender):
    return [one.code for one in path(tender.categories[0].scheme, tender.categories[0].code)]


def calibration_error(scores, right):
    """The mean gap between stated probability and share right, over ten bins."""
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, scores) - np.bincount(bins, right)).sum() / len(scores)


def suggestions(lens, drafts):
    answers = []
    for tender in drafts:
        draft = {name: value for name, value in msgspec.to_builtins(tender).items() if name != "categories"}
        draft["description"] = tender.description.replace(tender.categories[0].code, "")
        first = lens.categories.suggest(draft, limit=1).results
        answers.append((first[0].score, first[0].id in codes(tender)) if first else (0, False))
    scores, right = np.array(answers).T
    error = calibration_error(scores, right)
    return f"right {right.mean():.3f}, stated {scores.mean():.3f}, calibration error {error:.3f}"


def miscoded(lens, spoilt):
    found, cursor = [], ""
    while cursor is not None:
        page = lens.categories.miscoded(limit=100, fold=False, cursor=cursor)
        found, cursor = found + [one.id for one in page.results], page.next
    return f"{len(spoilt & set(found))} of {len(spoilt)} planted among the {len(found)} listed"


def measure(folder):
    records = sources.read(str(folder / "tenders.csv.gz"), sources.ReadOptions(), silent)
    tenders = [one for one in records if isinstance(one, Tender) and one.categories]
    tenders = list({one.reference or one.id: one for one in tenders}.values())
    tenders = sorted(tenders, key=lambda one: one.published or "")[-MOST_TENDERS:]
    past, later, chance = tenders[: len(tenders) * 4 // 5], tenders[len(tenders) * 4 // 5 :], random.Random(0)
    spoilt = set()
    for row in chance.sample(range(len(past)), int(len(past) * SPOILT)):
        if codes(other := chance.choice(past))[0] != codes(past[row])[0]:
            past[row] = structs.replace(past[row], categories=other.categories)
            spoilt.add(past[row].id)
    with TemporaryDirectory() as home, Tenderlens(home) as lens:
        store.load(lens.database, past)
        lens.reindex()
        drafts = chance.sample(later, min(DRAFTS, len(later)))
        print(f"{folder.name:22}{suggestions(lens, drafts)}; {miscoded(lens, spoilt)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for folder in parser.parse_args().folders:
        measure(folder)
