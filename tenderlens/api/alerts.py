"""What feed readers and calendars call. They send no header, so a token is in the path."""

from flask import Response

from tenderlens.api.clients import keep_private
from tenderlens.api.operations import Call, Operations

operations = Operations("alerts")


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
