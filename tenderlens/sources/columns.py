"""Which column holds which field, and so what a table is a table of."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from tenderlens.sources import cells, headings
from tenderlens.sources.headings import TRANSLATED
from tenderlens.sources.layout import Layout, layouts
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Row

Kind: TypeAlias = Literal["tenders", "awards", "complaints"]
Places: TypeAlias = dict[str, list[int]]
"""The columns of each field, best first."""

LOOKALIKES = ("translations", "lots", "documents", "extra", "awards")
"""Our own structures. Another table's column of the same name may hold something else."""
COMPUTED = ("keywords", "topics", "sectors", "versions")
"""What the API adds to a tender; ignored, so that an answer or an export can be sent back in."""
_EXPORTED = "stated_status"
"""The heading by which one of our own exports is known."""
_CODE_LISTS = ("code", "codigo")
_PLURALS = ("categories", "regions")
_AWARD_FIELDS = {"supplier", "supplier_id", "award_date", "award_value"}
_COMPLAINT_FIELDS = {"filed", "upheld", "decided"}


class Columns(Struct, frozen=True):
    header: Sequence[str]
    places: Places
    layout: Layout

    @property
    def is_export(self) -> bool:
        return _EXPORTED in self.header

    @property
    def lists_awards(self) -> bool:
        """Whether the rows are awards, which describe their tenders only in passing if at all."""
        published = {cells.key(self.header[at]) for at in self.of(["published"])}
        undated = "deadline" not in self.places and published <= {"date", "fecha"}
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
            known = len(columns.places) + any(cells.key(name) in _CODE_LISTS for name in names)
            found.append(Header((known, sum(map(bool, names))), line, row, names))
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
    chosen: Places = {}
    for field, name in options.columns.items():
        matching = [at for at, key in enumerate(keys) if name and key == cells.key(name)]
        if matching or not name:
            chosen[headings.field_named(field)] = sorted(matching, key=lambda at: header[at] != name)[:1]
    places = _of_layout(keys, layout) if layout.name else _of_any_table(header, chosen)
    return Columns(header, _of_one_kind({field: found for field, found in (places | chosen).items() if found}), layout)


def _of_layout(keys: list[str], layout: Layout) -> Places:
    listed = {field: [names] if isinstance(names, str) else names for field, names in layout.columns.items()}
    return {field: [keys.index(key) for key in map(cells.key, names) if key in keys] for field, names in listed.items()}


def _of_any_table(header: Sequence[str], chosen: Places) -> Places:
    taken = {at for found in chosen.values() for at in found}
    places = headings.places(header, taken) | {name: header.index(name) for name in LOOKALIKES if name in header}
    if _EXPORTED in header:
        places = {field: at for field, at in places.items() if header[at] not in _PLURALS}
        places |= {name: header.index(name) for name in _PLURALS if name in header}
        places["status"] = header.index(_EXPORTED)
    return {field: [at] for field, at in places.items()}


def _of_one_kind(places: Places) -> Places:
    """Without the fields that mean nothing in this kind of table, so that their columns are kept as extra."""
    if "filed" in places and ("tender_id" in places or not {"title", "description"} & places.keys()):
        owner = places.get("tender_id") or places.get("id") or places.get("reference")
        kept = {field: at for field, at in places.items() if field in (*_COMPLAINT_FIELDS, "source")}
        return ({"tender_id": owner} if owner else {}) | kept
    awarded = bool({"supplier", "supplier_id"} & places.keys())
    idle = _COMPLAINT_FIELDS | (set() if awarded else _AWARD_FIELDS | ({"tender_id"} if "id" in places else set()))
    return {field: at for field, at in places.items() if field not in idle}
