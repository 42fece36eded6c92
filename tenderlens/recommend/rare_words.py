"""Words whose tenders mostly go to one supplier, such as a product's name. Dense vectors do not keep them."""

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.snapshot import Snapshot

FEW_TENDERS = 3
"""Added to a word's tenders, so that one win out of one is not taken for all."""


def frequencies(slots: Array, snapshot: Snapshot) -> Array:
    """About how many tenders have each of these words."""
    assert snapshot.models
    counts: Array = snapshot.catalogue.count * np.exp(1 - snapshot.models.vocabulary.idf[slots])
    return counts


def evidence(shares: Array) -> Array:
    """A signal for each row, given for each of a tender's words the share of its tenders that a supplier has won."""
    signal: Array = np.log1p(20 * shares.sum(1)) / 3
    return signal
