"""How scores would have served an agency that reviews the top of each day's queue."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct, structs

from tenderlens.indexer.arrays import Array
from tenderlens.risk import review
from tenderlens.risk.cases import date_of
from tenderlens.risk.design import Described
from tenderlens.risk.model import RiskModel
from tenderlens.risk.requests import ATTRIBUTES, Attribute
from tenderlens.risk.results import CalibrationBin, Equity, Evaluation, GroupFigures

FEWEST_IN_GROUP = 30
_FEWEST_OUTCOMES = 30
_BIN_EDGES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75)
_EXPLAINED = 1_000


class Predictions(Struct, frozen=True):
    """A model's scores for tenders that it had not seen, with what became of them."""

    ids: list[str]
    days: list[int]
    scores: list[float]
    labels: list[bool]
    values: list[float]
    """As quantiles within their currency, and -1 where not stated."""
    methods: list[str]
    groups: dict[Attribute, list[str]]
    importance: dict[str, float]

    @classmethod
    def of(cls, model: RiskModel, described: Described, as_of: int) -> Self:
        cases = described.cases
        _, parts = model.explain(described.take(np.arange(0, len(cases), 1 + len(cases) // _EXPLAINED)))
        return cls(
            [case.id for case in cases.rows],
            cases.days.tolist(),
            model.scores(described).tolist(),
            (cases.first(model.outcome) < as_of).tolist(),
            np.nan_to_num(model.yardsticks.sizes(cases)[1], nan=-1).tolist(),
            [case.method or review.NOT_STATED for case in cases.rows],
            {attribute: review.groups_of(cases, attribute, model.yardsticks) for attribute in ATTRIBUTES},
            {subject: float(part.std()) for subject, part in parts.items()},
        )

    def followed_by(self, later: Self) -> Self:
        """Pooled with a later fold's, which stand for the days that both have."""
        start = min(later.days)

        def joined(before: list[object], after: list[object]) -> list[object]:
            return [item for item, day in zip(before, self.days, strict=True) if day < start] + after

        own, other = structs.asdict(self), structs.asdict(later)
        return structs.replace(
            self,
            **{name: joined(column, other[name]) for name, column in own.items() if isinstance(column, list)},
            groups={name: joined(column, other["groups"][name]) for name, column in own["groups"].items()},
            importance={name: self.importance.get(name, 0) + weight for name, weight in later.importance.items()},
        )


def evaluate(predictions: Predictions, share: int) -> Evaluation:
    days, scores, labels = np.array(predictions.days), np.array(predictions.scores), np.array(predictions.labels)
    sizes, outcomes = review.sizes(days), int(labels.sum())
    quotas = np.array([review.quota(sizes[labels], percent) for percent in range(1, 101)])

    def recall(found: Array) -> list[float]:
        return [round(count / max(outcomes, 1), 4) for count in found.sum(1).tolist()]

    def reviewed(by: Array, groups: Sequence[str] | None = None) -> tuple[Array, list[float]]:
        places = review.places(predictions.ids, days, by, groups)
        return places < review.quota(sizes, share), recall(places[labels] < quotas)

    selected, curve = reviewed(scores)
    _, by_value = reviewed(np.array(predictions.values))
    equity = []
    for attribute, groups in predictions.groups.items():
        if len(set(groups)) > 1:
            balanced, balanced_curve = reviewed(scores, groups)
            figures, balanced_figures = figures_of(groups, selected, labels), figures_of(groups, balanced, labels)
            equity.append(Equity(attribute, figures, parity(figures), parity(balanced_figures), balanced_curve))
    bins = np.digitize(scores, _BIN_EDGES)
    total = sum(predictions.importance.values())
    return Evaluation(
        first=date_of(days.min()),
        last=date_of(days.max()),
        tenders=len(days),
        outcomes=outcomes,
        share=share,
        recall=curve,
        recall_by_value=by_value,
        recall_at_random=recall(quotas / sizes[labels]),
        methods=figures_of(predictions.methods, selected, labels),
        equity=equity,
        calibration=[
            CalibrationBin(int(own.sum()), float(scores[own].mean()), float(labels[own].mean()))
            for own in (bins == one for one in np.unique(bins))
        ],
        importance={
            subject: round(weight / total, 4)
            for subject, weight in sorted(predictions.importance.items(), key=lambda item: -item[1])
            if weight
        },
        beats_value=curve[share - 1] > by_value[share - 1],
        conclusion=_conclusion(curve[share - 1], by_value[share - 1], share, outcomes),
    )


def figures_of(groups: Sequence[str], selected: Array, labels: Array) -> list[GroupFigures]:
    """Value bands in their order, and other groups by size."""
    names, group_of = np.unique(groups, return_inverse=True)
    sums = (np.bincount(group_of, weights).tolist() for weights in (None, labels, selected, selected & labels))
    figures = [
        GroupFigures(name, count, int(hits), chosen / count, found / hits if hits else None, count < FEWEST_IN_GROUP)
        for name, count, hits, chosen, found in zip(names.tolist(), *sums, strict=True)
    ]
    if set(groups) <= set(review.VALUE_BANDS):
        return sorted(figures, key=lambda group: review.VALUE_BANDS.index(group.name))
    return sorted(figures, key=lambda group: -group.tenders)


def parity(groups: Sequence[GroupFigures]) -> float | None:
    rates = [group.selection_rate for group in groups if not group.too_few]
    return round(min(rates) / max(rates), 4) if len(rates) > 1 and max(rates) else None


def _conclusion(recall: float, by_value: float, share: int, outcomes: int) -> str:
    verdict = "beats" if recall > by_value else "does not beat"
    caution = f" That rests on only {outcomes} outcomes, so it may be chance." if outcomes < _FEWEST_OUTCOMES else ""
    return (
        f"The model {verdict} order by value: reviewing {share}% of each day's tenders, "
        f"it finds {recall:.1%} of the outcomes against {by_value:.1%}.{caution}"
    )
