"""Dates and date-times. They are kept as ISO text, so a bare date stays bare and an offset stays as published."""

from datetime import UTC, date, datetime
from functools import lru_cache
from typing import TypeAlias

Moment: TypeAlias = str
"""`2031-06-12`, `2031-06-12T18:00:00` (read as UTC) or `2031-06-12T18:00:00-07:00`."""

DAY = 86_400
ALWAYS, NEVER = -(2**53), 2**53
"""Instants before and after all others that a float, and so any engine, still holds exactly."""


def moment(value: date | str) -> Moment:
    """The one spelling of a date, a date-time or ISO text. Raises `ValueError` for other text."""
    if isinstance(value, str):
        value = date.fromisoformat(value) if is_bare(value) else datetime.fromisoformat(value)
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value.isoformat()


def at(seconds: int) -> Moment:
    """An instant since the epoch, in UTC."""
    return moment(datetime.fromtimestamp(seconds, UTC))


def is_bare(when: Moment) -> bool:
    return len(when) <= len("2031-06-12")


@lru_cache(1_024)  # a tender's dates are each asked for several times
def start(when: Moment) -> int:
    """The first second of a moment, since the epoch."""
    parsed = datetime.fromisoformat(when)
    return int((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp())


def end(when: Moment) -> int:
    """The last second of a moment: a bare date lasts to its end."""
    return start(when) + (DAY - 1 if is_bare(when) else 0)


def day(when: Moment) -> int:
    """The date as written, in days since the epoch, whatever the offset."""
    return start(when[:10]) // DAY
