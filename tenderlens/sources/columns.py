"""Which column holds which field, and so what a table is a table of."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from tenderlens.errors import InvalidInputError
from tenderlens.sources import cells
from tenderlens.sources.amounts import COMMON_CODES
from tenderlens.sources.layout import Layout, layouts
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Row

Kind: TypeAlias = Literal["tenders", "awards", "complaints"]

LOOKALIKES = ("translations", "lots", "documents", "extra", "awards")
"""Our own structures. Another table's column of the same name may hold something else."""
COMPUTED = ("keywords", "topics", "sectors", "versions")
"""What the API adds to a tender; ignored, so that an answer or an export can be sent back in."""
TRANSLATED = re.compile(r"(title|description)_([a-z]{2})")
_PLURALS = ("categories", "regions")
_ANY_NAME = {"name", "nom", "nombre", "libelle"}
_TENDER_SIGNS = {"description", "buyer", "published", "deadline", "value", "category", "cpv", "reference"}
_AWARD_FIELDS = {"supplier", "supplier_id", "award_date", "award_value"}
_COMPLAINT_FIELDS = {"filed", "upheld", "decided"}
_BRACKETED = re.compile(rf"\([^)]*\)|\[[^\]]*\]|[ _](?:(?:in|en)[ _])?(?:{COMMON_CODES})$", re.IGNORECASE)
_LANGUAGE_SUFFIX = re.compile(r"(.+?)[ _.(-]+(en|fr|es|de|it|pt|nl|eng|fra|fre|spa|english|french|spanish)\)?", re.I)


class Columns(Struct, frozen=True):
    header: Sequence[str]
    places: dict[str, list[int]]
    """The columns of each field, best first."""
    layout: Layout

    @property
    def is_export(self) -> bool:
        return "stated_status" in self.header

    @property
    def lists_awards(self) -> bool:
        """Whether the rows are awards, which describe their tenders only in passing if at all."""
        published = [cells.key(self.header[at]) for at in self.places.get("published", ())]
        undated = "deadline" not in self.places and {*published} <= {"date", "fecha"}
        return self.kind == "awards" or (undated and bool({"supplier", "supplier_id"} & self.places.keys()))

    @property
    def kind(self) -> Kind | None:
        fields = self.places.keys()
        if {"filed", "tender_id"} <= fields:
            return "complaints"
        if any(field in ("title", "description") or TRANSLATED.fullmatch(field) for field in fields):
            return "tenders"
        return "awards" if fields & {"supplier", "supplier_id"} and fields & {"tender_id", "id", "reference"} else None

    def of(self, fields: Iterable[str]) -> list[int]:
        return [at for field in fields for at in self.places.get(field, ())]

    def unread(self) -> list[int]:
        taken = {place for places in self.places.values() for place in places}
        if self.is_export:
            taken |= {at for at, name in enumerate(self.header) if name in (*COMPUTED, "status")}
        partly = {cells.key(name) for name in self.layout.patterns}
        return [at for at, name in enumerate(self.header) if at not in taken or cells.key(name) in partly]

    def tentative(self) -> list[tuple[str, int]]:
        """Fields whose cells are kept as extra where they turn out to say something that we don't understand."""
        doubtful = () if self.layout.name else ("status", "language", *LOOKALIKES)
        return [(field, self.places[field][0]) for field in doubtful if field in self.places]

    def describe(self) -> str:
        pairs = ((field, " or ".join(self.header[place] for place in places)) for field, places in self.places.items())
        read = ", ".join(field if field == column else f"{field}={column}" for field, column in pairs)
        kept = ", ".join(filter(None, (self.header[place] for place in self.unread())))
        layout = f" in the {self.layout.name} layout" if self.layout.name else ""
        if kept and self.layout.name:
            kept = f"{len(self.unread())} columns"
        return f"{self.kind}{layout}: {read}" + (f". Kept as extra: {kept}" if kept and self.kind == "tenders" else "")


class Header(NamedTuple):
    merit: tuple[int, int]
    line: int
    cells: Sequence[Any]
    names: list[str]


HeaderFinder = Callable[[Iterable[Row], ReadOptions], Header]


def find_header(rows: Iterable[Row], options: ReadOptions) -> Header:
    """The row that names the most fields; failing that the widest, so that a message can list its names."""
    found = [Header((0, 0), 0, [], [])]
    for line, row in rows:
        if not isinstance(row, Broken):
            names = [cells.text(cell)[:200] for cell in row]
            columns = recognise(names, options)
            found.append(Header((len(columns.places), sum(map(bool, names))), line, row, names))
            if columns.kind and len(columns.places) > 3:
                break
    best = max(found, key=lambda header: header.merit)
    # One familiar word in a row of data does not make it the header.
    widest = max(found, key=lambda header: header.merit[1])
    if best.merit[0] < 2 and best.line > widest.line:
        return widest
    return next(
        header for header in found if header.merit[0] == best.merit[0] and header.merit[1] * 2 > best.merit[1] - 1
    )


