"""The features that come from a tender's own fields and from the cases before it.

A feature's name is `group:subject:measure`. Experiments choose groups, and explanations speak of subjects.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Cases, Event
from tenderlens.risk.network import Network
from tenderlens.risk.rates import HALF_YEAR, YEAR, Rates, log_lift, logit, shrunk
from tenderlens.risk.requests import Outcome
from tenderlens.risk.tally import NEVER, Tally, key_of, paired
from tenderlens.risk.yardsticks import Yardsticks

Columns: TypeAlias = Iterator[tuple[str, Array]]

_COUNTED = ("buyer", "buyer_type", "method", "category")
_PAIRS = (("buyer", "method"), ("buyer", "category"), ("buyer", "code"), ("buyer", "size"), ("category", "size"))
_SUBJECTS = {"division": "category", "code": "category"} | {f"{one}_{other}": one for one, other in _PAIRS}
_WINDOWS = {"": NEVER, "_lately": HALF_YEAR}
_COMPLAINTS: tuple[Event, ...] = ("complaint", "upheld_complaint", "withdrawn_complaint")
_RISKIEST, _RANKED_EVERY = 10, 30


class History:
    def __init__(self, cases: Cases, yardsticks: Yardsticks, outcome: Outcome) -> None:
        self.cases = cases.take(np.flatnonzero(cases.days < NEVER)) if (cases.days >= NEVER).any() else cases
        self.yardsticks, self.outcome = yardsticks, outcome
        self.network = Network(self.cases)
        self._keys = self.keys(self.cases)
        self.rates: dict[Event, Rates] = {
            event: Rates(self._keys, self.cases.days, yardsticks.ripe(self.cases, event), self.cases.first(event))
            for event in yardsticks.waits
            if event != "withdrawn_complaint"
        }

    def keys(self, cases: Cases) -> dict[str, Array]:
        keys = {field: cases.keys(field) for field in (*_COUNTED, "region", "division", "code")}
        sizes, _ = self.yardsticks.sizes(cases)
        keys |= {"size": np.nan_to_num(np.floor(sizes) + 100).astype(np.int64), "cluster": self.network.clusters(cases)}
        return keys | {f"{one}_{other}": paired(keys[one], keys[other]) * (keys[one] > 0) for one, other in _PAIRS}

    def features(self, cases: Cases, groups: Collection[str]) -> dict[str, Array]:
        """Not a number where the input is missing."""
        keys = self.keys(cases)
        columns = dict(self._own(cases, keys))
        if "rates" in groups:
            columns.update(self._rates(cases, keys))
        if "counts" in groups:
            columns.update(self._counts(cases, keys))
        if "network" in groups:
            columns.update(self.network.features(cases))
        return {name: column.astype(np.float32) for name, column in columns.items() if name.split(":")[0] in groups}

    def _own(self, cases: Cases, keys: dict[str, Array]) -> Columns:
        sizes, quantiles = self.yardsticks.sizes(cases)
        yield "tender:value:size", sizes
        yield "tender:value:quantile", quantiles
        yield "tender:value:missing", np.isnan(sizes)
        yield "tender:items:count", np.log1p(cases.numbers("items").clip(0))
        yield "tender:period:days", np.log1p(cases.numbers("days_open").clip(0))
        yield "tender:buyer_type:municipality", keys["buyer_type"] == key_of("municipality")
        for name in ("buyer", "method", "category", "buyer_method", "code"):
            _, _, total, valued, *_ = self._volumes[name].before(keys[name], cases.days, YEAR)
            usual = _where_known(keys[name], total / (valued + 1))
            yield f"tender:{_SUBJECTS.get(name, name)}:usual_size_for_{name}", usual
            yield f"tender:value:size_for_{name}", sizes - usual

    def _rates(self, cases: Cases, keys: dict[str, Array]) -> Columns:
        for event, rates in self.rates.items():
            overall = rates.overall(cases.days)
            yield f"rates:peers:{event}", logit(rates.of_peers(keys, cases.days))
            yield f"rates:method:{event}_for_size", np.log(rates.lift_of_method(keys["method"], cases.days))
            for name in sorted(keys.keys() - {"size"}):
                for suffix, window in _WINDOWS.items():
                    count, events, expected = rates.record(name, keys[name], cases.days, window)
                    prefix = f"rates:{_SUBJECTS.get(name, name)}:{name}_{event}"
                    yield f"{prefix}_rate{suffix}", _where_known(keys[name], logit(shrunk(events, count, overall)))
                    if name != "method":
                        yield f"{prefix}_lift{suffix}", _where_known(keys[name], log_lift(events, expected))
        if self.outcome in self.rates:
            used = self._risky_purchases.before(keys["buyer"], cases.days, 2 * YEAR)[0] > 0
            yield "rates:risky_categories:used", _where_known(keys["buyer"], used)

    def _counts(self, cases: Cases, keys: dict[str, Array]) -> Columns:
        for name in _COUNTED:
            for suffix, window in _WINDOWS.items():
                asked = keys[name], cases.days, window
                tenders, value, _, _, items, itemised = self._volumes[name].before(*asked)
                bids, counted = self._bids[name].before(*asked)
                found = {"tenders": tenders, "value": value}
                found |= {"items": items / np.maximum(itemised, 1), "bidders": bids / np.maximum(counted, 1)}
                for event in _COMPLAINTS:
                    found[f"{event}s"], found[f"tenders_with_{event}"] = self._complaints[name, event].before(*asked)
                for measure, column in found.items():
                    yield f"counts:{name}:{measure}{suffix}", _where_known(keys[name], np.log1p(column))

    @cached_property
    def _volumes(self) -> dict[str, Tally]:
        (sizes, _), items = self.yardsticks.sizes(self.cases), self.cases.numbers("items").clip(0, 1e6)
        amounts = np.ones(len(sizes)), np.exp(sizes), sizes, ~np.isnan(sizes), items, ~np.isnan(items)
        return {
            name: Tally.of(self._keys[name], self.cases.days, *amounts) for name in (*_COUNTED, "buyer_method", "code")
        }

    @cached_property
    def _bids(self) -> dict[str, Tally]:
        bids, days = self.cases.numbers("bids").clip(0, 1e6), self.yardsticks.ripe(self.cases, "single_bid")
        return {name: Tally.of(self._keys[name], days, bids, np.ones(len(bids))) for name in _COUNTED}

    @cached_property
    def _complaints(self) -> dict[tuple[str, Event], Tally]:
        tallies = {}
        for event in _COMPLAINTS:
            found = [
                (place, day, nth == 0)
                for place in np.flatnonzero(self.cases.first(event) < NEVER).tolist()
                for nth, day in enumerate(sorted(self.cases.rows[place].days_of(event)))
            ]
            places, days, first = np.array(found, np.int64).reshape(-1, 3).T
            for name in _COUNTED:
                tallies[name, event] = Tally.of(self._keys[name][places], days, np.ones(len(days)), first)
        return tallies

    @cached_property
    def _risky_purchases(self) -> Tally:
        """By buyer: tenders in one of the categories that were riskiest at the time."""
        rates, categories = self.rates[self.outcome], self._keys["category"]
        named, risky = np.unique(categories[categories > 0]), np.zeros(len(categories), bool)
        periods = self.cases.days // _RANKED_EVERY * _RANKED_EVERY
        for period in np.unique(periods):
            days = np.full(len(named), period)
            count, events, _ = rates.record("category", named, days)
            ranked = np.argsort(-shrunk(events, count, rates.overall(days[:1])), kind="stable")
            riskiest = named[ranked[events[ranked] > 0][:_RISKIEST]]
            risky[periods == period] = np.isin(categories[periods == period], riskiest)
        return Tally.of(self._keys["buyer"], self.cases.days, risky)


def _where_known(keys: Array, column: Array) -> Array:
    return np.where(keys > 0, column, np.nan)
