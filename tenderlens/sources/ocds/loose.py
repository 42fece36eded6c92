"""Real releases stray from the schema: an object where a list belongs, a number as text. These take either."""

from typing import Any, TypeAlias

from tenderlens.sources import cells

Json: TypeAlias = dict[str, Any]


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
            values = (one.get(name) for one in nodes)
            nodes = [item for value in values if value for item in _listed(value) if isinstance(item, dict)]
        found += nodes
    return found


def text(node: Any, *paths: str) -> str:
    """The first that is stated."""
    for path in paths:
        if isinstance(value := at(node, path), str | int | float) and (written := cells.text(value)):
            return written
    return ""


def words(node: Any, path: str) -> list[str]:
    return [word for word in _listed(at(node, path)) if isinstance(word, str)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
