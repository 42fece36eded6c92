"""What a vendor says of itself, and what it can do with its data."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from flask import Response, request

from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.portal.pages.feed import companies
from tenderlens.portal.visit import Visit
from tenderlens.vendors import Interests

_LISTS = {"keywords": r"[,;\n]", "categories": r"[,;\n]", "regions": r"[;\n]"}
"""What parts their items. A region's name may hold a comma."""


def edit(visit: Visit) -> Response:
    """A form changes the interests that it has fields for, and leaves the others."""
    interests = {name: getattr(visit.profile or Interests(), name) for name in Interests.__struct_fields__}
    if request.method != "POST":
        return _form(visit, interests)
    interests |= {name: _value(name) for name in interests if name in request.form}
    try:
        visit.describe(interests)
    except InvalidInputError as error:
        return _form(visit, interests, str(error))
    return visit.back(visit.link("feed.feed"))


def restore(visit: Visit) -> Response:
    secret = request.form.get("secret", "").strip()
    try:
        visit.lens.profiles.get(secret)
    except NotFoundError:
        raise NotFoundError("No feed has that code.") from None
    visit.remember("profile", secret)
    return visit.redirect(visit.link("feed.feed"))


def export(visit: Visit) -> Response:
    if not visit.profile:
        return visit.redirect(visit.link("feed.feed"))
    headers = {"Content-Disposition": 'attachment; filename="profile.json"'}
    encoded = msgspec.json.format(msgspec.json.encode(visit.lens.profiles.export(visit.secret())))
    return Response(encoded, headers=headers, mimetype="application/json")


def leave(visit: Visit) -> Response:
    """This browser forgets the profile, and with `delete` so does the store."""
    if visit.profile and "delete" in request.form:
        visit.lens.profiles.delete(visit.secret())
    visit.remember("profile", "")
    return visit.redirect(visit.link("feed.feed"))


def _value(name: str) -> Any:
    text = request.form[name].strip().replace("\r\n", "\n")
    if name in _LISTS:
        return list(filter(None, map(str.strip, re.split(_LISTS[name], text))))
    return text or (None if name.startswith("value_") else "")


def _form(visit: Visit, interests: dict[str, Any], error: str = "") -> Response:
    company = None
    with suppress(NotFoundError):
        company = visit.lens.suppliers.record(interests["supplier"], limit=1) if interests["supplier"] else None
    return visit.render(
        "feed/profile.html",
        400 if error else 200,
        interests=interests,
        error=error,
        company=company,
        companies=companies(visit),
        regions=(visit.lens.search(facets="region", limit=1).facets or {}).get("region", []),
    )
