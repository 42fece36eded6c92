"""The filters beside a search: what can be chosen, and what has been."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from tenderlens.portal.languages import N_
from tenderlens.portal.visit import Visit
from tenderlens.results import FacetValue

FACETS = {
    "topic": N_("Topic"),
    "sector": N_("Sector"),
    "category": N_("Category"),
    "buyer": N_("Buyer"),
    "region": N_("Region"),
    "method": N_("Procedure"),
    "language": N_("Language"),
    "source": N_("Source"),
}
BOUNDS = {
    "deadline_from": N_("Closes from"),
    "deadline_to": N_("Closes by"),
    "published_from": N_("Published from"),
    "published_to": N_("Published by"),
    "value_min": N_("Value from"),
    "value_max": N_("Value up to"),
    "currency": N_("Currency"),
    "as_of": N_("As of"),
    "same_as": N_("Versions and copies of"),
}


class Chosen(Struct):
    """A filter in force."""

    name: str
    title: str
    value: str
    label: str
    excludes: bool = False


def counted(visit: Visit, parameters: Mapping[str, Any]) -> dict[str, list[FacetValue]]:
    """A facet that is in use is counted without its own filter, so that a second value can be added to the first."""

    def count(names: list[str], *without: str) -> dict[str, list[FacetValue]]:
        others = {name: value for name, value in parameters.items() if name not in (*without, "sort")}
        return visit.lens.search("", visit.languages, **others, facets=names, limit=1).facets or {}

    names = ["status", *FACETS]
    in_use = [name for name in names if name in parameters or f"not_{name}" in parameters]
    found = count([name for name in names if name not in in_use])
    for name in in_use:
        found |= count([name], name, f"not_{name}")
    return found


def chosen(parameters: Mapping[str, list[str]], facets: Mapping[str, list[FacetValue]]) -> Iterator[Chosen]:
    for facet, title in FACETS.items():
        labels = {one.value: one.label for one in facets.get(facet, ())}
        for name in (facet, f"not_{facet}"):
            for value in parameters.get(name, ()):
                yield Chosen(name, title, value, labels.get(value, value), name != facet)
    for name, title in BOUNDS.items():
        yield from (Chosen(name, title, value, value) for value in parameters.get(name, ()))
