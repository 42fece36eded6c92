"""Conditions on tenders in a form that every engine and the vector search can run. `filters` writes them."""

from typing import Literal, TypeAlias, get_args

from msgspec import Struct

Facet: TypeAlias = Literal[
    "buyer", "region", "method", "language", "source", "category", "predicted_category", "topic", "currency"
]
Tag: TypeAlias = Facet | Literal["state", "family"]
"""`state` holds a tender's lapse and outcome, and whether it is superseded, names no region or has a category;
`family` its procurement and twins."""
Measure: TypeAlias = Literal[
    "published", "published_day", "deadline", "deadline_day", "value", "lapses_at", "decided_at", "superseded_at"
]
FACETS: tuple[Facet, ...] = get_args(Facet)
CODE_FACETS: tuple[Facet, ...] = ("category", "predicted_category")
MODELLED_FACETS: tuple[Facet, ...] = ("topic", "predicted_category")
"""A tender has no value for these until there are models."""
TAGS: tuple[Tag, ...] = (*FACETS, "state", "family")
MEASURES: tuple[Measure, ...] = get_args(Measure)
SUPERSEDED, UNPLACED, CODED = "superseded", "no region", "coded"


class Has(Struct, frozen=True):
    """The tender has one of these keys under the tag."""

    tag: Tag
    keys: tuple[str, ...]


class Between(Struct, frozen=True):
    """The measure is stated and within these bounds, both included. At least one is given."""

    measure: Measure
    low: float | None = None
    high: float | None = None


class Among(Struct, frozen=True):
    numbers: tuple[int, ...]


class Mentions(Struct, frozen=True):
    """The text has all the lemmas of one of the sets, or one of the phrases as written but for case and accents."""

    lemmas: tuple[tuple[str, ...], ...]
    phrases: tuple[tuple[str, ...], ...]


class Not(Struct, frozen=True):
    clause: "Clause"


class AllOf(Struct, frozen=True):
    clauses: tuple["Clause", ...] = ()


class AnyOf(Struct, frozen=True):
    clauses: tuple["Clause", ...]


Clause: TypeAlias = Has | Between | Among | Mentions | Not | AllOf | AnyOf
EVERYTHING = AllOf()
