"""Publishers that are known by name. Each is declared in `publishers.toml`."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec


class Publisher(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    address: str
    window: str = ""
    """What follows the address to ask for a span of time. Without it, the address is one file of all open tenders."""
    window_hours: int = 0
    clock: str = ""
    """How the ends of a window are written, in `timezone`."""
    timezone: str = ""
    encoding: str = ""
    rate: tuple[int, float] | None = None
    """At most so many requests in so many seconds."""
    forbidden_wait: float | None = None
    """Where 403 means "too fast", the seconds to wait."""
    nothing_found: str = ""
    """The words of the error with which the service answers for a span that holds no notices."""


@cache
def publishers() -> dict[str, Publisher]:
    declared = tomllib.loads((Path(__file__).parent / "publishers.toml").read_text("utf-8"))
    return msgspec.convert(declared, dict[str, Publisher])
