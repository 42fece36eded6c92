"""Nearest neighbours in FAISS, under filters.

The index is inverted lists of 8-bit vectors. Unlike a graph it builds in seconds, is mapped into memory whole, and
takes a filter by simply looking through more lists.
"""

from functools import cached_property
from math import ceil, sqrt
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models import Probe, Vectors
from tenderlens.indexer.spaces import Space

_SEARCHED_WHOLE = 4_000
_TRAINING_POINTS_A_LIST = 40
_SCANNED_A_ROOT, _SCANNED_SHARE = 10, 0.04
"""A search scans this many times the square root of the number of tenders, or this share if that is more."""
_CHUNK = 20_000
_MOST_ROWS = 2**28
_THINNED_UP_TO = 200_000
"""Beyond this, sorting the rows after each write costs more than searching again when twins are met."""


class Selection:
    """The rows that a search may return."""

    def __init__(self, allowed: Array) -> None:
        self.allowed = allowed
        self.count = int(np.count_nonzero(allowed))
        self._options: dict[int, Any] = {}
        self._thinned: Selection | None = None

    def thinned(self, twins: Array) -> "Selection":
        """The last two rows of each set of twins, lest they crowd out the rest. One of the two may be the seed."""
        if self._thinned is None and self.count <= _THINNED_UP_TO:
            rows = np.flatnonzero(self.allowed)
            # One sort of both in one number is ten times faster than a stable `argsort`.
            keys, rows = np.divmod(np.sort(twins[rows] * _MOST_ROWS + rows), _MOST_ROWS)
            allowed = self.allowed.copy()
            allowed[rows[:-2][keys[:-2] == keys[2:]]] = False
            self._thinned = Selection(allowed)
        return self._thinned or self

    @cached_property
    def _selector(self) -> Any:
        return faiss.IDSelectorBitmap(np.packbits(self.allowed, bitorder="little"))

    def options(self, lists: int) -> Any:
        """Kept, since making them takes half as long as a search."""
        if lists not in self._options:
            self._options[lists] = faiss.SearchParametersIVF(nprobe=lists, sel=self._selector)
        return self._options[lists]


def build(space: Space, vectors: Vectors, path: Path) -> None:
    count = len(vectors.slots)
    lists = 1 if count <= _SEARCHED_WHOLE else round(2 * sqrt(count))
    sample = space.place(vectors.take(np.arange(0, count, max(count // (lists * _TRAINING_POINTS_A_LIST), 1))))
    recipe = f"IVF{lists},{'SQ8' if lists > 1 else 'SQfp16'}"
    index: Any = faiss.index_factory(sample.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.min_points_per_centroid = 8, 1
    index.train(sample)
    for first in range(0, count, _CHUNK):
        index.add(space.place(vectors.take(np.arange(first, min(first + _CHUNK, count)))))
    faiss.write_index(index, str(path))


class Neighbours:
    """One space of one generation. Rows added since it was built are compared one by one."""

    def __init__(self, space: Space, path: Path) -> None:
        faiss.omp_set_num_threads(1)
        self._space = space
        self._index: Any = faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
        self._sealed, self._lists = self._index.ntotal, self._index.nlist
        self._recent = np.zeros((0, self._index.d), np.float32)

    def nearest(self, probe: Probe, vectors: Vectors, selection: Selection, count: int, effort: float = 1) -> Array:
        point = self._space.place_probe(probe)
        if not selection.count or not point.dot(point):
            return np.zeros(0, np.int64)
        # The fewer rows pass the filter, the more lists it takes to meet as many.
        scanned = max(effort * _SCANNED_A_ROOT * sqrt(self._sealed), effort * _SCANNED_SHARE * self._sealed, 4 * count)
        lists = ceil(self._lists * scanned / selection.count)
        while True:
            scores, rows = self._index.search(point[None], count, params=selection.options(min(lists, self._lists)))
            scores, rows = scores[0], rows[0]
            if rows[-1] >= 0 or lists >= self._lists:  # FAISS pads with -1
                break
            lists *= 8
        if len(selection.allowed) > self._sealed:
            passing = np.flatnonzero(selection.allowed[self._sealed :])
            scores = np.concatenate([scores, (self._recent_points(vectors) @ point)[passing]])
            rows = np.concatenate([rows, passing + self._sealed])[np.argsort(-scores, kind="stable")[:count]]
        nearest: Array = rows[rows >= 0]
        return nearest

    def _recent_points(self, vectors: Vectors) -> Array:
        points = self._recent
        if (known := self._sealed + len(points)) < len(vectors.slots):
            added = self._space.place(vectors.take(np.arange(known, len(vectors.slots))))
            points = self._recent = np.vstack([points, added])
        return points
