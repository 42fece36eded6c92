import csv
import io
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.indexer.supplier_names import name_key
from tenderlens.indexer.tallies import Tally
from tests.harness import ids
from tests.vendors.helpers import OTHER_WORK, offer, won


def post(site, path, draft, **parameters):
    response = site.client.post(f"/api/v1/drafts/{path}", json=draft, query_string=parameters)
    assert response.status_code == 200, response.text
    return response.json


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Slate & Sons Ltd.", "SLATE AND SONS LIMITED", True),
        ("Béton Hébert ltée", "BETON HEBERT INC.", True),
        ("A.B.C. Pty Ltd", "The ABC Company", True),
        ("M/s O'Neil", "ONeil", True),
        ("ABC Ltd", "ABD Ltd", False),
        ("9012-3456 Québec inc.", "9012-3457 Québec inc.", False),
        ("Limited", "Company", False),
    ],
)
def test_spellings_of_a_name(one, other, same):
    assert (name_key(one) == name_key(other)) == same


def test_suppliers_are_joined_by_name_only_where_there_is_no_id(site):
    site.add(
        won("Roofs", "Slate & Sons Ltd"),
        won("Gutters", "SLATE AND SONS LIMITED"),
        won("Lifts", "Hoist plc", id="17", source="north"),
        won("Stairlifts", "HOIST", day="2030-03-01"),
        won("Meals", "Ladle Ltd", id="17", source="south"),
        won("Hoists", "Hoist Ltd", id="17", source="east"),
        won("Paint", "Smith", id="A"),
        won("Paper", "Smith", id="B"),
        won("Pens", "Smith"),
    )
    found = {supplier["id"]: supplier["wins"] for supplier in site.get("/suppliers")["results"]}
    assert found == {"slate-sons": 2, "17": 3, "south:17": 1, "A": 1, "B": 1, "smith": 1}
    assert all(site.get(f"/suppliers/{id}")["wins"] == wins for id, wins in found.items())
    assert ids(site.get("/suppliers", q="sons sla")) == ids(site.get("/suppliers", q="Slaet & Sons")) == ["slate-sons"]


def test_wins_follow_the_store(site):
    site.add(
        won("Roofs", "Slate", 10, id="S"), won("Gutters", "Slate", 5, "EUR", id="S", day="2030-06-01"), *OTHER_WORK
    )
    assert site.get("/suppliers/S", as_of="2030-05-31")["wins"] == 1
    site.add(won("Chimneys", "Slate", 20, id="S"))
    totals = {total["currency"]: total["value"] for total in site.get("/suppliers/S")["totals"]}
    assert totals == {"GBP": 30, "EUR": 5}
    site.lens.delete("1")
    assert [one["title"] for one in site.get("/suppliers/S")["contracts"]] == ["Gutters", "Chimneys"]


def test_a_record(example):
    record = example.get("/suppliers/S-SLATE", limit=100)
    assert record["wins"] == len(record["contracts"]) == sum(buyer["count"] for buyer in record["buyers"])
    assert record["wins"] == sum(topic["count"] for topic in record["topics"])
    assert record["competitors"][0]["id"] == "S-TOPCOVER"


def test_a_capable_newcomer_is_shown_among_many_incumbents(site):
    site.add(
        *(won("Roof repairs", f"Firm {n}", id=f"F{n}", buyer="Alderwick") for n in range(12) for _ in "ab"),
        won("Roof repairs and tiling", "Newcomer", id="N", buyer="Brackenmoor"),
        won("School meals", "Ladle", id="L", buyer="Brackenmoor"),
        *OTHER_WORK,
    )
    draft = {"title": "Roof repairs", "buyer": "Alderwick"}
    results = {one["id"]: one for one in post(site, "suppliers", draft)["results"]}
    assert results["N"]["new_to_buyer"] and "new to this buyer" in results["N"]["reasons"]
    assert [one["id"] for one in results["N"]["contracts"]] == ["25"]
    assert [id for id, one in results.items() if one["new_to_buyer"]] == ["N"]
    assert ids(post(site, "suppliers", draft, new_to_buyer=True))[0] == "N"
    assert post(site, "suppliers", {"title": "Roof repairs"})["results"][0]["new_to_buyer"] is None
    assert "N" not in ids(site.get("/tenders/25/suppliers", limit=100))  # its own award is no evidence
    assert site.get("/tenders/1/suppliers", as_of="2030-01-31")["total"] == 0
    assert len(paged := [one["id"] for one in site.pages("/tenders/1/suppliers", limit=5)]) == len(set(paged)) >= 13


