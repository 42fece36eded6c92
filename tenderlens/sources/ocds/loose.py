"""Real releases stray from the schema: an object where a list belongs, a number as text. These take either."""

from decimal import Decimal
from typing import Any, TypeAlias

from tenderlens.moments import Moment
from tenderlens.sources import amounts, cells, dates
from tenderlens.sources.amounts import UNSTATED, Money

Json: TypeAlias = dict[str, Any]
NAMES = ("name", "name_en", "identifier.legalName", "identifier.legalName_en", "name_fr", "name_es")
"""Where an organisation's name may be."""
_PLAIN = (str, int, float, Decimal)


def at(node: Any, path: str) -> Any:
    for name in path.split("."):
        node = node.get(name) if isinstance(node, dict) else None
    return node


def each(node: Any, *paths: str) -> list[Json]:
    """The objects at the end of these dotted paths, through any lists on the way."""
    found: list[Json] = []
    for path in paths:
        nodes = [node]
        for name in path.split("."):
            parents, nodes = nodes, []
            for parent in parents:
                if type(value := parent.get(name)) is dict:
                    nodes.append(value)
                elif type(value) is list:
                    nodes += [item for item in value if type(item) is dict]
            if not nodes:
                break
        found += nodes
    return found


def text(node: Json, *paths: str) -> str:
    """The first that is stated."""
    for path in paths:
        value = at(node, path) if "." in path else node.get(path)
        if isinstance(value, _PLAIN) and (written := cells.text(value)):
            return written
    return ""


def words(node: Any, path: str) -> list[str]:
    value = at(node, path)
    return [word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str)]


def money(node: Json, *paths: str) -> Money:
    for path in paths:
        for name in (f"{path}.amount", f"{path}.amountGross"):
            cell = at(node, name)
            value, written = UNSTATED if cell is None else cells.parsed(name, amounts.amount, cell, lambda _: "point")
            if value is not None:
                return value, amounts.currency(text(node, f"{path}.currency")) or written
    return UNSTATED


def moment(node: Json, *paths: str) -> Moment | None:
    stated = (cells.parsed(path, dates.moment, cell, None) for path in paths if (cell := at(node, path)))
    return next(filter(None, stated), None)


def party_of(reference: Json, parties: dict[str, Json]) -> Json:
    """What a reference to an organisation says, with the details from `parties`."""
    id = text(reference, "id")
    details = parties.get(id, {}) if id else {}
    return details | {name: value for name, value in reference.items() if value}
