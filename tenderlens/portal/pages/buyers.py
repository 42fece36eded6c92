"""For buyers: what the past says about a draft, or about a stored tender."""

from urllib.parse import urlencode

from flask import Response, request

from tenderlens.errors import InvalidInputError
from tenderlens.portal.visit import Visit, if_ready
from tenderlens.requests import TenderRequest

_FIELDS = ("title", "description", "buyer", "region", "value", "currency")
_LONGEST_ADDRESS = 4_000
"""Common proxies refuse a request line of twice this."""


def draft(visit: Visit) -> Response:
    """A draft is posted, so that it stays out of logs and histories unless its author shares the link."""
    lens, as_of, id = visit.lens, visit.parameters(TenderRequest), request.args.get("tender", "")
    written = {name: text for name in _FIELDS if (text := request.values.get(name, "").strip())}
    if id and not written:
        stored = lens.tender(id, visit.languages)
        shown = {name: getattr(stored, name) or "" for name in _FIELDS}
    elif "title" in written or "description" in written:
        shown = written
    else:
        return visit.render("buyers.html", draft=written, advice=None, error="")
    subject = written or id
    try:
        advice = {
            "similar": lens.similar(subject, visit.languages, limit=6, **as_of).results,
            "categories": if_ready(lambda: lens.categories.suggest(subject, visit.languages, limit=4).results),
            "prices": if_ready(lambda: lens.suppliers.prices(subject, **as_of)),
            "invitees": if_ready(lambda: lens.suppliers.invite(subject, limit=8, **as_of).results),
            "risk": lens.risk.of(subject) if visit.may("review") else None,
        }
    except InvalidInputError as error:
        return visit.render("buyers.html", 400, draft=shown, advice=None, error=str(error))
    share = visit.link("buyers.draft", **written) if written and len(urlencode(written)) < _LONGEST_ADDRESS else ""
    return visit.render("buyers.html", draft=shown, advice=advice, error="", share=share)
