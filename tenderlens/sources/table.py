"""What every tabular format is turned into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from msgspec import Struct


class Broken(Struct, frozen=True):
    """Stands for a row that could not be split into the table's columns."""

    cause: str
    content: str


Row: TypeAlias = tuple[int, Sequence[Any] | Broken]
"""The line that a row starts on, and its cells."""


class Table(Struct, frozen=True):
    name: str
    header: list[str]
    rows: Callable[[], Iterator[Row]]
    """Reads from the top each time, so that a doubt about one cell can be settled by its whole column."""
    from_text: bool = False


HEADER_DEPTH = 30
"""How many rows of titles and notes may stand above the header."""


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
