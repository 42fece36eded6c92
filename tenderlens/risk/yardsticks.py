"""What a model measures against: usual values, and how long outcomes take to show."""

from typing import Self, get_args

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Cases, Event
from tenderlens.risk.tally import NEVER, key_of

_QUANTILES = np.linspace(0, 1, 101)
_WIDEST = 12
"""Values count as at most this many natural logarithms from the median."""


class Yardsticks(Struct, frozen=True):
    values: dict[str, list[float]]
    """The percentiles of the logarithms of values, by currency."""
    waits: dict[Event, int]
    """The median days from publication to each event that the data has."""

    @classmethod
    def of(cls, cases: Cases, as_of: int) -> Self:
        logs, currencies = np.log(cases.numbers("value")), cases.keys("currency")
        known = (cases.days < as_of) & ~np.isnan(logs)
        names = sorted({case.currency for case in cases.take(np.flatnonzero(known)).rows})
        values = {name: np.quantile(logs[known & (currencies == key_of(name))], _QUANTILES).tolist() for name in names}
        waits = {event: (cases.first(event) - cases.days)[cases.first(event) < as_of] for event in get_args(Event)}
        return cls(values, {event: int(np.median(days)) for event, days in waits.items() if len(days)})

    def sizes(self, cases: Cases) -> tuple[Array, Array]:
        """Each value against others in its currency: the logarithm of its ratio to the median, and its quantile.

        Where only one currency is known, a value that names none is taken to be in it.
        """
        logs, currencies = np.log(cases.numbers("value")), cases.keys("currency")
        sizes, quantiles = np.full((2, len(cases)), np.nan)
        for name, percentiles in self.values.items():
            own = (currencies == key_of(name)) | ((currencies == 0) & (len(self.values) == 1))
            sizes[own] = np.clip(logs[own] - percentiles[50], -_WIDEST, _WIDEST)
            quantiles[own] = np.interp(logs[own], percentiles, _QUANTILES)
        return sizes, np.where(np.isnan(sizes), np.nan, quantiles)

    def ripe(self, cases: Cases, event: Event) -> Array:
        """The day from which each case counts among those that the event could have happened to."""
        if event == "single_bid":
            return cases.numbers("bids_day").astype(np.int64)
        return np.minimum(np.minimum(cases.days + self.waits[event], cases.first(event)), NEVER)
