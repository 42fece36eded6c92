"""The classifier behind category suggestions.

Unlike the one that gives tenders their vectors, it reads everything that hints at a code, such as the shape of a
reference and what a buyer means by a word, and its probabilities are calibrated.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log10
from random import Random

import numpy as np
from msgspec import Struct, structs

from tenderlens.analyzers import fold, split
from tenderlens.indexer.arrays import Array, largest, softmax
from tenderlens.indexer.models.categories import MOST_GROUPS, kind_of
from tenderlens.indexer.models.classifier import Classifier, Features, Schedule, facts_of, fit_classifier
from tenderlens.tender import Tender

_MOST_EXAMPLES = 50_000
_SCHEDULE = Schedule(epochs=4, dense_rate=1.2, caution=1.0, drift=1.0)
_JUDGING = structs.replace(_SCHEDULE, epochs=3)
_OPINIONS, _CALIBRATION_SAMPLE = 8, 2_000
_TITLE_WORDS, _LEADING_WORDS = 20, 4
_MARK, _HINT, _WORDING = 0.3, 0.25, 0.5
_LEVELLING = 0.25
"""A group's odds are divided by this power of its size. The common ones are mostly repeats, and new work is not."""
_DIGIT = re.compile(r"\d")


class Example(Struct, frozen=True, gc=False):
    row: int
    procurement: int
    tender: Tender


class Advisor(Struct, frozen=True):
    groups: Classifier
    procurements: Array
    """Those that it learned from, sorted. It would only repeat their codes, so each has a second opinion:"""
    opinions: Array
    chances: Array
    """The likeliest groups by a model that never saw it, and their probabilities."""
    dissent: Array
    """How much likelier that opinion makes another division than its own."""

    def advise(self, tender: Tender, features: Features, procurement: int = 0) -> dict[str, float]:
        """The probability of each group. `features` are the tender's."""
        if (opinion := self.second_opinion(procurement)) is not None:
            return opinion
        clues = Features.of(features.slots, features.weights, features.meaning, [clues_of(tender)])
        return dict(zip(self.groups.labels, self.groups.predict(clues)[0].tolist(), strict=True))

    def second_opinion(self, procurement: int) -> dict[str, float] | None:
        place = self.procurements.searchsorted(procurement)
        if place == len(self.procurements) or self.procurements[place] != procurement:
            return None
        pairs = zip(self.opinions[place].tolist(), self.chances[place].tolist(), strict=True)
        return {self.groups.labels[group]: chance for group, chance in pairs if chance}


def clues_of(tender: Tender) -> dict[str, float]:
    buyer, reference = fold(tender.buyer), fold(tender.reference)
    words = split(fold(tender.title))[:_TITLE_WORDS]
    # A reference names the purchasing office, and a title often opens with a class of supply.
    marks = [f"method {buyer} {tender.method}", *(f"first {word}" for word in words[:1])]
    if reference:
        marks += [f"office {reference[:4]}", f"unit {reference[:6]}", f"shape {buyer} {_DIGIT.sub('0', reference)}"]
        marks += [f"part {part}" for part in split(reference)[1:][-2:]]
    clues = facts_of(tender) | dict.fromkeys(marks, _MARK)
    # What is bought is named first, and a subscription comes back at the same price.
    leading = [word for word in words if len(word) > 3 and word.isalpha()][:_LEADING_WORDS]
    hints = [f"lead {place // 2} {word[:5]}" for place, word in enumerate(leading)]
    hints += [f"spend {buyer} {round(log10(max(tender.value or 0, 1)))}", f"price {tender.value}"]
    clues |= dict.fromkeys(hints, _HINT)
    stems = [word[:6] for word in words if len(word) > 2]
    for family in (
        [f"stem {word[:5]}" for word in words if len(word) > 1],
        [f"pair {one} {other}" for one, other in pairwise(stems)],
        [f"usage {buyer} {stem}" for stem in stems if len(stem) > 3][:10],
    ):
        clues |= dict.fromkeys(family, _WORDING / max(0.7 * len(family), 1) ** 0.5)
    return clues


