"""Publishers' real files, where they are at hand."""

import json

import pytest

from tenderlens.errors import SourceError
from tenderlens.sources.ocds import merging
from tests.sources.stores import SHARED, needs_shared

pytestmark = needs_shared
FORMATS = SHARED / "formats"


@pytest.mark.parametrize(
    ("name", "tenders", "awards", "rejected"),
    [
        ("canadabuys/open-tenders-2025-12-23.csv", 20, 0, 0),
        ("canadabuys/open-tenders-2026-07-fewer-columns.csv", 3, 0, 0),
        ("canadabuys/buyandsell-2014.csv", 5, 0, 0),
        ("canadabuys", 27 + 3 + 5, 0, 0),
        ("toronto/all-solicitations.csv", 396, 0, 4),  # four rows have no text at all
        ("toronto/awarded-contracts.csv", 128, 400, 0),
        ("contracts-finder/notices.csv", 380, 756, 0),
        ("contracts-finder/ocds-search-2025-01-23.json", 94, 70, 0),
        ("sam-gov/ContractOpportunitiesFullCSV-rebuilt.csv", 300, 87, 0),
        ("sam-gov/search-v2-2026-02-02.json", 10, 1, 0),
        ("sam-gov/search-v2-alpha-2025-01-31.json", 100, 13, 0),
        ("ocds/fictional-1.1", 1, 1, 0),
        ("eforms", 31, 18, 4),
    ],
)
def test_counts(kept, name, tenders, awards, rejected):
    report = kept.load(FORMATS / name)
    assert (report.added, report.awards, report.rejected) == (tenders, awards, rejected)
    position = kept.reads.log()
    assert (kept.load(FORMATS / name).unchanged, kept.reads.log()) == (tenders, position)


@pytest.mark.parametrize("path", sorted(FORMATS.glob("ocds/**/*.json")), ids=lambda path: path.name)
def test_each_ocds_publisher(kept, path):
    report = kept.load(path)
    assert (report.added, report.rejected) == (10 if path.stem == "armenia" else 1, 0)
    assert all(tender.title and tender.buyer and tender.published for tender in kept.tenders())


def test_a_table_without_a_title_loads_with_a_map(kept):
    path = FORMATS / "toronto/non-competitive-contracts.csv"
    with pytest.raises(SourceError, match="--map title=COLUMN"):
        kept.load(path)
    report = kept.load(path, columns={"title": "Reason"})
    assert (report.added, report.awards) == (300, 300)


def test_code_lists(kept):
    assert kept.load(SHARED / "codes").labels == 9_454 * 3 + 2_125


@pytest.mark.parametrize("path", sorted(FORMATS.glob("ocds-merge/1.1/*-compiled.json")), ids=lambda path: path.stem)
def test_the_standards_merge_cases(path):
    releases = json.loads(path.with_name(path.name.replace("-compiled", "")).read_text("utf-8"))
    *_, compiled = merging.states(merging.in_order(reversed(releases)))
    assert compiled == json.loads(path.read_text("utf-8"))
