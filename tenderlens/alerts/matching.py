"""What is new to a subscriber. That goes by when a tender was stored, not by the date that it bears."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import msgspec
import numpy as np

from tenderlens import moments
from tenderlens.batches import batched
from tenderlens.clauses import EVERYTHING, MODELLED_FACETS, AllOf, Among, Clause
from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.indexer.catalogue import NUMBER, PROCUREMENT
from tenderlens.recommend.feed import strong_matches
from tenderlens.recommend.filters import scope_of
from tenderlens.recommend.market import Market, Vendor
from tenderlens.recommend.peers import Saves
from tenderlens.recommend.query import read_query
from tenderlens.requests import SearchRequest, parse
from tenderlens.saved_searches import Alert, Watch
from tenderlens.store.searches import News
from tenderlens.vendors import FeedRequest

FIRST_LOOK = 100
"""How many of the tenders that already match a new search it tells of."""
_AT_ONCE = 5_000
_LONGEST_PARAMETERS = 10_000
_PRESENTATION = ("limit", "cursor", "sort", "facets", "fold")


def watched_parameters(watch: Watch) -> dict[str, Any]:
    """Checked, and without those that only shape a page."""
    given = {name: value for name, value in watch.parameters.items() if name not in _PRESENTATION}
    for name, value in given.items():
        if any(isinstance(item, list | dict) for item in (value if isinstance(value, list) else [value])):
            raise InvalidInputError(f"Bad `{name}`: give text, a number or a list of them.")
    if len(msgspec.json.encode(given)) > _LONGEST_PARAMETERS:
        raise InvalidInputError(f"Bad `parameters`: they may take {_LONGEST_PARAMETERS:,} bytes at most.")
    request = parse(FeedRequest, given) if watch.kind == "feed" else parse(SearchRequest, given)
    if request.as_of or request.same_as or getattr(request, "ranker", "blend") != "blend":
        raise InvalidInputError("A saved search looks ahead, so it takes no `as_of`, `same_as` or `ranker`.")
    statuses = [status for status in request.status if status in ("open", "awarded", "cancelled")]
    request = msgspec.structs.replace(request, status=tuple(statuses))
    return {name: value for name in given if (value := getattr(request, name)) not in ("", (), None)}


class Lookout:
    """Runs saved searches over the tenders that have changed, or over all of them for a first look."""

    def __init__(self, market: Market, saves: Saves, changed: Sequence[int] | None, now: int) -> None:
        self.changed, self.position = changed, market.snapshot.manifest.position
        self._market, self._saves, self._now = market, saves, now
        self._catalogue, self._found = market.catalogue, moments.at(now)
        self._search = lru_cache(4_096)(self._matches)
        self._hit = lru_cache(8_192)(lambda row: market.hit(row, now))

    def news(self, watch: Watch, vendor: Vendor | None, told: Mapping[int, str]) -> News:
        """`told` has what the search has told of the changed tenders. A procurement's versions change together."""
        alerts: list[Alert] = []
        deadlines: dict[int, str] = {}
        known: set[int] = set()
        for (number, before), row in zip(told.items(), self._catalogue.rows(list(told)).tolist(), strict=True):
            procurement = int(self._catalogue.facts[row, PROCUREMENT]) if row >= 0 else number
            if procurement not in known and (latest := self._latest.get(procurement)) is not None:
                after = (hit := self._hit(latest)).deadline or ""
                if after and (not before or moments.end(before) != moments.end(after)):
                    alerts.append(
                        Alert(kind="deadline", found=self._found, tender=hit, earlier_deadline=before or None)
                    )
                    deadlines[number] = after
            known.add(procurement)
        parameters = {"status": "open"} | watch.parameters
        if {name.removeprefix("not_") for name in parameters} & {*MODELLED_FACETS} and not self._market.snapshot.models:
            raise UnavailableError("Tenders have no topics or predicted categories until the models are built.")
        matches = self._feed(vendor, parameters) if vendor else self._search(msgspec.json.encode(parameters))
        for row, reasons in matches:
            number, procurement = self._catalogue.facts[row, [NUMBER, PROCUREMENT]].tolist()
            if procurement not in known:
                known.add(procurement)
                hit = msgspec.structs.replace(self._hit(row), reasons=reasons)
                alerts.append(Alert(kind="new", found=self._found, tender=hit))
                deadlines[number] = hit.deadline or ""
        return News(alerts, deadlines)

    @cached_property
    def _latest(self) -> dict[int, int]:
        """The row of each changed procurement's latest version."""
        rows = self._market.live_rows(tuple(self.changed or ()))
        current = self._market.snapshot.selection(scope_of(SearchRequest(), self._market.snapshot, self._now).clause)
        rows = rows[current.allowed[rows]]
        return dict(zip(self._catalogue.facts[rows, PROCUREMENT].tolist(), rows.tolist(), strict=True))

    @cached_property
    def _parts(self) -> list[Clause]:
        if self.changed is None:
            return [EVERYTHING]
        numbers = np.sort(self._catalogue.facts[list(self._latest.values()), NUMBER]).tolist()
        return [Among(tuple(some)) for some in batched(numbers, _AT_ONCE)]

    def _matches(self, parameters: bytes) -> list[tuple[int, list[str]]]:
        """Only tenders with every word: what a search page adds as merely related would be noise in a mailbox."""
        snapshot, request = self._market.snapshot, parse(SearchRequest, msgspec.json.decode(parameters))
        clause, keywords = scope_of(request, snapshot, self._now).clause, read_query(request.q, snapshot).keywords
        numbers = []
        for part in self._parts:
            limit = len(part.numbers) if isinstance(part, Among) else FIRST_LOOK
            numbers += snapshot.engine.search(keywords, AllOf((clause, part)), limit, sort="-published").numbers
        return [(row, []) for row in self._market.live_rows(tuple(numbers)).tolist()]

    def _feed(self, vendor: Vendor, parameters: Mapping[str, Any]) -> list[tuple[int, list[str]]]:
        request, found = parse(FeedRequest, parameters), list[tuple[int, list[str]]]()
        for part in self._parts if self._catalogue.count else ():
            tier = strong_matches(vendor, request, self._market, self._saves, self._now, part)
            places = tier.order[: FIRST_LOOK if self.changed is None else None]
            rows = self._catalogue.rows(tier.facts[places, NUMBER]).tolist()
            found += zip(rows, tier.explain(places.tolist()), strict=True)
        return found
