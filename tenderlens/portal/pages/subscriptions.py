"""Where the links in mail lead. Mail scanners follow links, so only a page's button changes anything."""

from flask import Response, request

from tenderlens.portal.visit import Visit


def confirm(visit: Visit, token: str) -> Response:
    """Like the mail, it shows a stranger none of the requester's words."""
    if request.method == "POST":
        visit.lens.alerts.confirm(token)
    search = visit.lens.alerts.subscription(token)
    return visit.render("subscription.html", step="confirmed" if search.confirmed else "confirm", email=search.email)


def unsubscribe(visit: Visit, token: str) -> Response:
    """Mail programs post here in one click (RFC 8058)."""
    search = visit.lens.alerts.subscription(token)
    if request.method == "POST":
        visit.lens.alerts.unsubscribe(token)
        return visit.render("subscription.html", step="unsubscribed")
    name = (search.name or search.parameters.get("q")) if search.confirmed else None
    return visit.render("subscription.html", step="unsubscribe", email=search.email, name=name)
