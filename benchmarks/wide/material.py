"""A set of tenders, with whatever it lacks made up so that every feature has something to work on."""

import random
from collections import Counter
from importlib.resources import files
from pathlib import Path

from benchmarks import corpus

GIANT, GIANT_WINS = "GIANT", 5_000
SECTORS = 10


class Material:
    def __init__(self, name):
        self.folder = Path(str(files("tenderlens") / "example" if name == "example" else name))
        self.tenders = corpus.read(self.folder, "tenders")
        self.usable = [one for one in self.tenders if one.get("published") and corpus.words_of(one)]
        if not self.usable:
            raise SystemExit(f"{self.folder} needs a tenders.csv or tenders.csv.gz with ids, titles and dates.")
        self.given = {kind: corpus.read(self.folder, kind) for kind in ("awards", "complaints")}
        self.made_up = self._missing(random.Random(0))
        self.days = sorted(one["published"][:10] for one in self.usable)
        words = Counter(word for one in self.usable for word in corpus.words_of(one) if len(word) > 5)
        self.common_words = [word for word, _ in words.most_common(50)]
        wins = Counter((one["supplier_id"], one["supplier"]) for one in self._all("awards") if one["supplier_id"])
        self.suppliers = [one for one, count in wins.items() if count >= 3 and one[0] != GIANT] or list(wins)
        self._sectors = dict(Counter(map(_kind, self.usable)).most_common(SECTORS))

    def labelled(self, pick, count):
        """Titles, with their broad category or else their buyer for a sector."""
        some = (one for one in pick.sample(self.usable, len(self.usable)) if _kind(one) in self._sectors)
        return [{"text": one["title"], "labels": [_kind(one)]} for one, _ in zip(some, range(count), strict=False)]

    def save_made_up(self, folder):
        for kind, rows in self.made_up.items():
            corpus.save(folder, kind, rows)
        return folder

    def save_sample(self, folder, count):
        """A set of its own, of so many tenders."""
        tenders = random.Random(0).sample(self.tenders, count)
        ids = {one["id"] for one in tenders}
        corpus.save(folder, "tenders", tenders)
        for kind in self.given:
            rows = [row for row in self._all(kind) if row["tender_id"] in ids]
            blank = dict.fromkeys((column for row in rows for column in row), "")
            corpus.save(folder, kind, (blank | row for row in rows))
        return folder

    def _all(self, kind):
        return self.given[kind] + self.made_up[kind]

    def _missing(self, pick):
        def award(tender, supplier):
            return {
                "tender_id": tender["id"],
                "supplier_id": supplier,
                "supplier": f"Supplier {supplier}",
                "date": tender["published"][:10],
                "value": tender.get("value", ""),
                "currency": tender.get("currency", ""),
            }

        usable, complaints = self.usable, []
        awards = [award(one, GIANT) for one in pick.sample(usable, min(GIANT_WINS, len(usable) // 4))]
        if not self.given["awards"]:
            awards += [award(one, f"S{pick.randrange(len(usable) // 10 + 1)}") for one in usable[::2]]
        if not self.given["complaints"]:
            complaints = [
                {"tender_id": one["id"], "filed": one["published"][:10], "upheld": "true"} for one in usable[::12]
            ]
        return {"awards": awards, "complaints": complaints}


def _kind(tender):
    return " ".join(["Sector", *(tender.get("category", "")[:2] or tender.get("buyer", "")).split()])
