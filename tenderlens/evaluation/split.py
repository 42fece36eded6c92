"""A store cut in time: the past with its categories and awards, and later tenders without."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct, structs

from tenderlens import moments
from tenderlens.errors import InvalidInputError
from tenderlens.indexer.models.categories import kind_of
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.moments import Moment
from tenderlens.procurement import Procurement
from tenderlens.tender import Award, Record, Tender

MOST_PAST, MOST_NEW = 30_000, 4_000
FEWEST_TENDERS = 50
_PAST_SHARE = 0.8


class Case(Struct, frozen=True):
    """A procurement as first published, and how it turned out."""

    tender: Tender
    published: int
    group: str
    """The scheme and the second level of its main category, if it has one."""
    winners: dict[str, int]
    """Suppliers' ids, each with when its win was known."""


class Split(Struct, frozen=True):
    cut: Moment
    past: list[Case]
    """With only the wins that were known before the cut."""
    new: list[Case]
    names: dict[str, str]
    """Suppliers' names, by id."""

    def shown(self) -> Iterator[Record]:
        """What a system may see."""
        for case in self.past:
            yield case.tender
            for supplier, known in case.winners.items():
                name = self.names[supplier]
                yield Award(tender_id=case.tender.id, supplier_id=supplier, supplier=name, date=moments.at(known))
        yield from (case.tender for case in self.new)


def cut_of(published: list[int], cut: Moment = "") -> tuple[Moment, int, int]:
    """The cut, by default at four fifths of the tenders, and the instants that the tenders used lie between."""
    if len(published) < FEWEST_TENDERS:
        raise InvalidInputError(
            f"A back-test needs {FEWEST_TENDERS} tenders with a publication date, and the store has {len(published)}."
        )
    ordered = np.sort(published)
    cut = cut or moments.at(int(ordered[int(len(ordered) * _PAST_SHARE)]))[:10]
    if not 0 < (place := int(ordered.searchsorted(moments.start(cut)))) < len(ordered):
        raise InvalidInputError(f"All tenders were published on one side of {cut}. Choose another `cut`.")
    return cut, int(ordered[max(place - MOST_PAST, 0)]), int(ordered[min(place + 2 * MOST_NEW, len(ordered) - 1)])


def published_at(procurement: Procurement) -> int | None:
    published = procurement.notices[0].tender.published
    return moments.start(published) if published else None


def split(procurements: Iterable[Procurement], snapshot: Snapshot, cut: Moment, first: int, last: int) -> Split:
    """Later tenders that repeat a title are left out: finding a copy proves nothing."""
    instant = moments.start(cut)
    chosen = (one for one in procurements if (at := published_at(one)) is not None and first <= at <= last)
    cases = sorted((_case(one, snapshot) for one in chosen), key=lambda case: case.published)
    past = [
        structs.replace(case, winners={id: known for id, known in case.winners.items() if known < instant})
        for case in cases
        if case.published < instant
    ]
    new: dict[str, Case] = {}
    for case in cases[len(past) :]:
        title = "".join(filter(str.isalpha, f"{case.tender.buyer}{case.tender.title}".casefold()))
        new.setdefault(title if case.tender.title else case.tender.id, case)
    wins = snapshot.awards.wins()
    names = {one.id: one.name for one in map(wins.supplier, range(len(wins.counts)))}
    return Split(cut, past[-MOST_PAST:], [_unlabelled(case) for case in list(new.values())[:MOST_NEW]], names)


def _case(procurement: Procurement, snapshot: Snapshot) -> Case:
    first, *_ = versions = procurement.versions()
    wins, latest = snapshot.awards.wins(), versions[-1].tender
    won, _ = wins.at(snapshot.catalogue.rows([versions[-1].number]))
    tender = structs.replace(
        first.tender, source="", reference="", procurement="", categories=latest.categories, status=None, bids=None
    )
    kind = kind_of(latest)
    winners = {wins.supplier(int(wins.suppliers[win])).id: int(wins.dates[win]) for win in won}
    return Case(tender, published_at(procurement) or 0, kind[1] if kind else "", winners)


def _unlabelled(case: Case) -> Case:
    description = case.tender.description
    for category in case.tender.categories:
        description = description.replace(category.code, "") if category.code.isdecimal() else description
    lots = tuple(structs.replace(lot, categories=()) for lot in case.tender.lots)
    return structs.replace(case, tender=structs.replace(case.tender, categories=(), lots=lots, description=description))
