"""CSV and its kin, whatever the separator and whatever stands above the header."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from tenderlens.sources.columns import HeaderFinder, find_header
from tenderlens.sources.files import BLOCK, File
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import HEADER_DEPTH, Broken, Row, Table, below_header

LONGEST_CELL = 2**24
_SEPARATORS = ",;\t|"


def table(file: File, options: ReadOptions, find: HeaderFinder = find_header) -> Table:
    csv.field_size_limit(LONGEST_CELL)
    with file.text() as text:
        head = text.read(BLOCK // 4)
    # The separator is the one that makes the best header.
    tried = {mark: find(islice(_rows(io.StringIO(head, ""), mark), HEADER_DEPTH), options) for mark in _SEPARATORS}
    separator = max(tried, key=lambda mark: tried[mark].merit)
    header = tried[separator]

    def rows() -> Iterator[Row]:
        with file.text() as text:
            yield from below_header(_rows(text, separator), header.line, header.cells)

    return Table(file.name, header.names, rows, from_text=True)


def _rows(text: Iterable[str], separator: str) -> Iterator[Row]:
    """A stray quote costs its own row: the lines that it swallowed are read again."""
    source, again = iter(text), deque[str]()
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while again:
            taken.append(again.popleft())
            yield taken[-1]
        for line in source:
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            first = taken[0]
            if "field limit" in str(error) and len(first) > LONGEST_CELL:
                yield number, Broken(f"a cell is longer than {LONGEST_CELL:,} characters", first)
            elif len(taken) == 1 and "expected after" in str(error):  # as in `"Big" pipes`, which is plain enough
                yield number, next(csv.reader(taken, delimiter=separator, skipinitialspace=True))
            else:
                yield number, Broken("a quotation mark is opened and never closed", first)
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            number += 1
