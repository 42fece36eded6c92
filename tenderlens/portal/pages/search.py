"""The front page: search, and its results as a spreadsheet."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

from flask import Response, request

from tenderlens.api import lists
from tenderlens.portal import filtering, listing
from tenderlens.portal.visit import Visit
from tenderlens.requests import SearchRequest, parse
from tenderlens.results import Hit

MOST_ROWS, AT_ONCE = 1_000, 100
_AMOUNTS = {"value_min", "value_max"}
_COLUMNS = [name for name in Hit.__struct_fields__ if name not in ("score", "snippet", "folded")]


def results(visit: Visit) -> Response:
    if not visit.lens.snapshot().catalogue.count:
        return visit.render("empty.html", ready=visit.is_ready())
    given, parameters = visit.parameters(SearchRequest), _in_force(visit)
    asked = parse(SearchRequest, given)
    found = listing.open_first(visit.lens, visit.languages, parameters, visit.page_number(listing.PAGE_SIZE))
    facets = filtering.counted(visit, parameters)
    chosen = list(filtering.chosen(parameters, facets))
    statuses = {one.value: one.count for one in facets["status"]}
    counted = sum(statuses.get(status, 0) for status in set(asked.status)) or sum(statuses.values())
    narrowed = bool(chosen or asked.status)
    return visit.render(
        "search.html",
        asked=asked,
        results=found,
        loose=bool(found.hits) and all(map(listing.is_loose, found.hits)),
        facets=facets,
        statuses=statuses,
        copies=found.total and counted - found.total,  # facets count the twins that the list folds
        titles=filtering.FACETS,
        chosen=chosen,
        front=not (asked.q or narrowed or found.number > 1),
        unfiltered=visit.lens.search(asked.q, limit=1).total if narrowed and not found.total else 0,
        needs_currency=parameters != given,
        most_rows=MOST_ROWS,
    )


def download(visit: Visit) -> Response:
    parameters = _in_force(visit)

    def hits() -> Iterator[Hit]:
        for number in count(1):
            found = listing.open_first(visit.lens, visit.languages, parameters, number, AT_ONCE)
            yield from found.hits
            if number >= found.last:
                return

    return spreadsheet(hits(), "tenders.csv")


def spreadsheet(hits: Iterable[Hit], name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return lists.spreadsheet(list(islice(hits, MOST_ROWS)), _COLUMNS, headers)


def _in_force(visit: Visit) -> dict[str, list[str]]:
    """A range of values waits until it is given a currency, where there are several."""
    waiting = visit.currencies[1:] and not request.args.get("currency")
    return visit.parameters(SearchRequest, *(_AMOUNTS if waiting else ()))
