"""What comes back: one shape for every ranked list."""

from typing import Generic, TypeVar

from msgspec import Struct

from tenderlens.moments import Moment
from tenderlens.tender import Status

T = TypeVar("T")


class Hit(Struct, kw_only=True, gc=False):
    id: str
    title: str
    score: float = 0
    reasons: list[str] = []
    snippet: str = ""
    """HTML: escaped text, with `<mark>` around what a search matched."""
    folded: int = 0
    """How many other versions and twins this hit stands for. `same_as` lists them."""
    status: Status = "unknown"
    reference: str
    buyer: str
    region: str
    method: str
    category: str
    category_label: str
    value: float | None
    currency: str
    published: Moment | None
    deadline: Moment | None
    language: str
    source: str
    url: str


class FacetValue(Struct, gc=False):
    value: str
    label: str
    count: int


class Completion(Struct, gc=False):
    id: str
    title: str
    """Both are the completed query."""
    score: float
    reasons: list[str] = []


class Page(Struct, Generic[T], kw_only=True, omit_defaults=True):
    total: int
    next: str | None
    results: list[T]
    facets: dict[str, list[FacetValue]] | None = None
    corrected: str | None = None
    """The query with its misspelt words put right, where those were searched for too."""
