"""Any table, as people really save it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.tender import Category, Tender, Translation
from tests.sources.savings import CLEAN, HEADER, ROWS, saved, tarred, zipped
from tests.sources.stores import FIXTURES

OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def respelt(columns, spell):
    rows = [[spell(cell) if name in columns else cell for name, cell in found.items()] for found in OBJECTS]
    return saved([HEADER, *rows], delimiter=";")


def dated(spelling):
    def spell(cell):
        return datetime.fromisoformat(cell).strftime(spelling + (" %I:%M %p" if "T" in cell else ""))

    return respelt(["Publication date", "Closing date"], spell)


def workbook(rows=ROWS):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheet"])
    sheet = book.create_sheet("Open")
    for row in ([], [], ["Tenders of 2031"], HEADER):
        sheet.append(row)
    for row in rows:
        sheet.append([*row[:6], int(row[6]), float(row[7]), row[8], *map(datetime.fromisoformat, row[9:11]), *row[11:]])
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def parquet():
    columns = {name: Array([found[name] for found in OBJECTS], DataType.string()) for name in HEADER}
    columns["Estimated value"] = columns["Estimated value"].cast(DataType.float64())
    columns["Closing date"] = columns["Closing date"].cast(DataType.timestamp("us"))
    write_parquet(Table.from_pydict(columns), packed := io.BytesIO())
    return packed.getvalue()


SAVINGS = {
    "semicolons": lambda: saved(delimiter=";"),
    "tabs in UTF-16": lambda: saved(delimiter="\t").encode("utf-16"),
    "pipes": lambda: saved(delimiter="|"),
    "cp1252": lambda: CLEAN.encode("cp1252"),
    "byte-order mark and quotes": lambda: saved(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "old Mac line ends": lambda: saved(lineterminator="\r"),
    "decomposed accents": lambda: CLEAN.replace("é", "e\u0301"),
    "title rows": lambda: "sep=,\nTenders of 2031\nDate,2031-05-01\n\n" + CLEAN,
    "empty rows and a repeated header": lambda: saved([HEADER, ROWS[0], [], [" "], [""] * 13, HEADER, *ROWS[1:]]),
    "trailing separators": lambda: CLEAN.replace("\n", ",\n"),
    "day first": lambda: dated("%d/%m/%Y"),
    "month first": lambda: dated("%m/%d/%y"),
    "month names": lambda: dated("%d %b %Y"),
    "decimal commas": lambda: respelt(["Estimated value"], lambda x: f"{float(x):,}".translate({44: 46, 46: 44})),
    "thousands commas": lambda: respelt(["Estimated value"], lambda x: f"£{float(x):,}".removesuffix(".0")),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "bzip2": lambda: bz2.compress(CLEAN.encode()),
    "bzip2 at its fastest": lambda: bz2.compress(CLEAN.encode(), 1),
    "xz": lambda: lzma.compress(CLEAN.encode()),
    "zip": lambda: zipped(**{"a/tenders.csv": CLEAN, "README.txt": "Notes", "__MACOSX/._tenders.csv": "\0"}),
    "tar": lambda: gzip.compress(tarred(CLEAN.encode())),
    "Excel": workbook,
    "old Excel": (FIXTURES / "tenders.xls").read_bytes,
    "OpenDocument": (FIXTURES / "tenders.ods").read_bytes,
    "zipped Excel": lambda: zipped(**{"tenders.xlsx": workbook()}),
    "Parquet": parquet,
    "gzipped Parquet": lambda: gzip.compress(parquet()),
    "JSON": lambda: json.dumps(OBJECTS, indent=1),
    "JSON in UTF-16": lambda: json.dumps(OBJECTS, ensure_ascii=False).encode("utf-16"),
    "JSON in an envelope": lambda: json.dumps({"name": "Export", "result": {"total": 3, "records": OBJECTS}}),
    "JSON Lines": lambda: "\n".join(map(json.dumps, OBJECTS)).encode("utf-8-sig"),
}


def test_columns_are_known_by_their_usual_names_and_the_rest_are_kept(kept):
    report = kept.load(FIXTURES / "tenders.csv")
    assert kept["F-1"] == Tender(
        id="F-1",
        reference="KT-2031-0417",
        title="Café roof repairs",
        description="Strip and re-slate the roof, with new gutters (fictional).",
        buyer="Kestrel Town Council",
        regions=("North",),
        categories=(Category("45261900", "CPV"),),
        value=61234.5,
        currency="GBP",
        published="2031-03-04",
        deadline="2031-03-25T14:00:00",
        bids=3,
        extra={"Ward": "Harbour"},
    )
    assert "deadline=Closing date" in report.remarks[0].text
    assert "Kept as extra: Ward" in report.remarks[0].text


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_tenders(kept, saving):
    kept.load(FIXTURES / "tenders.csv")
    report = kept.load_text(SAVINGS[saving](), "download")
    assert (report.unchanged, report.added, report.updated, report.rejected) == (3, 0, 0, 0)


@pytest.mark.parametrize(
    "header",
    [
        "Identifiant;Objet du marché;Acheteur;Montant (€);Date limite de réponse",
        "Identificador;Objeto del contrato;Órgano de contratación;IMPORTE_EUR;Fecha límite",
        "ID;Titel;Auftraggeber;Geschätzter Auftragswert in €;Angebotsfrist",
        "ID;Oggetto della gara;Stazione appaltante;Importo a base d'asta (EUR);Data scadenza",
        "ID;Objeto;Entidade adjudicante;Preço base (€);Data limite",
        "ID;Titel;Aanbestedende dienst;Geraamde waarde (€);Sluitingsdatum",
        "ID;Name of the Project;Dept.;Est. Value (€);Due Date/Time",
    ],
)
def test_headings_in_other_languages_and_wordings(kept, header):
    kept.load_text(f"{header}\n1;École;Mairie;1 234,5;25/03/2031")
    expected = Tender(id="1", title="École", buyer="Mairie", value=1234.5, currency="EUR", deadline="2031-03-25")
    assert kept.tenders() == [expected]


def test_a_column_for_each_language(kept):
    kept.load_text("id,Title (FR),title_en\n1,Déneigement,Snow removal")
    assert (kept["1"].title, kept["1"].translations) == ("Snow removal", (Translation("fr", "Déneigement"),))


def test_map_overrides_and_unmaps(kept):
    kept.load_text("id,title,Why,value\n1,Mr,Leaking roof,high", columns={"title": "why", "value": ""})
    assert kept.tenders() == [Tender(id="1", title="Leaking roof", extra={"title": "Mr", "value": "high"})]


def test_a_wrong_map_is_named(kept):
    with pytest.raises(InvalidInputError, match="Did you mean title"):
        kept.load_text(CLEAN, columns={"titel": "Title"})
    with pytest.raises(SourceError, match=r"buyer=Owner names a column that is not there.*Ward"):
        kept.load_text(CLEAN, columns={"buyer": "Owner"})
    assert not kept.tenders()


def test_the_last_row_can_settle_the_order_of_a_whole_column(kept):
    kept.load_text("id,title,deadline\n" + "".join(f"{n},T,03/04/2031\n" for n in range(5000)) + "z,T,04/25/2031")
    assert kept["0"].deadline == "2031-03-04"


@pytest.mark.parametrize(
    ("column", "cells", "message", "option", "expected"),
    [
        ("deadline", ["03/04/2031"], "--dates day-first", {"dates": "day-first"}, "2031-04-03"),
        (
            "deadline",
            ["03/04/2031", "25/04/2031", "04/25/2031"],
            "on line 4.*--dates",
            {"dates": "month-first"},
            "2031-03-04",
        ),
        ("value", ["150,000", "12,5"], "on line 2.*--decimal", {"decimal": "point"}, 150_000),
        ("value", ["1.234"], "--decimal comma", {"decimal": "comma"}, 1234),
    ],
)
def test_what_cannot_be_decided_names_the_option(kept, column, cells, message, option, expected):
    content = f"id;title;{column}\n" + "".join(f"{n};T;{cell}\n" for n, cell in enumerate(cells))
    with pytest.raises(SourceError, match=message):
        kept.load_text(content)
    kept.load_text(content, **option)
    assert getattr(kept["0"], column) == expected


def test_bad_rows_are_kept_aside_with_their_line_and_cause(kept):
    lines = [
        "id,title,value",
        '1,"Two\nlines",5',
        "2,Bad,lots",
        '3,"Unclosed,5',
        "4,Fine,5",
        "5,,5",
        "6,Wide,5,5",
        '7,"Fine",5',
    ]
    report = kept.load_text("\n".join([*lines, "Total,Total,20"]))
    assert [tender.id for tender in kept.tenders()] == ["1", "4", "7"]
    assert [(one.line, one.cause) for one in kept.reads.rejected()] == [
        (4, "value 'lots' is not an amount"),
        (5, "a quotation mark is opened and never closed"),
        (7, "a tender needs a title or a description"),
        (8, "the row has 4 cells where the header has 3"),
        (10, "this is a row of totals"),
    ]
    assert report.rejected == 5
    assert "lots" in report.rejections[0].content
    kept.load_text("id,title,value\n2,Mended,5")
    assert not kept.reads.rejected()


def test_a_bad_row_in_a_sheet_has_the_number_that_excel_shows(kept):
    report = kept.load_text(workbook([ROWS[0], ["F-9", "", "", "", *ROWS[1][4:]]]), "tenders.xlsx")
    assert [(one.origin.rpartition(", ")[2], one.line) for one in report.rejections] == [("sheet Open", 6)]


def test_a_bad_json_line_costs_only_itself(kept):
    report = kept.load_text('{"id": 1, "title": "A"}\n{"id": 2, "tit\n{"id": 3, "title": "C", "late": [1]}\n')
    assert ([one.line for one in report.rejections], kept["3"].extra) == ([2], {"late": [1]})


def test_a_very_long_cell_and_a_late_accent(kept):
    kept.load_text(f"id,title,description\n1,Long,{'x' * 600_000}\n2,École,\n".encode("cp1252"))
    assert (len(kept["1"].description), kept["2"].title) == (600_000, "École")


def test_another_encoding_can_be_named(kept):
    kept.load_text("id,title\n1,Ремонт".encode("cp1251"), encoding="cp1251")
    assert kept["1"].title == "Ремонт"


def test_a_file_name_that_is_no_text(kept):
    assert kept.load_text("title,value\nRoof,lots", "\udce9.csv").rejections[0].origin.endswith("\ufffd.csv")


def test_rows_without_ids_load_once(kept):
    content = "title,Depot\nSalt,North\nSalt,South\n"
    assert (kept.load_text(content).added, kept.load_text(content).unchanged) == (2, 2)


def test_a_folder_of_tenders_awards_and_complaints(kept, tmp_path):
    (folder := tmp_path / "set").mkdir()
    (folder / "tenders.csv.gz").write_bytes(gzip.compress(b"id,title\nT1,Roof"))
    (folder / "awards.csv").write_text(
        "tender_id,supplier_id,supplier,date,value,currency\nT1,S1,Slate Ltd,2031-05-01,9,GBP"
    )
    (folder / "complaints.csv").write_text("tender_id,filed,upheld\nT1,2031-04-01,TRUE\nT1,2031-04-02,")
    (folder / "staff.csv").write_text("desk,floor\n1,2")
    report = kept.load(folder)
    assert kept.awards("T1") == [("Slate Ltd", "2031-05-01", 9)]
    assert [one.verdict for one in kept.notices()["T1"].complaints] == ["upheld", None]
    assert [one.origin for one in report.rejections] == [str(folder / "staff.csv")]


def test_a_table_of_awards_never_blanks_a_tender(kept):
    kept.load(FIXTURES / "tenders.csv")
    before = kept["F-1"]
    kept.load_text(
        "Notice ID,Title,Winner,Contract amount,Award date\nF-1,Roof,Slate Ltd,59000,2031-05-01\nF-9,Gate,Iron Ltd,7,"
    )
    assert (kept["F-1"], kept.awards("F-1")) == (before, [("Slate Ltd", "2031-05-01", 59000)])
    assert (kept["F-9"].title, kept.awards("F-9")) == ("Gate", [("Iron Ltd", None, 7)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"desk,floor\n1,2", "--map title=COLUMN. Its columns are: desk, floor"),
        (gzip.compress(CLEAN.encode() * 50)[:-20], "cut short"),
        (bz2.compress(CLEAN.encode())[:-20], "cut short"),
        (lzma.compress(CLEAN.encode())[:-20], "cut short"),
        ((FIXTURES / "tenders.xls").read_bytes()[:2000], "as a workbook"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16-le"),
        (workbook()[:900], "cut short"),
        (parquet()[:-20], "as Parquet"),
        (json.dumps(OBJECTS).encode()[:-30], "not valid JSON, or is cut short"),
        (b"// note\n[]", "begins with a comment"),
        (b"[]", "holds no tenders"),
        (b"[" * 100_000 + b"]" * 100_000, "nested"),
        (b"<!DOCTYPE html><html><p>Sign in", "web page"),
        (b"%PDF-1.7", "is a PDF file"),
        (zipped(**{"a.zip": zipped(**{"b.zip": zipped(**{"c.zip": zipped(**{"t.csv": CLEAN})})})}), "Unpack it first"),
        ("id,title\n1,École\n".encode() + b"2,x\n" * 100_000 + b"3,\xe9cole", "--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why_and_stores_nothing(kept, content, message):
    with pytest.raises(SourceError, match=message):
        kept.load_text(content, "download")
    assert not kept.tenders()


def test_importing_sources_loads_no_format_library():
    heavy = {"lxml", "ijson", "httpx", "arro3", "python_calamine", "openpyxl", "ocdsmerge_rs", "charset_normalizer"}
    heavy |= {"iso639", "babel"}
    script = f"import sys, tenderlens.sources, tenderlens.store; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_what_a_heading_says_of_its_column_counts(kept):
    header = "id,title,Value (£000s),Closing date (mm/dd/yyyy),Winner,Award amount"
    kept.load_text(f"{header}\n1,Roof,1.1,03/04/2031,Slate Ltd,€900")
    [notice] = kept.notices().values()
    assert (notice.tender.value, notice.tender.currency, notice.tender.deadline) == (1100, "GBP", "2031-03-04")
    assert (notice.awards[0].value, notice.awards[0].currency) == (900, "EUR")


def test_structures_are_read_only_if_they_are_ours(kept):
    ours = {"id": 1, "title": "A", "lots": [{"title": "North"}], "categories": [{"code": "45000000"}]}
    theirs = {"id": 2, "title": "B", "lots": [{"name": "South"}], "documents": 3, "status": "On hold"}
    kept.load_text(json.dumps([ours, theirs]))
    assert (kept["1"].lots[0].title, kept["1"].categories[0].code, kept["1"].extra) == ("North", "45000000", {})
    assert kept["2"].extra == {"lots": [{"name": "South"}], "documents": 3, "status": "On hold"}


def test_a_list_of_names_is_not_taken_for_tenders(kept):
    with pytest.raises(SourceError, match="--map title"):
        kept.load_text("id,name,phone\n1,Slate Ltd,555")


def test_a_row_number_is_no_reference_and_a_unit_needs_no_brackets(kept):
    kept.load_text("No.,id,title,Estimated cost in lakhs\n7,1,Road,2.5")
    assert kept.tenders() == [Tender(id="1", title="Road", value=250_000, extra={"No.": "7"})]


def test_ids_that_a_spreadsheet_has_touched(kept):
    report = kept.load_text('id,title\n="007",Roof\n1.23457E+15,Gate\n1.23457E+15,Wall')
    assert [tender.id for tender in kept.tenders()] == ["007"]
    assert ["a spreadsheet has rounded it" in one.cause for one in report.rejections] == [True, True]


def test_a_row_of_totals_is_no_award(kept):
    report = kept.load_text("tender_id,supplier,value\nT1,Slate Ltd,9\nTotal,,9")
    assert (report.awards, [one.cause for one in report.rejections]) == (1, ["this is a row of totals"])


def test_a_time_with_points_says_nothing_of_the_order_of_dates(kept):
    kept.load_text("id,title,deadline\n1,A,25/03/2031\n2,B,03/04/2031\n3,C,25-MAR-31 02.30.00 PM")
    assert kept["2"].deadline == "2031-04-03"


def test_a_code_list_may_have_notes_but_not_buyers(kept):
    assert kept.load_text("code,title,Remarks\n45000000,Works,checked", "cpv.csv").labels == 1
    assert kept.load_text("CPV code,title,Buyer\n45000000,Roof,Kestrel", "cpv.csv").added == 1
    assert kept.load_text("CPV code,title,Ward\n45000000,Gate,Mill").added == 1
