"""Credentials, certificates, retries, and a cluster that is down."""

import logging
import socket
import ssl
import threading
from base64 import b64encode

import pytest
import trustme

from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.indexer.engines import connection
from tenderlens.settings import Settings
from tests.cluster.proxy import hang_up, proxying
from tests.harness import Site

BASIC = f"Basic {b64encode(b'portal:hunter2/@').decode()}"


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound, so that nothing else is there, but not listening
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(connection, "_BACK_OFF", (0.01,) * 4)


@pytest.mark.parametrize("elasticsearch", [None, 9])
@pytest.mark.parametrize(
    ("user", "credentials", "header"),
    [
        ("", {"search_api_key": "hunter2"}, "ApiKey hunter2"),
        ("", {"search_username": "portal", "search_password": "hunter2/@"}, BASIC),
        ("portal:hunter2%2F%40@", {}, BASIC),
    ],
)
def test_credentials_are_sent_and_never_shown(servers, new_site, caplog, elasticsearch, user, credentials, header):
    caplog.set_level(logging.DEBUG)
    with proxying(servers.search_url, elasticsearch=elasticsearch) as proxy:
        site = new_site(search_url=proxy.url.replace("//", f"//{user}"), **credentials).add("Catering")
        assert site.search("catering") == ["1"]
        assert {request.headers["authorization"] for request in proxy.requests} == {header}
        proxy.interfere = lambda _: (401, {})
        refused = site.client.get("/api/v1/search?q=catering").text
        proxy.interfere = hang_up
        shown = refused + site.client.get("/healthz").text + caplog.text + repr(site.settings)
    assert "does not accept the credentials" in refused
    assert "hunter2" not in shown
    assert header.split()[1] not in shown


@pytest.mark.parametrize(
    "url", ["host:9200", "https://me:hunter2,x@host", "https://me:1/hunter2@host", "http://[hunter2"]
)
def test_a_bad_address_is_refused_without_being_shown(tmp_path, url):
    with pytest.raises(InvalidInputError, match="search_url") as refusal:
        connection.Connection(Settings(home=tmp_path, search_url=url))
    assert "hunter2" not in str(refusal.value)


def test_certificates_are_verified(servers, new_site, tmp_path):
    authority, file = trustme.CA(), str(tmp_path / "ca.pem")
    authority.cert_pem.write_to_path(file)
    for name, trusted, good in [("127.0.0.1", file, True), ("127.0.0.1", "", False), ("other.example", file, False)]:
        authority.issue_cert(name).configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        with proxying(servers.search_url, tls=tls) as proxy:
            site = new_site(search_url=proxy.url, search_ca=trusted)
            if good:
                assert site.add("Catering").search("catering") == ["1"]
            else:
                with pytest.raises(UnavailableError, match=r"certificate.*search_ca"):
                    site.add("Catering")
                assert not proxy.requests
    with pytest.raises(InvalidInputError, match="search_ca"):
        connection.Connection(Settings(home=tmp_path, search_url=proxy.url, search_ca=str(tmp_path / "none.pem")))


def test_a_dead_node_is_passed_over(servers, new_site, closed_port):
    site = new_site(search_url=f"http://127.0.0.1:{closed_port}, {servers.search_url}").add("Catering")
    assert [site.search("catering") for _ in range(4)] == [["1"]] * 4


def test_only_the_items_that_were_turned_away_are_sent_again(new_site, proxy):
    sizes = []

    def take_one(request):
        if "_bulk" in request.target:
            lines = request.body.splitlines(keepends=True)
            sizes.append(len(lines) // 2)
            if len(sizes) == 1:
                return 429, {"error": {"type": "circuit_breaking_exception"}}
            _, reply = proxy.forward(request._replace(body=b"".join(lines[:2])))
            busy = {"index": {"status": 429, "error": {"type": "rejected_execution_exception"}}}
            return 200, {"items": reply["items"] + [busy] * (sizes[-1] - 1)}
        return None

    proxy.interfere = take_one
    site = new_site(search_url=proxy.url).add("Road salt", "Road signs", "Road repairs")
    assert sizes == [3, 3, 2, 1]
    assert len(site.search("road")) == 3


@pytest.mark.parametrize(("status", "attempts"), [(403, 1), (429, 5)])
def test_an_item_that_fails_is_reported_and_caught_up_later(new_site, proxy, status, attempts):
    site = new_site(search_url=proxy.url).add("Catering")
    failed = {"items": [{"index": {"status": status, "error": {"reason": "the index is read-only"}}}]}
    proxy.interfere = lambda request: (200, failed) if "_bulk" in request.target else None
    proxy.requests.clear()
    with pytest.raises(UnavailableError, match="the index is read-only"):
        site.add("Road salt")
    assert sum("_bulk" in request.target for request in proxy.requests) == attempts
    assert site.lens.indexer.lag() == 1
    proxy.interfere = lambda _: None
    assert Site(site.settings).search("salt") == ["2"]


def test_while_it_is_down_searches_say_so_and_tenders_can_be_read(new_site, proxy):
    site = new_site(search_url=proxy.url).add("Catering", "Road signs")
    proxy.interfere = hang_up
    with pytest.raises(UnavailableError, match="Stored tenders are safe"):
        site.add("Road salt")
    restarted = Site(site.settings)
    for opened in (site, restarted):
        for path in ("/search?q=road", "/suggest?q=ro", "/tenders/2/similar?ranker=mlt"):
            response = opened.client.get(f"/api/v1{path}")
            assert (response.status_code, "cannot be reached" in response.json["detail"]) == (503, True)
        assert opened.get("/tenders/3")["title"] == "Road salt"
        health = opened.client.get("/healthz")
        assert (health.status_code, health.json["ready"], len(health.json["warnings"])) == (200, False, 1)
    proxy.interfere = lambda _: None
    assert restarted.search("salt") == ["3"]


def test_once_it_hangs_only_the_short_greeting_is_waited_for(servers, tmp_path, proxy, monkeypatch):
    monkeypatch.setattr(connection, "_GREETING_SECONDS", 0.2)
    link, thawed = connection.Connection(Settings(home=tmp_path, search_url=proxy.url)), threading.Event()
    proxy.interfere = lambda _: (200, {"version": {"number": "3.0.0", "distribution": "opensearch"}})
    link.request("GET", "/_cluster/health")
    proxy.interfere = lambda request: thawed.wait() and hang_up(request)
    proxy.requests.clear()
    for _ in range(3):
        with pytest.raises(UnavailableError, match="does not answer in time"):
            link.request("GET", "/_cluster/health", seconds=0.2)
    thawed.set()
    assert [request.target for request in proxy.requests] == ["/_cluster/health", "/", "/"]
