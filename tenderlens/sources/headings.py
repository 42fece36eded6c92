"""Which field a heading names, going by the usual names in `columns.toml`."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TypeAlias

from tenderlens.errors import InvalidInputError
from tenderlens.sources import cells
from tenderlens.sources.amounts import UNIT_IN_HEADING

Claim: TypeAlias = tuple[float, str]
"""A heading's rank among those of a field, and that field."""

TRANSLATED = re.compile(r"(title|description)_([a-z]{2})")
_ANY_NAME = {"name", "nom", "nombre", "libelle", "bezeichnung"}
_TENDER_SIGNS = {"description", "buyer", "published", "deadline", "value", "category", "cpv", "reference"}
_CONTACT_DETAILS = {"buyeremail", "buyerphone", "buyerphonenumber"}
_NOTE = re.compile(rf"\([^)]*\)|\[[^\]]*\]|{UNIT_IN_HEADING}", re.IGNORECASE)
_LANGUAGE_SUFFIX = re.compile(r"(.+?)[ _.(-]+(en|fr|es|de|it|pt|nl|eng|fra|fre|spa|english|french|spanish)\)?", re.I)
_WORD_BREAK = re.compile(r"[\s_./&'’-]+")
_SMALL_WORDS = {"", "of", "the", "and", "for", "et", "d", "l", "de", "du", "des", "la", "del", "y", "di", "da", "do"}
_TIME_WORDS = {"time", "heure", "hora"}
_IN_FULL = {
    **dict.fromkeys(("n", "no", "nr", "num", "numero"), "number"),
    "est": "estimated",
    "dept": "department",
    "ref": "reference",
    "desc": "description",
    "amt": "amount",
    "limites": "limite",
    "offres": "offre",
    "ofertas": "oferta",
}


def places(header: Sequence[str], taken: set[int]) -> dict[str, int]:
    """Each field's best column, in the order of the columns."""
    # A leading underscore marks an exporter's own column, such as a row number.
    free = {at: name for at, name in enumerate(header) if not name.startswith("_") and at not in taken}
    claims = {at: claim for at, name in free.items() if (claim := _claim(name))}
    if _CONTACT_DETAILS & {*map(cells.key, free.values())}:  # the buyer's name is then a person's: a last resort
        claims |= {at: (1000, "buyer") for at in claims if cells.key(header[at]) == "buyername"}
    best: dict[str, int] = {}
    for at in sorted(claims, key=lambda at: claims[at][0]):
        best.setdefault(claims[at][1], at)
    if "title" in best and cells.key(header[best["title"]]) in _ANY_NAME and not _TENDER_SIGNS & best.keys():
        del best["title"]  # a list of suppliers or staff has names too
    return dict(sorted(best.items(), key=lambda pair: pair[1]))


def field_named(name: str) -> str:
    """The field that `--map` means by a name."""
    return "award_date" if name == "date" else name


def check_fields(names: Iterable[str]) -> None:
    for field in map(field_named, names):
        if field not in _vocabulary() and not TRANSLATED.fullmatch(field):
            close = get_close_matches(field, _vocabulary(), 1)
            advice = f"Did you mean {close[0]}?" if close else f"The fields are: {', '.join(_vocabulary())}."
            raise InvalidInputError(f"--map names {field!r}, which is not a field. {advice}")


def _claim(name: str) -> Claim | None:
    suffixed = _LANGUAGE_SUFFIX.fullmatch(name)
    if suffixed and (field := _by_key().get(cells.key(suffixed[1]), (0, ""))[1]) in ("title", "description"):
        return 0, f"{field}_{cells.language(suffixed[2])}"
    if claim := _by_key().get(cells.key(name)):
        return claim
    bare = _NOTE.sub("", name)
    if claim := _by_key().get(cells.key(bare)):
        return claim[0] + 0.5, claim[1]
    claim = None if _words(bare) == {"number"} else _by_words().get(_words(bare))  # `No.` counts rows
    return claim and (claim[0] + 100, claim[1])


def _words(name: str) -> frozenset[str]:
    """So that `Date of Award` is `award date`, and `Due Date/Time` is `due date`."""
    words = {_IN_FULL.get(word, word) for word in map(cells.key, _WORD_BREAK.split(name))} - _SMALL_WORDS
    return frozenset(words - _TIME_WORDS if words & {"date", "fecha"} else words)


@cache
def _vocabulary() -> dict[str, list[str]]:
    listed = tomllib.loads((Path(__file__).parent / "columns.toml").read_text("utf-8"))
    return {field: [field, *filter(None, names.split(","))] for field, names in listed.items()}


@cache
def _by_key() -> dict[str, Claim]:
    return {cells.key(name): (rank, field) for field, names in _vocabulary().items() for rank, name in enumerate(names)}


@cache
def _by_words() -> dict[frozenset[str], Claim]:
    return {_words(name): (rank, field) for field, names in _vocabulary().items() for rank, name in enumerate(names)}
