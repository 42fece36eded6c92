import random
from typing import get_args

import numpy as np
import pytest

from tenderlens.requests import Ranker
from tests.harness import Site, ids

UNRELATED = [
    "Road resurfacing", "School meals", "Legal advice", "Laptop supply", "Tree pruning", "Minibus hire",
    "Roof repairs", "Payroll software",
]  # fmt: skip


@pytest.mark.parametrize("ranker", ["blend", "mlt", "tfidf", "semantic"])
def test_short_texts_find_each_other_and_never_themselves(site, ranker):
    site.add("Lift maintenance, town hall", "Lift maintenance for schools", "Catering")
    page = site.get("/tenders/1/similar", ranker=ranker)
    assert ids(page)[0] == "2"
    assert "1" not in ids(page)
    assert page["results"][0]["reasons"][0] in ("shares: lift, maintenance", "shares: maintenance, lift")


@pytest.mark.parametrize("ranker", ["blend", "semantic"])
def test_boilerplate_does_not_make_tenders_similar(site, ranker):
    words = "bidder shall submit sealed offer insurance deadline portal clause liability award criteria notice terms"
    terms = " ".join(random.Random(0).choices(words.split(), k=200))
    site.add(
        *({"title": title, "description": terms} for title in ["Dental chairs", *UNRELATED]),
        "Dentist surgery equipment",
    )
    assert site.similar("1", ranker=ranker)[0] == "10"
    assert set(site.get("/tenders/1")["keywords"]) == {"dental", "chairs"}


@pytest.mark.parametrize("copies", [8, 400])
def test_twins_take_one_place(site, copies):
    winter = ["Snow ploughing", "Winter road maintenance", "De-icing of footpaths"]
    salt = ({"title": f"Road salt, depot {number}", "buyer": "Alderwick"} for number in range(copies))
    site.add("Gritting services", *winter, *salt)
    hits = site.get("/tenders/1/similar", limit=5)["results"]
    assert sorted(hit["folded"] for hit in hits) == [0, 0, 0, copies - 1]
    assert {"2", "3", "4"} < {hit["id"] for hit in hits}


def test_a_category_boosts_and_never_gates(site):
    review = {"title": "Pay and grading review", "description": "Benchmark the salaries of nursing staff."}
    staffing = ["Recruitment agency", "Temporary staff", "Payroll bureau", "Interview training"] * 6
    advice = ["Strategy advice", "Merger consultancy", "Efficiency study", "Business case"] * 6
    site.add(
        review | {"buyer": "Corrowdale Hospital", "category": "79600000"},
        review | {"buyer": "Dunmarrow Hospital", "category": "79410000"},
        *({"title": title, "buyer": "Corrowdale Hospital", "category": "79600000"} for title in staffing),
        *({"title": title, "buyer": "Dunmarrow Hospital", "category": "79410000"} for title in advice),
    )
    assert site.lens.snapshot().models.categories
    assert (site.similar("1")[0], site.similar("2")[0]) == ("2", "1")


@pytest.mark.parametrize("ranker", ["blend", "semantic", "mlt"])
def test_filters_run_inside_the_search(site, ranker):
    closed = ({"title": "Office cleaning", "buyer": f"Buyer {n}", "deadline": "2020-01-01"} for n in range(501))
    further = ["Gutter", "Drain", "Beach", "Chimney", "Kitchen duct", "Street"]
    site.add(*closed, *({"title": f"{what} cleaning works", "deadline": "2099-01-01"} for what in further))
    hits = site.get("/tenders/1/similar", status="open", limit=5, ranker=ranker)["results"]
    assert [hit["status"] for hit in hits] == ["open"] * 5


def test_few_tenders_and_then_none(site):
    draft = {"title": "Roof repairs"}
    for ranker in get_args(Ranker):
        assert site.client.post(f"/api/v1/drafts/similar?ranker={ranker}", json=draft).json["results"] == []
    site.add(*UNRELATED[:4])
    page = site.get("/tenders/1/similar")
    assert len(page["results"]) == page["total"] <= 3
    for id in "1234":
        site.lens.delete(id)
    assert site.client.post("/api/v1/drafts/similar", json=draft).json == {"total": 0, "next": None, "results": []}
    site.lens.reindex()
    assert site.search() == []


def test_writes_take_effect_without_retraining(site):
    site.add("Lift maintenance", "Lift repairs", "Window cleaning", *UNRELATED)
    generation = site.lens.snapshot().manifest.generation
    site.lens.delete("2")
    site.lens.upsert([{"id": "3", "title": "Passenger lift servicing"}])
    site.lens.upsert([{"id": "a", "title": "Beekeeping courses"}, {"id": "b", "title": "Hives for beekeeping"}])
    assert site.lens.snapshot().manifest.generation == generation
    for ranker in get_args(Ranker):
        assert "2" not in site.similar("1", ranker=ranker, limit=100)
    assert site.similar("1")[0] == site.search("passenger")[0] == "3"
    assert site.search('"window"') == site.search('"lift repairs"') == []
    assert site.similar("a")[0] == site.similar("a", ranker="mlt")[0] == "b"


