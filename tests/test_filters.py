from datetime import date, timedelta
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.clauses import FACETS
from tenderlens.indexer.catalogue import NUMBER
from tenderlens.indexer.engines import Keywords
from tenderlens.recommend.filters import scope_of
from tenderlens.requests import Listing, parse
from tenderlens.tender import Status


def statuses(site, as_of):
    """By id, checked against the status filter and the tender's own page."""
    found = {hit["id"]: hit["status"] for hit in site.pages("/search", as_of=as_of)}
    for status in get_args(Status):
        assert set(site.search(status=status, as_of=as_of)) == {id for id in found if found[id] == status}
    assert found == {id: site.get(f"/tenders/{id}", as_of=as_of)["status"] for id in found}
    return found


def test_a_deadline_closes_a_tender_with_nothing_reloaded(site):
    site.add(
        {"title": "Paint", "status": "open", "deadline": "2031-06-12"},
        {"title": "Brushes", "deadline": "2031-06-12T18:00-07:00"},
    )
    assert statuses(site, "2031-06-12T14:00") == statuses(site, "2031-06-12 23:59:59") == {"1": "open", "2": "open"}
    assert statuses(site, "2031-06-13T01:00:00Z") == {"1": "closed", "2": "open"}
    assert statuses(site, "2031-06-12T18:00:01-07:00") == {"1": "closed", "2": "closed"}
    assert site.get("/tenders/2")["deadline"] == "2031-06-12T18:00:00-07:00"
    assert set(site.search(deadline_from="2031-06-12", deadline_to="2031-06-12")) == {"1", "2"}


def test_status_without_a_deadline(site):
    site.add(
        {"title": "Recent", "published": "2031-06-05"},
        {"title": "Old", "published": "2031-01-05"},
        {"title": "Listed", "published": "2031-01-05", "status": "open"},
        {"title": "Undated"},
        {"title": "Shut", "status": "closed", "deadline": "2040-01-01"},
        {"title": "Called off", "status": "cancelled"},
    )
    assert statuses(site, "2031-06-12") == dict(
        zip("123456", ["open", "unknown", "open", "open", "closed", "cancelled"], strict=True)
    )
    assert site.get("/tenders/1")["deadline"] is None


def test_as_of_hides_later_tenders_and_awards_but_never_undated_ones(site):
    award = {"supplier": "Mopwright", "date": "2031-07-01"}
    site.add(
        {"title": "Paint", "published": "2031-06-01T15:00", "deadline": "2031-06-20", "awards": [award]}, "Undated"
    )
    assert statuses(site, "2031-05-31") == {"2": "open"}
    assert [statuses(site, day)["1"] for day in ("2031-06-01", "2031-06-30", "2031-07-01")] == [
        "open",
        "closed",
        "awarded",
    ]
    assert [len(site.get("/tenders/1", as_of=day)["awards"]) for day in ("2031-06-30", "2031-07-01")] == [0, 1]


def test_amounts_in_different_currencies_are_never_compared(site):
    amounts = [(60_000, "EUR"), (70_000, "HUF"), (80_000, "EUR"), (None, "")]
    site.add(*({"title": "Paint", "value": value, "currency": currency} for value, currency in amounts))
    assert site.search(value_min=50_000, value_max=60_000, currency="eur") == ["1"]
    assert site.search(sort="-value") == ["3", "1", "2", "4"]
    assert site.search("paint", sort="value") == ["1", "3", "2", "4"]
    refused = site.client.get("/api/v1/search?value_min=50000")
    assert refused.status_code == 400
    assert "`currency`" in refused.json["detail"]


def test_unstated_dates_sort_last_both_ways(site):
    site.add("Paint", {"title": "Paint", "deadline": "2031-01-02"}, {"title": "Paint", "deadline": "1969-01-01"})
    assert (site.search(sort="deadline"), site.search("paint", sort="-deadline")) == (["3", "2", "1"], ["2", "3", "1"])


def test_codes_match_by_hierarchy(site):
    codes = ["90910000", "90910000-9", "50700000", "55100000", "42924700"]
    site.add(*({"title": "Work", "category": code, "category_scheme": "CPV"} for code in codes))
    assert set(site.search(category="90910000")) == set(site.search(category="90910000-9")) == {"1", "2"}
    assert site.search(category="50000000") == ["3"]
    assert site.search(category="42920000") == ["5"]
    assert set(site.search(not_category=["90000000", "42000000"])) == {"3", "4"}


def test_values_match_whatever_their_case_and_count_together(site):
    site.add(
        *(
            {"title": "Paint", "buyer": buyer, "regions": ["Nord", "Sud"]}
            for buyer in ["Régie A", "REGIE  A", "Régie A"]
        )
    )
    page = site.get("/search", buyer="regie a", region="sud", facets="buyer,region", fold="false")
    assert page["facets"]["buyer"] == [{"value": "Régie A", "label": "Régie A", "count": 3}]
    assert [one["count"] for one in page["facets"]["region"]] == [3, 3]


@pytest.mark.parametrize("q", ["", "fictional", "cleaning"])
@pytest.mark.parametrize("facet", [*(name for name in FACETS if name != "source"), "status"])
def test_a_facet_promises_what_its_filter_gives(example, facet, q):
    values = example.get("/search", q=q, facets=facet, fold="false")["facets"][facet]
    assert values
    for one in values[:3] if facet == "status" and q == "cleaning" else values:
        assert example.get("/search", q=q, fold="false", **{facet: one["value"]})["total"] == one["count"], one


days = st.dates(date(2024, 1, 1), date(2028, 1, 1))
moments = days.map(str) | days.map(lambda day: f"{day - timedelta(1)}T23:00:00-05:00")
listings = st.fixed_dictionaries(
    {},
    optional={
        "status": st.lists(st.sampled_from(get_args(Status)), max_size=2),
        "as_of": moments,
        "region": st.lists(st.sampled_from(["North", "south", "Nowhere"]), max_size=2),
        "not_method": st.just("open"),
        "not_category": st.sampled_from(["90000000", "45200000"]),
        "topic": st.integers(0, 5).map(str),
        "published_from": moments,
        "deadline_to": moments,
        "value_max": st.integers(0, 300_000),
        "fold": st.booleans(),
    },
)


@given(listings)
def test_the_engine_and_the_vector_search_filter_alike(example, parameters):
    snapshot = example.lens.snapshot()
    request = parse(Listing, parameters | ({"currency": "GBP"} if "value_max" in parameters else {}))
    clause = scope_of(request, snapshot, 1_800_000_000).clause
    selected = snapshot.catalogue.facts[np.flatnonzero(snapshot.selection(clause).allowed), NUMBER]
    assert sorted(snapshot.engine.search(Keywords(), clause, 1_000).numbers) == sorted(selected)
