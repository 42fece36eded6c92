"""What a user can say about a source, where its content does not."""

import codecs
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from msgspec import Struct

from tenderlens.errors import InvalidInputError
from tenderlens.sources.publisher import publishers

DateOrder: TypeAlias = Literal["day-first", "month-first"]
DecimalMark: TypeAlias = Literal["point", "comma"]


class ReadOptions(Struct, frozen=True, kw_only=True):
    source: str = ""
    """Keeps these ids apart from those of other sources."""
    columns: Mapping[str, str] = {}
    """The column to read each field from; an empty name leaves the field unread."""
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    timezone: str = ""
    """The zone of times that state none."""
    currency: str = ""
    """The currency of amounts that state none."""
    encoding: str = ""
    codes: str = ""
    """The scheme, such as CPV, if the source is a list of codes and labels."""
    queries: tuple[str, ...] = ()
    since: datetime | None = None
    """Where to begin in a publisher's archive, instead of where the last load stopped."""
    until: datetime | None = None
    """Where to end in it; by default, now."""
    position: str = ""
    """From the last `Checkpoint` that was stored for this source."""
    mirrors: Mapping[str, str] = {}
    """Addresses to use for publishers, in place of their own."""

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InvalidInputError(f"{self.encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
        try:
            self.zone()
        except (LookupError, ValueError, OSError):
            raise InvalidInputError(f"{self.timezone!r} is not a time zone. Use a name like Europe/Paris.") from None
        for name in self.mirrors:
            if name not in publishers():
                raise InvalidInputError(f"The mirror {name!r} is of no publisher. They are: {', '.join(publishers())}.")

    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None
