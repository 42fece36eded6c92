"""Time risk training beside a plain Extra Trees, and the scoring of one draft with its factors.

Usage: python benchmarks/risk.py SET_FOLDER [AS_OF]      The set needs complaints or counts of bids.
"""

import resource
import sys
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

from tenderlens import moments, sources, store
from tenderlens.progress import silent
from tenderlens.risk.ledger import Ledger
from tenderlens.service import Tenderlens

DRAFTS = 200
REFERENCE_GAP = 90


@contextmanager
def timed(step):
    wall, processor = time.perf_counter(), time.process_time()
    yield
    print(f"{step}: {time.perf_counter() - wall:.1f} s ({time.process_time() - processor:.1f} s of CPU)", flush=True)


def extra_trees(cases, titles, labels):
    """100 trees on every core, from the value, earlier counts and rates by three keys, and the title's TF-IDF."""
    columns = [np.log1p(np.nan_to_num(cases.numbers("value")))]
    months = (cases.days - cases.days.min()) // 30
    for field in ("buyer", "method", "category"):
        _, keys = np.unique(cases.keys(field), return_inverse=True)
        counts = np.zeros((2, months.max() + 3, keys.max() + 1))
        np.add.at(counts, (labels.astype(int), months + 2, keys), 1)
        misses, hits = counts.cumsum(1)[:, months, keys]
        columns += [hits, hits + misses, (hits + 0.02) / (hits + misses + 1)]
    words = TfidfVectorizer(max_features=3000, sublinear_tf=True, strip_accents="unicode").fit_transform(titles)
    model = ExtraTreesClassifier(100, min_samples_leaf=2, max_features=0.1, n_jobs=-1, random_state=0)
    model.fit(sparse.hstack([np.column_stack(columns), words]).tocsr(), labels)


def main(folder, as_of=""):
    with TemporaryDirectory() as home:
        with Tenderlens(home) as lens:
            store.load(lens.database, sources.read(folder, sources.ReadOptions(), silent))  # risk needs no index
            with timed("Training, with reading the store, the test and saving"):
                card = lens.risk.models.train(as_of=as_of)
            print(f"Peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
            ledger = Ledger(lens.database)
            cases = ledger.cases()
            cases = cases.take(np.flatnonzero(cases.days < moments.day(card.as_of) - REFERENCE_GAP))
            notices = ledger.notices(cases.rows)
        drafts = [
            {name: getattr(one, name) for name in ("title", "description", "buyer", "method", "value", "currency")}
            | {"category": case.code, "published": card.as_of}
            for case, one in zip(cases.rows[-DRAFTS:], notices[-DRAFTS:], strict=True)
        ]
        with Tenderlens(home) as lens:
            with timed("A process's first draft, which reads the history"):
                lens.risk.of(drafts[0])
            times = []
            for draft in drafts:
                start = time.perf_counter()
                lens.risk.of(draft)
                times.append((time.perf_counter() - start) * 1000)
        print(f"One draft with its factors: median {np.median(times):.1f} ms, p95 {np.percentile(times, 95):.1f} ms")
    with timed("Extra Trees, from data in memory"):
        extra_trees(cases, [one.title for one in notices], cases.first(card.outcome) < moments.day(card.as_of))


if __name__ == "__main__":
    main(*sys.argv[1:])
