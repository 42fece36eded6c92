"""What publishers tell us: tenders, their awards and the complaints against them.

The store keeps these as JSON, so a field may be added, with a default, but not renamed or removed without a migration.
"""

from typing import Any, Literal, TypeAlias

from msgspec import Struct

from tenderlens.moments import Moment

Status: TypeAlias = Literal["open", "closed", "awarded", "cancelled", "unknown"]
Verdict: TypeAlias = Literal["upheld", "rejected", "withdrawn"]


class Fact(Struct, frozen=True, omit_defaults=True, gc=False):
    """An immutable record whose JSON leaves out what is not stated."""


class Category(Fact, frozen=True):
    code: str
    scheme: str = ""
    label: str = ""


class Translation(Fact, frozen=True):
    language: str
    title: str = ""
    description: str = ""


class Lot(Fact, frozen=True):
    id: str = ""
    title: str = ""
    description: str = ""
    categories: tuple[Category, ...] = ()
    value: float | None = None
    currency: str = ""
    deadline: Moment | None = None


class Document(Fact, frozen=True):
    url: str
    title: str = ""


class Tender(Fact, frozen=True, kw_only=True):
    """One notice. Sources give it the publisher's id; the store prefixes that only if another source has taken it."""

    id: str
    source: str = ""
    reference: str = ""
    procurement: str = ""
    """The publisher's own link between the versions of one purchase, where it gives one."""
    title: str = ""
    description: str = ""
    language: str = ""
    translations: tuple[Translation, ...] = ()
    buyer: str = ""
    buyer_type: str = ""
    regions: tuple[str, ...] = ()
    method: str = ""
    notice_type: str = ""
    categories: tuple[Category, ...] = ()
    """The main category comes first."""
    value: float | None = None
    currency: str = ""
    published: Moment | None = None
    amended: Moment | None = None
    """When the publisher last changed this notice, where it keeps its id through amendments."""
    deadline: Moment | None = None
    status: Status | None = None
    """What the source says. `Timeline` tells the status at a given moment."""
    bids: int | None = None
    items: int | None = None
    url: str = ""
    lots: tuple[Lot, ...] = ()
    documents: tuple[Document, ...] = ()
    extra: dict[str, Any] = {}
    """Columns that have no field here."""


class Award(Fact, frozen=True, kw_only=True):
    tender_id: str
    source: str = ""
    supplier_id: str = ""
    supplier: str = ""
    date: Moment | None = None
    value: float | None = None
    currency: str = ""


class Complaint(Fact, frozen=True, kw_only=True):
    tender_id: str
    source: str = ""
    filed: Moment
    verdict: Verdict | None = None
    decided: Moment | None = None


class Rejected(Fact, frozen=True):
    """A row that could not be read, kept so that someone can look at it."""

    origin: str
    line: int
    cause: str
    content: str


class Release(Fact, frozen=True):
    """An OCDS release, as JSON. The store merges it with the others of its `ocid` into a tender and its awards."""

    ocid: str
    source: str
    json: bytes
    origin: str
    line: int


class Label(Fact, frozen=True):
    """What a category code means, from a code list."""

    scheme: str
    code: str
    language: str
    text: str


class Remark(Fact, frozen=True):
    """How a file was read, for the user to check."""

    origin: str
    text: str


class OpenList(Fact, frozen=True):
    """Says that the load holds every open tender of this source, so those that have left the list are closed."""

    source: str


class Checkpoint(Fact, frozen=True):
    """Once all before it is stored, reading this address can resume from `position`."""

    location: str
    position: str


Record: TypeAlias = Tender | Award | Complaint | Release | Label | Rejected | Remark | OpenList | Checkpoint
"""What a source yields."""
