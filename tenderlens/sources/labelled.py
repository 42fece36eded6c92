"""Text labelled by sector, in either shape: a column of marks for each sector, or one column of labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.sources import cells, delimited
from tenderlens.sources.columns import Header
from tenderlens.sources.files import File
from tenderlens.sources.formats import format_of
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Row, Table, of_objects

MOST_ENTRIES = 500_000
_TEXT_NAMES = ("text", "texte", "texto", "message", "excerpt", "entry", "content", "description", "title")
_LABEL_NAMES = (
    *("sectors", "sector", "secteurs", "secteur", "sectores"),
    *("labels", "label", "tags", "categories", "category"),
)
_MARKED = {"x", "1", "1.0", "1,0", "true", "t", "yes", "y", "oui", "vrai", "si", "sí", "verdadero", "✓", "✔"}
_UNMARKED = {"", "0", "0.0", "0,0", "false", "f", "no", "n", "non", "faux", "falso"}
_WEAK_BREAK = re.compile(r"\s*[,/+&]\s*")


class Labelled(Struct, frozen=True):
    text: str
    labels: tuple[str, ...] = ()
    language: str = ""


class LabelledFile(Struct):
    entries: list[Labelled]
    remarks: list[str]
    """How it was read, for the user to check."""


def read_labelled(
    path: Path, text: str = "", labels: str = "", separator: str = "", encoding: str = ""
) -> LabelledFile:
    """`text` and `labels` name columns, and `separator` stands between labels. Each is worked out if not given."""
    table = _table(File(path, str(path), encoding), ReadOptions(encoding=encoding), [text, labels])
    columns, remarks = _columns(table)
    text = _named(columns, text, _TEXT_NAMES) or max(columns, key=lambda name: sum(map(len, columns[name])))
    texts = columns.pop(text)
    if not any(letter.isalpha() for one in texts if not _is_marked(one) for letter in one):
        raise SourceError(f"The column {text} of {table.name} holds no text. Name the right one with --text.")
    worded = [name for name, column in columns.items() if _strays(column)]
    sectors = [name for name, column in columns.items() if name not in worded and any(map(_is_marked, column))]
    labels = _named(columns if labels else worded, labels, _LABEL_NAMES)
    if labels or (not sectors and len(worded) == 1):
        labels = labels or worded[0]
        found = _split(columns[labels], separator)
        remarks.append(f"Read the text from {text} and the labels from {labels}.")
    elif sectors:
        found = [tuple(name for name in sectors if _is_marked(columns[name][at])) for at in range(len(texts))]
        remarks.append(f"Read the text from {text} and a sector from each of: {', '.join(sectors)}.")
        for name in worded:
            if len(strays := _strays(columns[name])) * 2 < len(texts) and any(map(_is_marked, columns[name])):
                remarks.append(f"{name} is not read as a sector, since {strays[0][:40]!r} is not a mark.")
    else:
        raise SourceError(
            f"{table.name} has no column of labels, nor columns marked X, 1, true or yes. "
            f"Name one with --labels. Its columns are: {', '.join(name[:60] for name in table.header)}."
        )
    return LabelledFile([Labelled(one, its) for one, its in zip(texts, found, strict=True) if one], remarks)


def _columns(table: Table) -> tuple[dict[str, list[str]], list[str]]:
    """The cells under each heading, and a remark on each row that is left out."""
    rows, remarks = [], []
    for count, (line, row) in enumerate(table.rows(), 1):
        if count > MOST_ENTRIES:
            raise SourceError(f"{table.name} has over {MOST_ENTRIES:,} entries. Learn from a sample of it.")
        if isinstance(row, Broken):
            remarks.append(f"Line {line} was left out: {row.cause}.")
        else:
            rows.append(row)
    if not rows or not any(table.header):
        raise SourceError(f"{table.name} has no entries below a header that names a column of text and its labels.")
    if repeated := [name for name, count in Counter(table.header).items() if name and count > 1]:
        raise SourceError(f"{table.name} has more than one column named {repeated[0]!r}. Rename one.")
    return {name: [_text(row[at]) for row in rows] for at, name in enumerate(table.header) if name}, remarks


def _is_marked(cell: str) -> bool:
    return cell.casefold() in _MARKED


def _strays(column: list[str]) -> list[str]:
    """The cells that say neither yes nor no."""
    return [cell for cell in column if not _is_marked(cell) and cell.casefold() not in _UNMARKED]


def _table(file: File, options: ReadOptions, given: Sequence[str]) -> Table:
    find = partial(_header, {cells.key(name) for name in (*given, *_TEXT_NAMES, *_LABEL_NAMES) if name})
    match format_of(file):
        case "delimited":
            return delimited.table(file, options, find)
        case "workbook":
            from tenderlens.sources import workbooks

            for sheet in workbooks.tables(file, options, find):
                return Table(sheet.name, sheet.header, list(islice(sheet.rows(), MOST_ENTRIES + 1)).__iter__)
        case "json":
            from tenderlens.sources import json_files

            return of_objects(file.name, partial(json_files.objects, file, options))
    raise SourceError(f"{file.name} holds no table. Give labelled text as CSV, a workbook or JSON.")


def _header(familiar: set[str], rows: Iterable[Row], _options: ReadOptions) -> Header:
    """The first row that is well filled, has familiar names if any row has, and is as wide as most."""
    whole = [(line, row) for line, row in rows if not isinstance(row, Broken)]
    widths = Counter(len(row) for _, row in whole)
    named = [(line, row, [_text(cell)[:200] for cell in row]) for line, row in whole]
    fullest = {width: max(sum(map(bool, names)) for _, row, names in named if len(row) == width) for width in widths}
    found = [
        Header((any(cells.key(name) in familiar for name in names), widths[len(row)]), line, row, names)
        for line, row, names in named
        if sum(map(bool, names)) >= max(2, fullest[len(row)] - 1)  # a column of row numbers has no name
    ]
    return max(found, key=lambda header: header.merit, default=Header((0, 0), 0, [], ["?"]))


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return "; ".join(map(_text, cell))
    return "" if isinstance(cell, dict) else cells.stated(cell) or ""


def _named(columns: Iterable[str], given: str, usual: Sequence[str]) -> str:
    keyed = {cells.key(name): name for name in columns}
    if given and cells.key(given) not in keyed:
        raise InvalidInputError(f"There is no column {given!r}. The columns are: {', '.join(keyed.values())}.")
    return next((keyed[name] for name in ([cells.key(given)] if given else usual) if name in keyed), "")


def _split(column: list[str], separator: str) -> list[tuple[str, ...]]:
    """Commas part labels unless the column has a stronger separator. "Water/Food" is two if each also stands alone."""
    if separator:
        return [tuple(filter(None, map(str.strip, cell.split(separator)))) for cell in column]
    commas = not any(mark in cell for cell in column for mark in ";|\n")
    rows = [[label.strip("[]'\" ") for label in cells.items(cell, commas)] for cell in column]
    alone = {label.casefold() for row in rows for label in row}

    def parts(label: str) -> list[str]:
        pieces = _WEAK_BREAK.split(label)
        return pieces if all(piece.casefold() in alone for piece in pieces) else [label]

    return [tuple(part for label in row for part in parts(label) if part) for row in rows]
