"""A vendor's profile, feed, feedback and saved searches. All but the first route need the profile's secret."""

from contextlib import suppress

from flask import request
from msgspec import Struct
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from tenderlens.api.clients import client_address, keep_private
from tenderlens.api.operations import Call, Operations
from tenderlens.errors import NotFoundError
from tenderlens.requests import Listing
from tenderlens.results import Hit, Page
from tenderlens.saved_searches import ProfileExport, SavedSearch, Watch
from tenderlens.vendors import Feedback, FeedRequest, GivenFeedback, Interests, NewProfile, Profile

operations = Operations("profiles")


class Address(Struct, forbid_unknown_fields=True):
    email: str


def _secret(call: Call, id: str) -> str:
    """A wrong secret and a profile that does not exist get the same answer."""
    keep_private()
    given = request.authorization
    secret = given.token or "" if given and given.type == "bearer" else ""
    with suppress(NotFoundError):
        if call.lens.profiles.get(secret).id == id:
            return secret
    advice = "Send this profile's secret as `Authorization: Bearer SECRET`."
    raise Unauthorized(advice, www_authenticate=WWWAuthenticate("bearer"))


@operations.route("POST", "/profiles", NewProfile, body=Interests, statuses=(201,))
def create_profile(call: Call) -> NewProfile:
    """Make a profile. Its `secret` is shown this once, and is the bearer token for the routes below."""
    keep_private()
    return call.lens.profiles.create(call.body, client_address(call.lens.settings))


@operations.route("GET", "/profiles/{id}", Profile)
def profile(call: Call, id: str) -> Profile:
    """A profile's interests."""
    return call.lens.profiles.get(_secret(call, id))


@operations.route("PUT", "/profiles/{id}", Profile, body=Interests)
def update_profile(call: Call, id: str) -> Profile:
    """Replace a profile's interests."""
    return call.lens.profiles.update(_secret(call, id), call.body)


@operations.route("DELETE", "/profiles/{id}", statuses=(204,))
def delete_profile(call: Call, id: str) -> None:
    """Delete a profile with its feedback, saved searches and alerts."""
    call.lens.profiles.delete(_secret(call, id))


@operations.route("GET", "/profiles/{id}/export", ProfileExport)
def export_profile(call: Call, id: str) -> ProfileExport:
    """All that is kept of a profile."""
    return call.lens.profiles.export(_secret(call, id))


@operations.route("GET", "/profiles/{id}/feed", Page[Hit], parameters=FeedRequest)
def profile_feed(call: Call, id: str) -> Page[Hit]:
    """Open tenders for a profile, each with its reasons."""
    return call.lens.profiles.feed(_secret(call, id), call.languages, **call.parameters)


@operations.route("GET", "/profiles/{id}/saved", Page[Hit], parameters=Listing)
def saved_tenders(call: Call, id: str) -> Page[Hit]:
    """The tenders that a profile has saved, the next to close first."""
    return call.lens.profiles.saved(_secret(call, id), call.languages, **call.parameters)


@operations.route("POST", "/profiles/{id}/feedback", body=Feedback, statuses=(204,))
def give_feedback(call: Call, id: str) -> None:
    """Save, dismiss or open a tender, or clear that. The feed changes at once."""
    call.lens.profiles.react(_secret(call, id), call.body.tender, call.body.action)


@operations.route("GET", "/profiles/{id}/feedback", list[GivenFeedback])
def feedback(call: Call, id: str) -> list[GivenFeedback]:
    """What a profile has saved, dismissed and opened, the latest first."""
    return call.lens.profiles.feedback(_secret(call, id))


@operations.route("POST", "/profiles/{id}/searches", SavedSearch, body=Watch, statuses=(201,))
def save_search(call: Call, id: str) -> SavedSearch:
    """Follow a search or the profile's feed by Atom and, with an `email`, by digest."""
    return call.lens.alerts.save(_secret(call, id), call.body, client_address(call.lens.settings))


@operations.route("GET", "/profiles/{id}/searches", list[SavedSearch])
def saved_searches(call: Call, id: str) -> list[SavedSearch]:
    """A profile's saved searches."""
    return call.lens.alerts.searches(_secret(call, id))


@operations.route("PATCH", "/profiles/{id}/searches/{search}", SavedSearch, body=Address)
def set_email(call: Call, id: str, search: str) -> SavedSearch:
    """Change where digests go, or ask again for a confirmation. A blank address stops them."""
    return call.lens.alerts.set_email(_secret(call, id), search, call.body.email, client_address(call.lens.settings))


@operations.route("DELETE", "/profiles/{id}/searches/{search}", statuses=(204,))
def delete_search(call: Call, id: str, search: str) -> None:
    """Delete a saved search with its alerts."""
    call.lens.alerts.delete(_secret(call, id), search)
