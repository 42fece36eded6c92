"""From a ranking to one page of hits: folding, cursors and cards.

A ranking comes in tiers, each only worked out if the page reaches it. The tiers do not depend on the page asked for, so
pages never overlap.
"""

import base64
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from sys import maxsize
from typing import TypeAlias

from msgspec import Struct

from tenderlens.errors import InvalidInputError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import NUMBER, TWIN
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.filters import Scope
from tenderlens.requests import DEEPEST_RESULT, Listing
from tenderlens.results import Hit, Page

Explain: TypeAlias = Callable[[list[int]], list[list[str]]]
"""The reasons for the candidates at these places."""


class Tier(Struct, frozen=True):
    facts: Array
    """The candidates' catalogue facts. A candidate that an earlier tier had is passed over."""
    order: Array
    scores: Array
    """In that order."""
    explain: Explain
    beyond: int
    """How many results later tiers hold."""


class Paged(Struct, frozen=True):
    page: Page[Hit]
    facts: list[list[int]]
    """Of each hit."""


def page_of(
    tiers: Iterable[Tier],
    request: Listing,
    scope: Scope,
    snapshot: Snapshot,
    languages: Sequence[str] = (),
    most: int | None = None,
) -> Paged:
    """`languages` are the reader's, for titles. `most` cuts the list short."""
    first = offset_of(request.cursor)
    last = min(first + request.limit, most or DEEPEST_RESULT)
    seen: set[int] = set()
    hits: list[Hit] = []
    shown: list[list[int]] = []
    beyond = 0
    for tier in tiers:
        before, beyond = len(seen), tier.beyond
        keys = tier.facts[:, TWIN if scope.fold else NUMBER].take(tier.order).tolist()
        fresh = [rank for rank, key in enumerate(keys) if not (key in seen or seen.add(key))]  # type: ignore[func-returns-value]
        if ranks := fresh[max(first - before, 0) : max(last - before, 0)]:
            places = tier.order.take(ranks).tolist()
            facts = tier.facts.take(places, 0)
            shown += facts.tolist()
            cards = _hits(facts, scope, snapshot, languages)
            for hit, score, reasons in zip(cards, tier.scores.take(ranks).tolist(), tier.explain(places), strict=True):
                hit.score, hit.reasons = score, reasons
            hits += cards
        if len(seen) > last or not beyond:
            break
    else:
        beyond = 0
    total = min(len(seen) + beyond, most or maxsize)
    more = last < min(total, DEEPEST_RESULT)
    return Paged(Page(total=total, next=cursor_at(last) if more else None, results=hits), shown)


def _hits(facts: Array, scope: Scope, snapshot: Snapshot, languages: Sequence[str]) -> list[Hit]:
    catalogue, hits = snapshot.catalogue, []
    twins = catalogue.twins(facts[:, TWIN]) if scope.fold else [0] * len(facts)
    for row, procurements in zip(facts.tolist(), twins, strict=True):
        card = catalogue.card(row)
        hit = card.hit
        hit.status = card.timeline.status(scope.now)
        if scope.fold:
            hit.folded = card.other_versions + max(procurements - 1, 0)
        if card.titles:
            titles = card.titles | {hit.language: hit.title}
            hit.language = next((language for language in languages if language in titles), hit.language)
            hit.title = titles[hit.language]
        hits.append(hit)
    return hits


@lru_cache(64)
def cursor_at(offset: int) -> str:
    return base64.urlsafe_b64encode(b"at%07d" % offset).decode()


def offset_of(cursor: str) -> int:
    try:
        offset = int(base64.urlsafe_b64decode(cursor)[2:]) if cursor else 0
    except ValueError:
        offset = -1
    if cursor and (offset < 0 or cursor != cursor_at(offset)):
        raise InvalidInputError("Bad `cursor`: pass on the `next` of the page before.")
    return offset
