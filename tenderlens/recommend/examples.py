"""A few dozen tenders or texts, laid out so that three matrix products compare them all with many tenders."""

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models import Models, Vectors
from tenderlens.indexer.models.models import MEANING_SCALE, WEIGHT_SCALE
from tenderlens.recommend.subject import subject


class Comparison(Struct, frozen=True):
    """A row for each tender. All but `places` have a column for each example."""

    meaning: Array
    categories: Array
    subject: Array
    places: Array
    """Where each of the tender's slots is among `Examples.slots`; 0 if no example has it."""


class Examples:
    def __init__(self, vectors: Vectors, facts: Array, models: Models) -> None:
        self.vectors, self.facts, self._models = vectors, facts, models
        self.slots, places = np.unique(np.append(vectors.slots, 0), return_inverse=True)
        self.sparse = np.zeros((len(facts), len(self.slots)), np.float32)
        weights = vectors.weights * np.float32(1 / WEIGHT_SCALE)
        self.sparse[np.arange(len(facts))[:, None], places[:-1].reshape(vectors.slots.shape)] = weights
        self.meaning = vectors.meaning * np.float32(1 / MEANING_SCALE)
        kinds = models.slots["categories"]
        words, first, last = self.slots.searchsorted([models.slots["terms"].stop, kinds.start, kinds.stop]).tolist()
        self.terms, self.categories = slice(1, words), slice(first, last)
        """Where these blocks are among `slots`."""

    def compare(self, vectors: Vectors) -> Comparison:
        place_of = np.zeros(self._models.size, np.int16)
        place_of[self.slots] = np.arange(len(self.slots))
        places, count = place_of.take(vectors.slots), len(vectors.slots)
        shared = np.zeros((count, len(self.slots)), np.float32)
        shared.put(places + np.arange(count)[:, None] * len(self.slots), vectors.weights)
        terms, categories = (
            shared[:, block] @ self.sparse[:, block].T * np.float32(1 / WEIGHT_SCALE)
            for block in (self.terms, self.categories)
        )
        meaning = vectors.meaning.astype(np.float32) @ self.meaning.T * np.float32(1 / MEANING_SCALE)
        return Comparison(meaning, categories, subject(terms, meaning, categories, self._models), places)
