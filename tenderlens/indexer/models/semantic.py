"""Meaning at the cost of a sparse product: a transformer distilled into one vector for each term of this corpus."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct

from tenderlens.errors import UnavailableError
from tenderlens.indexer.arrays import Array, sparse, unit
from tenderlens.indexer.models.transformer import MOST_CHARACTERS, MOST_TOKENS, Transformer, transformer
from tenderlens.indexer.table import Table

DIMENSIONS = 256
_TOKEN_BUDGET = 300_000
"""How much text the transformer reads: about ten seconds on two cores, however large the corpus."""
_READ_WHOLE = 6_000
"""A corpus of up to this many tenders can afford to be read whole."""
_CHARACTERS_A_TOKEN = 4
_RIDGE, _RIDGE_STEPS = 1.0, 12
_TRUSTED_SAMPLE = 50
_log = logging.getLogger(__name__)


class Semantic(Struct, frozen=True):
    teacher: str
    table: Table
    centre: Array
    axes: Array

    def encode(self, slots: Array, weights: Array) -> Array:
        return unit(self.table.mix(slots, weights))

    def ask_teacher(self, texts: Sequence[str]) -> Array | None:
        """For text in words that the corpus lacks. Slow, and loads the transformer."""
        teacher = _reachable(self.teacher)
        return unit((teacher(texts) - self.centre) @ self.axes) if teacher else None


def distil(
    teacher: str, words: dict[int, str], slots: Array, weights: Array, text_of: Callable[[int], str], size: int
) -> Semantic:
    """Start from the transformer's vector for each word, and correct those so that their sums match its sentences'."""
    embed = transformer(teacher)
    distinct = list({terms.tobytes(): row for row, terms in enumerate(slots)}.values())
    lessons, spent = {}, 0.0
    for row in np.random.default_rng(0).permutation(distinct).tolist():
        lessons[row] = text_of(row)[:MOST_CHARACTERS]
        spent += min(MOST_TOKENS, 2 + len(lessons[row]) / _CHARACTERS_A_TOKEN)
        if spent > _TOKEN_BUDGET and len(slots) > _READ_WHOLE:
            break
    taught, targets = list(lessons), embed(list(lessons.values()))
    # What all tenders have in common says nothing about one. The mean of a handful is mostly their subject, though.
    trust = len(taught) / (len(taught) + _TRUSTED_SAMPLE)
    centre = (targets.mean(0) * trust).astype(np.float32)
    targets = unit(targets - centre)

    table = np.zeros((size, targets.shape[1]), np.float32)
    if words:
        alone = embed(list(words.values()))
        table[list(words)] = alone - alone.mean(0)
    tfidf = sparse(slots[taught], weights[taught], size)
    sums = tfidf @ table
    table *= (sums * targets).sum() / ((sums * sums).sum() + 1e-9)
    table += _ridge(tfidf, targets - tfidf @ table)
    axes = np.linalg.eigh(targets.T @ targets + 1e-3 * table.T @ table)[1][:, ::-1][:, :DIMENSIONS].astype(np.float32)
    return Semantic(teacher, Table.of(table @ axes), centre, axes)


def _ridge(tfidf: Any, targets: Array) -> Array:
    """Ridge regression by conjugate gradients on all dimensions at once; scikit-learn solves them one by one."""
    used = np.unique(tfidf.indices)
    correction = np.zeros((tfidf.shape[1], targets.shape[1]), np.float32)
    rows = tfidf[:, used]
    columns = rows.T.tocsr()
    scale = (np.asarray(rows.multiply(rows).sum(0)).T + _RIDGE).astype(np.float32)
    residual = columns @ targets
    solution, direction = np.zeros_like(residual), residual / scale
    error = (residual * direction).sum(0)
    for _ in range(_RIDGE_STEPS):
        response = columns @ (rows @ direction) + _RIDGE * direction
        step = error / ((direction * response).sum(0) + 1e-20)
        solution += step * direction
        residual -= step * response
        previous, error = error, (residual * residual / scale).sum(0)
        direction = residual / scale + error / (previous + 1e-20) * direction
    correction[used] = solution
    return correction


@cache
def _reachable(name: str) -> Transformer | None:
    try:
        return transformer(name)
    except UnavailableError as error:
        _log.warning("%s Words that no tender has will not be searched by meaning.", error)
        return None
