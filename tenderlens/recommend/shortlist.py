"""The suppliers that might win a tender, each with the signals that say how likely it is to."""

from enum import IntEnum

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import MAGNITUDES_A_DECADE
from tenderlens.indexer.models import Probe
from tenderlens.indexer.supplier_names import NAMED
from tenderlens.recommend.blend import Signal, weighting
from tenderlens.recommend.market import Market
from tenderlens.recommend.precedents import precedents, subject_of, telling_words
from tenderlens.recommend.rare_words import FEW_TENDERS, evidence, frequencies, values_at
from tenderlens.recommend.similar import Seed


class Merit(IntEnum):
    """Each runs from 0 to about 1."""

    LIKENESS = 0
    """Of its wins to the tender: a soft maximum, so that several close ones count for more than one."""
    LIKELY_WINNER = 1
    BUYER = 2
    ROAMING = 3
    """It knows the buyer, or else often wins from new ones."""
    REGION = 4
    SIZE = 5
    OWN_WORDS = 6
    OWN_NAME = 7
    RECENCY = 8


# As benchmarks/weights.py prints them: how much a win's likeness counts, and then log-odds of winning.
PAIR = {
    Signal.TERMS: 1.42,
    Signal.TOPICS: 1.44,
    Signal.CATEGORIES: 4.38,
    Signal.MEANING: 4.90,
    Signal.BUYER: 1.44,
    Signal.VALUE: 1.37,
}
ODDS = {
    Merit.LIKENESS: 7.58,
    Merit.LIKELY_WINNER: 0.84,
    Merit.BUYER: 0.35,
    Merit.ROAMING: 3.95,
    Merit.REGION: 1.28,
    Merit.SIZE: 1.21,
    Merit.OWN_WORDS: 2.52,
    Merit.OWN_NAME: 4.79,
    Merit.RECENCY: 1.39,
}
_PAIR_WEIGHTS, _SHARPNESS = weighting(PAIR), sum(PAIR.values())
_WEIGHTS = np.array([ODDS[merit] / sum(ODDS.values()) for merit in Merit])
_FAINT = 0.05
"""A win less alike than this is no evidence, unless the tender has its winner's name."""


class Shortlist:
    """`won`, `winner_of`, `alike` and `pairs` have an item for each win that is evidence; the rest for each winner."""

    def __init__(self, seed: Seed, horizon: int, market: Market) -> None:
        wins, words = market.snapshot.awards.wins(horizon), market.models.columns["terms"]
        self._wins, self._market = wins, market
        stems = market.stems[seed.probe.slots[words]] if seed.probe else np.zeros(0, np.uint32)
        weights = seed.probe.weights[words] if seed.probe else np.zeros(0, np.float32)
        bearers = wins.names.bearers(stems)
        named = wins.lasts[bearers[wins.names.matches(bearers, stems, weights) >= NAMED]]
        candidates = precedents(seed, horizon, market, wins.rows[named])
        won, owners = wins.at(candidates.rows)
        alike = subject_of(candidates, market)[owners]
        kept = (alike >= _FAINT) | (won[:, None] == named).any(1)
        self.won, self.alike, self.pairs = won[kept], alike[kept], candidates.signals[owners[kept]]
        self.suppliers, self.winner_of = np.unique(wins.suppliers[self.won], return_inverse=True)
        self.from_buyer = wins.with_buyer.count(self.suppliers, seed.traits[0])
        if seed.traits[0] and seed.procurement:
            self.from_buyer -= wins.of_procurement.count(self.suppliers, seed.procurement)
        self.signals = np.zeros((len(self.suppliers), len(Merit)), np.float32)
        self._add_record(seed)
        self.signals[:, Merit.OWN_NAME] = wins.names.matches(self.suppliers, stems, weights)
        if seed.probe:
            self._add_text(seed.probe)

    def scores(self) -> Array:
        scores: Array = (self.signals @ _WEIGHTS).round(5)
        return scores

    def _add_text(self, probe: Probe) -> None:
        market, models, signals = self._market, self._market.models, self.signals
        odds = np.exp(self.pairs @ _PAIR_WEIGHTS * _SHARPNESS)
        signals[:, Merit.LIKENESS] = np.log(np.bincount(self.winner_of, odds)) / _SHARPNESS
        words, slots = telling_words(probe), market.vectors.slots[self._wins.rows[self.won], models.columns["terms"]]
        shares = values_at(slots, words, 1 / (frequencies(words, market.snapshot) + FEW_TENDERS), models)
        signals[:, Merit.OWN_WORDS] = evidence(np.bincount(self.winner_of, shares.sum(1)))
        if models.suppliers:
            block, first = models.columns["suppliers"], models.slots["suppliers"].start
            likely = market.classified(self._wins)[(probe.slots[block] - first).clip(0)]
            signals[:, Merit.LIKELY_WINNER] = (self.suppliers[:, None] == likely) @ probe.weights[block]

    def _add_record(self, seed: Seed) -> None:
        wins, suppliers, signals = self._wins, self.suppliers, self.signals
        buyer, region, currency, magnitude = seed.traits
        if buyer:
            signals[:, Merit.BUYER] = known = self.from_buyer > 0
            signals[:, Merit.ROAMING] = np.maximum(wins.roaming[suppliers], known)
        if region:
            signals[:, Merit.REGION] = np.sqrt(wins.in_region.count(suppliers, region) / wins.counts[suppliers])
        if currency:
            currencies, magnitudes = wins.usual_size
            closeness = np.exp(-np.abs(magnitudes[suppliers] - magnitude) / MAGNITUDES_A_DECADE)
            signals[:, Merit.SIZE] = closeness * (currencies[suppliers] == currency)
        signals[:, Merit.RECENCY] = wins.recency[suppliers]
