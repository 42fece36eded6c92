"""What can be asked, with its bounds and help text. HTTP, the command line and Python all go through `parse`."""

import difflib
import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from tenderlens import moments
from tenderlens.clauses import Facet
from tenderlens.errors import InvalidInputError
from tenderlens.tender import Status

LONGEST_QUERY = 1_000
DEEPEST_RESULT = 10_000
MOST_VALUES = 200

Ranker: TypeAlias = Literal["blend", "mlt", "tfidf", "lda", "topics", "semantic"]
Sort: TypeAlias = Literal["relevance", "published", "-published", "deadline", "-deadline", "value", "-value"]
Query: TypeAlias = Annotated[
    str, Meta(max_length=LONGEST_QUERY, description='Words, "a phrase", -word or a reference.')
]
Only: TypeAlias = Annotated[
    tuple[str, ...], Meta(max_length=MOST_VALUES, description="Keep tenders with any of these.")
]
Except: TypeAlias = Annotated[
    tuple[str, ...], Meta(max_length=MOST_VALUES, description="Drop tenders with any of these.")
]
Bound: TypeAlias = Annotated[str, Meta(description="A date or date-time, itself included.")]
Amount: TypeAlias = Annotated[float, Meta(ge=-1e18, le=1e18, description="An amount, itself included.")]
AsOf: TypeAlias = Annotated[str, Meta(description="A date or date-time that stands for now. What is later is hidden.")]
_MOMENTS = ("as_of", "cut", "published_from", "published_to", "deadline_from", "deadline_to")


class Request(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The parameters of one call."""


class TenderRequest(Request, frozen=True, kw_only=True):
    as_of: AsOf = ""


class Ranked(Request, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=100, description="How many results.")] = 10


class Listing(Ranked, frozen=True, kw_only=True):
    """What every list of tenders takes."""

    cursor: Annotated[str, Meta(description="The `next` of the page before.")] = ""
    status: Annotated[tuple[Literal[Status, "all"], ...], Meta(description="Statuses as of now or `as_of`.")] = ()
    as_of: AsOf = ""
    buyer: Only = ()
    region: Only = ()
    method: Only = ()
    language: Only = ()
    source: Only = ()
    category: Only = ()
    predicted_category: Only = ()
    topic: Only = ()
    sector: Only = ()
    not_buyer: Except = ()
    not_region: Except = ()
    not_method: Except = ()
    not_language: Except = ()
    not_source: Except = ()
    not_category: Except = ()
    not_predicted_category: Except = ()
    not_topic: Except = ()
    not_sector: Except = ()
    published_from: Bound = ""
    published_to: Bound = ""
    deadline_from: Bound = ""
    deadline_to: Bound = ""
    value_min: Amount | None = None
    value_max: Amount | None = None
    currency: Annotated[str, Meta(description="Only amounts in this currency.")] = ""
    fold: Annotated[bool, Meta(description="Whether versions and twins take one place.")] = True
    same_as: Annotated[str, Meta(description="List the versions and twins that this id stands for, unfolded.")] = ""


class SearchRequest(Listing, frozen=True, kw_only=True):
    q: Query = ""
    sort: Annotated[Sort, Meta(description="The order; `-` for descending.")] = "relevance"
    facets: Annotated[
        tuple[Literal[Facet, "status", "sector"], ...], Meta(description="What to count the matches by.")
    ] = ()


class SimilarRequest(Listing, frozen=True, kw_only=True):
    ranker: Annotated[Ranker, Meta(description="The blend, or one of its methods alone.")] = "blend"


class SuggestRequest(Listing, frozen=True, kw_only=True):
    q: Annotated[str, Meta(max_length=LONGEST_QUERY, description="What has been typed so far.")] = ""


R = TypeVar("R", bound=Request)


def parse(kind: type[R], given: Mapping[str, Any]) -> R:
    """Values may be text, and one value may stand for a list or the other way round. Blank means not given."""
    repeatable = repeatable_fields(kind)
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in repeatable:
            close = difflib.get_close_matches(name[:100], repeatable, 1)
            raise InvalidInputError(f"Unknown parameter `{name}`." + (f" Did you mean `{close[0]}`?" if close else ""))
        items = [item for item in (value if isinstance(value, list | tuple) else (value,)) if item not in ("", None)]
        if name in ("facets", "status"):
            items = [part.strip() for item in items for part in str(item).split(",")]
        if len(items) > 1 and not repeatable[name]:
            raise InvalidInputError(f"`{name}` may be given only once.")
        if items:
            values[name] = list(map(str, items)) if repeatable[name] else items[0]
    for name in values.keys() & _MOMENTS:
        values[name] = _moment(name, values[name])
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).rpartition(" - at `$.")
        name = re.split(r"\W", path)[0]
        raise InvalidInputError(f"Bad `{name}`: {cause or error}.{choices(kind, name)}") from None


@cache
def repeatable_fields(kind: type[Request]) -> dict[str, bool]:
    return {name: isinstance(bare(field), msgspec.inspect.VarTupleType) for name, field in fields(kind).items()}


@cache
def fields(kind: type[Request]) -> dict[str, msgspec.inspect.Field]:
    struct = msgspec.inspect.type_info(kind)
    assert isinstance(struct, msgspec.inspect.StructType)
    return {field.name: field for field in struct.fields}


def bare(field: msgspec.inspect.Field) -> msgspec.inspect.Type:
    return field.type.type if isinstance(field.type, msgspec.inspect.Metadata) else field.type


def description(field: msgspec.inspect.Field) -> str:
    options = getattr(field.type, "types", [field.type])
    return str(getattr(options[0], "extra_json_schema", {}).get("description", ""))


def choices(kind: type[Request], name: str) -> str:
    held = bare(fields(kind)[name]) if name in fields(kind) else None
    item = getattr(held, "item_type", held)
    if not isinstance(item, msgspec.inspect.LiteralType):
        return ""
    return f" Choose from: {', '.join(map(str, item.values))}."


def _moment(name: str, value: date | str) -> moments.Moment:
    # In a query string, an offset's unescaped "+" arrives as a space.
    text = re.sub(r"(:\d\d) (\d\d:?\d\d)$", r"\1+\2", str(value).strip())
    try:
        return moments.moment(text)
    except ValueError:
        raise InvalidInputError(f"Bad `{name}`: write it as 2031-06-12 or 2031-06-12T18:00:00-07:00.") from None
