"""Saved searches, and the alerts that they give."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tenderlens.moments import Moment
from tenderlens.results import Hit
from tenderlens.vendors import GivenFeedback, Profile

_ATOM = r"[A-Za-z0-9#$&'*+/=^_`{|}~-]+"
_ADDRESS = rf"^(?:{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*)?(?!\n)$"


class Watch(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What to be told of."""

    name: Annotated[str, Meta(max_length=300)] = ""
    kind: Annotated[Literal["search", "feed"], Meta(description="A search, or the profile's own feed.")] = "search"
    parameters: Annotated[
        dict[str, Any], Meta(description="`q` and filters, as `/search` takes them.", examples=[{"q": "roofing"}])
    ] = {}
    email: Annotated[
        str, Meta(max_length=254, pattern=_ADDRESS, description="Where digests go, once it is confirmed.")
    ] = ""


class SavedSearch(Watch, frozen=True, kw_only=True):
    id: str
    created: Moment
    confirmed: bool
    atom: str
    """The path of its Atom feed. Whoever has it can read that, and nothing else."""


class Alert(Struct, frozen=True, kw_only=True):
    kind: Literal["new", "deadline"]
    found: Moment
    tender: Hit
    earlier_deadline: Moment | None = None


class ExportedSearch(Struct):
    search: SavedSearch
    alerts: list[Alert]


class ProfileExport(Struct):
    """All that is kept of a profile."""

    profile: Profile
    feedback: list[GivenFeedback]
    searches: list[ExportedSearch]


class AlertReport(Struct):
    searches: int = 0
    alerts: int = 0
    mailed: int = 0
    waiting: int = 0
    """Messages that are still to be delivered."""
    problems: list[str] = []
