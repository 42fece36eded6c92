"""A walk over every route of the API and the portal, by everyone who should be kept out.

It goes by what a request reveals and changes, and not by what its route declares, so a new route is covered unasked.
"""

import re
from typing import get_args

import pytest
import sqlalchemy as sa

from tenderlens.requests import SearchRequest, Sort, bare, fields
from tenderlens.store import tables
from tests.faults.furniture import PRIVATE_NAME, PRIVATE_NOTE, bearer, furnish
from tests.faults.stock import contents
from tests.harness import Site

CLOSED = {
    r"\w+ .*(/risk|/review|/verdicts).*": "review",
    r"GET /metrics": "metrics",
    r"\w+ /api/v1/profiles/.*": "profile",
    r"(PUT|PATCH|DELETE) .*|POST (/api/v1)?/(tenders|topics/.*|sectors|sectors/learn)": "write",
}
OWN_TABLES = {"profiles", "feedback", "searches", "told", "alerts", "allowances"}
"""Where anyone may add rows of their own."""
DRAFT = {"title": "Roof repairs"}
BODIES = {
    r"POST /api/v1/tenders": [DRAFT],
    r".*/verdicts": {"verdict": "no_concern"},
    r".*/topics/.*": {"name": "Renamed"},
    r".*/sectors/classify": {"text": "Roof repairs"},
    r".*/sectors/learn": [{"text": f"{word} works", "labels": [word]} for word in ("roofing", "paving") * 5],
    r".*/feedback": {"tender": "T-8", "action": "save"},
    r"PATCH .*/searches/.*": {"email": ""},
    r".*/searches": {"parameters": {"q": "salt"}},
    r".*/profiles.*": {"keywords": ["salt"]},
}
FORM = DRAFT | {"verdict": "no_concern", "name": "Renamed", "sector": "Marine", "add": "zorb", "email": ""}
FORM |= {"tender": "T-8", "action": "save", "keywords": "salt", "token": "form"}


def matching(patterns, route, otherwise=None):
    return next((value for pattern, value in patterns.items() if re.fullmatch(pattern, route)), otherwise)


@pytest.fixture(scope="module")
def walked(plain_settings):
    site = Site(plain_settings())
    with site.lens:
        site.secrets = furnish(site.lens)
        now = site.lens.now()
        site.lens.now = lambda: now
        yield site


def routes(site):
    """Each method and pattern, with an address that names things which exist."""
    names = {
        r".*/profiles/.*": site.secrets["profile_id"],
        r".*/following/.*": site.secrets["search_id"],
        r".*/topics/.*": site.get("/topics")["results"][0]["id"],
        r".*/sectors/.*": "Marine",
        r"(/api/v1)?/suppliers/.*": site.get("/suppliers")["results"][0]["id"],
    }
    app = site.client.application
    for rule in list(app.url_map.iter_rules()):
        known = {"id": matching(names, rule.rule, "T-7"), "search": site.secrets["search_id"]}
        known |= {"keyword": "hovercraft", "which": "saved"}
        path = app.url_map.bind("localhost").build(
            rule.endpoint, {one: known.get(one, "guess") for one in rule.arguments}
        )
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield f"{method} {rule.rule}", path


def rows_of_the_owner(site):
    stored, ids = contents(site.lens), {site.secrets["profile_id"], site.secrets["search_id"]}
    return {row for name in OWN_TABLES for row in stored[name] if ids.intersection(row)}


def ask(site, route, path, secret, **query):
    """A sound request, with the secret wherever the route might look for one."""
    client, method = site.client.application.test_client(), route.split()[0]
    for name, value in {"form": "form", "key": secret, "profile": secret}.items():
        client.set_cookie(f"tenderlens_{name}", value)
    body = {"json": matching(BODIES, route, DRAFT)} if "/api/" in route else {"data": FORM}
    headers = bearer(secret) if secret else {}
    return client.open(path, method=method, headers=headers, query_string=query, **body if method != "GET" else {})


