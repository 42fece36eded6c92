"""My feed. A profile's secret is kept in a cookie, and a profile is made the first time that one is needed."""

from collections.abc import Iterator
from contextlib import suppress

from flask import Response, request

from tenderlens.errors import NotFoundError
from tenderlens.portal import listing
from tenderlens.portal.pages.search import AT_ONCE, spreadsheet
from tenderlens.portal.visit import Visit
from tenderlens.results import Hit
from tenderlens.vendors import FeedRequest, Interests, SupplierHit

_DISMISSED_SHOWN = 10


def feed(visit: Visit) -> Response:
    profile = visit.profile
    said = profile and any(getattr(profile, name) for name in Interests.__struct_fields__)
    if not (said or "save" in reactions_of(visit).values()):
        return visit.render("feed/start.html", companies=companies(visit))
    visit.remember("profile", visit.secret())  # each visit renews the cookie's year
    asked = visit.parameters(FeedRequest) | {"limit": listing.PAGE_SIZE, "cursor": request.args.get("cursor")}
    found = visit.lens.profiles.feed(visit.secret(), visit.languages, **asked)
    return visit.render("feed/feed.html", found=found)


def saved(visit: Visit) -> Response:
    if not visit.profile:
        return visit.redirect(visit.link("feed.feed"))
    number, dismissed = visit.page_number(listing.PAGE_SIZE), []
    found = visit.lens.profiles.saved(visit.secret(), visit.languages, **listing.window(number))
    for hit in found.results:
        hit.reasons = []  # each would say that it was saved
    for id in [id for id, action in reactions_of(visit).items() if action == "dismiss"][:_DISMISSED_SHOWN]:
        with suppress(NotFoundError):
            dismissed.append(visit.lens.tender(id, visit.languages))
    return visit.render("feed/saved.html", results=listing.numbered(found, number), dismissed=dismissed)


def download(visit: Visit, which: str) -> Response:
    if not visit.profile:
        return visit.redirect(visit.link("feed.feed"))
    ask = visit.lens.profiles.saved if which == "saved" else visit.lens.profiles.feed
    parameters = {} if which == "saved" else visit.parameters(FeedRequest)

    def hits(cursor: str) -> Iterator[Hit]:
        page = ask(visit.secret(), visit.languages, **parameters, limit=AT_ONCE, cursor=cursor)
        yield from page.results
        yield from hits(page.next) if page.next else ()

    return spreadsheet(hits(""), f"{which}.csv")


def react(visit: Visit) -> Response:
    id, action = request.form.get("tender", ""), request.form.get("action", "")
    visit.lens.profiles.react(visit.secret(), id, action)
    if "X-Requested-With" in request.headers:  # the list stays still, though the feed's order has changed
        return visit.render("feed/reacted.html", id=id, action=action)
    return visit.back(visit.link("feed.feed"))


def reactions_of(visit: Visit) -> dict[str, str]:
    """By tender, the latest first."""
    return {one.tender: one.action for one in visit.lens.profiles.feedback(visit.secret())} if visit.profile else {}


def companies(visit: Visit) -> list[SupplierHit] | None:
    """Past suppliers with the name that was typed; `None` where there are no awards to choose from."""
    typed = request.args.get("company", "")
    if not visit.lens.suppliers.find(limit=1).total:
        return None
    return visit.lens.suppliers.find(typed, limit=6).results if typed.strip() else []
