"""What vendors and buyers ask for and get back: feeds, profiles, suppliers and prices."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from tenderlens.errors import InvalidInputError
from tenderlens.moments import Moment
from tenderlens.requests import Amount, AsOf, Listing, Ranked, Request
from tenderlens.results import FacetValue

Action: TypeAlias = Literal["save", "dismiss", "open", "clear"]
Phrase: TypeAlias = Annotated[str, Meta(min_length=1, max_length=300, pattern=r"\S")]
Phrases: TypeAlias = Annotated[tuple[Phrase, ...], Meta(max_length=50)]
Cursor: TypeAlias = Annotated[str, Meta(description="The `next` of the page before.")]


class FeedRequest(Listing, frozen=True, kw_only=True):
    ranker: Annotated[
        Literal["blend", "propensity"], Meta(description="The blend, or what is new and popular with like vendors.")
    ] = "blend"


class InviteRequest(Ranked, frozen=True, kw_only=True):
    cursor: Cursor = ""
    as_of: AsOf = ""
    new_to_buyer: Annotated[
        bool | None, Meta(description="Only suppliers that have never won from this buyer, or only those that have.")
    ] = None


class PricesRequest(Request, frozen=True, kw_only=True):
    as_of: AsOf = ""
    currency: Annotated[str, Meta(description="By default the tender's own, or else the commonest.")] = ""


class DirectoryRequest(Ranked, frozen=True, kw_only=True):
    q: Annotated[str, Meta(max_length=300, description="A supplier's id, or some of its name.")] = ""
    cursor: Cursor = ""


class RecordRequest(Ranked, frozen=True, kw_only=True):
    as_of: AsOf = ""


class EvaluateRequest(Request, frozen=True, kw_only=True):
    cut: Annotated[str, Meta(description="The date to split at. By default, a fifth of the tenders come later.")] = ""
    queries: Annotated[int, Meta(ge=10, le=10_000, description="The most queries for each task.")] = 500


class Interests(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a vendor says of itself. Any one of these is enough for a feed."""

    name: Annotated[str, Meta(max_length=300, description="Only to tell profiles apart.")] = ""
    supplier: Annotated[str, Meta(max_length=700, description="The id of a past supplier, whose wins count.")] = ""
    description: Annotated[str, Meta(max_length=5_000, description="What the business does.")] = ""
    keywords: Phrases = ()
    categories: Phrases = ()
    regions: Phrases = ()
    value_min: Amount | None = None
    value_max: Amount | None = None
    currency: Annotated[str, Meta(max_length=10, description="Of the value range.")] = ""

    def __post_init__(self) -> None:
        if self.value_min is not None and self.value_max is not None and self.value_min > self.value_max:
            raise InvalidInputError("`value_min` is more than `value_max`")


class Profile(Interests, frozen=True, kw_only=True):
    id: str
    created: Moment
    calendar: str
    """The path of the iCalendar feed of its saved tenders. Whoever has it can read that, and nothing else."""


class NewProfile(Profile, frozen=True, kw_only=True):
    secret: str
    """Shown this once."""


class Feedback(Struct, frozen=True, forbid_unknown_fields=True):
    tender: Annotated[str, Meta(description="A tender's id.")]
    action: Annotated[Action, Meta(description="`clear` takes back any of the others.")]


class GivenFeedback(Feedback, frozen=True):
    at: Moment


class Contract(Struct, kw_only=True, gc=False):
    """A tender, with the date and the value of its award."""

    id: str
    title: str
    buyer: str
    date: Moment | None
    value: float | None
    currency: str


class SupplierHit(Struct, kw_only=True, gc=False):
    id: str
    title: str
    """Its name."""
    score: float
    reasons: list[str]
    wins: int


class Invitee(SupplierHit, kw_only=True, gc=False):
    new_to_buyer: bool | None
    """`None` if the tender names no buyer."""
    contracts: list[Contract]
    """Its wins that are most like the tender."""


class Prices(Struct, kw_only=True):
    """What similar tenders were awarded for. Half of them lie between `low` and `high`."""

    count: int
    currency: str
    min: float | None = None
    low: float | None = None
    median: float | None = None
    high: float | None = None
    max: float | None = None
    contracts: list[Contract] = []
    """The most similar of them."""


class Total(Struct):
    currency: str
    value: float
    awards: int


class SupplierRecord(Struct, kw_only=True):
    id: str
    name: str
    wins: int
    totals: list[Total]
    contracts: list[Contract]
    """The latest."""
    buyers: list[FacetValue]
    topics: list[FacetValue]
    competitors: list[SupplierHit]
