"""How often one kind of event had happened before a day, shrunk where there is little to go on."""

from collections.abc import Mapping

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.risk.tally import NEVER, Tally, paired

HALF_YEAR, YEAR = 183, 365
PRIOR_TENDERS = 20
_PRIOR_EVENTS = 3


class Rates:
    """`keys` group the cases. Peers are those with the same `method` and `size`, which must be among them.

    A method is known only by how its tenders have fared lately, and a new one by their sizes until it has a record.
    That is what lets a model outlive a change of law.
    """

    def __init__(self, keys: Mapping[str, Array], days: Array, ripe: Array, happened: Array) -> None:
        self._days = np.unique(happened[happened < NEVER])
        self._tallies: dict[str, Tally] = {}
        self._ripe, self._happened = ripe, happened
        self._add("all", np.zeros_like(days), np.zeros(len(days)))
        self._add("size", keys["size"], np.zeros(len(days)))
        self._add("method by size", keys["method"], self._of_size(keys, self._horizon(days)))
        self._add("peers", paired(keys["method"], keys["size"]), np.zeros(len(days)))
        expected = self.of_peers(keys, days)
        for name in keys.keys() - {"size"}:
            self._add(name, keys[name], expected)

    def record(self, name: str, keys: Array, days: Array, window: int = NEVER) -> Array:
        """Under each key: the cases, those with the event, and how many of their peers would have had it."""
        return self._tallies[name].before(keys, self._horizon(days), window)

    def overall(self, days: Array) -> Array:
        cases, events, _ = self.record("all", np.zeros_like(days), days, 2 * YEAR)
        return shrunk(events, cases, 0.02)

    def of_peers(self, keys: Mapping[str, Array], days: Array) -> Array:
        rate = self._of_size(keys, self._horizon(days))
        odds = rate / (1 - rate) * self.lift_of_method(keys["method"], days)
        prior = odds / (1 + odds)
        cases, events, _ = self.record("peers", paired(keys["method"], keys["size"]), days, YEAR)
        return shrunk(events, cases, prior, np.maximum(_PRIOR_EVENTS / prior, PRIOR_TENDERS))

    def lift_of_method(self, methods: Array, days: Array) -> Array:
        """How many times as often as tenders of their sizes."""
        _, events, expected = self.record("method by size", methods, days)
        _, lately, expected_lately = self.record("method by size", methods, days, HALF_YEAR)
        ever = (events + 0.5) / (expected + 0.5)
        return shrunk(lately, expected_lately, ever, _PRIOR_EVENTS / ever)

    def _of_size(self, keys: Mapping[str, Array], days: Array) -> Array:
        cases, events, _ = self.record("size", keys["size"], days, 2 * YEAR)
        return shrunk(events, cases, self.overall(days)).clip(1e-4, 0.99)

    def _horizon(self, days: Array) -> Array:
        """Outcomes are often loaded later than tenders. Those since the latest known event are no sign of calm."""
        latest = np.append(-NEVER, self._days)[self._days.searchsorted(days)]
        return np.where(latest == -NEVER, days, latest + 1)

    def _add(self, name: str, keys: Array, expected: Array) -> None:
        ones, zeros = np.ones(len(keys)), np.zeros(len(keys))
        amounts = (np.append(ones, zeros), np.append(zeros, ones), np.append(expected, zeros))
        self._tallies[name] = Tally.of(np.append(keys, keys), np.append(self._ripe, self._happened), *amounts)


def shrunk(events: Array, cases: Array, prior: Array | float, weight: Array | float = PRIOR_TENDERS) -> Array:
    rate: Array = (events + prior * weight) / (cases + weight)
    return rate


def log_lift(events: Array, expected: Array) -> Array:
    return np.log(shrunk(events, expected, 1, _PRIOR_EVENTS))


def logit(rate: Array) -> Array:
    rate = np.clip(rate, 1e-5, 1 - 1e-5)
    log_odds: Array = np.log(rate / (1 - rate))
    return log_odds


def expit(log_odds: Array) -> Array:
    rate: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return rate
