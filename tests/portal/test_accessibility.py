import pytest

from tests.portal.audit import violations

pytestmark = pytest.mark.embedded
PAGES = [
    "/",
    "/?q=scafolding&region=South&not_method=open&value_min=5",
    '/?q="no+such+words"',
    "/tenders/T-400%2F1",
    "/status",
    "/sign-in",
    "/widgets",
]
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone-dark-french": {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark", "locale": "fr"},
}


@pytest.mark.parametrize("screen", SCREENS)
def test_axe_finds_nothing_on_any_page(example, address, new_page, screen):
    page = new_page(**SCREENS[screen])
    page.context.add_cookies([{"name": "tenderlens_key", "value": example.lens.create_key("admin"), "url": address}])
    found = {}
    for path in PAGES:
        page.goto(path)
        if path == "/widgets":
            page.locator("tenderlens-similar .hit").first.wait_for()
        page.evaluate("document.querySelectorAll('details:not(.menu, .filters .more)').forEach(one => one.open = true)")
        found[path] = violations(page)
    assert {path: faults for path, faults in found.items() if faults} == {}


def test_the_audit_can_fail(page):
    page.goto("/sign-in")
    page.evaluate("document.querySelector('.field span').remove()")
    assert [fault[0] for fault in violations(page)] == ["label"]
