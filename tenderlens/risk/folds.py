"""Temporal folds: train on the past, leave a gap for outcomes to show, and test on what follows."""

from datetime import date
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from tenderlens import moments
from tenderlens.errors import InvalidInputError
from tenderlens.risk.cases import date_of
from tenderlens.risk.tally import NEVER

MOST_FOLDS = 500
Days: TypeAlias = Annotated[int, Meta(ge=1, le=36_500)]


class Fold(Struct, frozen=True):
    """Training runs from `first` to the eve of `as_of - gap`, and the test from `as_of` to the eve of `end`."""

    first: int
    gap: int
    as_of: int
    end: int


class Validation(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    as_of_date: date
    train_lag: Days | Literal["all"] = "all"
    test_lag: Days = 90
    aod_lag: Days | None = None
    blind_gap: Annotated[int, Meta(ge=0, le=36_500)] | None = None
    number_of_folds: Annotated[int, Meta(ge=1, le=MOST_FOLDS)] | None = None
    test_date_limit: date | None = None

    def fold(self, as_of: int, usual_gap: int) -> Fold:
        gap = usual_gap if self.blind_gap is None else self.blind_gap
        return Fold(
            -NEVER if self.train_lag == "all" else as_of - gap - self.train_lag, gap, as_of, as_of + self.test_lag
        )

    def folds(self, usual_gap: int, last_day: int) -> list[Fold]:
        """Those whose test ends by the limit and by `last_day`, the last on which outcomes are known."""
        limit = min(last_day, moments.day(str(self.test_date_limit or date.max)))
        starts = range(moments.day(str(self.as_of_date)), limit - self.test_lag + 2, self.aod_lag or self.test_lag)
        if not starts:
            raise InvalidInputError(
                f"No complete fold fits: a test of {self.test_lag} days from {self.as_of_date} would end after "
                f"{date_of(limit)}. Choose an earlier `as_of_date` or a shorter `test_lag`."
            )
        if len(starts := starts[: self.number_of_folds]) > MOST_FOLDS:
            raise InvalidInputError(f"That makes {len(starts)} folds, and {MOST_FOLDS} is the most. Raise `aod_lag`.")
        return [self.fold(as_of, usual_gap) for as_of in starts]
