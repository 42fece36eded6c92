"""The cluster answers as the embedded engine does."""

import random
from html import unescape

import pytest

from tenderlens.analyzers import split
from tenderlens.analyzers.highlighter import Highlighter
from tenderlens.clauses import EVERYTHING
from tests.harness import ids

FACETS = "buyer,category,language,region,status"
FILTERS = [{}, {"status": "open"}, {"not_language": "en"}, {"value_min": 50_000, "currency": "GBP"}, {"fold": "false"}]


@pytest.mark.parametrize("shards", [1, 3])
def test_the_same_answers_as_the_embedded_engine(new_site, shards):
    embedded, remote = new_site(search_url="", database_url=""), new_site(search_shards=shards)
    for site in (embedded, remote):
        site.lens.load("example")
    pick, tenders = random.Random(0), list(embedded.lens.export())
    agreed = shown = 0
    for tender in pick.sample(tenders, 40):
        words = [word for word in split(tender.title) if len(word) > 3]
        q, filters = " ".join(words[: pick.choice((1, 2))]), pick.choice(FILTERS)
        for asked in (f'"{q}"', f'"{words[0]}" -{words[-1]}', tender.reference):
            here, there = (
                site.get("/search", q=asked, facets=FACETS, sort="-published", **filters) for site in (embedded, remote)
            )
            assert (there["total"], there["facets"]) == (here["total"], here["facets"]), asked
            assert [hit["published"] for hit in there["results"]] == [hit["published"] for hit in here["results"]]
        slip = words[0][:2] + words[0][3:]
        assert remote.get("/search", q=slip).get("corrected") == embedded.get("/search", q=slip).get("corrected"), slip
        for here, there in [
            (embedded.search(q, **filters), remote.search(q, **filters)),
            (embedded.similar(tender.id, ranker="mlt"), remote.similar(tender.id, ranker="mlt")),
        ]:
            agreed, shown = agreed + len(set(here) & set(there)), shown + len(here)
    assert agreed > 0.9 * shown > 400
    terms = ["roof", "ecole", "nosuchterm"]
    assert remote.lens.snapshot().engine.frequencies(terms) == embedded.lens.snapshot().engine.frequencies(terms)


def test_the_cluster_marks_the_words(new_site, monkeypatch):
    french = {"language": "fr", "title": "Ramassage", "description": "Des feuilles près des écoles."}
    english = {"title": "Raking 🍂 of leaves", "description": "One leaf & more.", "language": "en"}
    site = new_site().add(english | {"translations": [french]})
    monkeypatch.setattr(Highlighter, "_find", lambda *_: [])
    assert unescape(site.get("/search", q="leaf école")["results"][0]["snippet"]) == (
        "Raking 🍂 of <mark>leaves</mark> · One <mark>leaf</mark> & more. Ramassage Des feuilles près des "
        "<mark>écoles</mark>."
    )


def test_an_inflection_newer_than_the_index_is_found_and_marked(new_site):
    site = new_site().add("Catering", "Window cleaning").add("Trees felled")
    page = site.get("/search", q="fell")
    assert (ids(page), page["results"][0]["snippet"]) == (["3"], "Trees <mark>felled</mark>")


def test_the_longest_query_and_a_huge_notice_are_within_the_clusters_limits(new_site):
    site = new_site().add({"title": "Annex", "description": "clause applies " * 65_000 + "hovercraft"})
    assert "<mark>hovercraft</mark>" in site.get("/search", q="hovercraft")["results"][0]["snippet"]
    words = [f"{first}{second}" for first in "bcdfghjklm" for second in "bcdfghjklm"]
    for q in (" ".join(words), " ".join(f"-{word}" for word in words), " ".join(f'-"{word}"' for word in words[:70])):
        site.get("/search", q=q)
    assert site.lens.snapshot().engine.like({}, EVERYTHING, 10).numbers == []
