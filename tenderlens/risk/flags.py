"""The red flags of Open Contracting's Cardinal that need only tenders and awards."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np

from tenderlens import moments
from tenderlens.analyzers import fold
from tenderlens.procurement import Procurement
from tenderlens.risk.cases import Case, Cases
from tenderlens.risk.results import RedFlag
from tenderlens.tender import Award, Tender

State: TypeAlias = tuple[Literal["raised", "clear", "not_computable"], str]

SUBMISSION_DAYS, FEWEST_WINS = 15, 20
_NAMES = {"R003": "Short submission period", "R018": "Single bid", "R048": "Heterogeneous supplier"}
_UNCOMPETITIVE = re.compile(
    r"\b(?:limited|direct[aeo]?|sole|non\W?competitive|gre a gre|excepcion|without|sans|sin"
    r"|single(?!\W*(?:stage|phase|envelope|cover|lot)))\b"
)
_COMPETITIVE = re.compile(
    r"\b(?:open|selective|restricted|competitive|ouverte?|restreinte?|appel d.offres|abiert[ao]|licitacion)\b"
)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


class Suppliers:
    """How many two-digit classes each established supplier has won in."""

    def __init__(self, cases: Cases, fewest_wins: int = FEWEST_WINS) -> None:
        wins: Counter[str] = Counter()
        classes: dict[str, set[str]] = defaultdict(set)
        for case in cases.rows:
            for supplier in _sole_winners(case) if case.classes else ():
                wins[supplier] += 1
                classes[supplier].update(case.classes)
        self.fewest_wins = fewest_wins
        self.classes = {supplier: len(classes[supplier]) for supplier, count in wins.items() if count >= fewest_wins}
        lower, self.upper = np.percentile(list(self.classes.values()) or [0], [25, 75])
        self.fence = self.upper + 1.5 * (self.upper - lower)

    def stands_out(self, supplier: str) -> bool:
        # Where most suppliers are alike the fence is the quartile itself, and being at it is being ordinary.
        return bool(self.classes[supplier] >= self.fence and self.classes[supplier] > self.upper)


def red_flags(
    procurement: Procurement, opened: str | None, suppliers: Suppliers, submission_days: Mapping[str, int]
) -> list[RedFlag]:
    """Of the procurement as it now stands. `opened` is when it was first published."""
    latest = procurement.versions()[-1].tender
    states: Sequence[State]
    if latest.status == "cancelled":
        states = [("not_computable", "Cancelled procurements are skipped.")] * len(_NAMES)
    else:
        states = (
            _short_period(latest, opened, submission_days),
            _single_bid(latest),
            _varied(procurement.awards, suppliers),
        )
    return [RedFlag(code, name, *state) for (code, name), state in zip(_NAMES.items(), states, strict=True)]


def _short_period(tender: Tender, opened: str | None, submission_days: Mapping[str, int]) -> State:
    by_method = {fold(method): days for method, days in submission_days.items()}
    least = by_method.get(fold(tender.method), by_method.get("default", SUBMISSION_DAYS))
    if not least:
        return "clear", "No least period is set for its method."
    if not opened or not tender.deadline:
        return "not_computable", "Cannot be computed without a date of publication and a deadline."
    if moments.is_bare(opened) or moments.is_bare(tender.deadline):
        days = moments.day(tender.deadline) - moments.day(opened)
    else:
        days = (moments.start(tender.deadline) - moments.start(opened)) // moments.DAY
    if days < 0:
        return "not_computable", "Cannot be computed: the deadline is before the date of publication."
    return "raised" if days < least else "clear", f"{days} whole days to bid, where at least {least} are expected."


def _single_bid(tender: Tender) -> State:
    method = fold(_CAMEL_CASE.sub(" ", tender.method))  # as in "OpenOJEU"
    if tender.bids is None or tender.bids < 0:
        return "not_computable", "Cannot be computed without a count of bids."
    if tender.bids != 1:
        return "clear", f"{tender.bids} bids."
    if _UNCOMPETITIVE.search(method):
        return "clear", "One bid, but the procedure is neither open nor selective."
    if _COMPETITIVE.search(method):
        return "raised", "One bid in an open or selective procedure."
    return "not_computable", "One bid, but the method does not tell whether the procedure is open or selective."


def _varied(awards: Sequence[Award], suppliers: Suppliers) -> State:
    names = {id: award.supplier or id for award in awards if (id := award.supplier_id or award.supplier)}
    if not names:
        return "not_computable", "Cannot be computed without an award."
    judged = sorted(names.keys() & suppliers.classes.keys())
    if not judged:
        return "not_computable", f"No winner has {suppliers.fewest_wins} or more wins with category codes."
    widest = max(judged, key=suppliers.classes.__getitem__)
    own, usual = f"{names[widest]} has won in {suppliers.classes[widest]} classes", f"{suppliers.upper:g} or fewer"
    return "raised" if suppliers.stands_out(widest) else "clear", f"{own}; three in four suppliers, in {usual}."


def _sole_winners(case: Case) -> set[str]:
    """With several winners, nothing tells which of them supplied which class."""
    winners = {supplier for _, supplier in case.wins}
    return winners if len(winners) == 1 else set()
