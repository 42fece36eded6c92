"""Why a tender scores as it does, in plain words and with figures that a reviewer can check."""

from functools import cached_property

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Event
from tenderlens.risk.design import Described
from tenderlens.risk.history import History
from tenderlens.risk.model import RiskModel
from tenderlens.risk.rates import YEAR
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
FEWEST_TO_JUDGE = 5
_MOST_FACTORS, _LEAST_WEIGHT, _WORDS = 5, 0.02, 3


class Explanation:
    def __init__(self, model: RiskModel, history: History, described: Described) -> None:
        self._model, self._history, self._described = model, history, described
        self.scores, self._parts = model.explain(described)
        self._keys, self._days = history.keys(described.cases), described.cases.days
        self._keys["peers"] = paired(self._keys["method"], self._keys["size"])
        single = model.outcome == "single_bid"
        self._sign = "had a single bid" if single else "drew a complaint"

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
                return f"{title}: higher than {min(quantile, 0.99):.0%} of tenders in its currency"
            case "items" if case.items:
                return f"{title}: {case.items}"
            case "period" if case.days_open is not None:
                return f"{title}: {case.days_open} days"
            case "peers":
                return f"{title}: {self._record(subject, row, YEAR)}"
            case "buyer" | "cluster" if self._keys[subject][row]:
                return f"{title}: {self._record(subject, row)}"
            case "method" | "buyer_type" | "region" | "category" if name := getattr(case, subject):
                return f"{title} ({name}): {self._record(subject, row)}"
            case "risky_categories" if case.buyer:
                used = self._described.columns["rates:risky_categories:used"][row]
                return f"The buyer {'used one' if used else 'used none'} of the ten riskiest categories in two years"
            case "suppliers" if case.buyer:
                awards, suppliers = (self._count(f"network:suppliers:{name}", row) for name in ("awards", "distinct"))
                return f"{title}: {awards} earlier awards went to {suppliers}"
            case "wording":
                return self._wording(row)
            case "length":
                return f"{title}: {'short' if self._count('text:length:terms', row) < 5 else 'many distinct words'}"
            case "precedent":
                closest = self._described.columns["similar:precedent:closest"][row]
                return f"Its text is {closest:.0%} like that of an earlier tender that {self._sign}"
        return f"{title}: none known"

    def _record(self, name: str, row: int, window: int = NEVER) -> str:
        def counted(event: Event) -> list[int]:
            rates = self._history.rates.get(event)
            asked = name, self._keys[name][row : row + 1], self._days[row : row + 1], window
            return [int(count) for count in rates.record(*asked)[:2, 0]] if rates else [0, 0]

        single = self._model.outcome == "single_bid"
        tenders, events = counted("single_bid" if single else "complaint")
        if tenders < FEWEST_TO_JUDGE:
            return f"too little history to judge ({tenders} earlier {'tender' if tenders == 1 else 'tenders'})"
        upheld = "" if single or not events else f", {min(counted('upheld_complaint')[1], events):,} upheld so far"
        which = "earlier tenders" if window == NEVER else "in the past year"
        return f"{events:,} of {tenders:,} {which} {self._sign}{upheld}"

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
