"""What holds for every reader: what is saved reads back, and damage ends in a message."""

import bz2
import gzip
import json
import lzma
import sqlite3
from contextlib import closing, suppress
from datetime import date
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tenderlens import sources
from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.sources import ocds
from tenderlens.sources.labelled import read_labelled
from tenderlens.tender import Label, Rejected, Release, Tender
from tests.sources.savings import excel, parquet, saved, tarred, zipped
from tests.sources.stores import FIXTURES

HEADER = ("id", "title", "value", "deadline")
TEXTS = st.text('ab éœ€’,;\t"\n|\\{[<&', max_size=12).map("T{}.".format)
TABLES = st.lists(
    st.tuples(
        TEXTS, st.integers(0, 10**11).map(lambda cents: cents / 100), st.dates(date(1990, 1, 1), date(2100, 1, 1))
    ),
    min_size=1,
    max_size=4,
).map(lambda rows: [(f"T{at}", title, value, day.isoformat()) for at, (title, value, day) in enumerate(rows)])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "amount", "name"]), inner),
    max_leaves=4,
)


def objects(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


TEXT_FORMATS = {
    **{f"CSV with {mark!r}": lambda rows, mark=mark: saved([HEADER, *rows], delimiter=mark) for mark in ",;\t|"},
    "JSON": lambda rows: json.dumps(objects(rows), ensure_ascii=False),
    "JSON Lines": lambda rows: "\n".join(json.dumps(one, ensure_ascii=False) for one in objects(rows)),
}
PACKINGS = [bytes, gzip.compress, bz2.compress, lzma.compress, tarred, lambda content: zipped(**{"t.txt": content})]
TEXT_FIXTURES = sorted(one for one in FIXTURES.iterdir() if one.suffix in (".csv", ".json", ".xml"))
WORKBOOKS = {
    "xlsx": excel,
    "xls": (FIXTURES / "tenders.xls").read_bytes,
    "ods": (FIXTURES / "tenders.ods").read_bytes,
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "download"


def read(path, content, **options):
    path.write_bytes(content)
    return list(sources.read(str(path), sources.ReadOptions(**options)))


def rows_of(records):
    return [(one.id, one.title, one.value, one.deadline) for one in records if isinstance(one, Tender)]


def damaged(content, draw):
    start = draw(st.integers(0, len(content) - 1))
    end = draw(st.sampled_from([start, start + 1, start + 20, len(content)]))
    return content[:start] + draw(st.binary(max_size=4)) + content[end:]


@pytest.mark.parametrize("kind", TEXT_FORMATS)
@settings(max_examples=30)
@given(TABLES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), st.sampled_from(PACKINGS))
def test_text_reads_back_in_any_encoding_and_packing(path, kind, rows, encoding, pack):
    assert rows_of(read(path, pack(TEXT_FORMATS[kind](rows).encode(encoding)))) == rows


@settings(max_examples=30)
@given(st.sampled_from([*product("Ж€肀", ["utf-8", "utf-16"]), ("😀", "utf-8")]), st.integers(0, 3))
def test_one_long_line_reads_back_wherever_its_letters_fall(path, spelling, shift):
    letter, encoding = spelling
    rows = [("1", "x" * shift + "Ж" + letter * 9_000, 1, None)]
    assert rows_of(read(path, TEXT_FORMATS["JSON"](rows).encode(encoding))) == rows


@pytest.mark.parametrize("save", [excel, parquet])
@settings(max_examples=8)
@given(TABLES)
def test_a_workbook_or_parquet_reads_back(path, save, rows):
    assert rows_of(read(path, save([HEADER, *rows]))) == rows


@settings(max_examples=15)
@given(TABLES)
def test_a_database_reads_back(path, rows):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE tenders ({', '.join(HEADER)})")
        database.executemany("INSERT INTO tenders VALUES (?, ?, ?, ?)", rows)
    assert rows_of(sources.read(f"sqlite:///{path}", sources.ReadOptions())) == rows


@settings(max_examples=20)
@given(st.lists(TEXTS, min_size=2, max_size=4), st.sampled_from(",;\t|"))
def test_labels_and_labelled_text_read_back(path, texts, mark):
    listed = saved([("code", "fr"), *enumerate(texts, 10)], delimiter=mark)
    assert [one.text for one in read(path, listed.encode(), codes="naics") if isinstance(one, Label)] == texts
    path.write_bytes(saved([("text", "sector"), *((text, "Food") for text in texts)], delimiter=mark).encode())
    assert [(one.text, one.labels) for one in read_labelled(path).entries] == [(text, ("Food",)) for text in texts]


@settings(max_examples=300)
@given(st.sampled_from(TEXT_FIXTURES), st.sampled_from(PACKINGS), st.data())
def test_damaged_text_is_read_or_refused_by_name(path, fixture, pack, data):
    try:
        read(path, damaged(pack(fixture.read_bytes()), data.draw))
    except SourceError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("kind", WORKBOOKS)
@settings(max_examples=6)
@given(st.data())
def test_a_damaged_workbook_is_read_or_refused_by_name(path, kind, data):
    try:
        read(path, damaged(WORKBOOKS[kind](), data.draw))
    except SourceError as error:
        assert str(path) in str(error)


def slots(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield node, key
        yield from slots(value)


@settings(max_examples=200)
@given(st.data(), JSON)
def test_ocds_with_any_value_anywhere_merges_alike_in_any_order(path, data, value):
    package = json.loads((FIXTURES / "ocds.json").read_text("utf-8"))
    places = [slot for release in package["releases"][1:] for slot in slots(release)]
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    node[key] = value
    releases = [json.loads(one.json) for one in read(path, json.dumps(package).encode()) if isinstance(one, Release)]

    def merged(releases):
        with suppress(InvalidInputError):
            return ocds.latest("1", "", releases)

    assert len(releases) >= 2
    assert merged(releases) == merged(releases[::-1])


@settings(max_examples=150)
@given(st.sampled_from(["notice", "award"]), st.data(), st.none() | TEXTS | st.sampled_from(["", "-1", "2031-13-01"]))
def test_a_notice_with_any_text_anywhere_is_one_tender_or_one_rejection(path, kind, data, text):
    root = etree.fromstring((FIXTURES / f"eforms-{kind}.xml").read_bytes())
    elements = root.findall(".//*")
    element = elements[data.draw(st.integers(0, len(elements) - 1))]
    if text is None:
        element.getparent().remove(element)
    else:
        element.text = text
    assert sum(isinstance(one, Tender | Rejected) for one in read(path, etree.tostring(root))) == 1
