"""Choose what could be learned from on a given day, and fit calibrated models to it."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from msgspec import structs

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import USUAL_WAIT, Case, Cases, Event
from tenderlens.risk.design import Described, Design
from tenderlens.risk.evaluation import Predictions
from tenderlens.risk.history import History
from tenderlens.risk.model import RiskModel, describe
from tenderlens.risk.predictors import Linear, Predictor
from tenderlens.risk.rates import YEAR, expit, logit
from tenderlens.risk.requests import GROUPS, Outcome, Recipe
from tenderlens.risk.tally import NEVER
from tenderlens.risk.wording import Reader, fit_wording
from tenderlens.tender import Tender

Notices: TypeAlias = Callable[[Sequence[Case]], list[Tender]]
"""Reads the cases' first notices, whose text is too much to keep in memory."""

FEWEST_OUTCOMES = 5
_SAMPLE = 16_000
_HALF_LIFE = YEAR
_NEAR_MISS = 0.5
"""The target for a complaint that failed. It says much about which tenders draw one, and calibration undoes it."""
_HELD_OUT, _MOST_HELD_OUT = 0.25, 12_000
_SLOPES = np.linspace(0.2, 1.5, 27)


def outcome_in(cases: Cases, as_of: int) -> Outcome:
    upheld, single = ((cases.first(event) < as_of).sum() for event in ("upheld_complaint", "single_bid"))
    return "single_bid" if upheld < FEWEST_OUTCOMES and single > upheld else "upheld_complaint"


def blind_gap_in(cases: Cases, outcome: Outcome, as_of: int) -> int:
    """The days within which nine in ten outcomes have shown."""
    waits = (cases.first(outcome) - cases.days)[cases.first(outcome) < as_of]
    return int(np.quantile(waits, 0.9, method="higher")) if len(waits) >= FEWEST_OUTCOMES else 2 * USUAL_WAIT


