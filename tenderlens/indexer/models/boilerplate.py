"""Bidding terms and other wording that unrelated notices share, learned as runs of terms."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from tenderlens.batches import batched
from tenderlens.indexer.arrays import Array

RUN = 6
FEWEST_SHARERS, SHARE = 5, 0.001
"""A run is boilerplate once this many differently titled tenders, and this share of all, have it."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Boilerplate(Struct, frozen=True):
    runs: Array
    """Sorted hashes."""

    def covers(self, terms: Array, owners: Array) -> Array:
        """Which of the terms, given end to end with the text that each belongs to, lie in a shared run."""
        covered = np.zeros(len(terms), bool)
        if len(self.runs):
            starts, hashes = _runs(terms, owners)
            shared = starts[self.runs.take(self.runs.searchsorted(hashes), mode="clip") == hashes]
            for step in range(RUN):
                covered[shared + step] = True
        return covered


def learn_boilerplate(descriptions: Sequence[Array]) -> Boilerplate:
    """`descriptions` has one text for each distinct title, so that reissues of one tender do not count as many."""
    seen = [np.zeros(0, np.uint64)]
    for batch in batched(descriptions, 1_000):
        terms, owners = end_to_end(batch)
        starts, hashes = _runs(terms, owners)
        _, once_each = np.unique(hashes + owners[starts].astype(np.uint64), return_index=True)
        seen.append(hashes[once_each])
    hashes, sharers = np.unique(np.concatenate(seen), return_counts=True)
    return Boilerplate(hashes[sharers >= max(FEWEST_SHARERS, SHARE * len(descriptions))])


def end_to_end(texts: Sequence[Array]) -> tuple[Array, Array]:
    """All the texts' terms in one array, and the number of the text that each came from."""
    return np.concatenate(texts), np.repeat(np.arange(len(texts)), [len(text) for text in texts])


def _runs(terms: Array, owners: Array) -> tuple[Array, Array]:
    count = max(len(terms) - RUN + 1, 0)
    hashes, wide = np.zeros(count, np.uint64), terms.astype(np.uint64)
    for step in range(RUN):
        hashes = (hashes + wide[step : step + count]) * _MULTIPLIER
    starts = np.flatnonzero(owners[:count] == owners[RUN - 1 : RUN - 1 + count])
    return starts, hashes[starts]
