"""The few array operations that the models and the catalogue share."""

from math import sqrt
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


def unit(vectors: Array) -> Array:
    """Scaled to length one along the last axis. Zero stays zero."""
    if vectors.ndim == 1:  # a third of the time, which counts in a search
        return vectors / sqrt(float(vectors.dot(vectors)) + 1e-24)
    scaled: Array = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-24)[..., None]
    return scaled


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Array = odds / odds.sum(-1, keepdims=True)
    return shares


def largest(values: Array, count: int) -> tuple[Array, Array]:
    """The places and values of each row's `count` largest, in descending order and padded with zeros."""
    if values.shape[1] <= count:
        values = np.pad(values, ((0, 0), (0, count + 1 - values.shape[1])))
    places = np.argpartition(-values, count, axis=1)[:, :count]
    places = np.take_along_axis(places, np.argsort(-np.take_along_axis(values, places, 1), 1, kind="stable"), 1)
    return places, np.take_along_axis(values, places, 1)


def sparse(slots: Array, weights: Array, width: int) -> Any:
    """Rows of slots and their weights as a SciPy matrix, for training."""
    from scipy.sparse import csr_matrix

    used = (slots < width) & (weights != 0)
    return csr_matrix((weights[used], (np.nonzero(used)[0], slots[used])), (len(slots), width), np.float32)
