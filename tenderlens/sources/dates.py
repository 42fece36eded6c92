"""Dates and times as people write them: `31/01/2031`, `1er mars 2031 à 14h30`, `Jan 31, 2031 2:00 PM EST`."""

import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, TypeAlias

from tenderlens import moments
from tenderlens.moments import Moment
from tenderlens.sources import cells, date_words
from tenderlens.sources.options import DateOrder

_NEVER_SET = ("0000-00-00", "0001-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "9999-12-31")
_ISO = re.compile(r"(?:19[5-9]|2[01]\d)\d-\d\d-\d\d(?:[T ](?!24)\d\d:\d\d[\d:.Z+-]*)?")
_DAY_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)")
_NUMERIC = re.compile(r"\D*(?:\d\d?[:h]\d\d[\d:]*\D+)?(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d{1,2})(?:(?::| ?h ?)(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?(?!\d)"
    r"| ?(?:h|uhr|uur)\b|(?= ?[ap]\.? ?m\b))"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)? ?(?:\(?(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\)?$)?"
)
_NO_COLON = re.compile(r"^([^:]*\d\d\D*\s\d\d?)(?:\.|(?=\d\d ?hrs))(\d\d)(?!\.?\d)")
"""A time after its date, as in `10.30 Uhr` and `1500 hrs`."""
_Ask: TypeAlias = Callable[[str], DateOrder] | None
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")


def moment(cell: Any, order: _Ask, zone: tzinfo | None = None) -> Moment | None:
    """`order` is asked only about dates like `03/04/2031`, which without it must prove their own.

    A time that states no zone takes `zone`.
    """
    when: date
    try:
        if isinstance(cell, str) and _ISO.fullmatch(cell):
            when = date.fromisoformat(cell) if moments.is_bare(cell) else datetime.fromisoformat(cell)
            when = _bare_at_midnight(when) if " " in cell else when
        elif (written := cells.stated(cell)) is None or written.startswith(_NEVER_SET) or written.casefold() == "na":
            return None
        elif isinstance(cell, date):
            when = _bare_at_midnight(cell)
        else:
            when = _written(unicodedata.normalize("NFKC", written), order)
    except (ValueError, OverflowError):
        raise ValueError("a date") from None
    if not 1950 <= when.year < 2200:
        raise ValueError("a date")
    if zone and isinstance(when, datetime) and when.tzinfo is None:
        when = when.replace(tzinfo=zone)
    return moments.moment(when)


def at_time(day: Moment, cell: Any, zone: tzinfo | None) -> Moment | None:
    """A bare date and the time from a column of its own, where midnight means that none was given."""
    written = cells.stated(cell)
    if not written or not moments.is_bare(day) or not written.strip("0:"):
        return day
    return moment(f"{day} {written}", None, zone)


def order_in(heading: str) -> DateOrder | None:
    """The order that a heading like `Closing date (dd/mm/yyyy)` states."""
    found = re.search(r"\b(?:(dd|jj)[/.-]mm|mm[/.-]dd)[/.-](?:yy|aa)", heading, re.IGNORECASE)
    return None if not found else "day-first" if found[1] else "month-first"


def evidence(cell: Any) -> DateOrder | None:
    """The order that this cell proves, if it proves one."""
    if not isinstance(cell, str) or not (found := _NUMERIC.match(cell)):
        return None
    first, second = int(found[1]), int(found[3])
    return "day-first" if second <= 12 < first else "month-first" if first <= 12 < second else None


def _written(written: str, order: _Ask) -> date:
    if len(written) > 100:
        raise ValueError(written)
    if found := _DAY_WITH_OFFSET.fullmatch(written):
        return date.fromisoformat(found[1])
    if re.fullmatch(r"\d{8}(?:T\d{4,6}\S*)?", written):
        return datetime.fromisoformat(written) if "T" in written else date.fromisoformat(written)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", written):  # a spreadsheet's count of days
        seconds = round(float(written.replace(",", ".")) * moments.DAY)
        return _bare_at_midnight(_SPREADSHEET_EPOCH + timedelta(seconds=seconds))
    if re.fullmatch(r"1\d{9}(?:\d{3})?|2\d{9}(?:\d{3})?", written):  # seconds or milliseconds since 1970
        instant = datetime.fromtimestamp(int(written[:10]), UTC)
        return instant.date() if instant.time() == time() else instant
    words = re.sub(r"(?:12(?:[:.]00)? ?)?\b(?:noon|midday|midi)\b", "12:00", date_words.folded(written))
    words = _NO_COLON.sub(r"\1:\2", words)
    clock = _CLOCK.search(words)
    words = f"{words[: clock.start()]} {words[clock.end() :]}" if clock else words
    month, zone = _named(words)
    day = _day(words, month, written, order)
    return _bare_at_midnight(datetime.combine(day, _time(clock, zone))) if clock else day


def _named(words: str) -> tuple[int | None, tzinfo | None]:
    """The month and the zone, where words name them."""
    month = zone = None
    may_be_weekday = True
    for word in re.findall("[a-z]+", words):
        if word in date_words.months() and may_be_weekday:
            month, may_be_weekday = date_words.months()[word], word in date_words.fillers()
        elif word not in date_words.fillers() and (zone := date_words.zone(word)) is None:
            raise ValueError(word)
    return month, zone


def _day(words: str, month: int | None, written: str, order: _Ask) -> date:
    numbers = re.findall(r"\d+", words)
    if len(numbers) != (2 if month else 3):
        raise ValueError(written)
    if len(numbers[0]) == 4:
        return date(int(numbers[0]), month or int(numbers[1]), int(numbers[-1]))
    day, year = int(numbers[0]), numbers[-1]
    if not month:
        if not _NUMERIC.match(words):
            raise ValueError(written)
        month = int(numbers[1])
        if day != month and min(day, month) <= 12 and _order(written, order) == "month-first":
            month, day = day, month
    century = 0 if len(year) != 2 else 2000 if int(year) < 70 else 1900
    return date(century + int(year), month, day)


def _time(clock: re.Match[str], zone: tzinfo | None) -> time:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    return time(23, 59, 59, tzinfo=zone) if (hour, minute) == (24, 0) else time(hour, minute, second, tzinfo=zone)


def _order(written: str, order: _Ask) -> DateOrder:
    if found := order(written) if order else evidence(written):
        return found
    raise ValueError(written)


def _bare_at_midnight(when: date) -> date:
    """Spreadsheets and databases hold a bare date as its midnight, and so write it."""
    return when.date() if isinstance(when, datetime) and when.tzinfo is None and when.time() == time() else when
