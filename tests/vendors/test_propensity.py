import csv
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.recommend.propensity import FLOOR, Clusters, Item, Person, Tuning, rank_threads
from tenderlens.recommend.turns import with_turns
from tests.harness import Site, ids
from tests.vendors.helpers import Clock, Visitor, offer, won

PEOPLE = {name: Person({"saving"}) for name in ("me", "you")}
create_app = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "community" / "app.py"))["create_app"]


def test_the_worked_example():
    items = [Item("a", "t", "you", 0, 1), Item("b", "t", "you", 1, 500_000)]
    items += [Item(id, "t", "me", topic, 900_000) for id, topic in (("c", 1), ("d", 2), ("e", 2))]
    items += [Item("later", "t", "you", 3, 1_000_001)]
    [thread] = rank_threads(PEOPLE, items, "me", 1_000_000)
    assert thread.score == pytest.approx(1.44)
    assert [item.id for item in thread.items] == ["a", "b"]
    assert rank_threads(PEOPLE, items, "me", 1_000_000, Tuning(0, 500_000, 1))[0].score == pytest.approx(0.18)


def test_a_topic_that_the_cluster_ignores_has_the_floor_and_the_age_is_a_second_at_least():
    people = {"me": Person({"saving"}), "you": Person({"shares"})}
    [thread] = rank_threads(people, [Item("a", "a", "you", 0, 7)], "me", 7, Tuning(clusters=2))
    assert thread.score == pytest.approx(FLOOR**2 * 1e18)


@pytest.mark.parametrize("groups", [2, 3, 5])
def test_the_elbow_finds_plain_groups(groups):
    interests = np.repeat(np.eye(groups, 8), 30, 0) + np.random.default_rng(0).normal(0, 0.03, (30 * groups, 8))
    assert len(Clusters(interests, np.zeros((len(interests), 0))).centres) == groups
    assert len(Clusters(interests, np.zeros((len(interests), 0)), 4).centres) == 4


@given(st.dictionaries(st.integers(0, 29), st.integers(0, 29)))
def test_turns_only_reorder(turns):
    order = with_turns(30, turns.items()).tolist()
    assert sorted(order) == list(range(30))
    assert (others := [rank for rank in order if rank not in turns]) == sorted(others)
    assert all(order.index(rank) < latest + len(turns) for rank, latest in turns.items())


def test_a_feed_by_propensity_follows_the_formula_and_others_saves(new_settings):
    site = Site(new_settings(vendor_clusters=1, recency_scalar=86_400.0, recency_power=2.0))
    site.lens.now = Clock("2031-05-01")
    roof = offer("Roof repairs", buyer="Alderwick", reference="R-1")
    site.add(roof, roof | {"published": "2031-04-29"}, offer("Roof repairs", published="2031-04-27"))
    site.add(offer("Roof repairs", published="2031-05-02"))
    newcomer = Visitor(site)
    assert [hit["score"] for hit in newcomer.get("/feed", ranker="propensity")["results"]] == pytest.approx(
        [FLOOR**2 / 4, FLOOR**2 / 16]
    )
    (other := Visitor(site)).react("3", "save")
    scores = {hit["id"]: hit["score"] for hit in newcomer.get("/feed", ranker="propensity")["results"]}
    assert scores == pytest.approx({"2": 1 / 4, "3": 1 / 16})
    assert other.feed(ranker="propensity") == ["2"]
    site.add(won("Roof repairs", "Slate", id="S"))
    assert ids(site.get("/suppliers/S/feed", ranker="propensity", as_of="2031-04-28 00:00:00")) == ["3", "1"]


def test_the_community_example():
    client = create_app().test_client()
    posts = client.get("/u1/2025-03-05 19:40:00").json
    assert posts == client.get("/?uid=u1&date=2025-03-05 19:40:00").json
    assert [(post["post_id"], post["thread"]) for post in posts[:2]] == [("p2", "p1"), ("p9", "p1")]
    assert {post["post_id"] for post in client.get("/u1/2025-03-03").json} == {"p2", "p3"}
    assert [client.get(path).status_code for path in ("/", "/u9/2025-03-03", "/u1/soon")] == [400, 404, 400]


def test_the_community_example_on_real_posts(shared_data):
    with (shared_data / "wemoney" / "posts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    uid = rows[0]["uid"]
    posts = create_app(shared_data / "wemoney").test_client().get(f"/{uid}/2022-02-10").json
    expected = {row["post_id"] for row in rows if row["uid"] != uid and row["post_time"] < "2022-02-10"}
    assert {post["post_id"] for post in posts} == expected
    assert (scores := [post["score"] for post in posts]) == sorted(scores, reverse=True)