def is_row(names: tuple[str, ...], options: ReadOptions) -> bool:
    """Whether an object with these keys is a tender, an award or a complaint."""
    return _is_row(names, tuple(options.columns.items()))


@lru_cache(maxsize=1024)
def _is_row(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> bool:
    return recognise(names, ReadOptions(columns=dict(chosen))).kind is not None


def recognise(header: Sequence[str], options: ReadOptions) -> Columns:
    keys = [cells.key(name) for name in header]
    layout = next((known for known in layouts() if {*map(cells.key, known.signature)} <= {*keys}), Layout())
    chosen: dict[str, list[int]] = {}
    for field, name in options.columns.items():
        matching = [at for at, key in enumerate(keys) if key == cells.key(name)]
        if not name or matching:
            chosen[_field(field)] = sorted(matching, key=lambda at: header[at] != name)[:1] if name else []
    if layout.name:
        listed = {field: [names] if isinstance(names, str) else names for field, names in layout.columns.items()}
        places = {
            field: [keys.index(key) for key in map(cells.key, names) if key in keys] for field, names in listed.items()
        }
    else:
        places = _by_name(header, chosen) | {name: [header.index(name)] for name in LOOKALIKES if name in header}
        if "stated_status" in header:  # one of our own exports
            places = {field: found for field, found in places.items() if header[found[0]] not in _PLURALS}
            places |= {name: [header.index(name)] for name in _PLURALS if name in header}
            places["status"] = [header.index("stated_status")]
    places = {field: found for field, found in (places | chosen).items() if found}
    return Columns(header, _of_one_kind(places), layout)


def check_fields(options: ReadOptions) -> None:
    for field in map(_field, options.columns):
        if field not in _vocabulary() and not TRANSLATED.fullmatch(field):
            close = get_close_matches(field, _vocabulary(), 1)
            advice = f"Did you mean {close[0]}?" if close else f"The fields are: {', '.join(_vocabulary())}."
            raise InvalidInputError(f"--map names {field!r}, which is not a field. {advice}")


def _field(name: str) -> str:
    return "award_date" if name == "date" else name


def _by_name(header: Sequence[str], chosen: dict[str, list[int]]) -> dict[str, list[int]]:
    # A leading underscore marks an exporter's own column, such as a row number.
    taken = {at for places in chosen.values() for at in places}
    free = [(at, name) for at, name in enumerate(header) if not name.startswith("_") and at not in taken]
    spelt = {cells.key(name) for _, name in free}
    claims: list[tuple[float, int, str]] = []
    for at, name in free:
        suffixed = _LANGUAGE_SUFFIX.fullmatch(name)
        if suffixed and (field := _headings().get(cells.key(suffixed[1]), ("", 0))[0]) in ("title", "description"):
            claims.append((0, at, f"{field}_{cells.language(suffixed[2])}"))
        elif heading := _headings().get(cells.key(name)) or _headings().get(cells.key(_BRACKETED.sub("", name))):
            is_person = cells.key(name) == "buyername" and spelt & {"buyeremail", "buyerphone", "buyerphonenumber"}
            claims.append(
                (1000 if is_person else heading[1] + (cells.key(name) not in _headings()) / 2, at, heading[0])
            )
    best: dict[str, int] = {}
    for _, at, field in sorted(claims):
        best.setdefault(field, at)
    if "title" in best and cells.key(header[best["title"]]) in _ANY_NAME and not _TENDER_SIGNS & best.keys():
        del best["title"]  # a list of suppliers or staff has names too
    return {field: [at] for field, at in sorted(best.items(), key=lambda pair: pair[1])}


def _of_one_kind(places: dict[str, list[int]]) -> dict[str, list[int]]:
    """Without the fields that mean nothing in this kind of table, so that their columns are kept as extra."""
    if "filed" in places and ("tender_id" in places or not {"title", "description"} & places.keys()):
        owner = places.get("tender_id") or places.get("id") or places.get("reference")
        kept = {field: at for field, at in places.items() if field in (*_COMPLAINT_FIELDS, "source")}
        return ({"tender_id": owner} if owner else {}) | kept
    awarded = bool({"supplier", "supplier_id"} & places.keys())
    idle = _COMPLAINT_FIELDS | (set() if awarded else _AWARD_FIELDS | ({"tender_id"} if "id" in places else set()))
    return {field: at for field, at in places.items() if field not in idle}


@cache
def _vocabulary() -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "columns.toml").read_text("utf-8"))


@cache
def _headings() -> dict[str, tuple[str, int]]:
    """Each heading's field, and its rank among that field's headings."""
    return {
        key: (field, rank)
        for field, names in _vocabulary().items()
        for rank, key in enumerate(map(cells.key, [field, *names.split(",")]))
        if key
    }
