"""Schemathesis sends what the OpenAPI document allows, and what it forbids."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tenderlens.service import Tenderlens
from tenderlens.web.app import create_app
from tests.faults.furniture import bearer, furnish

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_no_failure_and_no_answer_that_the_document_does_not_describe(site, full):
    secrets = furnish(site.lens)
    worker = Tenderlens(site.settings, followed=True)  # as under `serve`, where a write does not wait for the index
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", create_app(worker))
    existing = {
        "profiles": {"id": secrets["profile_id"], "search": secrets["search_id"]},
        "tenders": {"id": "T-7"},
        "topics": {"id": site.get("/topics")["results"][0]["id"]},
        "suppliers": {"id": site.get("/suppliers")["results"][0]["id"]},
        "sectors": {"id": "Marine"},
        "alerts": {"token": secrets["atom"].rpartition("/")[2]},
        "calendars": {"token": secrets["calendar"].rpartition("/")[2]},
    }
    operations = [result.ok() for result in schema.get_all_operations()]
    operations.sort(key=lambda one: (one.method.upper() == "DELETE", one.method.upper() != "GET", -len(one.path)))
    answered = []
    for operation in operations:
        kind = operation.path.removeprefix("/api/v1").split("/")[1]
        key = bearer(secrets["profile" if kind == "profiles" else "admin"])
        statuses = fuzz(operation, existing.get(kind, {}), key, 150 if full else 6)
        answered += [operation] if min(statuses) < 300 else []
    assert len(answered) > 0.7 * len(operations)


def fuzz(operation, existing, key, examples):
    statuses = []

    @given(case=st.one_of(map(operation.as_strategy, schemathesis.GenerationMode)), made_up=st.integers(0, 3))
    @settings(max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    def send(case, made_up):
        if made_up < 3 and case.path_parameters:  # made-up ids would seldom get past a 404
            case.path_parameters |= {name: existing[name] for name in existing.keys() & case.path_parameters}
        answer = case.call(headers=key)
        case.validate_response(answer, checks=CHECKS)
        statuses.append(answer.status_code)

    send()
    return statuses
