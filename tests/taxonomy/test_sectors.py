import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenderlens.clauses import Mentions
from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.sources.labelled import Labelled, read_labelled
from tests.harness import Site, run

CRISIS = [
    Labelled("Water, sanitation, food and housing ran short in the crisis", ("WASH", "Food Security", "Shelter")),
    Labelled("The crisis left thousands without housing", ("Shelter",)),
]


def scores(site, sector):
    return {one.keyword: (one.count, one.score) for one in site.lens.sectors.keywords(sector)}


def classified(site, text, **parameters):
    return {match.sector: match.keywords for match in site.lens.sectors.classify(text, **parameters)}


def test_counts_and_shares(site):
    site.lens.sectors.learn(CRISIS, score="count")
    assert list(scores(site, "Shelter").items())[:2] == [("crisis", (2, 2)), ("housing", (2, 2))]
    assert scores(site, "WASH")["water"] == scores(site, "Food Security")["water"] == (1, 1)
    assert "the" not in scores(site, "Shelter")
    site.lens.sectors.learn(CRISIS, score="entries")
    assert scores(site, "Shelter")["housing"][1] == scores(site, "WASH")["water"][1] == 1
    assert scores(site, "Shelter")["water"][1] == 0.5
    site.lens.sectors.learn(CRISIS, score="words")
    assert (scores(site, "Shelter")["housing"][1], scores(site, "WASH")["water"][1]) == (2 / 16, 1 / 10)


def test_repeats_thresholds_and_top(site):
    entries = [Labelled("Tents, more tents and a tent", ("Shelter",)), Labelled("Tents and rope", ("Shelter",))]
    site.lens.sectors.learn(entries, score="count", top=1)
    assert scores(site, "Shelter") == {"tents": (4, 4)}
    site.lens.sectors.learn(entries, score="count", repeats=False, threshold=2)
    assert scores(site, "Shelter") == {"tents": (2, 2)}


def test_the_default_score_picks_what_tells_a_sector_apart(site):
    texts = {"Energy": "solar panel", "Joinery": "oak panel", "Astronomy": "solar eclipse"}
    entries = [Labelled(f"Urgent need: {text} {n}", (name,)) for name, text in texts.items() for n in range(9)]
    site.lens.sectors.learn(entries)
    assert "solar panel" in scores(site, "Energy")
    assert not {"urgent", "need", "solar", "panel"} & scores(site, "Energy").keys()
    assert classified(site, "Two SOLAR PANELS") == {"Energy": ["solar panel"]}
    assert classified(site, "A panel, solar") == {}
    site.lens.sectors.learn(entries, any_order=True)
    assert classified(site, "A panel that is solar") == {"Energy": ["solar + panel"]}
    site.lens.sectors.learn(entries, ngrams=1)
    assert not any(" " in keyword for keyword in scores(site, "Energy"))


def test_slips_are_merged_and_real_words_are_not(site):
    labels = ["Shelter", "Shelter", "shelter", "Sheltr", "Food", "Floods", "Wealth", "Health", "Lot 11", "Lot 12"]
    entries = [Labelled("blankets", (label,)) for label in [*labels, "Water", "WASH"]]
    entries += [Labelled(text, ("Shelter",)) for text in ("blankts", "blanked", *["house"] * 9, "horse")]
    report = site.lens.sectors.learn(entries, score="count", alias="water=WASH")
    assert set(report.sectors) == {"Shelter", "Food", "Floods", "Wealth", "Health", "Lot 11", "Lot 12", "WASH"}
    merged = {(merge.written, merge.into) for merge in report.merges}
    assert merged == {("shelter", "Shelter"), ("Sheltr", "Shelter"), ("Water", "WASH"), ("blankts", "blankets")}
    assert scores(site, "Shelter") == {"house": (9, 9), "blankets": (5, 5), "blanked": (1, 1), "horse": (1, 1)}
    assert classified(site, "blankts")["Shelter"] == ["blankets"]
    assert "Sheltr" in site.lens.sectors.learn(entries, merge=False).sectors


