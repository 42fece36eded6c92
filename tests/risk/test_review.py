"""The review queue and verdicts, through HTTP and the command line."""

import csv
import json
from collections import Counter

import pytest

from tests.harness import ids, run

DAY = "2026-12-17"


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/tenders/T-7/risk"),
        ("POST", "/drafts/risk"),
        ("GET", "/review-queue"),
        ("POST", "/tenders/T-7/verdicts"),
        ("GET", "/verdicts"),
        ("GET", "/risk-model"),
        ("GET", "/risk-model/charts"),
    ],
)
def test_risk_is_only_for_reviewers(trained, method, path):
    body = {"verdict": "no_concern"} if "verdicts" in path else {"title": "Roof"}
    anonymous, writer, reviewer = (
        trained.client.open(f"/api/v1{path}", method=method, json=body, headers=headers).status_code
        for headers in ({}, trained.key("write"), trained.key("review"))
    )
    assert (anonymous, writer, reviewer // 100) == (401, 403, 2)


def test_the_queue_the_tender_and_its_draft_agree(trained):
    key = trained.key("review")
    queue = trained.pages("/review-queue", headers=key, date=DAY, limit=4, share=34)
    assert [(one["rank"], one["review"]) for one in queue] == [(rank, rank <= 2) for rank in range(1, 7)]
    assert [one["score"] for one in queue] == sorted((one["score"] for one in queue), reverse=True)
    risk = trained.get("/tenders/T-400/risk", key)
    draft = trained.client.post("/api/v1/drafts/risk", json=trained.get("/tenders/T-400"), headers=key).json
    (queued,) = (one for one in queue if one["id"] == "T-400")
    assert queued["score"] == risk["score"] == draft["score"] == trained.get("/tenders/T-400/1/risk", key)["score"]
    assert queued["reasons"] == [factor["text"] for factor in risk["factors"]] != []
    assert "no accusation" in risk["notice"]


def test_a_balanced_queue_takes_from_each_group_and_shows_the_cost(trained):
    queue = trained.get("/review-queue", trained.key("review"), date="2026-11-07", balance="buyer_type", share=50)
    everyone = Counter(one["group"] for one in queue["results"])
    chosen = Counter(one["group"] for one in queue["results"] if one["review"])
    assert len(everyone) > 1
    assert all(abs(chosen[group] - count / 2) <= 1 for group, count in everyone.items())
    assert queue["balance"]["recall"] == trained.lens.risk.models.card().evaluation.recall[49]


def test_the_queue_comes_as_a_spreadsheet(trained):
    answer = trained.client.get(f"/api/v1/review-queue?date={DAY}&limit=4&format=csv", headers=trained.key("review"))
    assert [row["rank"] for row in csv.DictReader(answer.text.splitlines())] == ["1", "2", "3", "4"]
    assert 'rel="next"' in answer.headers["Link"]


def test_a_day_without_tenders_points_to_its_neighbours(trained):
    queue = trained.get("/review-queue", trained.key("review"), date="2026-12-16")
    assert (ids(queue), queue["to_review"], queue["earlier"], queue["later"]) == ([], 0, "2026-12-07", DAY)


@pytest.mark.parametrize(
    ("name", "value"), [("date", "soon"), ("balance", "luck"), ("share", 0), ("cursor", "x"), ("day", 1)]
)
def test_a_bad_parameter_is_named(trained, name, value):
    answer = trained.client.get("/api/v1/review-queue", query_string={name: value}, headers=trained.key("review"))
    assert answer.status_code == 400
    assert f"`{name}`" in answer.json["detail"]


@pytest.mark.parametrize(
    "fields",
    [{}, {"title": "¿?"}, {"value": 1e17, "currency": "XXX"}, {"value": 0, "items": 0}, {"published": "1971-01-01"}],
)
def test_any_draft_gets_a_probability(trained, fields):
    assert 0 < trained.lens.risk.of({"title": "Roof"} | fields).score < 1


def test_verdicts_are_kept_and_the_latest_stands(trained):
    key = trained.key("review")
    for path, verdict in (("T-400", "escalated"), ("T-400/1", "needs_changes")):
        body = {"verdict": verdict, "note": "<b>Brand named</b>"}
        assert trained.client.post(f"/api/v1/tenders/{path}/verdicts", json=body, headers=key).status_code == 201
    risk = trained.get("/tenders/T-400/risk", key)
    assert [(one["verdict"], one["score"]) for one in risk["verdicts"]] == [
        ("needs_changes", risk["score"]),
        ("escalated", risk["score"]),
    ]
    queue = trained.get("/review-queue", key, date=DAY)["results"]
    assert {one["id"]: one["verdict"] for one in queue if one["verdict"]} == {"T-400": "needs_changes"}
    assert [one["note"] for one in trained.pages("/verdicts", headers=key, tender="T-400")] == [body["note"]]
    assert trained.client.post("/api/v1/tenders/none/verdicts", json=body, headers=key).status_code == 404
    assert (
        trained.client.post("/api/v1/tenders/T-1/verdicts", json={"verdict": "guilty"}, headers=key).status_code == 400
    )


def test_before_training_there_are_flags_but_no_score(site):
    key = site.add({"title": "Roof", "method": "open", "bids": 1}).key("review")
    risk = site.get("/tenders/1/risk", key)
    assert (risk["score"], risk["red_flags"][1]["state"]) == (None, "raised")
    assert "risk train" in site.client.get("/api/v1/review-queue", headers=key).json["detail"]


def test_the_command_line_scores_queues_and_reports(trained, tmp_path):
    scored = run(trained.settings, "risk", "score", "--from", DAY, "--to", "2026-12-24", "--format", "csv")
    rows = list(csv.DictReader(scored.stdout.splitlines()))
    assert list(rows[0]) == ["id", "score", "factors"]
    assert {row["id"] for row in rows} == {"T-400", "T-400/1", *(f"SALT-{depot}" for depot in range(1, 6))}
    assert "no accusation" in scored.stderr
    queue = json.loads(run(trained.settings, "risk", "queue", "--date", DAY, "--format", "json").stdout)
    assert queue["results"][0]["score"] == max(float(row["score"]) for row in rows)
    run(trained.settings, "risk", "report", tmp_path / "report.html")
    assert "Recall against the baselines" in (tmp_path / "report.html").read_text("utf-8")