def test_a_draft_is_answered_like_the_tender_it_copies(example):
    tender = example.get("/tenders/T-7")
    found = ids(example.client.post("/api/v1/drafts/similar?fold=false&limit=6", json=tender).json)
    assert found[0] == "T-7"
    assert set(found[1:]) <= set(example.similar("T-7", fold="false"))


def test_own_versions_are_left_out_unless_unfolded(example):
    assert "T-400/1" not in example.similar("T-400", limit=100)
    assert example.similar("T-400", fold="false")[0] == "T-400/1"


@pytest.mark.parametrize("ranker", get_args(Ranker))
def test_every_hit_says_why_and_pages_agree(example, ranker):
    hits = example.pages("/tenders/T-7/similar", ranker=ranker, limit=7)
    assert all(hit["reasons"] for hit in hits)
    assert len({hit["id"] for hit in hits}) == len(hits) > 10
    assert [hit["id"] for hit in hits] == example.similar("T-7", ranker=ranker, limit=100)


@pytest.fixture(scope="module")
def many(new_settings):
    """Enough tenders for FAISS to search only some of its lists."""
    chance = random.Random(0)
    syllables = [a + b for a in "bdgklmnprtvz" for b in "aiou"]
    trades = [["".join(chance.choices(syllables, k=3)) for _ in range(25)] for _ in range(60)]
    titles = (
        " ".join(chance.sample(chance.choice(trades), 5) + chance.sample(chance.choice(trades), 2))
        for _ in range(6_000)
    )
    site = Site(new_settings(semantic_model="none"))
    return site.add(*({"title": title, "language": "en", "region": f"R{n % 50}"} for n, title in enumerate(titles)))


@pytest.mark.parametrize("filters", [{}, {"region": "R7"}])
@pytest.mark.parametrize(("ranker", "block"), [("tfidf", "terms"), ("lda", "topics")])
def test_cosine_rankers_agree_with_exact_cosine(many, ranker, block, filters):
    snapshot = many.lens.snapshot()
    vectors, columns = snapshot.catalogue.vectors, snapshot.models.columns[block]
    dense = np.zeros((6_000, snapshot.models.size))
    np.put_along_axis(dense, vectors.slots[:, columns], vectors.weights[:, columns], 1)
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    allowed = np.arange(6_000) % 50 == 7 if filters else np.ones(6_000, bool)
    recalled = []
    for row in range(0, 6_000, 150):
        exact = dense @ dense[row] * allowed
        exact[row] = 0
        hits = many.get(f"/tenders/{row + 1}/similar", ranker=ranker, **filters)["results"]
        assert [hit["score"] for hit in hits] == pytest.approx([exact[int(hit["id"]) - 1] for hit in hits], abs=1e-3)
        best = np.sort(exact[exact > 1e-4])[-10:]
        scores = [hit["score"] for hit in hits] + [0] * len(best)
        recalled += [score >= best[0] - 1e-3 for score in scores[: len(best)]]
    assert np.mean(recalled) >= 0.95


def test_tfidf_weights_are_scikit_learns_on_titles(site):
    from sklearn.feature_extraction.text import TfidfVectorizer

    titles = ["roof membrane repair", "roof repair school", "school meal", "membrane filter water", "roof roof drain"]
    site.add(*({"title": title, "language": "en"} for title in titles))
    reference = TfidfVectorizer(sublinear_tf=True).fit_transform(titles).toarray()
    scores = {hit["id"]: hit["score"] for hit in site.get("/tenders/1/similar", ranker="tfidf")["results"]}
    assert scores == pytest.approx({str(row + 1): reference[row] @ reference[0] for row in (1, 3, 4)}, abs=1e-3)


def test_any_sentence_transformers_model(new_settings):
    pytest.importorskip("sentence_transformers", reason="The `transformers` extra is not installed.")
    site = Site(new_settings(semantic_model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"))
    site.add("Snow removal", "Enlèvement de la neige", *UNRELATED)
    assert site.get("/tenders/1")["keywords"]
    assert site.similar("1", ranker="semantic")[0] == "2"


def test_without_the_model_the_rest_works_and_says_so(new_settings, tmp_path):
    site = Site(new_settings(semantic_model=str(tmp_path))).add("Lift maintenance", "Lift repairs", "Catering")
    assert site.similar("1")[0] == site.search("repair")[0] == "2"
    assert "works without meaning" in site.client.get("/healthz").json["warnings"][0]
    assert site.client.get("/api/v1/tenders/1/similar?ranker=semantic").status_code == 503