def test_edits_survive_relearning(site):
    sectors = site.lens.sectors
    sectors.learn(CRISIS, score="count")
    sectors.add("shelter", "Tarpaulins")
    sectors.remove("SHELTER", "Crisis")
    sectors.learn([Labelled("Vaccines", ("Health",))])
    assert [one.name for one in sectors.all().results] == ["Health", "Shelter"]
    sectors.learn(CRISIS, score="entries", keep=True)
    origins = {one.keyword: one.origin for one in sectors.keywords("Shelter", removed=True)}
    assert (origins["tarpaulins"], origins["crisis"], origins["housing"]) == ("added", "removed", "learned")
    assert "Shelter" not in classified(site, "crisis")
    assert classified(site, "a tarpaulin, vaccines") == {"Health": ["vaccines"], "Shelter": ["tarpaulins"]}
    assert list(classified(site, "a tarpaulin for housing", matches=2)) == ["Shelter"]
    sectors.add("Shelter", "crisis")
    assert "Shelter" in classified(site, "crisis")


def test_refusals_change_nothing(site):
    sectors = site.lens.sectors
    sectors.add("Computing", "IT")
    for sector, keyword in (("Computing", "of the"), ("Computing", "+"), (" ", "chips"), ("Computing", "a b c d e f")):
        with pytest.raises(InvalidInputError):
            sectors.add(sector, keyword)
    for sector, keyword in (("Computing", "chips"), ("Fishing", "IT")):
        with pytest.raises(NotFoundError):
            sectors.remove(sector, keyword)
    for entries, parameters in (([], {}), (CRISIS, {"alias": "Water"}), (CRISIS, {"sector": "Fishing"})):
        with pytest.raises(InvalidInputError):
            sectors.learn(entries, **parameters)
    assert (classified(site, "IT support"), classified(site, "fix it")) == ({"Computing": ["IT"]}, {})


def test_filters_facets_and_views_follow_an_edit_at_once(site):
    site.add("Solar panels for a school", "Panel of solar experts", "Wind turbine for a school", "School meals")
    site.lens.sectors.add("Energy", "solar panel")
    assert site.search(sector="energy") == ["1"]
    site.lens.sectors.add("Energy", "turbines")
    site.lens.sectors.add("Food", "meal + schools")
    site.add("Turbine repairs")
    assert sorted(site.search(sector="Energy")) == ["1", "3", "5"]
    assert sorted(site.search(not_sector=["Energy", "Food"])) == ["2"]
    assert (site.search(sector="Fishing"), len(site.search(not_sector="Fishing"))) == ([], 5)
    assert sorted(site.similar("2", sector="Energy", ranker="blend")) == ["1", "3", "5"]
    assert site.similar("1", not_sector=["Energy", "Food"], ranker="semantic") == ["2"]
    facet = site.get("/search", q='"school"', facets="sector")["facets"]["sector"]
    assert [(one["value"], one["count"]) for one in facet] == [("Energy", 2), ("Food", 1)]
    assert site.get("/tenders/4")["sectors"] == ["Food"]
    assert [(one["id"], one["size"]) for one in site.get("/sectors")["results"]] == [("Energy", 3), ("Food", 1)]


def test_a_filter_reaches_past_a_clusters_last_page(site, monkeypatch):
    site.add(*(f"Turbine {n}" for n in range(7)), "Meals")
    monkeypatch.setattr("tenderlens.indexer.engines.cluster.DEEPEST_RESULT", 3)
    assert site.lens.snapshot().selection(Mentions((("turbine",),), ())).count == 7


WORDS = ["leaf", "leaves", "École", "ecoles", "roof", "roofing", "of", "battery", "batteries", "B12"]


@pytest.fixture(scope="module")
def wordy(new_settings):
    site = Site(new_settings(semantic_model="none"))
    with site.lens:
        pairs = [(one, other) for one in WORDS for other in WORDS]
        bodies = [
            {"title": f"{one} {other}", "description": f"{other} of {WORDS[at % 7]}"}
            for at, (one, other) in enumerate(pairs)
        ]
        yield site.add(*bodies)


@settings(max_examples=25)
@given(
    st.sampled_from([one for one in WORDS if one != "of"]),
    st.lists(st.sampled_from(WORDS), max_size=2),
    st.sampled_from([" ", " + "]),
)
def test_the_filter_and_the_view_agree(wordy, first, rest, joiner):
    wordy.lens.sectors.add("Some", joiner.join([first, *rest]))
    inside = {view.id for view in wordy.lens.export() if view.sectors}
    found = wordy.search(sector="Some", fold="false", limit=100)
    wordy.lens.sectors.delete("Some")
    assert set(found) == inside
    assert inside or rest


