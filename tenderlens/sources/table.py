"""What every tabular format is turned into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from msgspec import Struct

from tenderlens.errors import SourceError
from tenderlens.tender import Rejected

HEADER_DEPTH = 30
"""How many rows of titles and notes may stand above the header."""
MOST_KEYS = 10_000
_KEPT_CONTENT = 100_000
"""How much of a rejected row is kept, in characters."""


class Broken(Struct, frozen=True):
    """Stands for a row that could not be split into the table's columns."""

    cause: str
    content: str

    def rejected(self, origin: str, line: int) -> Rejected:
        return Rejected(origin, line, self.cause, self.content[:_KEPT_CONTENT])


Row: TypeAlias = tuple[int, Sequence[Any] | Broken]
"""The line that a row starts on, and its cells."""
Objects: TypeAlias = Iterator[tuple[int, dict[str, Any] | Broken]]
"""Each under its line in JSON Lines, and otherwise under its place in the file."""


class Table(Struct, frozen=True):
    name: str
    header: list[str]
    rows: Callable[[], Iterator[Row]]
    """Reads from the top each time, so that a doubt about one cell can be settled by its whole column."""
    from_text: bool = False


def below_header(rows: Iterable[Row], line: int, header: Sequence[Any]) -> Iterator[Row]:
    """The rows after the header's line that hold anything, less repeats of the header, each as wide as it."""
    width = len(header)
    named = max((place for place, name in enumerate(header, 1) if str(name).strip()), default=0)
    for number, cells in rows:
        if number <= line:
            continue
        if isinstance(cells, Broken) or (len(cells) == width and cells[0] and cells != header):
            yield number, cells
        elif cells == header or not any(str(cell).strip() for cell in cells):
            continue
        elif len(cells) < named or any(str(cell).strip() for cell in cells[width:]):
            cause = f"the row has {len(cells)} cells where the header has {named}"
            yield number, Broken(cause, ",".join(map(str, cells)))
        else:
            yield number, [*cells[:width], *[""] * (width - len(cells))]


def of_objects(name: str, read: Callable[[], Objects]) -> Table:
    """Objects as rows. Any of them may bring a new key, so the header takes a pass of its own."""
    keys: dict[str, None] = {}
    for _, found in read():
        if isinstance(found, dict):
            keys |= dict.fromkeys(flattened(found))
        if len(keys) > MOST_KEYS:
            raise SourceError(f"{name} has over {MOST_KEYS:,} different keys. Give a list of objects that are alike.")

    def cells(found: dict[str, Any] | Broken) -> list[Any] | Broken:
        return found if isinstance(found, Broken) else list(map(flattened(found).get, keys))

    return Table(name, list(keys), lambda: ((number, cells(found)) for number, found in read()))


def flattened(found: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in found.items():
        if isinstance(value, dict) and name != "extra" and prefix.count(".") < 5:
            flat |= flattened(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat
