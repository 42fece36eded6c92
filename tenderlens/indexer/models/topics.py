"""LDA: fitted by Gibbs sampling, and applied to a tender with a few steps of EM."""

import warnings

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array

_READ_TERMS = 24
_SAMPLE, _SWEEPS = 30_000, 100
_MOST_TERMS = 20_000
_ALPHA, _STEPS = 0.02, 10


class Topics(Struct, frozen=True):
    words: Array
    """The probability of each term (rows) in each topic (columns)."""
    names: list[str]

    def mixtures(self, slots: Array, weights: Array) -> Array:
        """Each tender's share in each topic; all zero if it has no known term."""
        slots, weights = slots[:, :_READ_TERMS], weights[:, :_READ_TERMS]
        likelihoods = self.words[np.where(slots < len(self.words), slots, 0)]
        shares = np.ones((len(slots), len(self.names)), np.float32)
        for _ in range(_STEPS):
            credit = weights / ((likelihoods @ (shares + _ALPHA)[:, :, None])[:, :, 0] + 1e-20)
            shares = (credit[:, None, :] @ likelihoods)[:, 0] * (shares + _ALPHA)
        mixtures: Array = shares / (shares.sum(1, keepdims=True) + 1e-12)
        return mixtures


def fit_topics(slots: Array, forms: list[str]) -> Topics:
    with warnings.catch_warnings(action="ignore"):
        import tomotopy

    count = int(np.clip(np.sqrt(len(slots)) / 2, 2, 100))
    model = tomotopy.LDAModel(k=count, alpha=0.1, eta=0.01, seed=1)
    for terms in slots[:: 1 + len(slots) // _SAMPLE, :_READ_TERMS].tolist():
        if known := [str(term) for term in terms if 0 < term < _MOST_TERMS]:
            model.add_doc(known)
    words = np.zeros((min(len(forms), _MOST_TERMS), count), np.float32)
    if len(model.docs):
        model.train(_SWEEPS, workers=1)
        rows = [int(term) for term in model.used_vocabs]
        words[rows] = np.array([model.get_topic_word_dist(topic) for topic in range(count)]).T
    return Topics(words, [", ".join(forms[term] for term in np.argsort(-column)[:3]) for column in words.T])
