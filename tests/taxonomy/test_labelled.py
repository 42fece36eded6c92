import openpyxl
import pytest

from tenderlens.errors import TenderlensError
from tenderlens.sources.labelled import Labelled, read_labelled

ENTRIES = [Labelled("Café, bread, rice, tents", ("Food", "Shelter")), Labelled("Rope", ("Shelter",)), Labelled("Hello")]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        (tmp_path / "labelled").write_bytes(content.encode(encoding))
        return read_labelled(tmp_path / "labelled", **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        'id,text,Food,Shelter\n7,"Café, bread, rice, tents",X,x\n8,Rope,,X\n9,Hello,,\n',
        "Food;Shelter;Said\r\nTRUE;yes;Café, bread, rice, tents\r\n\r\nfalse;1;Rope\r\nNo;0;Hello\r\n",
        "Field reports, June\n\nReport\tSectors\nCafé, bread, rice, tents\tFood, Shelter\nRope\tShelter\nHello\tn/a\n",
        'Said,About\n"Café, bread, rice, tents",Food | Shelter\nRope,Shelter\nHello,\n,Food\n',
        "text;labels\nCafé, bread, rice, tents;['Food', 'Shelter']\nRope;['Shelter']\nHello;[]\n",
    ],
)
def test_either_shape_as_people_save_it(read, content, encoding):
    assert read(content, encoding).entries == ENTRIES


def test_workbooks_and_json(read, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Reports"], [], ["Said", "Food", "Shelter"], [ENTRIES[0].text, True, 1], ["Rope", 0, "X"], ["Hello"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "labelled.xlsx")
    assert read_labelled(tmp_path / "labelled.xlsx").entries == ENTRIES
    assert read('[{"text": "Rope", "labels": ["Food", "Shelter"]}]').entries == [Labelled("Rope", ("Food", "Shelter"))]


def test_a_label_may_hold_a_weaker_separator(read):
    content = 'text,labels\na,"Water, Sanitation; Food"\nb,Shelter/NFI\nc,Food/Health\nd,Health\n'
    expected = [("Water, Sanitation", "Food"), ("Shelter/NFI",), ("Food", "Health"), ("Health",)]
    assert [entry.labels for entry in read(content).entries] == expected
    assert read(content, separator="/").entries[1].labels == ("Shelter", "NFI")


def test_what_is_left_out_is_told(read):
    remarks = " ".join(read("text,Food,Shelter\nrice,x,maybe\nrope,,x\ntent,,x\none,too,many,cells\n").remarks)
    assert "Shelter is not read as a sector, since 'maybe' is not a mark" in remarks
    assert "Line 5 was left out" in remarks


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("text,who,where\nrice,Ann,Leeds\n", {}, "--labels"),
        ("text,labels\nrice,Food\n", {"text": "body"}, "no column 'body'"),
        ("text,labels\n", {}, "no entries"),
        ("text,Food,Food\nrice,x,\n", {}, "more than one column"),
        ("id,Food\n17,x\n", {}, "holds no text"),
        ("<notice/>", {}, "holds no table"),
    ],
)
def test_refusals_name_the_cause(read, content, options, cause):
    with pytest.raises(TenderlensError, match=cause):
        read(content, **options)
