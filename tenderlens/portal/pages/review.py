"""For keys with the scope `review`: the day's queue, verdicts, and how the model has done."""

from flask import Response, request

from tenderlens.portal import listing
from tenderlens.portal.pages.keys import needs_key
from tenderlens.portal.visit import Visit
from tenderlens.risk.requests import QueueRequest


@needs_key("review")
def queue(visit: Visit) -> Response:
    if not visit.lens.risk.models.trained():
        return visit.render("review/untrained.html")
    number = visit.page_number(listing.PAGE_SIZE)
    found = visit.lens.risk.queue(**visit.parameters(QueueRequest), **listing.window(number))
    return visit.render("review/queue.html", queue=found, results=listing.Results(found.results, found.total, number))


@needs_key("review")
def tender(visit: Visit, id: str) -> Response:
    if request.method == "POST":
        assert visit.key
        note, verdict = request.form.get("note", "").replace("\r\n", "\n"), request.form.get("verdict")
        visit.lens.risk.give_verdict(id, verdict=verdict, note=note, reviewer=visit.key.name or visit.key.id)
        return visit.back(visit.here())
    return visit.render(
        "review/tender.html", risk=visit.lens.risk.of(id), tender=visit.lens.tender(id, visit.languages)
    )


@needs_key("review")
def verdicts(visit: Visit) -> Response:
    number = visit.page_number(listing.PAGE_SIZE)
    found = visit.lens.risk.verdicts(**listing.window(number))
    return visit.render("review/verdicts.html", results=listing.numbered(found, number))


@needs_key("review")
def model(visit: Visit) -> Response:
    models = visit.lens.risk.models
    if not models.trained():
        return visit.render("review/untrained.html")
    return visit.render("review/model.html", card=models.card(), charts=models.charts())
