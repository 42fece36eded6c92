"""Dense spaces for FAISS to search. They only propose candidates, which are then scored exactly."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array, sparse, unit
from tenderlens.indexer.models import Block, Models, Probe, Vectors
from tenderlens.indexer.models.models import MEANING_SCALE, WEIGHT_SCALE
from tenderlens.indexer.table import Table

SpaceName: TypeAlias = Literal["blend", "tfidf", "lda", "semantic"]
_DIMENSIONS = 128
_BLEND: Mapping[Block, float] = {"terms": 0.8, "topics": 0.25, "categories": 0.8, "suppliers": 0.8}
"""Against meaning at 1. One search of this space stands for a search of each."""


class Space(Struct, frozen=True):
    """A linear map from a tender's vectors."""

    slots: Table | None = None
    """A row for each slot."""
    meaning: Array | None = None

    def place(self, vectors: Vectors) -> Array:
        weights = vectors.weights * np.float32(1 / WEIGHT_SCALE)
        return self._place(vectors.slots, weights, vectors.meaning * np.float32(1 / MEANING_SCALE))

    def place_probe(self, probe: Probe) -> Array:
        return self._place(probe.slots, probe.weights, probe.meaning)

    def _place(self, slots: Array, weights: Array, meaning: Array) -> Array:
        if self.slots is None:
            return meaning
        placed = self.slots.mix(slots, weights)
        return unit(placed if self.meaning is None else placed + meaning @ self.meaning)


def fit_spaces(models: Models, sample: Vectors) -> dict[SpaceName, Space]:
    from scipy.sparse import diags

    terms, topics = models.slots["terms"], models.slots["topics"]
    rows = sparse(sample.slots, sample.weights * np.float32(1 / WEIGHT_SCALE), models.size)
    scale = np.concatenate(
        [np.full(at.stop - at.start, _BLEND[block], np.float32) for block, at in models.slots.items()]
    )
    scaled, meaning = rows @ diags(scale), sample.meaning * np.float32(1 / MEANING_SCALE)
    blend = _principal_axes(scaled, meaning)
    spaces: dict[SpaceName, Space] = {
        "blend": Space(Table.of(blend[: models.size] * scale[:, None]), blend[models.size :]),
        "tfidf": Space(Table.of(_principal_axes(rows[:, terms], meaning[:, :0]))),
        "lda": Space(Table.of(np.eye(topics.stop, topics.stop - topics.start, -topics.start, np.float32))),
    }
    return spaces | ({"semantic": Space()} if models.semantic else {})


def _principal_axes(slots: Any, meaning: Array) -> Array:
    """Truncated SVD of a sparse and a dense matrix side by side, by subspace iteration."""
    rank = min(_DIMENSIONS, len(meaning))
    basis = np.random.default_rng(0).standard_normal((len(meaning), rank), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(slots @ (slots.T @ basis) + meaning @ (meaning.T @ basis))[0]
    axes = np.vstack([slots.T @ basis, meaning.T @ basis])
    strengths, turn = np.linalg.eigh((axes.T @ axes).astype(np.float64))
    kept = strengths >= 1e-6 * strengths.max()
    orthonormal: Array = axes @ (turn[:, kept] / np.sqrt(strengths[kept] + 1e-12)).astype(np.float32)
    return orthonormal
