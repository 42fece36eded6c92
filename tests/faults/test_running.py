"""Logs, metrics, a busy store and stopping."""

import json
import logging
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from msgspec import structs
from prometheus_client.parser import text_string_to_metric_families

from tenderlens import logs, store
from tenderlens.errors import UnavailableError
from tenderlens.service import Tenderlens
from tenderlens.settings import Settings
from tests.faults.furniture import bearer
from tests.faults.processes import is_running, spawned
from tests.faults.stock import stored
from tests.harness import eventually, serving

FRESH = {"Connection": "close"}
"""Such a request may reach any worker."""


def scraped(client, key):
    families = text_string_to_metric_families(client.get("/metrics", headers=key | FRESH).text)
    return {(one.name, *sorted(one.labels.values())): one.value for family in families for one in family.samples}


def test_metrics_count_every_request_of_every_worker_and_outlive_one(site):
    key = bearer(site.add("Lift repairs").lens.create_key("metrics"))
    with serving(site.settings, "--workers", 2) as client, ThreadPoolExecutor(8) as pool:
        server = psutil.Process(client.process.pid)
        eventually(lambda: all(worker.net_connections() for worker in spawned(server)))
        paths = ["/api/v1/search?q=lift"] * 150 + ["/api/v1/tenders/secret"] * 30 + ["/no/such/page"] * 5
        list(pool.map(lambda path: client.get(path, headers=FRESH), paths))
        expected = {
            ("tenderlens_requests_total", "/api/v1/search", "200", "GET"): 150,
            ("tenderlens_request_seconds_count", "/api/v1/search", "GET"): 150,
            ("tenderlens_requests_total", "/api/v1/tenders/<id:id>", "404", "GET"): 30,
            ("tenderlens_requests_total", "404", "other", "other"): 5,
            ("tenderlens_searchable_tenders",): 1,
            ("tenderlens_index_lag_writes",): 0,
        }
        for _ in range(6):
            assert expected.items() <= (found := scraped(client, key)).items()
        assert found["tenderlens_request_seconds_sum", "/api/v1/search", "GET"] > 0
        assert "secret" not in str(found)
        (worker := spawned(server)[0]).kill()
        eventually(lambda: not is_running(worker) and len(spawned(server)) == 2)
        assert expected.items() <= eventually(lambda: scraped(client, key)).items()


def test_a_servers_log_is_json_and_holds_no_secret(furnished, capfd):
    secrets = furnished.secrets
    with serving(structs.replace(furnished.settings, log_requests=True), "--workers", 1) as client:
        client.get("/api/v1/risk-model", headers=bearer(secrets["review"])).raise_for_status()
        client.get(secrets["atom"]).raise_for_status()
        client.get("/api/v1/search", params={"key": secrets["admin"]})
        client.get(f"/{secrets['profile']}")
        client.process.send_signal(signal.SIGTERM)
        assert client.process.wait(60) == 0
    log = capfd.readouterr().err
    events = [json.loads(line) for line in log.splitlines()]
    assert all({"time", "level", "logger", "pid", "message"} <= event.keys() for event in events)
    assert ("/api/v1/alerts/<id:token>", 200) in [(event.get("route"), event.get("status")) for event in events]
    assert events[-1]["message"] == "Stopped."
    assert not [secret for secret in secrets.values() if secret.rpartition("/")[2] in log]


def test_a_crash_is_logged_without_its_address(furnished, monkeypatch, caplog):
    monkeypatch.setattr(furnished.lens.alerts, "atom", lambda _: 1 / 0)
    assert furnished.client.get(furnished.secrets["atom"]).status_code == 500
    assert "ZeroDivisionError" in caplog.text
    assert furnished.secrets["atom"].rpartition("/")[2] not in caplog.text


@pytest.mark.parametrize("form", ["json", "text"])
@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("key {}", "tl_0a1b2c3d_" + "x-Y_" * 10),
        ("profile {}", "tlp_" + "aB3" * 14),
        ("Authorization: Bearer {}", "eyJhbGciOi.JIUzI1NiJ9.abc"),
        ("at https://reader:{}@feeds.example/all", "hunter2"),
        ("at https://feeds.example/all?page=2&api_key={}&x=1", "0123abcd"),
        ("password {} was refused", "p@ss word"),
    ],
)
def test_secrets_are_taken_out_of_messages_and_tracebacks(tmp_path, form, text, secret):
    settings = Settings(home=tmp_path, log_format=form, smtp_url="smtp://alerts:p%40ss%20word@mail.example")
    error = ValueError(text.format(secret))
    record = logging.LogRecord("any", logging.ERROR, "", 0, "Failed:\n%s", (error,), (ValueError, error, None))
    line = logs.Formatter(settings).format(record)
    assert secret not in line
    assert line.count(text.format("***")) == 2


def test_during_a_long_load_writes_are_told_to_retry_and_searches_go_on(site):
    key = bearer(site.add("Lift repairs").lens.create_key("write"))
    with serving(site.settings, "--workers", 1) as client, ThreadPoolExecutor(12) as pool:

        def put(number):
            return client.put(f"/api/v1/tenders/n{number}", json={"title": "Hovercraft"}, headers=key)

        with site.lens.database.writing():
            writes = pool.map(put, range(100))  # at two seconds each, they would outlast the client's patience
            assert client.get("/api/v1/search?q=lift").json()["total"] == 1
            answers = {(one.status_code, one.headers["Retry-After"], one.json()["detail"]) for one in writes}
        assert answers == {(503, "5", "The store is busy with a long write, such as a load. Try again.")}
        assert put(0).status_code == 201
    assert stored(site.lens).keys() == {"1", "n0"}


def test_a_command_waits_its_turn_where_a_request_does_not(site):
    patient, worker = store.Keys(store.Database(site.settings)), Tenderlens(site.settings, followed=True)
    with ThreadPoolExecutor(1) as pool:
        with site.lens.database.writing():
            waiting = pool.submit(patient.create, "write", "", "2031-01-01")
            with pytest.raises(UnavailableError, match="busy"):
                worker.create_key("write")
        assert site.lens.keys.find(waiting.result())


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT], ids=["term", "ctrl-c"])
def test_stopping_finishes_requests_and_leaves_no_process(site, capfd, sent):
    key, body = site.add("Lift repairs").lens.create_key("write"), b'{"title": "Hovercraft"}'
    with serving(site.settings, "--workers", 1) as client:
        server = psutil.Process(client.process.pid)
        client.put("/api/v1/tenders/2", content=body, headers=bearer(key)).raise_for_status()
        eventually(lambda: len(spawned(server)) == 2)  # retraining has begun
        children, worker = server.children(recursive=True), spawned(server)[0]
        with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as slow:
            head = f"PUT /api/v1/tenders/3 HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {key}\r\nExpect: 100-continue"
            slow.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode())
            assert b" 100 " in slow.recv(1_000)
            (os.killpg if sent == signal.SIGINT else os.kill)(server.pid, sent)
            eventually(lambda: not any(one.status == "LISTEN" for one in worker.net_connections()))
            slow.sendall(body)
            assert b" 201 " in slow.recv(1_000)
        assert client.process.wait(60) == 0
        eventually(lambda: not any(map(is_running, children)))
    assert "Traceback" not in capfd.readouterr().err
    assert sorted(site.lens.tenders.version(id).tender.title for id in "23") == ["Hovercraft"] * 2
