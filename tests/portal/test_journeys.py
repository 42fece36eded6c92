"""Each user's path through the portal, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tenderlens.web.app import create_app

pytestmark = pytest.mark.embedded


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).first.click()


def downloaded(page, name):
    with page.expect_download() as download:
        click(page, "link", name)
    return download.value.path().read_text("utf-8-sig")


def test_a_vendor_searches_narrows_and_reads_on(page):
    page.goto("/")
    box = page.get_by_role("combobox", name="Search tenders")
    box.press_sequentially("roo")
    expect(page.get_by_role("option").first).to_have_text("roof")
    box.press("ArrowDown")
    box.press("Enter")
    expect(page.locator(".hit mark").first).to_contain_text("roof", ignore_case=True)
    page.get_by_role("link", name=re.compile(r"^North \d+$")).click()
    page.get_by_text("Sort").click()
    click(page, "link", "Highest value")
    expect(page).to_have_url("/?q=roof&region=North&sort=-value")
    page.get_by_role("link", name="Remove the filter").click()
    page.locator(".hit h3 a").first.click()
    expect(page.get_by_role("link", name="Official notice")).to_have_attribute("href", re.compile("^https://tenders"))
    page.locator("#similar .hit h3 a").first.click()
    expect(page.locator("#winners")).to_contain_text("similar awards lie in this range")
    page.locator("#winners").get_by_role("link", name="Slate & Sons Roofing").click()
    expect(page.get_by_role("heading", name="Closest competitors")).to_be_visible()


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])
def test_a_vendor_makes_a_feed_and_keeps_it(new_page, scripts):
    page = new_page(java_script_enabled=scripts)
    page.goto("/feed")
    page.get_by_label("What do you do?").fill("We grit roads and clear snow in winter.")
    click(page, "button", "Show my feed")
    titles = page.locator(".hit h3 a")
    expect(page.locator(".hit .reasons").first).to_contain_text("your description")
    dismissed = titles.first.get_attribute("href")
    click(page, "button", "Not for us")
    expect(page.locator(f".hit:has([href='{dismissed}']) .pill")).to_be_hidden()
    saved = page.locator(".hit:has(.pill:visible) h3 a").first.get_attribute("data-tender")
    click(page, "button", "Save")
    expect(page.locator(f".hit:has([data-tender='{saved}']) [value=save]")).to_have_count(0)
    click(page, "button", "Follow my feed")
    atom = page.get_by_label("Atom address").input_value()
    assert "<entry>" in page.request.get(atom).text()

    click(page, "link", "Saved")
    expect(titles).to_have_count(1)
    expect(page.get_by_role("complementary").locator(f"[href='{dismissed}']")).to_be_visible()
    assert downloaded(page, "CSV").splitlines()[1].startswith(f"{saved},")
    assert "BEGIN:VEVENT" in page.request.get(page.get_by_label("Subscribe").input_value()).text()
    click(page, "link", "Profile")
    exported = json.loads(downloaded(page, "Export everything"))
    assert {one["action"] for one in exported["feedback"]} == {"save", "dismiss"}
    page.get_by_text("Leave or delete").click()
    click(page, "button", "Delete it for good")
    expect(page.get_by_role("heading", name="Describe your business")).to_be_visible()
    assert page.request.get(atom).status == 404


def test_a_past_supplier_picks_its_company_on_a_phone(new_page):
    page = new_page(viewport={"width": 375, "height": 700}, has_touch=True)
    page.goto("/feed")
    page.get_by_label("Company name").fill("slate")
    click(page, "button", "Find")
    click(page, "button", "This is my company")
    expect(page.locator(".hit").first).to_contain_text("which you won")
    click(page, "link", "Search")
    page.locator(".filters > summary").tap()
    page.get_by_role("link", name=re.compile(r"^French \d+$")).tap()
    click(page, "button", "Follow this search")
    expect(page.get_by_role("heading", level=2)).to_have_count(1)


def test_a_buyer_checks_a_draft_and_shares_the_results(page, new_page):
    page.goto("/buyers")
    page.get_by_label("Description").fill("Replace the membrane on a flat roof, and renew its gutters.")
    page.get_by_label("Your organisation").fill("A council that has never bought")
    click(page, "button", "Check the draft")
    assert "membrane" not in page.url
    colleague = new_page()
    colleague.goto(page.get_by_role("link", name="Link to these results").get_attribute("href"))
    for part in ("CPV 45261000", "similar awards lie", "Slate & Sons Roofing", "New to this buyer", "Flat roof"):
        expect(page.locator("#advice")).to_contain_text(part)
        expect(colleague.locator("#advice")).to_contain_text(part)


def test_a_reviewer_signs_in_gives_verdicts_and_reads_the_charts(staffed, page):
    page.goto("/sign-in")
    page.get_by_label("Key").fill(staffed.lens.create_key("review", "Desk 4"))
    click(page, "button", "Sign in")
    expect(page.get_by_text("no accusation")).to_be_visible()
    first = page.locator(".queued").first
    first.get_by_role("button", name="Escalated").press("Enter")
    expect(first.get_by_role("button", name="Escalated", pressed=True)).to_be_focused()
    first.get_by_role("link").click()
    expect(page.get_by_text("Short submission period")).to_be_visible()
    page.get_by_label("What did you find?").fill("The <period> is fine.")
    click(page, "button", "No concern")
    expect(page.locator("#verdicts li")).to_contain_text(["The <period> is fine.", "Escalated Desk 4"])
    click(page, "link", "Queue")
    page.get_by_label("Balance the queue over").select_option("Region")
    click(page, "button", "Apply")
    expect(page.get_by_text("balancing took recall")).to_be_visible()
    click(page, "link", "Recall and equity")
    expect(page.get_by_role("img", name="Recall against the baselines")).to_be_visible()
    expect(page.get_by_role("img", name="Equity by region")).to_be_visible()
    click(page, "button", "Sign out")
    expect(page.get_by_role("link", name="Review", exact=True)).to_have_count(0)


def test_an_editor_browses_topics_and_edits_a_sector(staffed, page):
    page.goto("/topics")
    page.locator(".map a").first.click()
    expect(page.get_by_role("heading", name="Official categories")).to_be_visible()
    page.goto("/sectors/Winter")
    page.get_by_role("link", name="Sign in with a write key").click()
    page.get_by_label("Key").fill(staffed.lens.create_key("write"))
    click(page, "button", "Sign in")
    count = page.locator("#sector .toolbar h2")
    before = count.text_content()
    page.get_by_label("Add a keyword").fill("déneigement")
    page.keyboard.press("Enter")
    expect(count).not_to_have_text(before)
    click(page, "button", "Remove déneigement")
    expect(count).to_have_text(before)


def test_the_status_page_follows_a_load_to_its_end(staffed, hosting, page):
    loading = [True]
    with hosting(create_app(staffed.lens, lambda: loading[0])) as address:
        page.clock.install()
        page.goto(f"{address}/status")
        expect(page.get_by_text("Catching up")).to_be_visible()
        loading[0] = False
        page.clock.run_for(2_000)
        expect(page.get_by_text("Up to date")).to_be_visible()