def test_a_supplier_is_invited_to_the_tender_that_has_its_name(site):
    site.add(
        *(won("Software licences", f"Reseller {n}", id=f"R{n}") for n in range(6)),
        won("Software licences", "Quillfeather Ltd", id="Q"),
        won("Office chairs", "ZEPHYRWARE PTY", id="Z"),
        offer("Quillfeather software licences", id="q"),
        offer("Zephyrware renewal", id="z"),
        *OTHER_WORK,
    )
    site.lens.reindex()
    named = "its name shares a word with the tender"
    first, *others = site.get("/tenders/q/suppliers")["results"]
    assert (first["id"], first["reasons"]) == ("Q", ["won 1 similar contract", named])
    assert others and not any(named in one["reasons"] for one in others)
    unlike = next(one for one in site.get("/tenders/z/suppliers")["results"] if one["id"] == "Z")
    assert unlike["reasons"] == [named]
    in_feed = {one["id"]: one["reasons"] for one in site.get("/suppliers/Z/feed", status="all")["results"]}
    assert "shares a word with your name" in in_feed["z"]


def test_a_supplier_that_serves_one_buyer_is_a_worse_guess_for_another(site):
    site.add(
        *(won("Roof repairs", "Homebody", id="H", buyer="Alderwick") for _ in range(4)),
        *(won("Roof repairs", "Rover", id="R", buyer=buyer) for buyer in ("Birchby", "Coldham", "Dunmere", "Elmstow")),
        *OTHER_WORK,
    )
    assert ids(post(site, "suppliers", {"title": "Roof repairs", "buyer": "Fernlea"}))[:2] == ["R", "H"]
    assert ids(post(site, "suppliers", {"title": "Roof repairs", "buyer": "Alderwick"}))[:2] == ["H", "R"]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-2, 2))))
def test_a_tally_counts_as_a_counter_does(wins):
    tally, counter = Tally(*np.array(wins, np.int64).reshape(-1, 2).T), Counter(wins)
    assert all(tally.count(supplier, key) == (count if key else 0) for (supplier, key), count in counter.items())
    anew = Counter(supplier for supplier, key in counter if key) + Counter(
        supplier for supplier, key in wins if not key
    )
    assert tally.distinct(4).tolist() == [anew[supplier] for supplier in range(4)]


def test_prices_are_in_one_currency_with_their_count(site):
    framework = won("Roof repairs, framework", "A", 300)
    framework["awards"].append(framework["awards"][0] | {"supplier": "B"})
    site.add(
        offer("Roof repairs", value=1, currency="EUR"),
        won("Roof repairs, depot", "A", 100),
        won("Roof repairs, pool", "B", 200),
        framework,
        won("Roof repairs, museum", "C", 70_000, "EUR"),
        won("Roof repairs, school", "D"),
        won("Dental chairs", "E", 9_999),
        *OTHER_WORK,
    )
    prices = post(site, "prices", {"title": "Roof repairs"})
    assert [prices[name] for name in ("currency", "count", "min", "low", "median", "max")] == [
        "GBP",
        3,
        100,
        150,
        200,
        300,
    ]
    assert (own := site.get("/tenders/1/prices"))["currency"] == "EUR" and own["median"] == 70_000
    assert (none := site.get("/tenders/1/prices", currency="huf"))["count"] == 0 and none["median"] is None


def test_any_list_comes_as_csv_that_is_safe_to_open(site):
    site.add(won("=1+1 roofs", "@Slate", id="S"), won("More roofs", "Tile", id="T"))
    for path, title in (("/search?q=1&", "'=1+1 roofs"), ("/tenders/2/suppliers?", "'@Slate")):
        response = site.client.get(f"/api/v1{path}format=csv")
        assert response.mimetype == "text/csv"
        assert next(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))["title"] == title
    assert 'rel="next"' in site.client.get("/api/v1/search?format=csv&limit=1").headers["Link"]
    assert site.client.get("/api/v1/search?format=csv&q=vrblk").text.lstrip("\ufeff").startswith("id,title")
    assert "format" in site.client.get("/api/v1/search?format=xls").json["detail"]
