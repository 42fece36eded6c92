"""Why a tender scores as it does, in plain words and with figures that a reviewer can check."""

from functools import cached_property

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Event
from tenderlens.risk.design import Described
from tenderlens.risk.history import History
from tenderlens.risk.model import RiskModel
from tenderlens.risk.rates import PRIOR_TENDERS, YEAR
from tenderlens.risk.results import Factor
from tenderlens.risk.tally import NEVER, paired

SUBJECTS = {
    "value": "Value",
    "items": "Number of items",
    "period": "Time to bid",
    "peers": "Tenders of its method and size",
    "method": "Method",
    "buyer": "Buyer",
    "buyer_type": "Type of buyer",
    "region": "Region",
    "category": "Category",
    "risky_categories": "Buyer's use of risky categories",
    "suppliers": "Buyer's suppliers",
    "cluster": "Buyers with the same main supplier",
    "wording": "Wording",
    "length": "Length of the text",
    "precedent": "Closest earlier case",
}
_RECORDS = {
    "buyer": {
        "buyer": "Buyer",
        "buyer_category": "Buyer, in this category",
        "buyer_method": "Buyer, with this method",
        "buyer_size": "Buyer, at this size",
    },
    "category": {
        "category": "Category ({0.category})",
        "code": "Category ({0.code})",
        "category_size": "Category ({0.category}), at this size",
    },
}
FEWEST_TO_JUDGE = 5
_MOST_FACTORS, _LEAST_WEIGHT, _WORDS = 5, 0.02, 3


class Explanation:
    def __init__(self, model: RiskModel, history: History, described: Described) -> None:
        self._model, self._history, self._described = model, history, described
        self.scores, self._parts = model.explain(described)
        self._keys, self._days = history.keys(described.cases), described.cases.days
        self._keys["peers"] = paired(self._keys["method"], self._keys["size"])
        self._counted: dict[str, Array] = {}
        self._sign = "had a single bid" if model.outcome == "single_bid" else "drew a complaint"

    def score(self, row: int) -> float:
        return round(float(self.scores[row]), 6)

    def factors(self, row: int) -> list[Factor]:
        """What raises the score most."""
        weights = {subject: float(part[row]) for subject, part in self._parts.items() if part[row] >= _LEAST_WEIGHT}
        heaviest = sorted(weights, key=lambda subject: -weights[subject])[:_MOST_FACTORS]
        return [Factor(subject, self._text(subject, row), round(weights[subject], 3)) for subject in heaviest]

    def buyer_record(self, row: int) -> str:
        return self._record("buyer", row) if self._keys["buyer"][row] else ""

    def _text(self, subject: str, row: int) -> str:
        case, title = self._described.cases.rows[row], SUBJECTS[subject]
        match subject:
            case "value" if not np.isnan(quantile := self._quantiles[row]):
                side, share = ("higher", quantile) if quantile >= 0.5 else ("lower", 1 - quantile)
                return f"{title}: {side} than {min(share, 0.99):.0%} of tenders in its currency"
            case "items" if case.items:
                return f"{title}: {case.items}"
            case "period" if case.days_open is not None:
                return f"{title}: {case.days_open} days"
            case "buyer" | "category" if self._keys[subject][row]:
                return self._most_telling(subject, row)
            case "peers" | "cluster" if self._keys[subject][row]:
                return f"{title}: {self._record(subject, row)}"
            case "method" | "buyer_type" | "region" if name := getattr(case, subject):
                return f"{title} ({name}): {self._record(subject, row)}"
            case "risky_categories" if case.buyer:
                used = self._described.columns["rates:risky_categories:used"][row]
                return f"The buyer {'used one' if used else 'used none'} of the ten riskiest categories in two years"
            case "suppliers" if case.buyer:
                awards, suppliers = (self._count(f"network:suppliers:{name}", row) for name in ("awards", "distinct"))
                return f"{title}: {awards} earlier awards went to {suppliers} supplier{'s' * (suppliers != 1)}"
            case "wording":
                return self._wording(row)
            case "length":
                return f"{title}: {'short' if self._count('text:length:terms', row) < 5 else 'many distinct words'}"
            case "precedent":
                closest = self._described.columns["similar:precedent:closest"][row]
                return f"Its text is {closest:.0%} like that of an earlier tender that {self._sign}"
        return f"{title}: none known"

    def _most_telling(self, subject: str, row: int) -> str:
        """A buyer may be calm on the whole and not in one category, so this quotes the record that stands out."""

        def rate(name: str) -> float:
            tenders, events, _ = self._records(name)[:, row]
            return float(events / (tenders + PRIOR_TENDERS)) if tenders >= FEWEST_TO_JUDGE else -1

        name = max(_RECORDS[subject], key=rate)
        return f"{_RECORDS[subject][name].format(self._described.cases.rows[row])}: {self._record(name, row)}"

    def _record(self, name: str, row: int) -> str:
        tenders, events, upheld = self._records(name)[:, row].tolist()
        if tenders < FEWEST_TO_JUDGE:
            return f"too little history to judge ({tenders} earlier {'tender' if tenders == 1 else 'tenders'})"
        which = "in the past year" if name == "peers" else "earlier tenders"
        return f"{events:,} of {tenders:,} {which} {self._sign}" + (f", {upheld:,} upheld so far" if upheld else "")

    def _records(self, name: str) -> Array:
        """For every row: earlier tenders, those with a complaint or a single bid, and those with an upheld one."""

        def counted(event: Event) -> Array:
            if not (rates := self._history.rates.get(event)):
                return np.zeros((2, len(self._days)), int)
            return rates.record(name, self._keys[name], self._days, YEAR if name == "peers" else NEVER)[:2].astype(int)

        if name not in self._counted:
            single = self._model.outcome == "single_bid"
            tenders, events = counted("single_bid" if single else "complaint")
            upheld = np.minimum(counted("upheld_complaint")[1], 0 if single else events)
            self._counted[name] = np.array([tenders, events, upheld])
        return self._counted[name]

    def _wording(self, row: int) -> str:
        lifts, slots = self._lifts[row], self._described.terms.slots[row]
        telling = [slots[place] for place in np.argsort(-lifts)[:_WORDS] if lifts[place] > 0]
        if not telling:
            return f"Its subject resembles that of earlier tenders that {self._sign}"
        words = ", ".join(self._model.wording.vocabulary.forms[term] for term in telling)
        return f"Earlier tenders with its words ({words}) {self._sign} more often than their peers"

    def _count(self, name: str, row: int) -> int:
        return round(float(np.expm1(self._described.columns[name][row])))

    @cached_property
    def _quantiles(self) -> Array:
        return self._model.yardsticks.sizes(self._described.cases)[1]

    @cached_property
    def _lifts(self) -> Array:
        return self._model.wording.precedents.lifts(self._described.terms, self._days)
