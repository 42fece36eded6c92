"""Words whose tenders mostly go to one supplier, such as a product's name. Dense vectors do not keep them."""

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models import Models
from tenderlens.indexer.snapshot import Snapshot

RARE = 200
"""A word of up to this many tenders is cheap for the engine to follow."""
FEW_TENDERS = 3
"""Added to a word's tenders, so that one win out of one is not taken for all."""


def frequencies(slots: Array, snapshot: Snapshot) -> Array:
    """About how many tenders have each of these words."""
    assert snapshot.models
    counts: Array = snapshot.catalogue.count * np.exp(1 - snapshot.models.vocabulary.idf[slots])
    return counts


def evidence(shares: Array) -> Array:
    """A signal, given the sum over a tender's words of the share of each word's tenders that a supplier has won."""
    signal: Array = np.log1p(20 * shares) / 3
    return signal


def values_at(slots: Array, known: Array, values: Array, models: Models) -> Array:
    """For each of `slots`, its value if it is among the `known`, or 0."""
    table = np.zeros(models.size, np.float32)
    table[known] = values
    return table.take(slots)
