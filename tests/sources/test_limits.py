"""Small files that ask for much. Each is read in a process that could not have a gigabyte and a half."""

import gzip
import json
import resource
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.sources.savings import CLEAN, HEADER, ROWS, excel, parquet, rezipped, zipped
from tests.sources.stores import FIXTURES

MB = 2**20
READ = """
import sys
from tenderlens import errors, sources, tender
try:
    print(*(one.id for one in sources.read(sys.argv[1], sources.ReadOptions()) if isinstance(one, tender.Tender)))
except errors.SourceError as error:
    print(error)
"""


@pytest.fixture
def read(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_400 * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    def ids_or_refusal(content):
        (path := tmp_path / "download").write_bytes(content)
        return subprocess.check_output([sys.executable, "-c", READ, path], preexec_fn=cap, text=True).strip()

    return ids_or_refusal


def huge(start, piece, end="", megabytes=1_500):
    """Gzip members, then enough padding for the whole to be within the limit on unpacking."""
    middle = gzip.compress(piece.encode() * (MB // len(piece))) * megabytes
    return gzip.compress(start.encode()) + middle + gzip.compress(end.encode()) + bytes(2 * MB)


def open_document(rows, columns, filled=False):
    """With a cell so many rows below the table and columns to its right; or, `filled`, a hundred such blocks."""
    number = 'office:value-type="float" office:value="1"'
    gap = f'<table:table-cell table:number-columns-repeated="{columns}" {number * filled}/>'
    added = (
        f'<table:table-row table:number-rows-repeated="{rows}">{gap}</table:table-row>'
        f"<table:table-row>{gap}<table:table-cell {number}/></table:table-row>"
    ) * (100 if filled else 1)
    return rezipped((FIXTURES / "tenders.ods").read_bytes(), "content.xml", "</table:table>", f"{added}</table:table>")


def long_name():
    entry = tarfile.TarInfo("name")
    entry.type, entry.size = tarfile.GNUTYPE_LONGNAME, 1_500 * MB
    return gzip.compress(entry.tobuf()) + huge("", "a")


STRAYS = {
    "xlsx, far down": lambda: excel(A1048576=" "),
    "xlsx, far right": lambda: excel(XFD2="note"),
    "xlsx, within 100 million cells": lambda: excel(CP1048576="note"),
    "xlsx, in the last cell": lambda: excel(XFD1048576="note"),
    "xls, in the last cell": (FIXTURES / "stray.xls").read_bytes,
    "ods, far down": lambda: open_document(1_048_000, 13),
    "ods, far right": lambda: open_document(1, 16_000),
    "ods, in the last cell": lambda: open_document(1_048_000, 16_000),
}
TOO_MUCH = {
    "a CSV line": (lambda: huge("id,title\n1,", "a"), "a line of over 33,554,432 characters"),
    "a line of JSON": (lambda: huge('{"title": "A"}\n{"title": "', "a", '"}'), "a line of over"),
    "a JSON text": (lambda: huge('[{"title": "', "a", '"}]'), "a JSON value of over"),
    "a JSON object": (lambda: huge('[{"title": "A"}, {"title": "B",', '"a": [{}], ', '"b": 1}]'), "a JSON value of"),
    "cells in a CSV line": (lambda: huge("id,title\n1,", "ab,", megabytes=30), "3,000,000 values"),
    "values in a line of JSON": (lambda: huge('{"title": "A"}\n{"a": [', "[],", "1]}", 30), "3,000,000 values"),
    "values in a JSON object": (lambda: huge('[{"a": [', "1.5,", "1]}]", 30), "3,000,000 values"),
    "JSON keys": (lambda: json.dumps([{"title": "A", n: 1} for n in range(50_000)]).encode(), "10,000 different keys"),
    "XML": (lambda: huge("<ContractNotice>", "a", "</ContractNotice>"), "too much XML"),
    "an XML text": (lambda: huge("<ContractNotice>", "a", "</ContractNotice>", 100), "a text of over 10 MB"),
    "XML tags": (lambda: huge("<ContractNotice>", "<a/>", "</ContractNotice>", 100), "too much XML"),
    "a shared text in Parquet": (
        lambda: parquet([["title"], *[["Roof" * (MB // 16)]] * 400]),
        "unpacks to over 1,000 times",
    ),
    "repeated cells": (lambda: open_document(999, 900, filled=True), "1,280 MB of memory"),
    "archives that are each small enough": (
        lambda: zipped(**{f"{n}.zip": zipped(**{"t.txt": bytes(30 * MB)}) for n in range(3)}),
        "unpacks to over 1,000 times",
    ),
    "a name in a tar": (long_name, "a header is too long"),
    "bzip2 in a zip": (lambda: zipped(zipfile.ZIP_BZIP2, **{"t.csv": CLEAN}), "Unzip it first"),
}


@pytest.mark.parametrize("kind", STRAYS)
def test_a_sheet_with_a_stray_cell_loads(read, kind):
    assert read(STRAYS[kind]()) == "F-1 F-2 F-3"


def test_a_stray_cell_changes_no_tender(kept):
    rows = [["", *HEADER, "", ""], *(["", *row, "#N/A", "Call back"] for row in ROWS)]
    kept.load_text(excel(rows))
    report = kept.load_text(excel(rows, XFD1048576="note"))
    assert (report.unchanged, [one.line for one in report.rejections]) == (3, [1_048_576])


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_too_much_is_refused(read, kind):
    content, message = TOO_MUCH[kind]
    assert message in read(content())


def test_quotation_marks_that_never_close_cost_only_their_rows(read):
    assert read(b"id,title\n1,Roof\n" + b'x","\n' * 50_000 + b"2,Gate\n") == "1 2"
