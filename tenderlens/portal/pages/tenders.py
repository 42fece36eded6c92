"""One tender, and what to read next."""

from contextlib import suppress
from urllib.parse import urlsplit

from flask import Response, request

from tenderlens import codes
from tenderlens.errors import TooOftenError, UnavailableError
from tenderlens.portal import listing
from tenderlens.portal.pages.feed import reactions_of
from tenderlens.portal.visit import Visit, if_ready
from tenderlens.requests import TenderRequest
from tenderlens.results import Hit
from tenderlens.service import TenderView

_SIMILAR, _WINNERS = 6, 5


def tender(visit: Visit, id: str) -> Response:
    as_of, number = visit.parameters(TenderRequest), visit.page_number(_SIMILAR)
    found = visit.lens.tender(id, visit.languages, **as_of)
    status = "open" if request.args.get("similar") == "open" else "all"
    similar = visit.lens.similar(id, visit.languages, status=status, **as_of, **listing.window(number, _SIMILAR))
    reactions = reactions_of(visit)
    if visit.profile and urlsplit(request.referrer or "").path == visit.link("feed.feed", as_of=None):
        with suppress(TooOftenError, UnavailableError):  # as while a load holds the store
            visit.lens.profiles.react(visit.secret(), id, "open")
    suppliers = if_ready(lambda: visit.lens.suppliers.invite(id, limit=_WINNERS, **as_of).results) or []
    return visit.render(
        "tender.html",
        tender=found,
        saved=any(reactions.get(version.id) == "save" for version in found.versions),
        prices=if_ready(lambda: visit.lens.suppliers.prices(id, **as_of)),
        winners=[one for one in suppliers if "won loosely related work" not in one.reasons],
        similar=listing.numbered(similar, number, _SIMILAR),
        elsewhere=filed_elsewhere(found, similar.results),
    )


def filed_elsewhere(tender: TenderView, hits: list[Hit]) -> set[str]:
    """The ids of those that following the tender's own categories would have missed."""
    own = {one.code for one in tender.categories}
    related = {code for one in tender.categories for code in codes.lineage(one.scheme, one.code)}
    return {
        hit.id
        for hit in hits
        if own and hit.category
        if hit.category not in related and own.isdisjoint(codes.lineage(tender.category_scheme, hit.category))
    }
