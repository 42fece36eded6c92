from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens import codes
from tenderlens.sources import amounts, cells, dates


def never_asked(written):
    raise AssertionError(f"{written} is not ambiguous")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1234.5", (1234.5, "")),
        ("1234.567", (1234.567, "")),
        ("0.125", (0.125, "")),
        ("1,234.50", (1234.5, "")),
        ("1.234,50 €", (1234.5, "EUR")),
        ("1\u202f234\xa0567,8", (1234567.8, "")),
        ("1'234'567.80 CHF", (1234567.8, "CHF")),
        ("12,5", (12.5, "")),
        ("Rs. 12,34,567", (1234567, "INR")),
        ("$1,317,169.92 CAD", (1317169.92, "CAD")),
        ("$ 2,396,696.24", (2396696.24, "")),
        ("US$5k", (5000, "USD")),
        ("£1.5m", (1500000, "GBP")),
        ("2,5 M€ HT", (2500000, "EUR")),
        ("3 M$", (3000000, "")),
        ("500 eur", (500, "EUR")),
        ("£10k - £50k", (50000, "GBP")),
        ("-12.50", (-12.5, "")),
        ("(12.50)", (-12.5, "")),
        ("1.2E+06", (1200000, "")),
        ("1.5e-2", (0.015, "")),
        ("１２３", (123, "")),
        (Decimal("1.234"), (1.234, "")),
        (1.234, (1.234, "")),
        (float("nan"), (None, "")),
        ("€ 50.000,-", (50000, "EUR")),
        ("2,5 Mio. €", (2500000, "EUR")),
        ("2 mil millones", (2e9, "")),
        ("Rs. 12,34,567/-", (1234567, "INR")),
        ("Rs 45 Lacs", (4500000, "INR")),
        ("Up to $1.2B", (1.2e9, "")),
        ("c. £50k + VAT", (50000, "GBP")),
        ("R 150 000,00", (150000, "ZAR")),
        ("$ -", (None, "")),
        ("TBC", (None, "")),
        ("31.65/MT", (None, "")),
    ],
)
def test_amounts(written, expected):
    assert amounts.amount(written, never_asked) == expected


@pytest.mark.parametrize(
    "written", ["lots", "5 desks", "1,23,4", "1.2.3", "inf", "1e999", "#REF!", "2031-03-04", True, "5%"]
)
def test_what_is_no_amount(written):
    with pytest.raises(ValueError, match="an amount"):
        amounts.amount(written, never_asked)


@given(
    st.integers(0, 10**13), st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]), st.sampled_from(["{}", "{} €", "${}"])
)
def test_any_grouping_of_an_amount_reads_back(cents, marks, dress):
    written = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert amounts.amount(dress.format(written), never_asked)[0] == cents / 100


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2031-06-12", "2031-06-12"),
        ("2031-06-12T18:00-07:00", "2031-06-12T18:00:00-07:00"),
        ("2031-06-12 18:00:04.649-04", "2031-06-12T18:00:04-04:00"),
        ("2031-06-12+02:00", "2031-06-12"),
        ("2031/6/2", "2031-06-02"),
        ("20310612", "2031-06-12"),
        ("12-Jun-31", "2031-06-12"),
        ("12-Jun-2031 03:00 PM", "2031-06-12T15:00:00"),
        ("Thursday, June 12th, 2031 at 12:30 a.m.", "2031-06-12T00:30:00"),
        ("2031-06-12 00:00:00", "2031-06-12"),
        ("6/6/2031 12:00:00 AM", "2031-06-06"),
        ("2031-06-12T00:00:00", "2031-06-12T00:00:00"),
        ("Do., 3. April 2031 um 10.30 Uhr", "2031-04-03T10:30:00"),
        ("25 de outubro de 2031 às 09h00", "2031-10-25T09:00:00"),
        ("25 marzo 2031 ore 12.00", "2031-03-25T12:00:00"),
        ("25 mrt. 2031 om 12 uur", "2031-03-25T12:00:00"),
        ("mar. 10 juin 2031 à 12 h 00 (heure de Paris)", "2031-06-10T12:00:00+02:00"),
        ("April 4, 2031 @ 2pm CT", "2031-04-04T14:00:00-05:00"),
        ("January 4, 2031 2:00 PM (Eastern Time)", "2031-01-04T14:00:00-05:00"),
        ("25-Mar-2031 1500 hrs IST", "2031-03-25T15:00:00"),
        ("25-Mar-2031 2:00 p.m. local time", "2031-03-25T14:00:00"),
        ("Tue Mar 25 14:00:00 CET 2031", "2031-03-25T14:00:00+01:00"),
        ("14:00 06.06.31", "2031-06-06T14:00:00"),
        ("6. 6. 2031", "2031-06-06"),
        ("Open until filled", None),
        ("12 June 2031, 12 noon", "2031-06-12T12:00:00"),
        ("Thu, 12 Jun 2031 18:00:00 GMT", "2031-06-12T18:00:00+00:00"),
        ("le 1er août 2031 à 14h30", "2031-08-01T14:30:00"),
        ("3 de septiembre de 2031 a las 9:00", "2031-09-03T09:00:00"),
        ("2031-06-12 14:00 Eastern Daylight Time (EDT)", "2031-06-12T14:00:00-04:00"),
        ("2031-06-12 14:00 UTC+2", "2031-06-12T14:00:00+02:00"),
        ("2031-06-12 24:00", "2031-06-12T23:59:59"),
        ("06/06/2031", "2031-06-06"),
        ("48011", "2031-06-12"),
        (48011.75, "2031-06-12T18:00:00"),
        (1939053600000, "2031-06-12T18:00:00+00:00"),
        (datetime.fromisoformat("2031-06-12"), "2031-06-12"),
        ("0001-01-01T00:00:00Z", None),
        ("n/a", None),
    ],
)
def test_dates(written, expected):
    assert dates.moment(written, never_asked) == expected


