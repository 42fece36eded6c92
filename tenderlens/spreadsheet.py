"""CSV that is safe to open in a spreadsheet: text never becomes a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def csv_lines(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    """A header, then a line for each row. Lists of words are joined by semicolons; anything deeper is JSON."""
    line = io.StringIO()
    writer = csv.writer(line)
    for values in chain([columns], ([row.get(name) for name in columns] for row in rows)):
        writer.writerow(map(_cell, values))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    elif isinstance(value, list | tuple | dict):
        value = msgspec.json.encode(value).decode() if value else ""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
