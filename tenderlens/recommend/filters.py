"""From a request's filters to one clause, which both the engine and the vector search obey."""

from msgspec import Struct

from tenderlens import codes, moments
from tenderlens.clauses import CODE_FACETS, FACETS, SUPERSEDED, AllOf, AnyOf, Between, Clause, Facet, Has, Measure, Not
from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.indexer.catalogue import PROCUREMENT, TWIN
from tenderlens.indexer.entry import family, key
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.requests import Listing
from tenderlens.taxonomy.sectors import sectors_of
from tenderlens.tender import Status

_FILTERED = [(name, f"not_{name}") for name in FACETS if name != "currency"]
_LATEST = Not(Has("state", (SUPERSEDED,)))


class Scope(Struct, frozen=True):
    """Which tenders a list may hold, and as of when."""

    clause: Clause
    unnarrowed: Clause
    """The same without the filters that a click on a facet adds."""
    now: int
    fold: bool


def scope_of(request: Listing, snapshot: Snapshot, now: int) -> Scope:
    fold = request.fold and not request.same_as
    clauses: list[Clause] = []
    if request.as_of:
        now, horizon = moments.start(request.as_of), moments.end(request.as_of)
        clauses.append(Not(Between("published", horizon + 1)))
        clauses += [Between("superseded_at", horizon + 1)] if fold else []
    elif fold:
        clauses.append(_LATEST)
    if request.published_from or request.published_to:
        clauses += _period("published", "published_day", request.published_from, request.published_to)
    if request.deadline_from or request.deadline_to:
        clauses += _period("deadline", "deadline_day", request.deadline_from, request.deadline_to)
    if request.value_min is not None or request.value_max is not None:
        clauses.append(Between("value", request.value_min, request.value_max))
        if not request.currency and len(named := list(filter(None, snapshot.manifest.currencies))) > 1:
            raise InvalidInputError(f"Amounts are in {', '.join(named)} and are never compared. Choose a `currency`.")
    if request.same_as:
        if (row := snapshot.catalogue.row_of_id(request.same_as)) is None:
            raise NotFoundError(f"No tender has the id {request.same_as!r}.")
        clauses.append(Has("family", family(*snapshot.catalogue.facts[row, [PROCUREMENT, TWIN]].tolist())))

    narrowing: list[Clause] = [Has("currency", (key(request.currency),))] if request.currency else []
    if request.status and "all" not in request.status:
        statuses = [with_status(status, now) for status in request.status if status != "all"]
        narrowing.append(statuses[0] if len(statuses) == 1 else AnyOf(tuple(statuses)))
    for name, opposite in _FILTERED:
        if wanted := getattr(request, name):
            narrowing.append(_has(name, wanted))
        if unwanted := getattr(request, opposite):
            narrowing.append(Not(_has(name, unwanted)))
    if request.sector or request.not_sector:
        sectors = sectors_of(snapshot.curation(), snapshot.analyzer)
        narrowing += [sectors.clause(request.sector)] if request.sector else []
        narrowing += [Not(sectors.clause(request.not_sector))] if request.not_sector else []
    return Scope(AllOf((*clauses, *narrowing)), AllOf(tuple(clauses)), now, fold)


def with_status(status: Status, now: int) -> Clause:
    """`Timeline.status` as a clause."""
    if status in ("awarded", "cancelled"):
        return AllOf((Has("state", (status,)), Between("decided_at", high=now)))
    undecided = Between("decided_at", now + 1)
    if status == "open":
        return AllOf((Between("lapses_at", now), undecided))
    return AllOf((Has("state", (status,)), Between("lapses_at", high=now - 1), undecided))


def _has(name: Facet, values: tuple[str, ...]) -> Has:
    return Has(name, tuple(key(codes.canonical(value) if name in CODE_FACETS else value) for value in values))


def _period(instant: Measure, day: Measure, first: str, last: str) -> list[Clause]:
    """A bare date is compared with the date as the publisher wrote it, whatever the zone."""
    clauses: list[Clause] = []
    if first:
        clauses.append(
            Between(day, moments.day(first)) if moments.is_bare(first) else Between(instant, moments.start(first))
        )
    if last:
        clauses.append(
            Between(day, high=moments.day(last)) if moments.is_bare(last) else Between(instant, high=moments.end(last))
        )
    return clauses
