"""The standard's merge routine, by Open Contracting's own library, made to give one result in any order of arrival."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from ocdsmerge_rs import Merger, Rule

from tenderlens import moments
from tenderlens.sources import dates
from tenderlens.sources.ocds.loose import Json, text, words

# What the OCDS 1.1 release schema marks as replaced whole. Left to itself, the library would download the schema.
_ORGANISATIONS = ("parties", "buyer", "tender.procuringEntity", "tender.tenderers", "awards.suppliers")
_TRANSACTION_PARTIES = ("contracts.implementation.transactions.payer", "contracts.implementation.transactions.payee")
_STAGES = ("tender", "awards", "contracts")
_WHOLE_LISTS = (
    *(f"{owner}.additionalIdentifiers" for owner in (*_ORGANISATIONS, *_TRANSACTION_PARTIES)),
    *(f"{stage}.items.additionalClassifications" for stage in _STAGES),
    *(f"{stage}.{amendment}.changes" for stage in _STAGES for amendment in ("amendment", "amendments")),
    *("parties.roles", "tender.submissionMethod", "tender.additionalProcurementCategories"),
    *("relatedProcesses.relationship", "contracts.relatedProcesses.relationship"),
    *("tender.additionalClassifications", "tender.lots.additionalClassifications"),  # from extensions
)
_MERGER = Merger(
    rules={(name,): Rule.OMIT for name in ("id", "date", "tag")}
    | {tuple(path.split(".")): Rule.REPLACE for path in _WHOLE_LISTS}
)


def in_order(releases: Iterable[Json]) -> list[Json]:
    """Each once, by date. Ties go by id, then by their JSON with sorted keys; a compiled release follows its parts."""
    distinct = {msgspec.json.encode(release, order="sorted"): release for release in releases}

    def place(json: bytes) -> tuple[Any, ...]:
        release = distinct[json]
        id = text(release, "id")
        return _instant(release), "compiled" in words(release, "tag"), len(id), id, json

    return [distinct[json] for json in sorted(distinct, key=place)]


def states(releases: list[Json]) -> Iterator[Json]:
    """The compiled release after each of these, which are in order. Each is valid until the next is taken."""
    state: Json = {}
    for release in releases:
        release = _overriding(release, state)
        if state or len(releases) == 1:
            # The library orders by the text of `date`, which offsets defeat, so it is given places instead.
            state = _MERGER.create_compiled_release([state | {"date": "0"}, release | {"date": "1"}])
        else:
            state = release
        yield state | {"date": release.get("date"), "id": f"{release.get('ocid')}-{release.get('date')}"}


def _overriding(later: Any, earlier: Any) -> Any:
    """`later`, with ids that repeat in a list told apart; and out of `earlier` goes what it cannot be merged into.

    The library lets null remove only a plain value, and refuses a field that changes its type.
    """
    if isinstance(later, dict):
        earlier = earlier if isinstance(earlier, dict) else {}
        for name in later.keys() & earlier.keys():
            if _shape(later[name]) != _shape(earlier[name]) and later[name] not in ({}, []):
                del earlier[name]
        return {
            name: _overriding(value, earlier.get(name)) if isinstance(value, dict | list) else value
            for name, value in later.items()
        }
    if _shape(later) != "objects":
        return later
    known = {one.get("id"): one for one in earlier} if _shape(earlier) == "objects" else {}
    seen: Counter[Any] = Counter()
    items = []
    for item in later:
        if (id := item.get("id")) is not None:
            id = id if type(id) in (str, int, float) else str(id)
            seen[id] += 1
            item = item | {"id": id if seen[id] == 1 else f"{id} ({seen[id]})"}
        items.append(_overriding(item, known.get(item["id"]) if id is not None else None))
    return items


def _shape(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return "objects"
    return "object" if isinstance(value, dict) else "plain"


def dated(release: Json) -> moments.Moment | None:
    try:
        return dates.moment(text(release, "date"), None)
    except ValueError:
        return None


def _instant(release: Json) -> tuple[int, str]:
    """With the fraction of its second, which a `Moment` drops."""
    when, fraction = dated(release), text(release, "date")[19:].partition(".")[2]
    digits = fraction[: len(fraction) - len(fraction.lstrip("0123456789"))]
    return moments.start(when) if when else moments.ALWAYS, digits.rstrip("0")
