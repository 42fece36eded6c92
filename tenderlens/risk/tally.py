"""Sums of what happened before a day. Every feature that looks back goes through here, so none can look ahead."""

from functools import lru_cache
from hashlib import blake2b
from typing import Self

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array

NEVER = 3_000_000
"""A day after the year 9999."""
_DAY_BITS, _KEY_BITS = 22, 41
_EPOCH = 2**20  # makes days before 1970 positive
_UNIT = 2**16


class Tally(Struct, frozen=True):
    cells: Array
    """Each key and day on which something happened, packed into one number and sorted."""
    sums: Array
    """Running totals, in fixed point: with floats, later events would change the rounding of earlier sums."""

    @classmethod
    def of(cls, keys: Array, days: Array, *amounts: Array) -> Self:
        """Events on the day `NEVER` are left out, and an amount that is not a number counts as zero."""
        happened = days < NEVER
        cells, cell_of = np.unique(_packed(keys[happened], days[happened]), return_inverse=True)
        sums = np.zeros((len(amounts), len(cells) + 1), np.int64)
        for row, amount in zip(sums, amounts, strict=True):
            np.add.at(row, cell_of + 1, np.rint(np.nan_to_num(amount[happened] * float(_UNIT))).astype(np.int64))
        return cls(cells, sums.cumsum(1))

    def before(self, keys: Array, days: Array, window: int = NEVER) -> Array:
        """For each amount, its sums under these keys over the `window` days that end on the eve of these days."""
        first, last = (self.cells.searchsorted(_packed(keys, edge)) for edge in (days - window, days))
        sums: Array = (self.sums[:, last] - self.sums[:, first]) / _UNIT
        return sums


@lru_cache(2**16)
def key_of(name: str) -> int:
    """A number that does not depend on what else is stored. A blank name is 0."""
    spelling = " ".join(name.casefold().split()).encode(errors="replace")
    return int.from_bytes(blake2b(spelling, digest_size=8).digest()) >> 64 - _KEY_BITS if spelling else 0


def paired(first: Array, second: Array) -> Array:
    keys: Array = (first * 1_000_003 + second) % 2**_KEY_BITS
    return keys


def _packed(keys: Array, days: Array) -> Array:
    cells: Array = keys.astype(np.int64) << _DAY_BITS | np.maximum(days + _EPOCH, 0)
    return cells
