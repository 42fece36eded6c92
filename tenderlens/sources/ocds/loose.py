"""Real releases stray from the schema: an object where a list belongs, a number as text. These take either."""

from decimal import Decimal
from typing import Any, TypeAlias

from tenderlens.sources import cells

Json: TypeAlias = dict[str, Any]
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