def settled(cases: Cases, outcome: Outcome, as_of: int) -> Array:
    """Which cases have a known outcome, unless they are too recent for it to have shown."""
    if outcome == "single_bid":
        counted: Array = cases.numbers("bids_day") < as_of
        return counted
    filed = cases.first("complaint") < as_of
    known = cases.days < as_of
    if filed.any():  # no complaint means nothing in a source, or in years, for which none were loaded
        known &= np.isin(cases.keys("source"), cases.keys("source")[filed])
        known &= (cases.days > cases.days[filed].min() - YEAR // 2) & (cases.days < cases.days[filed].max() + YEAR // 2)
    for place in np.flatnonzero(filed & (cases.first(outcome) >= as_of)).tolist():
        known[place] &= not any(day < as_of <= decided for day, _, decided in cases.rows[place].complaints)
    return known


class Lesson:
    """The tenders published from `first` until `gap` days before `as_of`, with their outcomes as known by then.

    Of many, it keeps all that had an event and a weighted sample of the rest, in which the recent and the risky abound.
    """

    def __init__(self, history: History, reader: Reader, notices: Notices, as_of: int, gap: int, first: int) -> None:
        everything, outcome = history.cases, history.outcome
        ripe = settled(everything, outcome, as_of) & (everything.days >= first) & (everything.days < as_of - gap)
        self.history, self.as_of, self.gap = history, as_of, gap
        self.cases = everything.take(np.flatnonzero(ripe))
        self.outcomes = int((self.cases.first(outcome) < as_of).sum())
        self.teaches = min(self.outcomes, len(self.cases) - self.outcomes) >= FEWEST_OUTCOMES
        sign: Event = "complaint" if outcome == "upheld_complaint" else outcome
        pool = self.cases if len(self.cases) else everything.take(everything.days.argsort(kind="stable")[:1])
        signs = pool.first(sign) < as_of
        rates = history.rates.get(sign)
        expected = rates.of_peers(history.keys(pool), pool.days) if rates else np.ones(len(pool))
        recency = 0.5 ** ((pool.days.max() - pool.days) / _HALF_LIFE)
        chances = _chances(np.sqrt(expected) * recency, signs)
        kept = np.flatnonzero(np.random.default_rng(0).random(len(pool)) < chances)
        sample, signs = pool.take(kept), signs[kept]
        self._labels = sample.first(outcome) < as_of
        self._targets = np.maximum(self._labels, _NEAR_MISS * signs)
        self._represents = 1 / chances[kept]
        self._weights = self._represents * recency[kept] / np.average(recency[kept], weights=self._targets + 1e-9)
        # When it scores, a model knows no text from within the gap, so it learns under the same handicap.
        known = np.maximum(sample.days + gap, np.where(signs, sample.first(sign), -NEVER))
        self._wording, terms = fit_wording(
            reader, notices(sample.rows), known, signs, expected[kept] * self._represents
        )
        self.described = describe(history, self._wording, sample, terms, GROUPS)

    def describe(self, cases: Cases, notices: Notices) -> Described:
        return describe(self.history, self._wording, cases, self._wording.terms(notices(cases.rows)), GROUPS)

    def fit(self, recipe: Recipe, slope: float = 1) -> RiskModel:
        """With too few outcomes to learn from, the model orders by value."""
        from tenderlens.risk import algorithms

        groups = recipe.features if self.teaches else ("tender",)
        design = Design.of(self.described, groups, len(self._wording.vocabulary.terms))
        if not self.teaches or not (design.columns or design.common):
            design = structs.replace(design, groups=("tender",), columns={"tender:value:quantile": 0.0}, common=[])
            rate = float(logit(np.array((self.outcomes + 0.5) / (len(self.cases) + 10))))
            predictor = Predictor([Linear(rate, np.full(1, 0.5), np.ones(1), np.zeros(design.tokens))])
        else:
            inputs = design.inputs(self.described)
            members = algorithms.fit(recipe, design, inputs, self._targets, self._weights)
            raw = Predictor(members, slope).log_odds(inputs)
            predictor = Predictor(members, slope, _shift(raw, self._labels, self._weights))
        return RiskModel(self.history.outcome, self.history.yardsticks, self._wording, design, predictor)


class Course:
    """A lesson, and its latest part held out from a shorter one to see how far a model's confidence can be trusted."""

    def __init__(self, history: History, reader: Reader, notices: Notices, as_of: int, gap: int, first: int) -> None:
        self.lesson = Lesson(history, reader, notices, as_of, gap, first)
        self._held_out: tuple[Lesson, Described] | None = None
        if self.lesson.teaches:
            cases = self.lesson.cases
            cut = int(np.sort(cases.days)[-min(int(len(cases) * _HELD_OUT), _MOST_HELD_OUT)])
            shorter = Lesson(history, reader, notices, cut, gap, first)
            if shorter.teaches:
                self._held_out = shorter, shorter.describe(cases.take(np.flatnonzero(cases.days >= cut)), notices)

    def fit(self, recipe: Recipe) -> tuple[RiskModel, Predictions | None]:
        """The model, and what the same recipe made of the held-out part."""
        if not self._held_out:
            return self.lesson.fit(recipe), None
        shorter, described = self._held_out
        held_out = Predictions.of(shorter.fit(recipe), described, self.lesson.as_of)
        return self.lesson.fit(recipe, _slope(logit(np.array(held_out.scores)), np.array(held_out.labels))), held_out


def _chances(interest: Array, certain: Array) -> Array:
    if len(interest) <= _SAMPLE:
        return np.ones(len(interest))
    share = min(1, _SAMPLE / 2 / max(certain.sum(), 1))
    rest = interest / interest.sum() * (_SAMPLE - certain.sum() * share)
    return np.where(certain, share, rest.clip(_SAMPLE / len(interest) / 20, 1))


def _shift(log_odds: Array, labels: Array, weights: Array) -> float:
    """What must be added for the probabilities to sum to the outcomes."""
    low, high = -30.0, 30.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (low, middle) if ((expit(log_odds + middle) - labels) * weights).sum() > 0 else (middle, high)
    return low


def _slope(log_odds: Array, labels: Array) -> float:
    """Platt scaling, held near 1 where the outcomes are few."""

    def loss(slope: float) -> float:
        scaled = log_odds * slope + _shift(log_odds * slope, labels, np.ones(len(labels)))
        return float(np.logaddexp(0, np.where(labels, -scaled, scaled)).sum() + (slope - 1) ** 2 / 0.2)

    return float(min(_SLOPES, key=loss))
