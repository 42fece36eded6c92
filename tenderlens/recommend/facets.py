"""How a search's matches divide by buyer, category and so on. Filtering by a value gives as many as its count."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from tenderlens.clauses import AllOf, Clause, Facet
from tenderlens.indexer.engines import Keywords
from tenderlens.indexer.entry import SEPARATOR
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.filters import with_status
from tenderlens.results import FacetValue
from tenderlens.taxonomy.sectors import sectors_of
from tenderlens.tender import Status

MOST_VALUES = 20


def facets(
    names: Sequence[Facet | Literal["status", "sector"]],
    keywords: Keywords,
    clause: Clause,
    now: int,
    snapshot: Snapshot,
) -> dict[str, list[FacetValue]]:
    tagged = [name for name in dict.fromkeys(names) if name != "status" and name != "sector"]
    counted = snapshot.engine.facets(keywords, clause, tagged) if tagged else {}
    found: dict[str, list[FacetValue]] = {name: _merged(name, counts) for name, counts in counted.items()}
    if "status" in names:
        clauses = {status: AllOf((clause, with_status(status, now))) for status in get_args(Status)}
        totals = {status: snapshot.engine.search(keywords, one, 1, count=True).total for status, one in clauses.items()}
        found["status"] = [FacetValue(status, status, total) for status, total in totals.items() if total]
    if "sector" in names:
        sizes = sector_sizes(keywords, clause, snapshot)
        found["sector"] = [FacetValue(name, name, size) for name, size in sizes.items() if size]
    if "topic" in names:
        own = snapshot.curation().topic_names
        found["topic"] = [FacetValue(one.value, own.get(one.value, one.label), one.count) for one in found["topic"]]
    return {
        name: sorted(values, key=lambda one: (-one.count, one.value))[:MOST_VALUES] for name, values in found.items()
    }


def sector_sizes(keywords: Keywords, clause: Clause, snapshot: Snapshot) -> dict[str, int]:
    return {
        name: snapshot.engine.search(keywords, AllOf((clause, mentions)), 1, count=True).total
        for name, mentions in sectors_of(snapshot.curation(), snapshot.analyzer).clauses.items()
    }


def _merged(name: Facet, counts: dict[str, int]) -> list[FacetValue]:
    """Spellings of one value count together under the commonest, and a category counts those beneath it."""
    totals: Counter[str] = Counter()
    shown: dict[str, tuple[str, str]] = {}
    for indexed, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        key, *spelling = indexed.split(SEPARATOR)
        totals[key] += count
        if spelling and not shown.get(key, ("", ""))[1]:
            shown[key] = key if name == "topic" else spelling[0], spelling[-1]
    return [FacetValue(value, label or value, totals[key]) for key, (value, label) in shown.items()]
