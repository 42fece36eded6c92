"""A model's row of numbers for each term, in eight bits. NumPy widens those ten times faster than half floats."""

from typing import Self

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array, sparse

_MANY_ROWS = 10_000


class Table(Struct, frozen=True):
    codes: Array
    scales: Array
    """One for each row. A last row of zeros stands for every slot past the end."""

    @classmethod
    def of(cls, values: Array) -> Self:
        values = np.pad(values, ((0, 1), (0, 0)))
        scales = (np.abs(values).max(1, initial=0) / 127).astype(np.float32)
        return cls(np.rint(values / np.maximum(scales, 1e-30)[:, None]).astype(np.int8), scales)

    def __len__(self) -> int:
        return len(self.scales) - 1

    def __mul__(self, factor: float) -> Self:
        return type(self)(self.codes, self.scales * factor)

    @property
    def width(self) -> int:
        return int(self.codes.shape[1])

    def values(self, rows: int | None = None) -> Array:
        """All rows, or the first so many."""
        values: Array = self.codes[:-1][:rows] * self.scales[:-1][:rows, None]
        return values

    def mix(self, slots: Array, weights: Array) -> Array:
        """The weighted sum of the rows that `slots` name: for one tender, or for each of several.

        This is a sparse product. Only building has tenders enough to be worth importing SciPy for.
        """
        if slots.ndim == 1:
            rows = self.codes.take(slots, 0, mode="clip").astype(np.float32)
            mixed: Array = (weights * self.scales.take(slots, mode="clip")).dot(rows)
            return mixed
        if len(slots) >= _MANY_ROWS:
            return np.asarray(sparse(slots, weights, len(self)) @ self.values())
        mixed = np.empty((len(slots), self.width), np.float32)
        for row, (named, weight, used) in enumerate(zip(slots, weights, weights != 0, strict=True)):
            mixed[row] = self.mix(named[used], weight[used])
        return mixed