def test_learning_from_categories(site):
    trades = {"90910000": "Office cleaning", "45261000": "Roof repairs", "45233000": "Road repairs"}
    site.add(
        *(
            {"title": f"{title} {n}", "category": code, "category_scheme": "CPV"}
            for code, title in trades.items()
            for n in range(6)
        )
    )
    assert set(site.lens.sectors.learn_categories().sectors) == {"45000000", "90000000"}
    assert len(site.search(sector="45000000", limit=100)) == 12
    site.lens.sectors.learn_categories(4)
    assert list(classified(site, "A leaking roof")) == ["45260000"]


def test_the_api(site):
    client, key = site.client, site.key("write")
    body = [{"text": "Tents wanted", "labels": ["Shelter/NFI"]}, {"text": "Rice wanted", "labels": ["Food"]}]
    path = "/api/v1/sectors/Shelter%2FNFI"
    assert client.post("/api/v1/sectors/learn", json=body).status_code == 401
    assert client.put(f"{path}/keywords/rope").status_code == client.delete(path).status_code == 401
    assert client.post("/api/v1/sectors/learn?ngrams=1", json=body, headers=key).json["entries"] == 2
    assert client.put(f"{path}/keywords/rope", headers=key).status_code == 204
    assert client.delete(f"{path}/keywords/tent", headers=key).status_code == 204
    assert [one["keyword"] for one in client.get(f"{path}/keywords").json] == ["rope"]
    found = client.post("/api/v1/sectors/classify", json={"text": "Ropes and tents"}).json
    assert found == [{"sector": "Shelter/NFI", "keywords": ["rope"]}]
    assert client.delete(path, headers=key).status_code == 204
    assert client.get(f"{path}/keywords").status_code == 404


@pytest.mark.embedded
def test_the_commands(new_settings, tmp_path):
    home, file = new_settings(), tmp_path / "labelled.csv"
    file.write_text(
        "Report,Sectors\n" + "".join(f'"{one.text}",{";".join(one.labels)}\n' for one in CRISIS) + "Rope,Sheltr\n"
    )
    assert "Merged the label Sheltr into Shelter" in run(home, "sectors", "learn", file, "--score", "count").stderr
    run(home, "sectors", "remove", "Shelter", "crisis")
    rows = list(csv.reader(io.StringIO(run(home, "sectors", "keywords", "Shelter", "--format", "csv").stdout)))
    assert rows[:2] == [
        ["sector", "keyword", "count", "score", "origin"],
        ["Shelter", "housing", "2", "2.0", "learned"],
    ]
    found = json.loads(run(home, "sectors", "classify", "ropes", "--format", "json").stdout)
    assert found == [{"sector": "Shelter", "keywords": ["rope"]}]


@pytest.mark.embedded
def test_lists_learned_from_real_messages_file_unseen_ones(site, shared_data):
    folder = shared_data / "disaster-messages"
    site.lens.sectors.learn_file(folder / "validation.csv", sector=["water", "food"])
    unseen = read_labelled(folder / "test.csv").entries[:600]
    filed = {at for at, entry in enumerate(unseen) if "food" in classified(site, entry.text)}
    labelled = {at for at, entry in enumerate(unseen) if "food" in entry.labels}
    assert 2 * len(filed & labelled) / (len(filed) + len(labelled)) > 0.7


@pytest.mark.parametrize(("word", "language"), [("but", "fr"), ("pour", "en")])
def test_a_learned_keyword_is_removed_and_put_back_though_it_reads_as_another_language(site, word, language):
    site.lens.sectors.learn([Labelled(word, ("Odd",), language)], score="count")
    site.lens.sectors.remove("Odd", word)
    assert [one.origin for one in site.lens.sectors.keywords("Odd", removed=True)] == ["removed"]
    site.lens.sectors.add("Odd", word)
    assert [(one.keyword, one.origin) for one in site.lens.sectors.keywords("Odd", removed=True)] == [(word, "added")]
