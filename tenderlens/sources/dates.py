"""Dates and times as people write them: `31/01/2031`, `1er mars 2031 à 14h30`, `Jan 31, 2031 2:00 PM EST`."""

import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, TypeAlias

from tenderlens import moments
from tenderlens.moments import Moment
from tenderlens.sources import cells
from tenderlens.sources.options import DateOrder

_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "jan january janv janvier ene enero",
            "feb february fev fevr fevrier febrero",
            "mar march mars marzo",
            "apr april avr avril abr abril",
            "may mai mayo",
            "jun june juin junio",
            "jul july juil juillet julio",
            "aug august aout ago agosto",
            "sep sept september septembre septiembre set setiembre",
            "oct october octobre octubre",
            "nov november novembre noviembre",
            "dec december decembre dic diciembre",
        ),
        1,
    )
    for name in names.split()
}
_FILLERS = {
    *("at", "of", "on", "the", "by", "st", "nd", "rd", "th", "t", "le", "a", "er", "de", "del", "el", "las", "hrs"),
    *("mon", "tue", "tues", "wed", "thu", "thur", "thurs", "fri", "sat", "sun", "horas", "h"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    *("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche"),
    *("lunes", "martes", "miercoles", "jueves", "viernes", "sabado", "domingo"),
}
_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "bst": 1,
    "wet": 0,
    "west": 1,
    "cet": 1,
    "cest": 2,
    "eet": 2,
    "eest": 3,
    "nst": -3.5,
    "ndt": -2.5,
    "ast": -4,
    "adt": -3,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "hne": -5,
    "hae": -4,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "aest": 10,
    "aedt": 11,
    "acst": 9.5,
    "awst": 8,
}
_NEVER_SET = ("0000-00-00", "0001-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "9999-12-31")
_ISO = re.compile(r"(?:19[5-9]|2[01]\d)\d-\d\d-\d\d(?:[T ](?!24)\d\d:\d\d[\d:.Z+-]*)?")
_DAY_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)")
_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d\d)(?![\d:])")
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d{1,2})(?:(?::| ?h ?)(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?(?!\d)"
    r"|h\b|(?= ?[ap]\.? ?m\b))"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)? ?(?:(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?$)?"
)
_ZONE_NAME = re.compile(r"(?:[a-z]+ (?:standard|daylight)(?: saving)? time )?\(?(?<![a-z])([a-z]{1,4})\)?$")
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
    if not isinstance(cell, str) or not (found := _NUMERIC.search(cell)):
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
    words = unicodedata.normalize("NFKD", written.casefold()).encode("ascii", "ignore").decode()
    words = re.sub(r"(?:12(?::00)? ?)?\b(?:noon|midday|midi)\b", "12:00", words)
    zone = None
    if (name := _ZONE_NAME.search(words)) and name[1] in _ZONES:
        zone, words = timezone(timedelta(hours=_ZONES[name[1]])), words[: name.start()].strip()
    if not (clock := _CLOCK.search(words)):
        return _day(words, written, order)
    day = _day(f"{words[: clock.start()]} {words[clock.end() :]}", written, order)
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    return datetime.combine(day, time(23, 59, 59) if (hour, minute) == (24, 0) else time(hour, minute, second), zone)


def _day(words: str, written: str, order: _Ask) -> date:
    tokens = [token for token in re.findall(r"\d+|[a-z]+", words) if token not in _FILLERS]
    numbers = [token for token in tokens if token.isdecimal()]
    names = [_MONTHS.get(token, 0) for token in tokens if not token.isdecimal()]
    if len(tokens) != 3 or len(names) > 1:
        raise ValueError(written)
    if len(numbers[0]) == 4:
        year, month, day = numbers[0], names[0] if names else int(numbers[1]), int(numbers[-1])
    elif names:
        year, month, day = numbers[1], names[0], int(numbers[0])
    elif _NUMERIC.search(words):
        year, month, day = numbers[2], int(numbers[1]), int(numbers[0])
        if day != month and min(day, month) <= 12 and _order(written, order) == "month-first":
            month, day = day, month
    else:
        raise ValueError(written)
    century = 0 if len(year) != 2 else 2000 if int(year) < 70 else 1900
    return date(century + int(year), month, day)


def _order(written: str, order: _Ask) -> DateOrder:
    if found := order(written) if order else evidence(written):
        return found
    raise ValueError(written)


def _bare_at_midnight(when: date) -> date:
    """Spreadsheets and databases hold a bare date as its midnight."""
    return when.date() if isinstance(when, datetime) and when.tzinfo is None and when.time() == time() else when