def fit_advisor(features: Features, examples: Sequence[Example]) -> Advisor | None:
    """`examples` are the tenders that have a category."""
    shuffled = Random(0).sample(examples, len(examples))  # an undated file may well be sorted by category
    examples = sorted(shuffled, key=lambda one: one.tender.published or "")[-_MOST_EXAMPLES:]
    kinds = [kind for one in examples if (kind := kind_of(one.tender))]
    if not kinds:
        return None
    own = features.take([one.row for one in examples])
    clues = Features.of(own.slots, own.weights, own.meaning, (clues_of(one.tender) for one in examples))
    division_of = {group: division for division, group in kinds}
    strengths = _strengths([one.tender for one in examples], kinds)

    def fitted(rows: Array, schedule: Schedule) -> Classifier | None:
        pairs = [(row, kinds[row][1]) for row in rows.tolist()]
        model = fit_classifier(
            clues,
            pairs,
            fewest=1,
            most_labels=MOST_GROUPS,
            schedule=schedule,
            parent_of=division_of.get,
            strengths=strengths,
        )
        return model and _levelled(model, Counter(group for _, group in pairs))

    if not (whole := fitted(np.arange(len(kinds)), _SCHEDULE)):
        return None
    # The earlier half judges the later and the other way round, much as the whole will judge the future.
    places = {group: place for place, group in enumerate(whole.labels)}
    scores = np.full((len(kinds), len(places) + 1), -1e4, np.float32)  # the last stands for groups too rare to keep
    halves = np.array_split(np.arange(len(kinds)), 2)
    for seen, unseen in (halves, halves[::-1]):
        if half := fitted(seen, _JUDGING):
            scores[unseen[:, None], [places.get(group, -1) for group in half.labels]] = half.scores(clues.take(unseen))
    judged = scores[:, :-1].max(1) > -1e4
    sharpness = _sharpness(scores[judged, :-1], np.array([places.get(group, -1) for _, group in kinds])[judged])
    opinions, chances = largest(softmax(scores[:, :-1] * sharpness) * judged[:, None], _OPINIONS)

    divisions = np.array([division_of[group] for group in whole.labels]).take(opinions, mode="clip")
    agreeing = divisions == np.array([division for division, _ in kinds])[:, None]
    dissent = (chances * (divisions == divisions[:, :1])).sum(1) - (chances * agreeing).sum(1)
    procurements = np.array([one.procurement for one in examples])
    order = np.argsort(procurements)
    calibrated = structs.replace(
        whole, **{name: getattr(whole, name) * sharpness for name in ("table", "dense", "bias")}
    )
    return Advisor(calibrated, procurements[order], opinions[order].astype(np.int16), chances[order], dissent[order])


def _strengths(tenders: Sequence[Tender], kinds: Sequence[tuple[str, str]]) -> Array:
    """A buyer's hundred orders under one title teach as much as ten different ones."""
    orders = [
        (one.buyer, "".join(filter(str.isalpha, one.title.lower())) or one.id, kind)
        for one, kind in zip(tenders, kinds, strict=True)
    ]
    repeats = Counter(orders)
    return np.array([repeats[order] ** -0.5 for order in orders], np.float32)


def _levelled(model: Classifier, sizes: Counter[str]) -> Classifier:
    handicaps = _LEVELLING * np.log1p([sizes[group] for group in model.labels], dtype=np.float32)
    return structs.replace(model, bias=model.bias - handicaps)


def _sharpness(scores: Array, answers: Array) -> float:
    """Temperature scaling: the factor on the scores under which held-out answers have the best Brier score."""
    sample = slice(None, None, 1 + len(answers) // _CALIBRATION_SAMPLE)
    right = np.arange(scores.shape[1]) == answers[sample, None]
    factors = sorted(np.geomspace(0.5, 3, 19).tolist(), key=lambda factor: abs(factor - 1))
    return float(min(factors, key=lambda factor: np.square(softmax(scores[sample] * factor) - right).sum()))
