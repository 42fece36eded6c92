"""LDA topics, and how a tender's mixture of them is inferred."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array

READ_TERMS = 24
_STEPS = 8


class Topics(Struct, frozen=True):
    """A topic's place is its column in `words` and its slot in a tender's vectors. Only its id outlives retraining."""

    words: Array
    """The probability of each term (rows) in each topic (columns). Names and bidding terms have none."""
    names: list[str]
    alpha: Array
    beta: float
    centres: Array
    """Unit vectors that tell how alike two topics are."""
    groups: list[int]
    group_names: list[str]
    basis: str
    """A digest of what they were trained on."""
    ids: list[str] = []

    def mixtures(self, slots: Array, weights: Array) -> Array:
        """Each tender's share in each topic; all zero if it has no known term."""
        slots, weights = slots[:, :READ_TERMS], weights[:, :READ_TERMS]
        likelihoods = self.words[np.where(slots < len(self.words), slots, 0)]
        counts = as_counts(weights * likelihoods.any(2))
        shares = np.ones((len(slots), len(self.names)), np.float32)
        for _ in range(_STEPS):
            prior = shares + self.alpha
            credit = counts / ((likelihoods @ prior[:, :, None])[:, :, 0] + 1e-20)
            shares = (credit[:, None, :] @ likelihoods)[:, 0] * prior
        mixtures: Array = shares / (shares.sum(1, keepdims=True) + 1e-12)
        return mixtures

    def name(self, topic: int, own: Mapping[str, str]) -> str:
        """`own` has users' names, by id."""
        return own.get(self.ids[topic], self.names[topic])

    def likeliest(self, topic: int, count: int) -> dict[int, float]:
        """A topic's terms with their probabilities, the likeliest first."""
        column = self.words[:, topic]
        return {
            term: float(column[term]) for term in np.argsort(-column, kind="stable")[:count].tolist() if column[term]
        }


def as_counts(weights: Array) -> Array:
    """LDA counts words. A tender has as many as it has terms, shared out by their weights."""
    counts: Array = weights * ((weights > 0).sum(1, keepdims=True) / (weights.sum(1, keepdims=True) + 1e-12))
    return counts.astype(np.float32)
