import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenderlens.service import profiles
from tenderlens.store.allowances import Allowance
from tests.harness import ids, run
from tests.vendors.helpers import OTHER_WORK, Visitor, offer, won

ROOFER = [
    won("Flat roof repairs", "Slate Ltd", id="S", buyer="Alderwick"),
    won("Roof membrane renewal", "Slate Ltd", id="S", buyer="Brackenmoor"),
]


def test_a_suppliers_feed_is_open_work_like_its_wins_and_says_which(site, clock):
    site.add(
        offer("Roof repairs at the depot", buyer="Alderwick"),
        offer("Roof repairs at the pool", deadline="2031-05-10"),
        offer("Roof repairs at the museum", status="cancelled"),
        *ROOFER,
        *OTHER_WORK,
    )
    first, second, *rest = site.get("/suppliers/S/feed")["results"]
    assert (first["id"], second["id"]) == ("1", "2")
    assert first["reasons"][0] == "like “Flat roof repairs”, which you won for this buyer"
    assert all(hit["status"] == "open" and "like “" not in str(hit["reasons"]) for hit in rest)
    assert not {"4", "5"} & set(ids(site.get("/suppliers/S/feed", status="all")))
    clock.set("2031-05-11")
    assert "2" not in ids(site.get("/suppliers/S/feed"))
    assert "2" in ids(site.get("/suppliers/S/feed", as_of="2031-05-10 12:00:00"))


def test_a_second_line_of_work_is_on_the_first_page(site, clock):
    places = "depot pool museum school clinic library station market harbour theatre prison college".split()  # noqa: SIM905
    site.add(
        offer("Hedge cutting and tree pruning"),
        *(offer(f"Roof repairs, {place}") for place in places),
        *(won(f"Roof repairs, old {place}", "Slate Ltd", id="S") for place in places),
        won("Tree pruning", "Slate Ltd", id="S"),
        *OTHER_WORK,
    )
    page = site.get("/suppliers/S/feed", limit=5)
    assert "1" in ids(page)
    assert (scores := [hit["score"] for hit in page["results"]]) == sorted(scores, reverse=True)
    assert "1" in Visitor(site, description="We repair roofs and prune trees").feed(limit=5)


def test_miscoded_work_is_found_by_its_words(site, clock):
    site.add(
        offer("Window cleaning", category="45000000", category_scheme="CPV"),
        offer("Janitorial services", category="90911200", category_scheme="CPV"),
        *OTHER_WORK,
    )
    page = Visitor(site, categories=["90910000-9"], keywords=["window cleaning"]).get("/feed")
    reasons = {hit["id"]: hit["reasons"] for hit in page["results"][:2]}
    assert "has your words: window cleaning" in reasons["1"]
    assert "in your category 90910000-9" in reasons["2"]


def test_regions_and_values_rule_out_only_what_a_tender_states(site, clock):
    site.add(
        offer("Roofing A", region="North", value=50_000, currency="EUR"),
        offer("Roofing B"),
        offer("Roofing C", value=9_000_000, currency="HUF"),
        offer("Roofing D", region="South"),
        offer("Roofing E", value=900_000, currency="EUR"),
    )
    limits = {"regions": ["north"], "value_max": 100_000, "currency": "EUR"}
    assert set(Visitor(site, keywords=["roofing"], **limits).feed()) == {"1", "2", "3"}
    assert set(Visitor(site, **limits).feed()) == {"1", "2", "3"}
    assert "currency" in site.client.post("/api/v1/profiles", json={"value_max": 5}).json["detail"]


def test_feedback_changes_the_feed_at_once(site, clock):
    site.add(
        *map(offer, ["Office cleaning", "Cleaning of offices, annex", "Window cleaning", "Cleaning of tall windows"]),
        offer("Lift maintenance"),
        offer("Lift repairs and maintenance"),
        *OTHER_WORK,
    )
    for dismissed, like_it, other in (("1", "2", "4"), ("3", "4", "2")):
        visitor = Visitor(site, keywords=["cleaning"])
        visitor.react(dismissed, "dismiss")
        assert dismissed not in (feed := visitor.feed())
        assert feed.index(other) < feed.index(like_it)
    for action in ("open", "save"):
        visitor = Visitor(site, keywords=["payroll"])
        assert "6" not in visitor.feed(limit=2)
        visitor.react("5", action)
        assert "6" in visitor.feed(limit=3)
    visitor.react("5", "open")
    assert ids(visitor.get("/saved")) == ["5"] and "5" not in visitor.feed()
    visitor.react("5", "clear")
    assert ids(visitor.get("/saved")) == []


def test_an_amendment_takes_its_tenders_place_and_its_feedback(site, clock):
    roof, gutter = (offer(title, buyer="Alderwick", reference=f"R-{len(title)}") for title in ("Roofs", "Roof gutters"))
    site.add(roof, gutter, *OTHER_WORK)
    plain, visitor = Visitor(site, keywords=["roof"]), Visitor(site, keywords=["roof"])
    visitor.react("1", "dismiss")
    visitor.react("2", "save")
    later = {"published": "2031-04-25", "description": "Amended."}
    site.add(roof | later | {"id": "1a"}, gutter | later | {"id": "2a"})
    assert {"1", "2", "1a", "2a"} & set(plain.feed()) == {"1a", "2a"}
    assert not {"1", "2", "1a", "2a"} & set(visitor.feed())
    assert ids(visitor.get("/saved")) == ["2a"]


