"""A table's rows as the files that people save."""

import csv
import io
import tarfile
import zipfile

import openpyxl
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tests.sources.stores import FIXTURES

CLEAN = (FIXTURES / "tenders.csv").read_text("utf-8")
HEADER, *ROWS = csv.reader(io.StringIO(CLEAN))


def saved(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def zipped(method=zipfile.ZIP_DEFLATED, **members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    entry = tarfile.TarInfo("day/tenders.csv")
    entry.size = len(content)
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def parquet(rows):
    kinds = {str: DataType.string(), float: DataType.float64()}
    columns = {name: Array(cells, kinds[type(cells[0])]) for name, *cells in zip(*rows, strict=True)}
    write_parquet(Table.from_pydict(columns), packed := io.BytesIO(), compression="zstd(1)")
    return packed.getvalue()


def excel(rows=(HEADER, *ROWS), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, cell in cells.items():
        book.active[place] = cell
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def rezipped(content, name, old, new):
    """A workbook with some of its XML replaced."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = {one: archive.read(one) for one in archive.namelist()}
    assert old.encode() in members[name]
    return zipped(**members | {name: members[name].replace(old.encode(), new.encode())})
