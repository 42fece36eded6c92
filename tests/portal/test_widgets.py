"""The example page on one origin, and the portal on another."""

from pathlib import Path

import pytest
from flask import Flask
from msgspec import structs
from playwright.sync_api import expect

from tenderlens.service import Tenderlens
from tenderlens.web.app import create_app
from tests.docs.blocks import block
from tests.portal.audit import violations

pytestmark = pytest.mark.embedded
EXAMPLE = Path(__file__).parents[2] / "examples" / "widgets" / "index.html"


@pytest.fixture(scope="module")
def origins(staffed, hosting):
    """The host site's and the portal's. The host's `/PORT` takes the widgets from that port."""
    host = Flask("host")
    host.get("/<int:port>")(lambda port: EXAMPLE.read_text("utf-8").replace("1:8000/", f"1:{port}/"))

    @host.get("/manual/<int:port>")
    def manual(port):
        example = block("portal: <script").replace("https://tenders.example.org", f"http://127.0.0.1:{port}")
        return f'<!doctype html><link rel="icon" href="data:,">{example}'

    with (
        hosting(host) as site,
        Tenderlens(structs.replace(staffed.settings, cors_origins=(site,))) as lens,
        hosting(create_app(lens)) as portal,
    ):
        yield site, portal


@pytest.fixture
def embedded(page, origins):
    site, portal = origins
    page.goto(f"{site}/{portal.rpartition(':')[2]}")
    return page


def hold(page, pattern):
    """Requests that match wait in the list that is returned."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def test_the_manuals_example(page, origins):
    site, portal = origins
    page.goto(f"{site}/manual/{portal.rpartition(':')[2]}")
    expect(page.get_by_role("combobox")).to_be_visible()
    expect(page.locator("tenderlens-similar [part=link]").first).to_be_visible()


def test_a_visitor_searches_by_keyboard_and_follows_a_similar_tender(embedded, origins):
    box = embedded.get_by_role("combobox")
    box.press_sequentially("gritt")
    expect(embedded.get_by_role("option").first).to_contain_text("gritting")
    box.press("ArrowDown")
    assert violations(embedded) == []
    box.press("Enter")
    found = embedded.locator("tenderlens-search [part=link]")
    expect(found).to_have_count(3)
    expect(found.first).to_have_css("color", "rgb(154, 52, 18)")
    assert violations(embedded) == []

    similar = embedded.locator("tenderlens-similar [part=link]").first
    expect(similar).to_contain_text("oof")
    found.first.press("Enter")
    expect(similar).not_to_contain_text("oof")
    similar.press("Enter")
    embedded.wait_for_url(f"{origins[1]}/tenders/*")


@pytest.mark.parametrize(
    ("slow", "key", "shown"), [("*/suggest?*q=roof*", "End", "[role=option]"), ("*/search?*q=roof*", "Enter", ".hit")]
)
def test_a_slow_reply_never_overwrites_a_newer_one(embedded, slow, key, shown):
    held, box = hold(embedded, f"*{slow}"), embedded.get_by_role("combobox")
    with embedded.expect_request(f"*{slow}"):
        box.fill("roof")
        box.press(key)
    with embedded.expect_event("requestfailed", lambda request: "q=roof" in request.url):
        box.fill("lift")
        box.press(key)
    first = embedded.locator(f"tenderlens-search {shown}").first
    expect(first).to_contain_text("lift", ignore_case=True)
    held[0].continue_()
    expect(first).to_contain_text("lift", ignore_case=True)


def test_links_and_language_follow_the_host_page(embedded):
    embedded.evaluate("""() => {
      document.body.insertAdjacentHTML("beforeend",
        '<tenderlens-similar id="own" lang="es" tender="T-375" limit="1" link="/notices/{id}"></tenderlens-similar>');
    }""")
    expect(embedded.locator("#own")).to_contain_text("En común")
    assert embedded.locator("#own [part=link]").get_attribute("href").startswith("/notices/T-")
    assert not embedded.context.cookies()


def test_a_site_that_is_not_allowed_keeps_its_fallback(page, origins, address):
    with page.expect_console_message(lambda message: "cors_origins" in message.text):
        page.goto(f"{origins[0]}/{address.rpartition(':')[2]}")
    expect(page.get_by_text("Similar tenders are not available just now.")).to_be_visible()
    page.close()
    assert any("CORS" in fault for fault in page.faults)
    page.faults.clear()
