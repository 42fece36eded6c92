import csv
import io
from datetime import UTC, datetime

import pytest

from tests.portal.reading import link, listed, read, text

OPEN, CLOSED = {"deadline": "2099-01-01"}, {"deadline": "2001-01-01"}


def fences(count, **fields):
    return [{"title": "Fence painting", "buyer": f"Buyer {n} {fields}", **fields} for n in range(count)]


def walk(site, address):
    page = read(site, address)
    following = page.xpath("//a[@rel='next']/@href")
    return listed(page) + (walk(site, following[0]) if following else [])


@pytest.mark.parametrize(("closed", "current"), [(5, 3), (30, 25), (110, 0), (110, 3), (110, 20), (90, 45)])
def test_open_tenders_come_first_and_pages_hold_each_once(site, closed, current):
    site.add(*fences(closed, **CLOSED), *fences(current, **OPEN), {"title": "Fence posts", **OPEN})
    found = [id for id in walk(site, "/?q=fence+painting") if int(id) <= closed + current]
    assert sorted(map(int, found)) == list(range(1, closed + current + 1))
    assert all(int(id) > closed for id in found[:current])


def test_only_five_related_open_tenders_go_ahead_of_a_closed_one_with_every_word(site):
    site.add(*fences(1, **CLOSED), *fences(1, **OPEN), *fences(8, title="Fence posts", **OPEN))
    found = listed(read(site, "/", q="fence painting"))
    assert (found.index("2"), found.index("1"), len(found)) == (0, 6, 10)


def test_a_status_tab_gives_as_many_as_it_counts(site):
    site.add(*fences(30, **CLOSED), *fences(2, **OPEN), {"title": "Fence posts", **OPEN})
    assert len(listed(read(site, link(read(site, "/", q="fence painting"), "Open 2")))) == 2


def test_filters_are_added_combined_excluded_and_removed(site):
    site.add(*({"title": f"Catering {region}", "region": region} for region in ("North", "South", "West")))
    north = read(site, link(read(site, "/"), "North 1"))
    both = read(site, link(north, "South 1"))
    assert (listed(north), sorted(listed(both))) == (["1"], ["1", "2"])
    assert listed(read(site, link(both, "Remove the filter Region North"))) == ["2"]
    (without_west,) = read(site, "/").xpath("//a[@aria-label='Leave out West']/@href")
    assert sorted(listed(read(site, without_west))) == ["1", "2"]


@pytest.mark.parametrize(
    ("deadline", "shown"),
    [
        ("2031-06-12", "Closes today"),
        ("2031-06-13", "Closes tomorrow"),
        ("2031-06-15", "Closes in 3 days"),
        ("2031-06-13T09:00+12:00", "Closes today"),
        ("2031-06-12T23:00-07:00", "Closes today"),
        ("2032-01-05", "Closes 5 Jan 2032"),
        ("2031-06-11", "Closed"),
        (None, "Open, no deadline stated"),
    ],
)
def test_deadlines_count_days_by_the_buyers_calendar(site, deadline, shown):
    site.add({"title": "Catering", "deadline": deadline})
    site.lens.now = lambda: int(datetime(2031, 6, 12, 14, tzinfo=UTC).timestamp())
    assert text(read(site, "/").find_class("pill")[0]) == shown


def test_matches_are_marked_and_the_title_is_not_repeated(site):
    site.add({"title": "Raking · leaves & twigs", "description": "Collect every leaf."})
    (hit,) = read(site, "/", q="leaf").find_class("hit")
    assert [mark.text for mark in hit.iter("mark")] == ["leaves", "leaf"]
    assert text(hit.find_class("excerpt")[0]) == "Collect every leaf."


def test_a_misspelling_offers_the_right_word(visitor):
    page = read(visitor, "/", q="scafolding")
    assert link(page, "scaffolding") == "/?q=scaffolding"
    assert listed(page)


def test_no_match_offers_the_search_without_its_filters(site):
    site.add({"title": "Catering", "region": "North"})
    page = read(site, "/", q="catering", region="South")
    assert listed(read(site, link(page, "See 1 tender without the filters"))) == ["1"]


def test_a_value_range_asks_for_its_currency(site):
    site.add(*({"title": "Catering", "value": 70_000, "currency": one, "buyer": one} for one in ("EUR", "HUF")))
    assert listed(read(site, link(read(site, "/", value_min=50_000), "EUR"))) == ["1"]
    assert len(site.client.get(link(read(site, "/", value_min=50_000), "CSV")).text.splitlines()) == 3


def test_the_spreadsheet_holds_every_page_and_no_formula(site):
    site.add(*fences(130, **CLOSED), {"title": "=1+1 fence painting, école", **OPEN}, "Catering")
    response = site.client.get(link(read(site, "/", q="fence", page=2), "CSV"))
    rows = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
    assert len({row["id"] for row in rows}) == len(rows) == 131
    assert rows[0]["title"] == "'=1+1 fence painting, école"


def test_tracking_parameters_are_ignored_and_bad_ones_named(visitor):
    page = read(visitor, "/", q="roof", region="North", utm_source="letter", page="x")
    assert listed(page)
    assert page.xpath("//form[@role='search']//input/@name") == ["q", "region"]
    assert "deadline_from" in text(read(visitor, "/", 400, deadline_from="soon"))
    assert "Closes" in text(read(visitor, "/tenders/T-375", as_of="0001-01-01T00:00:00+14:00"))
    assert "no such page" in text(read(visitor, "/", 400, page=0))
    assert "no more results" in text(read(visitor, "/", q="roof", page=40))
