"""Excel and OpenDocument workbooks: a table for each visible sheet."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice

from tenderlens.errors import SourceError
from tenderlens.sources import archives, isolated
from tenderlens.sources.columns import HeaderFinder, find_header
from tenderlens.sources.files import File
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import HEADER_DEPTH, Row, Table, below_header

MOST_CELLS = 100_000_000
_SPARING = {archives.XLSX: "openpyxl", archives.ODS: "without_gaps"}
"""Readers that need no memory for empty cells."""
_BEFORE_SPARING = 2**28
"""The memory that the quick reader gets where another can take over."""
_NEAR = 256
"""Empty columns past this one are left out, so that a stray cell far to the right does not widen every row."""


def tables(file: File, options: ReadOptions, find: HeaderFinder = find_header) -> Iterator[Table]:
    """Each can be read until the next is taken."""
    sparing = next((_SPARING[name] for name in archives.names(file) if name in _SPARING), None)
    with ExitStack() as stack:
        try:
            memory = _BEFORE_SPARING if sparing else isolated.MEMORY
            sheets = stack.enter_context(isolated.parts(file, "calamine", "a workbook", memory))
        except isolated.UnreadableError:  # as when a stray cell makes the rectangle of a sheet too large
            if sparing is None:
                raise
            sheets = stack.enter_context(isolated.parts(file, sparing, "a workbook"))
        for name, sheet in sheets.items():
            yield _table(sheet, f"{file.name}, sheet {name}", options, find)


def _table(sheet: isolated.Part, name: str, options: ReadOptions, find: HeaderFinder) -> Table:
    places = sorted({*sheet.columns, *range(min(sheet.columns), min(max(sheet.columns), _NEAR))})
    if sheet.height * len(places) > MOST_CELLS:
        raise SourceError(f"{name} has over {MOST_CELLS:,} cells.")

    def rows() -> Iterator[Row]:
        return ((number, [cells.get(at, "") for at in places]) for number, cells in sheet.rows())

    header = find(islice(rows(), HEADER_DEPTH), options)
    return Table(name, header.names, lambda: below_header(rows(), header.line, header.cells))
