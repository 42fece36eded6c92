"""What feed readers, calendars and the links in mail call. They send no header, so a token is in the path."""

from flask import Response
from markupsafe import Markup

from tenderlens.api.operations import Call, Operations
from tenderlens.api.profiles import keep_private

operations = Operations("alerts")
_PAGE = Markup(
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    "<title>Tender alerts</title><main><h1>Tender alerts</h1><p>{}</p>{}</main></html>"
)
_BUTTON = Markup('<form method="post"><button>{}</button></form>')
_POLICY = "default-src 'none'; form-action 'self'; frame-ancestors 'none'"


@operations.route("GET", "/alerts/{token}", media="application/atom+xml")
def atom(call: Call, token: str) -> Response:
    """A saved search's alerts, as Atom."""
    keep_private()
    return Response(call.lens.alerts.atom(token), content_type="application/atom+xml; charset=utf-8")


@operations.route("GET", "/calendars/{token}", media="text/calendar")
def calendar(call: Call, token: str) -> Response:
    """The deadlines of a profile's saved tenders, as iCalendar."""
    keep_private()
    return Response(call.lens.alerts.calendar(token), content_type="text/calendar; charset=utf-8")


@operations.route("GET", "/subscriptions/{token}/confirm", media="text/html")
def ask_to_confirm(call: Call, token: str) -> Response:
    """A page with a button. Mail scanners follow links, so following one changes nothing."""
    return _page(f"Send tender alerts to {call.lens.alerts.subscription(token).email}?", "Confirm")


@operations.route("POST", "/subscriptions/{token}/confirm", media="text/html")
def confirm(call: Call, token: str) -> Response:
    """Start a saved search's digests."""
    call.lens.alerts.confirm(token)
    return _page("Confirmed. Each digest has a link to unsubscribe.")


@operations.route("GET", "/subscriptions/{token}/unsubscribe", media="text/html")
def ask_to_unsubscribe(call: Call, token: str) -> Response:
    """A page with a button."""
    return _page(f"Stop sending these alerts to {call.lens.alerts.subscription(token).email}?", "Unsubscribe")


@operations.route("POST", "/subscriptions/{token}/unsubscribe", media="text/html")
def unsubscribe(call: Call, token: str) -> Response:
    """Stop a saved search's digests and forget the address. Mail programs call this in one click (RFC 8058)."""
    call.lens.alerts.unsubscribe(token)
    return _page("Unsubscribed. No more of these alerts will be sent.")


def _page(text: str, button: str = "") -> Response:
    keep_private()
    return Response(_PAGE.format(text, button and _BUTTON.format(button)), headers={"Content-Security-Policy": _POLICY})
