import json
import shutil
from itertools import product

import pytest
from lxml import html

from tenderlens.errors import InvalidInputError
from tests.harness import Site, ids, run

TRADES = {
    "roof": ["roof", "slates", "gutter", "chimney", "flashing"],
    "meals": ["meals", "kitchen", "catering", "lunch", "cook"],
    "software": ["software", "server", "database", "hosting", "cloud"],
}
DENTISTRY = ["dental", "teeth", "orthodontic", "denture", "dentist"]
TOWNS = ["Alderwick", "Brindlemouth"]


def tenders(words):
    """Two buyers, who name their town and their terms in every notice."""
    return [
        {
            "title": f"{one.title()} and {other} in {town}",
            "description": f"Bids are invited for {third} at Quillhaven. The supplier must submit a quotation.",
            "buyer": f"{town} Council",
            "published": f"2031-0{1 + at % 3}-15",
        }
        for at, (one, other, third) in enumerate(product(words, words[:3], words[2:]))
        for town in [TOWNS[at % 2]]
    ]


def topic_of(site, word):
    return max(
        site.get("/topics")["results"], key=lambda one: sum(w["probability"] for w in one["words"] if w["word"] == word)
    )


@pytest.fixture
def trades(site):
    return site.add(*(tender for words in TRADES.values() for tender in tenders(words)))


def test_topics_are_trades_and_not_towns_or_bidding_terms(trades):
    topics = trades.get("/topics")["results"]
    likely = [{one["word"] for one in topic["words"] if one["probability"] > 0.01} for topic in topics]
    assert sorted(map(sorted, likely)) == sorted(map(sorted, TRADES.values()))
    assert [(one["period"], one["count"]) for one in topics[0]["trend"]] == [(f"2031-0{n}", 15) for n in (1, 2, 3)]


def test_ids_and_names_outlive_retraining_and_the_index(trades):
    roofing = topic_of(trades, "roof")["id"]
    before = {one["id"] for one in trades.get("/topics")["results"]}
    assert trades.client.patch(f"/api/v1/topics/{roofing}", json={"name": "Roofing"}).status_code == 401
    trades.client.patch(f"/api/v1/topics/{roofing}", json={"name": "Roofing"}, headers=trades.key("write"))
    filed = sorted(trades.search(topic=roofing, limit=100))
    assert trades.get("/tenders/1")["topics"][0]["name"] == "Roofing"
    assert trades.get("/search", q='"roof"', facets="topic")["facets"]["topic"][0]["label"] == "Roofing"
    assert "same topic: Roofing" in trades.get("/tenders/1/similar", ranker="lda")["results"][0]["reasons"]

    trades.add(*tenders(DENTISTRY) * 2)
    shutil.rmtree(trades.settings.home / "index")
    trades.lens.reindex()
    assert (topic_of(trades, "roof")["id"], topic_of(trades, "roof")["name"]) == (roofing, "Roofing")
    assert sorted(trades.search(topic=roofing, limit=100)) == filed
    assert topic_of(trades, "dental")["id"] not in before
    trades.lens.topics.rename(roofing, "")
    assert not topic_of(trades, "roof")["renamed"]


def test_retraining_on_the_same_tenders_changes_nothing(trades):
    before = trades.get("/topics")
    trades.lens.reindex()
    assert trades.get("/topics") == before


def test_options_are_obeyed_and_kept(trades):
    assert trades.lens.topics.train(topics=2, alpha=0.5, symmetric=True, beta=0.2).total == 2
    trades.lens.reindex()
    model = trades.lens.snapshot().models.topics
    assert (model.alpha.tolist(), model.beta) == ([0.5, 0.5], 0.2)
    trades.lens.topics.train(topics=2)
    assert len(set(trades.lens.snapshot().models.topics.alpha.tolist())) == 2
    assert trades.lens.topics.train().total == 3
    with pytest.raises(InvalidInputError, match="alpha"):
        trades.lens.topics.train(alpha=0)


def test_a_topic_keeps_its_promises(example):
    listed = example.get("/topics")
    assert sorted(id for group in listed["groups"] for id in group["topics"]) == sorted(ids(listed))
    assert 1 < len(listed["groups"]) < listed["total"]
    topic = example.get(f"/topics/{listed['results'][0]['id']}")
    assert (
        topic["size"]
        == example.get("/search", topic=topic["id"])["total"]
        == sum(one["count"] for one in topic["trend"])
    )
    category = topic["categories"][0]
    assert category["count"] == example.get("/search", topic=topic["id"], category=category["value"])["total"]
    assert example.get(f"/tenders/{topic['tenders'][0]['id']}")["topics"][0]["id"] == topic["id"]
    assert example.client.get("/api/v1/topics/none").status_code == 404


@pytest.mark.parametrize("titles", [[], ["Catering"], ["The", "12"], ["Catering", "Catering", "Roofs"]])
def test_next_to_nothing_is_no_error(site, titles):
    site.add(*titles)
    assert site.get("/topics")["total"] <= len(titles)
    for topic in site.get("/topics")["results"]:
        assert site.get(f"/topics/{topic['id']}")["tenders"]


def test_without_a_semantic_model(new_settings):
    site = Site(new_settings(semantic_model="none"))
    with site.lens:
        site.add(*(tender for words in TRADES.values() for tender in tenders(words)))
        assert len({topic_of(site, word)["id"] for word in TRADES}) == 3


@pytest.mark.embedded
def test_the_commands_and_the_report(trades, tmp_path):
    first = json.loads(run(trades.settings, "topics", "--format", "json").stdout)["results"][0]
    run(trades.settings, "topics", "rename", first["id"], "<script>Ours")
    assert "<script>Ours" in run(trades.settings, "topics", first["id"]).stdout
    run(trades.settings, "topics", "--report", tmp_path / "topics.html")
    page = html.parse(tmp_path / "topics.html")
    assert len(page.xpath("//circle")) == len(page.xpath("//article")) == 3
    assert not page.xpath("//script | //*[@src] | //*[@href and not(starts-with(@href, '#'))]")
    assert "<script>Ours" in page.getroot().text_content()


def test_counts_follow_a_write(site):
    site.add(*(f"{work} at site {number}" for work in ("Roof repairs", "School meals") for number in range(15)))
    largest = site.get("/topics")["results"][0]
    site.lens.delete(site.get(f"/topics/{largest['id']}/tenders")["results"][0]["id"])
    assert site.get(f"/topics/{largest['id']}")["size"] == largest["size"] - 1
