from axe_playwright_python.sync_playwright import Axe

RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
# Preloading copies style sheets into the page, which its policy forbids. It serves only rules about media and rotation.
OPTIONS = {"runOnly": RULES, "resultTypes": ["violations"], "preload": False}


def violations(page):
    """What axe-core finds wrong, and a page that is wider than its window."""
    found = Axe().run(page, options=OPTIONS).response["violations"]
    faults = [(rule["id"], node["html"], node["failureSummary"]) for rule in found for node in rule["nodes"][:2]]
    wider = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return faults + ["It scrolls sideways."] * wider
