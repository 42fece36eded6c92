"""CSV and its kin, whatever the separator and whatever stands above the header."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

from tenderlens.sources.columns import HeaderFinder, find_header
from tenderlens.sources.files import LONGEST_ROW, File
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import HEADER_DEPTH, Broken, Row, Table, below_header

_HEAD = 2**16
_MOST_LINES = 2**20
"""Of one row. Past this, or past `LONGEST_ROW`, its quotation mark is taken never to close."""
_SEPARATORS = ",;\t|"


def table(file: File, options: ReadOptions, find: HeaderFinder = find_header) -> Table:
    csv.field_size_limit(LONGEST_ROW)
    with file.text() as text:
        head = text.read(_HEAD)
    # The separator is the one that makes the best header, which holds under title rows as no count of marks does.
    tried = {mark: find(islice(_rows(io.StringIO(head, ""), mark), HEADER_DEPTH), options) for mark in _SEPARATORS}
    separator = max(tried, key=lambda mark: tried[mark].merit)
    header = tried[separator]
    return Table(
        file.name,
        header.names,
        lambda: below_header(_rows(file.lines(), separator), header.line, header.cells),
        from_text=True,
    )


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """A stray quote costs its own row: the lines that it swallowed are read again, one at a time."""
    taken: list[str] = []

    def taking(again: list[str]) -> Iterator[str]:
        length = 0
        for line in chain(again, lines):
            length = length + len(line) if taken else len(line)
            taken.append(line)
            if length > LONGEST_ROW or len(taken) > _MOST_LINES:
                raise csv.Error
            yield line

    number, again = 1, list[str]()
    while True:
        try:
            for cells in csv.reader(taking(again), delimiter=separator, skipinitialspace=True, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            again = [taken.pop()] if len(taken) > 1 else []  # the last may open a sound cell of several lines
            yield from enumerate((_alone(line, separator) for line in taken), number)
            number += len(taken)
            taken.clear()


def _alone(line: str, separator: str) -> list[str] | Broken:
    """Lenient, since the likes of `"Big" pipes` are plain enough."""
    reader = csv.reader([line, ""], delimiter=separator, skipinitialspace=True)
    cells = next(reader)
    return cells if reader.line_num == 1 else Broken("a quotation mark is opened and never closed", line)
