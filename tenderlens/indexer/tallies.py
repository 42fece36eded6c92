"""Counting and finding keys in sorted arrays, which stand in for dictionaries that would be slow to build."""

import numpy as np

from tenderlens.indexer.arrays import Array

_LOW_BITS = 0xFFFFFFFF


class Tally:
    """How many wins each supplier has with each buyer, in each region or of each procurement."""

    def __init__(self, suppliers: Array | int, keys: Array) -> None:
        self._pairs = np.sort(suppliers << 32 | keys & _LOW_BITS)

    def count(self, suppliers: Array | int, keys: Array | int) -> Array:
        pairs = suppliers << 32 | keys & _LOW_BITS
        counts: Array = (self._pairs.searchsorted(pairs, "right") - self._pairs.searchsorted(pairs)) * (keys != 0)
        return counts

    def distinct(self, suppliers: int) -> Array:
        """For each of so many suppliers, how many keys it has. A win without one may have had any, so counts anew."""
        new = (np.diff(self._pairs, prepend=-1) != 0) | (self._pairs & _LOW_BITS == 0)
        return np.bincount(self._pairs[new] >> 32, minlength=suppliers)


def spans(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """All the places of these keys in a sorted array, and for each the place of its key among `keys`."""
    firsts = ordered.searchsorted(keys)
    counts = ordered.searchsorted(keys, "right") - firsts
    owners = np.repeat(np.arange(len(keys)), counts)
    return (firsts - counts.cumsum() + counts)[owners] + np.arange(len(owners)), owners
