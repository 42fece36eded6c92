"""FAISS's recall@10 against exact search, for the search that `similar` makes, in an installation that is loaded.

python benchmarks/recall.py    # TENDERLENS_HOME and the other settings name the installation
"""

from collections import Counter

import numpy as np

from tenderlens.clauses import EVERYTHING, Has
from tenderlens.indexer.entry import key
from tenderlens.indexer.models import storage
from tenderlens.indexer.spaces import Space
from tenderlens.recommend.similar import METHODS
from tenderlens.service import Tenderlens

PROBES, TOP, CHUNK = 300, 10, 20_000
NARROW = 0.005
"""The narrow filter keeps one buyer: the one whose share of the tenders is nearest to this."""
TIE = 1e-6


def narrow_filter(catalogue, pick):
    sample = catalogue.facts[pick.integers(catalogue.count, size=10_000)].tolist()
    counts = Counter(key(catalogue.card(facts).hit.buyer) for facts in sample)
    return Has("buyer", (min(filter(None, counts), key=lambda buyer: abs(counts[buyer] / len(sample) - NARROW)),))


def measure(snapshot):
    """For each filter: the share of tenders that pass, and recall in FAISS's first ten and in all its candidates."""
    method, vectors, pick = METHODS["blend"], snapshot.catalogue.vectors, np.random.default_rng(0)
    space = storage.load(dict[str, Space], snapshot.generation.folder / "spaces")[method.space]
    seeds = pick.integers(snapshot.catalogue.count, size=PROBES)
    probes = [vectors.probe(row) for row in seeds]
    points = np.vstack([space.place_probe(probe) for probe in probes])
    rows = np.arange(snapshot.catalogue.count)
    placed = np.vstack([space.place(vectors.take(rows[first : first + CHUNK])) for first in rows[::CHUNK]])
    figures = {}
    for name, clause in (("no filter", EVERYTHING), ("narrow filter", narrow_filter(snapshot.catalogue, pick))):
        allowed = snapshot.selection(clause).allowed
        recalls = []
        for seed, probe, point in zip(seeds, probes, points, strict=True):
            exact = np.where(allowed, placed @ point, -np.inf)
            exact[seed] = -np.inf  # finding itself proves nothing
            tenth = np.partition(exact, -TOP)[-TOP]
            found = snapshot.nearest(method.space, probe, clause, method.neighbours, method.effort)
            right = exact[found[found != seed]] >= tenth - TIE
            recalls.append((right[:TOP].sum() / TOP, min(right.sum(), TOP) / TOP))
        figures[name] = allowed.mean(), *np.mean(recalls, 0)
    return figures


if __name__ == "__main__":
    with Tenderlens(followed=True) as lens:
        for name, (share, first, candidates) in measure(lens.snapshot()).items():
            print(f"| Recall@10, {name} ({share:.1%} pass) | {first:.3f} ({candidates:.3f} among the candidates) |")
