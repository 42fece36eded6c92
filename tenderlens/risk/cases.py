"""A case is a procurement as it was first published, with the day on which each later fact became known."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from functools import lru_cache
from sys import intern
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from tenderlens import codes, moments
from tenderlens.analyzers import fold
from tenderlens.indexer.arrays import Array
from tenderlens.procurement import Procurement
from tenderlens.risk.tally import NEVER, key_of
from tenderlens.tender import Category, Complaint, Tender

Event: TypeAlias = Literal["complaint", "upheld_complaint", "withdrawn_complaint", "single_bid"]

USUAL_WAIT = 30
"""Days from a filing to its decision, or from publication to the count of bids, where the data does not say."""
_MUNICIPAL = re.compile(
    r"\b(?:municip\w+|ayuntamiento|alcaldia|comune|commune|mairie|gemeinde|prefeitura|(?:city|town|village) of|ville d"
    r"[e']|(?:city|town|borough|district|parish) council|london borough)\b"
)


class Case(Struct, frozen=True, gc=False):
    number: int
    id: str
    day: int
    source: str
    buyer: str
    buyer_type: str
    region: str
    method: str
    division: str
    category: str
    code: str
    """The main category at three depths, the broadest first."""
    value: float | None
    currency: str
    items: int | None
    days_open: int | None
    bids: int | None = None
    bids_day: int = NEVER
    complaints: tuple[tuple[int, str, int], ...] = ()
    """The day of filing, the verdict, and the day of that."""
    wins: tuple[tuple[int, str], ...] = ()
    classes: tuple[str, ...] = ()
    """The two-digit classes that its winners are credited with."""
    notices: tuple[tuple[str, int], ...] = ()
    """The ids and days of its later versions."""

    def days_of(self, event: Event) -> list[int]:
        if event == "single_bid":
            return [self.bids_day] if self.bids == 1 else []
        if event == "complaint":
            return [filed for filed, _, _ in self.complaints]
        return [decided for _, verdict, decided in self.complaints if event == f"{verdict}_complaint"]


def case_of(procurement: Procurement, first: Tender) -> Case:
    """`first` is its first notice before any amendment. An undated one has the day `NEVER`."""
    day = moments.day(first.published) if first.published else NEVER
    notices = [notice.tender for notice in procurement.notices]
    counted = next((notice for notice in notices if notice.bids is not None and notice.bids >= 0), None)
    main = first.categories[0] if first.categories else Category("")
    # Eight digits are cut in pairs under any scheme, so that a draft that names none meets its category's record.
    lineage = codes.lineage("UNSPSC" if main.code.isdecimal() and len(main.code) == 8 else main.scheme, main.code)
    wins = {(_day(award.date), intern(award.supplier_id or award.supplier)) for award in procurement.awards}
    classed = wins and all(notice.status != "cancelled" for notice in notices)
    return Case(
        number=procurement.number,
        id=first.id,
        day=day,
        source=intern(first.source),
        buyer=intern(first.buyer),
        buyer_type=intern(first.buyer_type or _type_of(first.buyer)),
        region=intern(first.regions[0] if first.regions else ""),
        method=intern(first.method),
        division=lineage[0],
        category=lineage[:2][-1],
        code=lineage[-1],
        value=first.value if first.value and first.value > 0 else None,
        currency=intern(first.currency),
        items=first.items or len(first.lots) or None,
        days_open=moments.day(first.deadline) - day if first.deadline and first.published else None,
        bids=counted.bids if counted else None,
        bids_day=_counted_on(counted, day) if counted else NEVER,
        complaints=tuple(_dated(complaint, day) for complaint in procurement.complaints),
        wins=tuple(sorted((max(when, day), supplier) for when, supplier in wins if supplier)),
        classes=_classes(notices) if classed else (),
        notices=tuple((notice.id, _day(notice.published)) for notice in notices[1:]),
    )


class Cases:
    """Cases as columns, each made when first asked for."""

    def __init__(self, rows: Iterable[Case]) -> None:
        self.rows = list(rows)
        self._columns: dict[str, Array] = {}
        self.days = np.array([case.day for case in self.rows], np.int64)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Array) -> "Cases":
        return Cases(self.rows[place] for place in places.tolist())

    def keys(self, field: str) -> Array:
        return self._column(field, lambda case: key_of(getattr(case, field)), np.int64)

    def numbers(self, field: str) -> Array:
        """Not a number where it is not stated."""
        return self._column(field, lambda case: getattr(case, field), np.float64)

    def first(self, event: Event) -> Array:
        """The day on which it first happened to each case, or `NEVER`."""
        return self._column(event, lambda case: min(case.days_of(event), default=NEVER), np.int64)

    def _column(self, name: str, read: Callable[[Case], object], kind: type) -> Array:
        if name not in self._columns:
            self._columns[name] = np.array([read(case) for case in self.rows], kind)
        return self._columns[name]


def date_of(day: int) -> str:
    return (date(1970, 1, 1) + timedelta(int(day))).isoformat()


def _day(when: str | None) -> int:
    return moments.day(when) if when else NEVER


def _dated(complaint: Complaint, published: int) -> tuple[int, str, int]:
    filed = max(moments.day(complaint.filed), published)
    decided = max(moments.day(complaint.decided), filed) if complaint.decided else filed + USUAL_WAIT
    return filed, complaint.verdict or "", decided if complaint.verdict else NEVER


def _counted_on(notice: Tender, published: int) -> int:
    closed = moments.day(notice.deadline) if notice.deadline else published + USUAL_WAIT
    return max(closed, published, *(moments.day(when) for when in (notice.published, notice.amended) if when))


def _classes(notices: Sequence[Tender]) -> tuple[str, ...]:
    found = {category.code[:2] for notice in notices for category in notice.categories}
    return tuple(sorted(intern(digits) for digits in found if digits.isdecimal()))


@lru_cache(2**14)
def _type_of(buyer: str) -> str:
    return "municipality" if _MUNICIPAL.search(fold(buyer)) else "other" if buyer else ""