@pytest.mark.parametrize("caller", ["nobody", "made up", "another profile", "metrics", "write", "review"])
def test_nothing_is_revealed_or_changed_without_the_right_key(walked, caller):
    stranger = walked.lens.profiles.create({"keywords": ["salt"]}).secret
    before = contents(walked.lens)
    owners_rows = rows_of_the_owner(walked)
    secret = {"nobody": "", "made up": "tl_00000000_" + "a" * 43, "another profile": stranger}.get(caller)
    secret = walked.secrets[caller] if secret is None else secret
    hidden = [
        PRIVATE_NAME,
        *(walked.secrets[name].rpartition("/")[2] for name in ("profile", "atom", "calendar", "admin")),
    ]
    hidden += [PRIVATE_NOTE, walked.secrets["model"], '"red_flags":['] * (caller != "review")
    for route, path in routes(walked):
        needed = matching(CLOSED, route)
        if needed != caller:
            answer = ask(walked, route, path, secret)
            assert answer.status_code in (401, 403) if needed else answer.status_code < 500, route
            assert not [text for text in hidden if text.encode() in answer.data], route
            after = contents(walked.lens) if not route.startswith("GET") else before
            assert [name for name in before.keys() - OWN_TABLES if before[name] != after[name]] == [], route
    after = contents(walked.lens)
    assert all(before[name] == after[name] for name in before.keys() - OWN_TABLES)
    assert rows_of_the_owner(walked) == owners_rows


def test_a_profile_cannot_reach_anothers_search_through_its_own_address(walked):
    stranger, before = walked.lens.profiles.create({"keywords": ["salt"]}), rows_of_the_owner(walked)
    path = f"/api/v1/profiles/{stranger.id}/searches/{walked.secrets['search_id']}"
    assert [ask(walked, f"{verb} {path}", path, stranger.secret).status_code for verb in ("PATCH", "DELETE")] == [
        404
    ] * 2
    assert rows_of_the_owner(walked) == before


def test_no_public_answer_depends_on_risk(walked):
    """So no filter, order, facet or export can give it away. Those that might be added are tried too."""
    facets = bare(fields(SearchRequest)["facets"]).item_type.values
    queries = [{"sort": sort} for sort in (*get_args(Sort), "risk", "-risk", "score")]
    queries += [{"facets": one} for one in (*facets, "risk", "verdict")]
    queries += [
        {"format": "csv"},
        {"q": "zeppelin escalated"},
        {"risk_min": 0.5},
        {"verdict": "escalated"},
        {"ranker": "risk"},
    ]
    public = [(route, path) for route, path in routes(walked) if not matching(CLOSED, route)]
    asked = [(route, path, {}) for route, path in public if re.match("GET|.*(draft|buyers)", route)]
    asked += [
        (route, path, query) for route, path in public if re.search(r"(/search.*| /)$", route) for query in queries
    ]

    def answers():
        return {(route, str(query)): ask(walked, route, path, "", **query).data for route, path, query in asked}

    with_risk, saved = answers(), contents(walked.lens)
    risky = (tables.risk_models, tables.risk_promotions, tables.verdicts)
    with walked.lens.database.writing() as connection:
        for table in risky:
            connection.execute(sa.delete(table))
    without = answers()
    with walked.lens.database.writing() as connection:
        for table in risky:
            connection.execute(sa.insert(table), [row._asdict() for row in saved[table.name]])
    assert [key for key in with_risk if with_risk[key] != without[key]] == []


def test_the_same_requests_succeed_with_the_right_key(plain_settings):
    """Or the walk would prove nothing."""
    site = Site(plain_settings())
    site.secrets = furnish(site.lens)
    closed = [(route, path) for route, path in routes(site) if matching(CLOSED, route)]
    last = {"DELETE": 2, "POST /api/v1/sectors/learn": 1}
    closed.sort(key=lambda one: (last.get(one[0], last.get(one[0].split()[0], 0)), -len(one[0])))
    for route, path in closed:
        assert ask(site, route, path, site.secrets[matching(CLOSED, route)]).status_code < 400, route
    assert len(closed) > 25
