import json
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openapi_spec_validator import validate

from tenderlens.web.app import create_app
from tests.harness import Site


def problem(response, status):
    assert (response.status_code, response.content_type) == (status, "application/problem+json"), response.text
    assert response.json["status"] == status
    return response.json["detail"]


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("contry=FR", "contry"),
        ("buyr=x", "Did you mean `buyer`?"),
        ("limit=101", "limit"),
        ("limit=ten", "limit"),
        ("limit=1&limit=2", "limit"),
        ("status=ajar", "open"),
        ("sort=colour", "sort"),
        ("facets=buyer,colour", "facets"),
        ("as_of=12/06/2031", "as_of"),
        ("published_to=2031-02-30", "published_to"),
        ("value_min=nan", "value_min"),
        ("fold=maybe", "fold"),
        ("cursor=abc", "cursor"),
        ("cursor=%C3%A9", "cursor"),
        ("self=1", "self"),
        pytest.param("q=" + "a" * 1_001, "`q`", id="long"),
    ],
)
def test_a_bad_parameter_is_named(example, query, named):
    assert named in problem(example.client.get(f"/api/v1/search?{query}"), 400)


def test_other_failures_are_problems_too(example):
    assert "'nope'" in problem(example.client.get("/api/v1/tenders/nope/similar"), 404)
    problem(example.client.get("/api/v1/nothing"), 404)
    problem(example.client.patch("/api/v1/search"), 405)
    problem(example.client.get("/healthz?verbose=1"), 400)


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ("{", 400, "body"),
        ("[]", 400, "object"),
        (b'{"title": "\xff"}', 400, "body"),
        ('{"buyer": "x"}', 400, "title"),
        ('{"title": "x", "deadline": "soon"}', 400, "deadline"),
        pytest.param('{"title": "x", "a": ' + "[" * 40 + "]" * 40 + "}", 400, "nested", id="deep"),
        pytest.param('{"title": "x", "a": ' + "[" * 100_000, 400, "nested", id="deeper"),
        pytest.param(json.dumps({"title": "x" * 2**20}), 413, "larger", id="large"),
    ],
)
def test_a_bad_body_is_named(example, body, status, named):
    assert named in problem(example.client.post("/api/v1/drafts/similar", data=body), status)


def test_writes_need_a_live_key_of_the_right_scope(site):
    def statuses(headers):
        return [
            site.client.put("/api/v1/tenders/a", json={"title": "Paint"}, headers=headers).status_code,
            site.client.post("/api/v1/tenders", json=[{"id": "b", "title": "Tar"}], headers=headers).status_code,
            site.client.delete("/api/v1/tenders/a", headers=headers).status_code,
        ]

    assert statuses({}) == statuses({"Authorization": "Bearer tl_made_up"}) == [401] * 3
    assert statuses(site.key("review")) == [403] * 3
    assert site.search() == []
    writer = site.key("write")
    assert statuses(writer) == statuses(site.key("admin")) == [201, 200, 204]
    secret = writer["Authorization"].split()[1]
    assert not any(secret.encode() in file.read_bytes() for file in site.settings.home.glob("store*"))
    site.lens.keys.revoke(secret)
    assert statuses(writer) == [401] * 3


@pytest.mark.parametrize("id", ["a/b", "/lead", "a//b/", "x/similar", "50% é?#&+", "line\nbreak", "../up"])
def test_ids_hold_any_character(site, id):
    key, path = site.key("write"), f"/tenders/{quote(id, '')}"
    site.add("Lift repairs")
    assert site.client.put(f"/api/v1{path}", json={"title": "Lift maintenance"}, headers=key).json["id"] == id
    assert site.get(path)["id"] == id
    assert (site.similar(id), site.similar("1")) == (["1"], [id])
    assert site.client.delete(f"/api/v1{path}", headers=key).status_code == 204
    problem(site.client.get(f"/api/v1{path}"), 404)


def test_a_bulk_write_is_all_or_nothing(site):
    bodies = [{"title": "Paint"}, {"title": "Tar", "value": "lots"}]
    assert "Tender 2: value" in problem(
        site.client.post("/api/v1/tenders", json=bodies, headers=site.key("write")), 400
    )
    assert site.lens.tenders.count() == 0


def test_a_put_reaches_the_tender_that_has_the_id_whatever_its_source(site):
    key = site.key("write")
    site.add({"title": "Paint", "source": "north"})
    assert site.client.put("/api/v1/tenders/1", json={"title": "Tar"}, headers=key).json["source"] == "north"
    other = site.client.put("/api/v1/tenders/1", json={"title": "Glue", "source": "south"}, headers=key)
    assert (other.status_code, other.json["id"], site.get("/tenders/1")["title"]) == (201, "south:1", "Tar")


def test_a_tender_can_be_sent_back_unchanged(site):
    site.add({"title": "Paint", "deadline": "2020-01-01", "category": "45442100", "region": "North", "colour": "red"})
    report = site.client.post("/api/v1/tenders", json=[site.get("/tenders/1")], headers=site.key("write")).json
    assert (report["updated"], report["unchanged"]) == (0, 1)


def test_the_openapi_document_is_valid_and_covers_every_route(example):
    document = example.get("/openapi.json")
    validate(document)
    rules = example.client.application.url_map.iter_rules()
    served = {rule.rule.replace("<id:", "{").replace(">", "}") for rule in rules if rule.endpoint.startswith("api_")}
    assert {path for path in served if "/docs" not in path} == {*document["paths"], "/api/v1/openapi.json"}


def test_the_browsable_docs_come_from_here(example):
    assert "//" not in example.client.get("/api/v1/docs").text
    for asset in ("swagger/swagger-ui-bundle.js", "swagger/swagger-ui.css", "own/docs.js"):
        assert example.client.get(f"/api/v1/docs/{asset}").status_code == 200


def test_cors_is_off_unless_an_origin_is_listed(example, new_settings):
    def allowed(site, origin):
        return site.client.get("/api/v1/search", headers={"Origin": origin}).headers.get("Access-Control-Allow-Origin")

    listed = Site(new_settings(cors_origins=("https://portal.example",)))
    assert allowed(listed, "https://portal.example") == "https://portal.example"
    assert allowed(listed, "https://portal.example.other.example") is allowed(example, "https://portal.example") is None
    assert allowed(Site(new_settings(cors_origins=("*",))), "https://any.example") in ("*", "https://any.example")


ADDRESSES = ["search", "suggest", "tenders/é 1", "tenders/é 1/similar", "tenders/a/similar", "tenders/%FF", "topics"]
QUERY_PARTS = ["q=roof", "q=", "q=%C3%A9cole", "q=%FF", "q=é", "q=a+b%", "limit=1", "limit", "x=1", "", "format=csv"]


def test_the_shortcut_answers_as_flask_does(site):
    site.add({"id": "é 1", "title": "Roof of the école"}, {"id": "a/similar", "title": "Roof repairs"})
    flask, statuses = create_app(site.lens).test_client(), set()

    @settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(ADDRESSES), st.lists(st.sampled_from(QUERY_PARTS), max_size=2), st.sampled_from(["", "fr"]))
    def compare(address, parts, language):
        asked = {"query_string": "&".join(parts), "headers": {"Accept-Language": language}}
        short, long = (client.get(f"/api/v1/{address}", **asked) for client in (site.client, flask))
        assert (short.status, sorted(short.headers), short.data) == (long.status, sorted(long.headers), long.data)
        statuses.add(short.status_code)

    compare()
    assert statuses == {200, 400, 404}
