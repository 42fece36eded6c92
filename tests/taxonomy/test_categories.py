import json
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.recommend.categories import Chances, highest_chance_beside
from tenderlens.taxonomy.hierarchy import at_depth, path
from tests.harness import Site, ids, run

TRADES = {
    ("90911300", "School cleaning"): "Cleaning of classrooms",
    ("90911200", "Building cleaning"): "Cleaning of offices",
    ("45261900", "Roof repair"): "Roof repairs with slates",
    ("55524000", "School catering"): "Catering and hot meals",
}
PLACES = list(product(["north", "south", "east", "west"], ["annex", "campus", "depot", "wing", "lodge"]))


@pytest.fixture(scope="module")
def coded(new_settings):
    site = Site(new_settings())
    with site.lens:
        bodies = [
            {"title": f"{title}, {side} {place}", "category": code, "category_label": label, "category_scheme": "CPV"}
            for (code, label), title in TRADES.items()
            for side, place in PLACES
        ]
        wrong = {"id": "a/wrong", "title": "Hot meals and catering", "category": "45261900", "category_scheme": "CPV"}
        yield site.add(*bodies, wrong, {"id": "uncoded", "title": "Slate roof repairs"})


def suggested(site, title, **parameters):
    return site.client.post("/api/v1/drafts/categories", json={"title": title}, query_string=parameters).json["results"]


def test_a_suggestion_has_its_label_probability_and_words(coded):
    first, *others = coded.get("/tenders/uncoded/categories")["results"]
    assert (first["id"], first["title"], first["scheme"]) == ("45261900", "Roof repair", "CPV")
    assert "roof" in first["words"]
    assert first["score"] > 0.7
    assert first["score"] + sum(one["score"] for one in others) <= 1.001


def test_depth_follows_the_evidence_or_digits(coded):
    assert suggested(coded, "Classroom cleaning")[0]["id"] == "90911300"
    assert suggested(coded, "Cleaning of offices and classrooms")[0]["id"] == "90911000"
    assert {one["id"] for one in suggested(coded, "Cleaning", digits=6, limit=2)} == {"90911200", "90911300"}
    assert suggested(coded, "Classroom cleaning", digits=2)[0]["id"] == "90000000"


def test_the_predicted_category_is_a_filter_and_a_facet(coded):
    assert "uncoded" not in coded.search(category="45000000", limit=100)
    roofs = coded.search(predicted_category="45000000-7", limit=100)
    assert "uncoded" in roofs
    assert "a/wrong" in coded.search(predicted_category="55500000", limit=100)
    assert not {*roofs} & {*coded.search(not_predicted_category="45200000", limit=100)}
    assert {*coded.similar("uncoded", predicted_category="90000000")} <= {*coded.search(category="90000000", limit=100)}
    facet = coded.get("/search", facets="predicted_category")["facets"]["predicted_category"]
    assert {one["value"]: one["count"] for one in facet} == {"90900000": 40, "45200000": 21, "55500000": 21}


def test_an_unknown_trade_gets_no_confidence(coded):
    assert all(one["score"] < 0.5 for one in suggested(coded, "Submarine periscope"))


def test_a_wrong_code_is_found_and_does_not_vouch_for_itself(coded):
    page = coded.get("/miscoded")
    assert [(one["id"], one["category"], one["suggested"]) for one in page["results"]] == [
        ("a/wrong", "45261900", "55524000")
    ]
    assert ids(coded.get("/tenders/a%2Fwrong/categories"))[0] == "55524000"
    assert not coded.get("/miscoded", category="90000000")["results"]


@given(
    st.dictionaries(st.sampled_from(["45200000", "45300000", "55500000", "90900000"]), st.floats(0, 0.25), min_size=1),
    st.dictionaries(st.sampled_from([code for code, _ in TRADES]), st.floats(0, 100)),
)
def test_no_vote_lifts_a_division_past_the_bound_by_which_tenders_are_cleared(advice, votes):
    advice, own = {f"CPV {group}": chance for group, chance in advice.items()}, path("CPV", "90000000")[0]
    poll = SimpleNamespace(familiarity=1, votes=lambda: {path("CPV", code): vote for code, vote in votes.items()})
    chances = Chances(poll, advice).of
    others = [chance for code, chance in chances.items() if path("CPV", code.code) == (code,) and code != own]
    assert max(others, default=0) <= highest_chance_beside(own, advice) + 1e-9


def test_with_few_categories_or_none(site):
    assert suggested(site, "Roofs") == []
    site.add("Roof repairs")
    assert site.get("/tenders/1/categories")["total"] == site.get("/miscoded")["total"] == 0
    site.add({"title": "Roof works", "category": "Civil works"})
    assert ids(site.get("/tenders/1/categories", digits=4)) == ["Civil works"]
    assert site.client.get("/api/v1/tenders/9/categories").status_code == 404


def test_a_scheme_of_ones_own(site):
    kinds = {"Civil works": "Road repairs", "Goods": "Office paper"}
    own = {"category_scheme": "State list"}
    site.add(
        *(
            own | {"title": f"{title} {' '.join(at)}", "category": kind}
            for kind, title in kinds.items()
            for at in PLACES
        )
    )
    found = suggested(site, "Road repairs")
    assert found[0]["id"] == "Civil works"
    assert {one["id"] for one in found} <= kinds.keys()


@pytest.mark.parametrize(
    ("scheme", "code", "digits", "expected"),
    [
        ("CPV", "30192000", 2, "30000000"),
        ("CPV", "45000000", 3, None),
        ("UNSPSC", "72101500", 3, "72100000"),
        ("NAICS", "336413", 2, "31-33"),
        ("NAICS", "336413", 3, "336"),
        ("GSIN", "N8305", 3, "N83"),
    ],
)
def test_depths(scheme, code, digits, expected):
    found = at_depth(scheme, code, digits)
    assert (found and found.code) == expected


@pytest.mark.embedded
def test_the_commands(coded):
    found = json.loads(run(coded.settings, "categories", "--title", "Hot meals", "--format", "json").stdout)
    assert ids(found)[0] == "55524000"
    assert "a/wrong" in run(coded.settings, "miscoded").stdout
