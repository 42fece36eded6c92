"""What can be asked about risk."""

import datetime
from typing import Annotated, Any, Literal, TypeAlias, get_args

from msgspec import Meta, Struct

from tenderlens.requests import Ranked, Request
from tenderlens.vendors import Cursor

Outcome: TypeAlias = Literal["upheld_complaint", "single_bid"]
Attribute: TypeAlias = Literal["value_band", "buyer_type", "region", "category"]
Finding: TypeAlias = Literal["no_concern", "needs_changes", "escalated"]
Algorithm: TypeAlias = Literal["blend", "extra_trees", "gradient_boosting", "logistic_regression"]
Group: TypeAlias = Literal["tender", "identity", "rates", "counts", "network", "text", "topics", "similar"]
Share: TypeAlias = Annotated[int, Meta(ge=1, le=100, description="The percentage of a day's tenders that is reviewed.")]

ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
GROUPS: tuple[Group, ...] = get_args(Group)
FINDINGS: tuple[Finding, ...] = get_args(Finding)
_BALANCE = f"Review the same share of each group under one of: {', '.join(ATTRIBUTES)}."


class Recipe(Struct, frozen=True):
    algorithm: Algorithm = "blend"
    parameters: dict[str, Any] = {}
    features: tuple[Group, ...] = GROUPS


class TrainRequest(Request, frozen=True, kw_only=True):
    as_of: Annotated[str, Meta(description="Train on what was known before this date.")] = ""
    outcome: (
        Annotated[Outcome, Meta(description="upheld_complaint or single_bid; by default, what the data has.")] | None
    ) = None
    share: Share = 10


class QueueRequest(Ranked, frozen=True, kw_only=True):
    date: Annotated[datetime.date, Meta(description="By default the latest day with tenders.")] | None = None
    balance: Annotated[Attribute, Meta(description=_BALANCE)] | None = None
    share: Share | None = None
    cursor: Cursor = ""


class ScoresRequest(Request, frozen=True, kw_only=True):
    first: datetime.date
    last: datetime.date


class VerdictsRequest(Ranked, frozen=True, kw_only=True):
    tender: Annotated[str, Meta(description="Only the verdicts on this tender.")] = ""
    cursor: Cursor = ""


class VerdictBody(Request, frozen=True, kw_only=True):
    verdict: Finding
    note: Annotated[str, Meta(max_length=10_000, description="What was found.")] = ""
    reviewer: Annotated[str, Meta(max_length=200, description="Who found it.")] = ""
