"""What the words in a date mean: months, time zones, and those that say nothing. All are folded to plain letters."""

import re
import unicodedata
from datetime import timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

LANGUAGES = ("en", "fr", "es", "de", "it", "pt", "nl")
_MORE_MONTHS = {"mrz": 3, "sept": 9, "setiembre": 9}
_FILLERS = (
    "at of on the by st nd rd th t hrs local time standard daylight saving le a er h heure locale de del el las hora "
    "horas am um den uhr ore alle as om uur "
    "tues thur thurs ist"  # IST is India's, Ireland's and Israel's, so it names no zone
)
_OFFSETS = {
    -8: "pst",
    -7: "pdt mst",
    -6: "mdt cst",
    -5: "cdt est hne",
    -4: "edt hae ast",
    -3.5: "nst",
    -3: "adt brt",
    -2.5: "ndt",
    0: "z utc gmt wet",
    1: "bst west cet mez wat",
    2: "cest mesz eet sast",
    3: "eest eat",
    8: "awst sgt hkt",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONES = {name: timezone(timedelta(hours=hours)) for hours, names in _OFFSETS.items() for name in names.split()}
_PLACES = {"et": "eastern", "ct": "central", "mt": "mountain", "pt": "pacific", "uk": "london"}


def folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()


def zone(word: str) -> tzinfo | None:
    """By its abbreviation, or by a place as in `Eastern Time` and `heure de Paris`."""
    name = None if word in _ZONES else _places().get(_PLACES.get(word, word))
    return ZoneInfo(name) if name else _ZONES.get(word)


@cache
def months() -> dict[str, int]:
    return {word: number for number, word in _names("months")} | _MORE_MONTHS


@cache
def fillers() -> set[str]:
    """With the days of the week, of which `mar` is a month too."""
    return {*_FILLERS.split(), *(word for _, word in _names("days"))}


def _names(kind: str) -> list[tuple[int, str]]:
    from babel import Locale

    spellings = (getattr(Locale(one), kind)["format"][width] for one in LANGUAGES for width in ("abbreviated", "wide"))
    return [
        (number, word)
        for names in spellings
        for number, name in names.items()
        for word in re.findall("[a-z]+", folded(name))
    ]


@cache
def _places() -> dict[str, str]:
    return {name.rpartition("/")[2].lower(): name for name in sorted(available_timezones()) if "/" in name}