@pytest.mark.parametrize(
    "written",
    ["soon", "June 2031", "5 May June 2031", "2031", "2031-02-30", "13/13/2031", "2031-06-12 14:00 XYZ", "0231-06-12"],
)
def test_what_is_no_date(written):
    with pytest.raises(ValueError, match="a date"):
        dates.moment(written, never_asked)


@given(
    st.dates(date(1970, 1, 1), date(2069, 12, 31)),
    st.sampled_from(["%d/%m/%Y", "%d.%m.%y", "%m/%d/%Y", "%m-%d-%y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d"]),
)
def test_any_spelling_of_a_date_reads_back(day, spelling):
    order = "month-first" if spelling.startswith("%m") else "day-first"
    assert dates.moment(day.strftime(spelling), lambda _: order) == day.isoformat()


def test_only_a_time_without_a_zone_takes_the_given_one():
    paris = ZoneInfo("Europe/Paris")
    found = [dates.moment(text, None, paris) for text in ("2031-06-12T12:00", "2031-06-12T12:00Z", "2031-06-12")]
    assert found == ["2031-06-12T12:00:00+02:00", "2031-06-12T12:00:00+00:00", "2031-06-12"]


@given(st.text("0123456789.,-+/: eEhmT€$()²٣", max_size=20) | st.floats() | st.integers())
def test_no_cell_crashes_a_parser(cell):
    parsers = {
        "an amount": lambda: amounts.amount(cell, lambda _: "point"),
        "a date": lambda: dates.moment(cell, lambda _: "day-first"),
        "a count": lambda: cells.count(cell),
    }
    for expected, parse in parsers.items():
        try:
            parse()
        except ValueError as error:
            assert str(error) == expected


def test_languages_become_two_letters():
    names = ["EN", "en-GB", "fre", "FRA", "French", "Français", "español", "DEU", "gibberish"]
    assert [cells.language(name) for name in names] == ["en", "en", "fr", "fr", "fr", "fr", "es", "de", ""]


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        ("CPV", "90910000-9", [("90910000", "")]),
        ("CPV", "3451000", [("03451000", "")]),
        ("CPV", "45000000 45210000,71000000", [("45000000", ""), ("45210000", ""), ("71000000", "")]),
        ("CPV", "45000000 - Construction work", [("45000000", "Construction work")]),
        ("CPV", "Construction work (45000000)", [("45000000", "Construction work")]),
        ("CPV", "45,261,900", [("45261900", "")]),
        ("NAICS", "238,160", [("238160", "")]),
        ("NAICS", "336612: Boats under 20 feet, 11", [("336612", "Boats under 20 feet"), ("11", "")]),
        ("GSIN", "JX1990A: Ships, refits", [("JX1990A", "Ships, refits")]),
        ("", "Roads, bridges", [("Roads, bridges", "")]),
    ],
)
def test_codes_in_a_cell(scheme, text, expected):
    assert [(one.code, one.label) for one in codes.distinct(codes.written_in(scheme, text))] == expected


@pytest.mark.parametrize(
    ("scheme", "code", "above", "beside"),
    [
        ("CPV", "42924700", "42920000", "42930000"),
        ("CPV", "50700000", "50000000", "55000000"),
        ("UNSPSC", "72102901", "72100000", "72102000"),
        ("NAICS", "336612", "31-33", "31"),
        ("GSIN", "N8415A", "N84", "N83"),
    ],
)
def test_codes_match_by_hierarchy(scheme, code, above, beside):
    assert above in codes.lineage(scheme, code)
    assert beside not in codes.lineage(scheme, code)
