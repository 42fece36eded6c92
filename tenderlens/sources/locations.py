"""What kind of thing a user has named as a source, and how to speak of it without its secrets."""

import re
from pathlib import Path
from typing import Literal

from tenderlens.sources.publisher import publishers

_SCHEME = re.compile(r"([a-z][a-z0-9_+]+)://", re.IGNORECASE)
_PASSWORD = re.compile(r"(?<=://)([^/:@]*:)[^?]*@|(?<=://)[^/:@]{20,}@")
_SECRET = re.compile(
    r"([?&;][^=&]*(?:key|token|secret|password|pwd|signature|sig|auth|credential)=)[^&]*", re.IGNORECASE
)


def kind(location: str) -> Literal["publisher", "url", "database", "path"]:
    """A publisher's name means the publisher. A folder of that name is `./name`."""
    if location in publishers():
        return "publisher"
    if scheme := _SCHEME.match(location):
        return "url" if scheme[1].lower() in ("http", "https") else "database"
    return "path"


def shown(location: str) -> str:
    return _SECRET.sub(r"\1***", _PASSWORD.sub(r"\1***@", location)) if _SCHEME.match(location) else location


def identity(location: str, source: str) -> str:
    """The name under which the store remembers how far a source has been read."""
    name = (
        str(Path(location).expanduser().absolute()) if kind(location) == "path" and location != "example" else location
    )
    return shown(name) + (f" as {source}" if source and source != location else "")