def test_feedback_between_pages_neither_repeats_nor_skips(example):
    visitor, wide = Visitor(example, keywords=["roof", "cleaning"]), {"status": "all"}
    page = visitor.get("/feed", **wide)
    seen = ids(page)
    for id in seen[:3]:
        visitor.react(id, "dismiss")
    due = [id for id in visitor.feed(limit=20, **wide) if id not in seen][:5]
    page = visitor.get("/feed", cursor=page["next"], **wide)
    assert set(due) <= set(ids(page))
    seen += ids(page)
    while page["next"]:
        seen += ids(page := visitor.get("/feed", cursor=page["next"], limit=30, **wide))
    assert len(seen) == len(set(seen)) == page["total"]
    assert example.client.get("/api/v1/suppliers/S-SLATE/feed?cursor=x").status_code == 400


def test_a_profile_is_private_and_leaves_nothing_behind(site, clock):
    site.add(offer("Roofing"))
    visitor, stranger = Visitor(site, keywords=["roofing"]), Visitor(site)
    visitor.react("1", "save")
    search = visitor.follow(q="roofing")
    site.lens.alerts.run()
    for headers in ({}, stranger.headers, site.key("admin")):
        for path in ("", "/feed", "/saved", "/feedback", "/searches", "/export"):
            assert site.client.get(f"/api/v1{visitor.path}{path}", headers=headers).status_code == 401
    assert stranger.send("DELETE", f"/searches/{search['id']}").status_code == 404
    assert visitor.send("PUT", keywords=["slate"]).json["keywords"] == ["slate"]
    export = visitor.get("/export")
    assert "secret" not in export["profile"] and export["feedback"][0]["action"] == "save"
    assert export["searches"][0]["alerts"][0]["tender"]["id"] == "1"
    assert visitor.send("DELETE").status_code == 204
    assert visitor.send("DELETE").status_code == 401
    with site.lens.database.reading() as connection:
        for table in ("feedback", "searches", "told", "alerts", "outbox"):
            assert not connection.exec_driver_sql(f"SELECT * FROM {table}").all()


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"keywords": ["x"] * 51}, "keywords"),
        ({"description": "x" * 5_001}, "description"),
        ({"keyword": ["x"]}, "keyword"),
        ({"supplier": "nobody"}, "supplier"),
        ({"value_min": 2, "value_max": 1}, "value_min"),
    ],
)
def test_bad_interests_are_named(example, body, named):
    response = example.client.post("/api/v1/profiles", json=body)
    assert response.status_code == 400 and named in response.json["detail"]


def test_anonymous_writes_are_limited(site, clock, monkeypatch):
    site.add("Roofing")
    visitor = Visitor(site)
    for _ in range(site.settings.profiles_an_hour - 1):
        Visitor(site)
    refused = site.client.post("/api/v1/profiles", json={}, headers={"X-Forwarded-For": "192.0.2.1"})
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "3600")
    assert site.client.post("/api/v1/profiles", json={}, environ_base={"REMOTE_ADDR": "192.0.2.1"}).status_code == 201
    monkeypatch.setattr(profiles, "WRITES", Allowance("changes", 2, 60))
    assert [visitor.send("POST", "/feedback", tender="1", action="open").status_code for _ in "abc"] == [204, 204, 429]
    clock.now += 3_600
    Visitor(site).react("1", "save")


def test_an_empty_site_has_an_empty_feed(site):
    assert Visitor(site, keywords=["roof"]).feed() == []
    assert site.get("/suppliers")["total"] == 0
    assert site.client.get("/api/v1/suppliers/S/feed").status_code == 404


def test_the_feed_command_takes_a_name(example):
    assert "which you won" in run(example.settings, "feed", "SLATE AND SONS ROOFING LTD", "--status", "all").stdout


PHRASES = st.lists(
    st.sampled_from(["roof", "-roof", '"lift', "the", "vrblk", "45", "\0", "...", "Midlands"]), max_size=3
)


@settings(max_examples=30)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "supplier": st.just("S-SLATE"),
            "description": PHRASES.map(", ".join),
            **dict.fromkeys(["keywords", "categories", "regions"], PHRASES),
        },
    ),
    st.sampled_from(["blend", "propensity"]),
    st.sampled_from(["1999-01-01", "2025-06-01", "2026-12-01 08:00:00"]),
)
def test_any_profile_gets_a_sound_feed(example, interests, ranker, as_of):
    secret = example.lens.profiles.create(interests).secret
    hits = example.lens.profiles.feed(secret, ranker=ranker, as_of=as_of, limit=50).results
    assert len({hit.id for hit in hits}) == len(hits)
    assert all(hit.status == "open" and hit.reasons and (hit.published or "")[:10] <= as_of for hit in hits)
    assert (scores := [hit.score for hit in hits]) == sorted(scores, reverse=True)
