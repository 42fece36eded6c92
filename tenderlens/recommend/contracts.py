"""What lists of suppliers share: a win as it is shown, and paging."""

from collections.abc import Callable
from typing import TypeVar

from tenderlens.recommend.market import Market
from tenderlens.recommend.paging import cursor_at, offset_of
from tenderlens.results import Page
from tenderlens.vendors import Contract

T = TypeVar("T")


def contract(place: int, value: float, market: Market) -> Contract:
    """`place` is an award's, and `value` is that of all the awards that it stands for."""
    awards, catalogue = market.snapshot.awards, market.catalogue
    award, hit = awards.award(place), catalogue.card(catalogue.facts[awards.rows[place]].tolist()).hit
    return Contract(
        id=hit.id,
        title=hit.title,
        buyer=hit.buyer,
        date=award.date,
        value=float(value) or None,
        currency=award.currency,
    )


def sliced(total: int, result: Callable[[int], T], cursor: str, limit: int) -> Page[T]:
    first = offset_of(cursor)
    last = min(first + limit, total)
    return Page(
        total=total, next=cursor_at(last) if last < total else None, results=list(map(result, range(first, last)))
    )
