"""A search's results by numbered pages, with the open tenders first."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, get_args

from msgspec import Struct

from tenderlens.recommend.paging import cursor_at
from tenderlens.requests import DEEPEST_RESULT
from tenderlens.results import Hit, Page, T
from tenderlens.service import Tenderlens
from tenderlens.tender import Status

PAGE_SIZE = 20
NOT_OPEN = [status for status in get_args(Status) if status != "open"]
LOOSE_REASONS = {"has some of your words", "close in meaning"}
_FEW = 100
"""A search that had to widen finds no more than this."""
_RELATED_AHEAD = 5


class Results(Struct, Generic[T]):
    hits: list[T]
    total: int
    number: int
    size: int = PAGE_SIZE
    corrected: str | None = None

    @property
    def last(self) -> int:
        return max(-(-min(self.total, DEEPEST_RESULT) // self.size), 1)


def window(number: int, size: int = PAGE_SIZE) -> dict[str, Any]:
    """The parameters that ask for a numbered page."""
    return {"limit": size, "cursor": cursor_at((number - 1) * size)}


def numbered(page: Page[T], number: int, size: int = PAGE_SIZE) -> Results[T]:
    return Results(page.results, page.total, number, size, page.corrected)


def is_loose(hit: Hit) -> bool:
    return not LOOSE_REASONS.isdisjoint(hit.reasons)


def open_first(
    lens: Tenderlens, languages: Sequence[str], parameters: Mapping[str, Any], number: int = 1, size: int = PAGE_SIZE
) -> Results[Hit]:
    """Unless a status is asked for."""

    def search(**more: Any) -> Page[Hit]:
        return lens.search("", languages, **{**parameters, **more})

    if parameters.get("status"):
        return numbered(search(**window(number, size)), number, size)
    whole, first = search(limit=1), (number - 1) * size
    if whole.total <= _FEW:
        hits = _reordered(search(limit=_FEW).results)
        return Results(hits[first : first + size], len(hits), number, size, whole.corrected)
    current = search(status="open", **window(number, size))
    # With no open match that search widens, to tenders which are no part of the whole.
    widened = any(map(is_loose, current.results or search(status="open", limit=1).results))
    hits, count = ([], 0) if widened else (current.results, current.total)
    total = whole.total
    if len(hits) < size:
        rest = search(status=NOT_OPEN, limit=size - len(hits), cursor=cursor_at(max(first - count, 0)))
        hits, total = hits + rest.results, total if rest.next else count + rest.total
    return Results(hits, total, number, size, whole.corrected)


def _reordered(hits: list[Hit]) -> list[Hit]:
    """Only the best few open tenders that are merely related go ahead of past ones that have all the words."""
    related = [hit.id for hit in hits if hit.status == "open" and is_loose(hit)]
    ahead = set(related[:_RELATED_AHEAD])
    return sorted(hits, key=lambda hit: (is_loose(hit) and hit.id not in ahead, hit.status != "open", is_loose(hit)))
