"""The one blend: every candidate is scored exactly on every signal, and the signals' weighted sum orders them."""

import threading
from collections.abc import Mapping
from enum import IntEnum
from functools import cache

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER, CURRENCY, MAGNITUDE, MAGNITUDES_A_DECADE, NUMBER, PUBLISHED, REGION
from tenderlens.indexer.models import Probe
from tenderlens.indexer.models.models import MEANING_SCALE, WEIGHT_SCALE, Block
from tenderlens.indexer.snapshot import Snapshot


class Signal(IntEnum):
    """Each runs up to about 1. The first four are the blocks of a tender's sparse vectors."""

    TERMS = 0
    TOPICS = 1
    CATEGORIES = 2
    SUPPLIERS = 3
    MEANING = 4
    KEYWORDS = 5
    """The engine's score, as a share of its best."""
    BUYER = 6
    REGION = 7
    VALUE = 8
    AGREEMENT = 9
    """Closeness in meaning to the best of the other candidates."""


_WITNESSES = 5
_scratch = threading.local()


def weighting(weights: Mapping[Signal, float]) -> Array:
    """Scaled so that scores run from 0 to about 1."""
    return np.array([weights.get(signal, 0) / sum(weights.values()) for signal in Signal], np.float32)


class Candidates:
    """Distinct rows and their signals."""

    def __init__(self, snapshot: Snapshot, rows: Array, probe: Probe | None, only: Block | None = None) -> None:
        """With `only`, the other sparse blocks are not read, and score nothing."""
        self.rows = rows
        self.facts = snapshot.catalogue.facts.take(rows, 0)
        self.signals = np.zeros((len(rows), len(Signal)), np.float32)
        self._models = models = snapshot.models
        self._meaning: Array | None = None
        if probe and models and (vectors := snapshot.catalogue.vectors):
            if only:
                columns = models.columns[only]
                self._slots, self._weights = vectors.slots[rows, columns], vectors.weights[rows, columns]
            else:
                columns = slice(None)
                self._slots, self._weights = vectors.slots.take(rows, 0), vectors.weights.take(rows, 0)
            self._products = _look_up(probe, models.size, self._slots) * self._weights
            self._meaning = vectors.meaning.take(rows, 0).astype(np.float32)
            self.signals[:, : Signal.MEANING] = self._products.dot(_block_sums(models.block_widths)[columns])
            self.signals[:, Signal.MEANING] = self._meaning.dot(probe.meaning / MEANING_SCALE)

    def add_agreement(self, weights: Array) -> None:
        """Let the best few by the other signals say what is meant, as in Rocchio's feedback."""
        if self._meaning is not None:
            best = self._meaning.take(self.signals.dot(weights).argsort()[-_WITNESSES:], 0)
            self.signals[:, Signal.AGREEMENT] = self._meaning.dot(_mean_of(len(best)).dot(best))

    def add_keywords(self, scores: list[float]) -> None:
        """The engine's scores for the first so many candidates."""
        if scores and (best := max(scores)):
            self.signals[: len(scores), Signal.KEYWORDS] = np.array(scores, np.float32) / best

    def add_traits(self, traits: tuple[int, int, int, int]) -> None:
        """How each candidate's buyer, region and value agree with these."""
        buyer, region, currency, magnitude = traits
        if buyer:
            self.signals[:, Signal.BUYER] = self.facts[:, BUYER] == buyer
        if region:
            self.signals[:, Signal.REGION] = self.facts[:, REGION] == region
        if currency:
            closeness = np.exp(np.abs(self.facts[:, MAGNITUDE] - magnitude) * (-2 / MAGNITUDES_A_DECADE))
            self.signals[:, Signal.VALUE] = closeness * (self.facts[:, CURRENCY] == currency)

    def topics_as_shares(self) -> None:
        """Make the topic signal how much of each candidate lies in the probe's topics, in place of their cosine."""
        assert self._models
        self.signals[:, Signal.TOPICS] *= WEIGHT_SCALE / (self._weights[:, self._models.columns["topics"]].sum(1) + 1)

    def ranked(self, weights: Array) -> tuple[Array, Array]:
        """Places, best first, and their scores. Of equals, the newer comes first, and then the earlier loaded."""
        scores = np.rint(self.signals.dot(weights) * 1e5)  # so that rounding noise does not split a tie
        order = np.lexsort((self.facts[:, NUMBER], -self.facts[:, PUBLISHED], -scores))
        return order, np.maximum(scores.take(order), 0, dtype=np.float64) / 1e5

    def shared_words(self, places: list[int], count: int) -> list[list[str]]:
        """For each of these candidates, the words that most tie it to the probe."""
        assert self._models
        width, forms = self._models.vocabulary.width, self._models.vocabulary.forms
        # One sort carries each slot along in the low bits of its product.
        keyed = (
            self._products.take(places, 0)[:, :width].astype(np.int64) << 32 | self._slots.take(places, 0)[:, :width]
        )
        keyed.sort()
        return [[forms[key & 0xFFFFFFFF] for key in keys if key >> 32] for keys in keyed[:, : -count - 1 : -1].tolist()]

    def shared_topic(self, places: list[int]) -> list[int]:
        assert self._models
        topics = self._models.columns["topics"]
        slots = self._slots[places, topics.start + self._products[places, topics].argmax(1)]
        return [slot - self._models.slots["topics"].start for slot in slots.tolist()]


def _look_up(probe: Probe, size: int, slots: Array) -> Array:
    """The probe's weight at each slot. Each thread keeps a zeroed array: making one costs more than using it."""
    dense: Array | None = getattr(_scratch, "dense", None)
    if dense is None or len(dense) < size:
        dense = _scratch.dense = np.zeros(size, np.float32)
    dense.put(probe.slots, probe.weights)
    try:
        return dense.take(slots)
    finally:
        dense.put(probe.slots, 0)


@cache
def _mean_of(count: int) -> Array:
    return np.full(count, 1 / max(count, 1) / MEANING_SCALE**2, np.float32)


@cache
def _block_sums(widths: tuple[int, ...]) -> Array:
    return np.repeat(np.eye(len(widths), dtype=np.float32) / WEIGHT_SCALE, widths, axis=0)
