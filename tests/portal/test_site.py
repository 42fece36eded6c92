"""What holds for the portal as a whole, and its status page."""

import re
import subprocess
import sys

import pytest

from tenderlens import sources, store
from tenderlens.portal import ROUTES
from tenderlens.service import Tenderlens
from tenderlens.service.activity import Bulletin
from tenderlens.web.app import create_app
from tests.harness import environment
from tests.portal.reading import read, send, sign_in, text

FORMS, PAGES = (
    [re.sub("<.*id>", "1", rule) for rule, methods, _ in ROUTES if method in methods and "<token>" not in rule]
    for method in ("POST", "GET")
)


def test_an_unknown_address_gets_a_page_and_the_api_keeps_its_json(visitor):
    assert "nothing at this address" in text(read(visitor, "/nowhere", 404))
    assert "'nope'" in text(read(visitor, "/tenders/nope", 404))
    assert "POST" in visitor.client.get("/sign-out").allow
    assert visitor.client.get("/api/v1/nowhere").mimetype == "application/problem+json"


def test_a_failure_is_told_in_the_readers_language_and_names_no_command(visitor):
    for path in ("/tenders/nope", "/topics/nope", "/suppliers/nope", "/sectors/nope"):
        said = text(read(visitor, path, 404, lang="es").find(".//main"))
        assert "'nope'" in said and "ning" in said.lower() and "`" not in said and "lists" not in said
    assert read(visitor, "/", 400, deadline_from="<b>").xpath("//main//code/text()") == ["deadline_from"]
    assert not read(visitor, "/tenders/`<b>x`", 404).xpath("//main//b")


@pytest.mark.parametrize("path", ["/", "/nowhere"])
def test_the_policy_allows_only_the_portals_own_files(visitor, path):
    policy = visitor.client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'self'", "'none'"}


@pytest.mark.parametrize("path", FORMS)
def test_every_form_refuses_what_its_own_page_did_not_send(visitor, path):
    for response in (
        visitor.client.post(path),
        send(visitor, path, token="é"),
        send(visitor, path, {"Sec-Fetch-Site": "cross-site"}),
        send(visitor, path, {"Sec-Fetch-Site": "same-site"}),
    ):
        assert response.status_code == 403
        assert "came from another site" in response.text


@pytest.mark.parametrize("address", ["//elsewhere.example", "/\\elsewhere.example", "/\t/x", "https://x.example"])
def test_signing_in_leads_only_to_this_site(visitor, address):
    assert send(visitor, "/sign-in", key=visitor.lens.create_key("write"), next=address).location == "/status"


def test_a_key_is_hidden_from_scripts_and_ends_when_revoked(visitor):
    assert "not known" in send(visitor, "/sign-in", key="tl_wrong").text
    send(visitor, "/sign-in", key=(key := visitor.lens.create_key("review")))
    assert visitor.client.get_cookie("tenderlens_key").http_only
    assert "Sign out" in text(read(visitor, "/"))
    assert visitor.client.get("/").headers["Cache-Control"] == "no-store"
    visitor.lens.keys.revoke(key)
    assert "Sign out" not in text(read(visitor, "/"))


def test_an_empty_installation_says_how_to_load_and_no_page_breaks(site):
    assert "tenderlens load" in text(read(site, "/"))
    assert "tenderlens load" in text(read(site, "/status"))
    sign_in(site, "admin")
    send(site, "/feed/profile", description="We mend roofs")
    for path in (*PAGES, "/buyers?title=Roofs"):
        assert site.client.get(path).status_code != 500, path


def test_pages_answer_while_the_models_are_still_to_be_built(site):
    store.load(site.lens.database, sources.read("example", sources.ReadOptions()))
    site.lens.indexer.catch_up()
    assert not site.lens.snapshot().models
    for path in ("/?q=roof", "/tenders/T-375", "/buyers?title=Roofs", "/topics", "/sectors", "/feed", "/status"):
        read(site, path)


@pytest.mark.embedded
def test_a_tender_opens_from_the_feed_while_a_load_holds_the_store(site):
    site.add("Roof repairs").client = create_app(Tenderlens(site.settings, followed=True)).test_client()
    send(site, "/feed/profile", keywords="roof")
    with site.lens.database.writing():
        assert "Roof repairs" in text(read(site, "/tenders/1", headers={"Referer": "http://localhost/feed"}))


@pytest.mark.embedded
def test_status_answers_while_a_damaged_index_awaits_rebuilding(site):
    site.add("Roof repairs").client = create_app(Tenderlens(site.settings, followed=True)).test_client()
    site.lens.indexer.discard(site.lens.indexer.manifest().generation)
    assert site.client.get("/?q=roof").status_code == 503
    assert "Catching up" in text(read(site, "/status"))


def test_status_shows_progress_but_no_file_name(site):
    site.client.application.config["IS_LOADING"] = lambda: True
    assert "being loaded" in text(read(site, "/"))
    Bulletin(site.settings.home)("Indexing", 30, 120)
    page = read(site, "/status")
    assert (page.xpath("//progress/@value"), page.xpath("//progress/@max")) == (["30"], ["120"])
    assert "Indexing" in text(page)
    Bulletin(site.settings.home)("Reading private.csv", 1, 2)
    assert "private" not in text(read(site, "/status"))


def test_status_keeps_addresses_errors_and_rejected_rows_for_key_holders(site, tmp_path):
    (file := tmp_path / "tenders.csv").write_text("id,title,buyer\n1,Catering,Alderwick\n2,,Unlisted buyer\n")
    site.lens.load(file)
    site.lens.refreshes.record(store.Refresh("https://inner.example/feed", "2031-06-12T10:00:00", None, "It said 503."))
    site.lens.refreshes.record(store.Refresh("https://x.example/?select=a as secret", "2031-06-12T10:00:00", None))
    site.lens.refreshes.record(store.Refresh("canadabuys", "2031-06-12T10:00:00", "2031-06-12T10:00:00"))
    private = ["inner.example", "It said 503.", "Unlisted buyer", "tenders.csv", "a as secret"]
    public = text(read(site, "/status"))
    assert all(said in public for said in ("canadabuys", "12 Jun 2031, 10:00", "Failed", "Rejected rows1"))
    assert not any(said in public for said in (*private, "secret"))
    sign_in(site, "write")
    assert all(said in text(read(site, "/status")) for said in private)


@pytest.mark.embedded
def test_a_worker_that_serves_only_the_api_imports_no_page(staffed):
    code = """
import sys
from tenderlens.web.app import create_app
app = create_app()
assert app.test_client().get("/api/v1/search?q=roof").status_code == 200
assert not (app.before_request_funcs.get(None) or app.after_request_funcs.get(None))
print(*(name for name in sys.modules if name.startswith(("babel", "tenderlens.portal."))))
"""
    done = subprocess.run([sys.executable, "-c", code], env=environment(staffed.settings), capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, []), done.stderr
