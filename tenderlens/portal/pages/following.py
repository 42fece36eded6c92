"""Searches that a vendor follows, by Atom or by e-mail."""

import msgspec
from flask import Response, request

from tenderlens.alerts.matching import watched_parameters
from tenderlens.api.clients import client_address
from tenderlens.portal.visit import Visit
from tenderlens.requests import SearchRequest
from tenderlens.saved_searches import Watch

_LONGEST_NAME = 300


def searches(visit: Visit) -> Response:
    if not visit.profile:
        return visit.redirect(visit.link("feed.feed"))
    found = visit.lens.alerts.searches(visit.secret())
    return visit.render("feed/following.html", searches=found, mails=bool(visit.lens.settings.smtp_url))


def follow(visit: Visit) -> Response:
    """The search is in the address, as on its own page."""
    search = Watch(
        kind="feed" if request.form.get("kind") == "feed" else "search",
        name=request.form.get("name", "")[:_LONGEST_NAME],
        parameters=visit.parameters(SearchRequest, "as_of", "same_as"),
    )
    wanted = search.kind, msgspec.json.decode(msgspec.json.encode(watched_parameters(search)))  # as it would be stored
    if all((one.kind, one.parameters) != wanted for one in visit.lens.alerts.searches(visit.secret())):
        visit.lens.alerts.save(visit.secret(), search, client_address(visit.lens.settings))
    return visit.redirect(visit.link("following.searches"))


def change(visit: Visit, id: str) -> Response:
    if "delete" in request.form:
        visit.lens.alerts.delete(visit.secret(), id)
    else:
        email = request.form.get("email", "").strip()
        visit.lens.alerts.set_email(visit.secret(), id, email, client_address(visit.lens.settings))
    return visit.redirect(visit.link("following.searches"))
