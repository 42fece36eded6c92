"""Who has won what."""

from flask import Response, request

from tenderlens.portal import listing
from tenderlens.portal.visit import Visit, if_ready
from tenderlens.requests import TenderRequest


def directory(visit: Visit) -> Response:
    q, number = request.args.get("q", ""), visit.page_number(listing.PAGE_SIZE)
    found = visit.lens.suppliers.find(q, **listing.window(number))
    return visit.render("suppliers.html", q=q, results=listing.numbered(found, number))


def supplier(visit: Visit, id: str) -> Response:
    suppliers, as_of = visit.lens.suppliers, visit.parameters(TenderRequest)
    if source := request.args.get("source"):  # where sources share an id, the supplier's is prefixed with its own
        id = next((one.id for one in suppliers.find(f"{source}:{id}", limit=1).results if one.score == 1), id)
    return visit.render(
        "supplier.html",
        supplier=suppliers.record(id, limit=8, **as_of),
        feed=if_ready(lambda: suppliers.feed(id, visit.languages, limit=4, **as_of).results),
    )
