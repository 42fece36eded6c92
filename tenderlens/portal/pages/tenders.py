"""One tender, and what to read next."""

from flask import Response, request

from tenderlens import codes
from tenderlens.portal import listing
from tenderlens.portal.visit import Visit
from tenderlens.requests import TenderRequest
from tenderlens.results import Hit
from tenderlens.service import TenderView

_SIMILAR = 6


def tender(visit: Visit, id: str) -> Response:
    as_of, number = visit.parameters(TenderRequest), visit.page_number(_SIMILAR)
    found = visit.lens.tender(id, visit.languages, **as_of)
    status = "open" if request.args.get("similar") == "open" else "all"
    similar = visit.lens.similar(id, visit.languages, status=status, **as_of, **listing.window(number, _SIMILAR))
    return visit.render(
        "tender.html",
        tender=found,
        similar=listing.numbered(similar, number, _SIMILAR),
        only_open=status == "open",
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
