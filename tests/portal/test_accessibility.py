import pytest

from tenderlens.store import searches
from tests.portal.audit import violations

pytestmark = pytest.mark.embedded
PAGES = [
    "/?sort=deadline",
    "/?q=scafolding&region=South&not_method=open&value_min=5",
    '/?q="no+such+words"',
    "/tenders/T-400%2F1",
    "/topics",
    "/topics/{topic}",
    "/sectors?text=snow",
    "/sectors/Winter",
    "/feed",
    "/feed/saved",
    "/feed/following",
    "/feed/profile?company=slate",
    "/buyers?title=Roof+repairs",
    "/suppliers?q=s",
    "/suppliers/S-SLATE",
    "/review",
    "/review/tenders/T-1",
    "/review/verdicts",
    "/review/model",
    "/status",
    "/sign-in",
    "/widgets",
]
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone-dark-french": {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark", "locale": "fr"},
}


def mail_token(lens, secret):
    with lens.database.reading() as connection:
        return searches.of_profile(connection, lens.profiles.get(secret).id)[0].mail_token


@pytest.mark.parametrize("screen", SCREENS)
def test_axe_finds_nothing_on_any_page(staffed, address, new_page, screen):
    page = new_page(**SCREENS[screen])
    page.goto("/feed")
    found = {"the feed's start": violations(page)}
    page.goto("/nowhere")
    found["a problem"] = violations(page)
    assert "404" in page.faults.pop()

    lens = staffed.lens
    secret = lens.profiles.create({"keywords": ["roof"]}).secret
    lens.profiles.react(secret, "T-375", "save")
    lens.profiles.react(secret, "T-355", "dismiss")
    lens.alerts.save(secret, {"parameters": {"q": "roof"}})
    lens.risk.give_verdict("T-1", verdict="no_concern", note="Nothing found.")
    cookies = {"tenderlens_key": lens.create_key("admin"), "tenderlens_profile": secret}
    page.context.add_cookies([{"name": name, "value": value, "url": address} for name, value in cookies.items()])
    for path in (*PAGES, f"/api/v1/subscriptions/{mail_token(lens, secret)}/unsubscribe"):
        page.goto(path.format(topic=lens.topics.all().results[0].id))
        if path == "/widgets":
            page.locator("tenderlens-similar .hit").first.wait_for()
        page.evaluate("document.querySelectorAll('details:not(.menu, .filters .more)').forEach(one => one.open = true)")
        found[path] = violations(page)
    assert {path: faults for path, faults in found.items() if faults} == {}


def test_the_audit_can_fail(page):
    page.goto("/sign-in")
    page.evaluate("document.querySelector('.field span').remove()")
    assert [fault[0] for fault in violations(page)] == ["label"]
