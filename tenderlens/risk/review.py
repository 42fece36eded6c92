"""The order in which a day's tenders are reviewed, and the groups that it can be fair to."""

from collections.abc import Sequence

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Cases
from tenderlens.risk.requests import Attribute
from tenderlens.risk.tally import key_of
from tenderlens.risk.yardsticks import Yardsticks

NOT_STATED = "not stated"
VALUE_BANDS = ("lowest quarter", "second quarter", "third quarter", "highest quarter", NOT_STATED)


def quota(tenders: Array | int, share: int) -> Array:
    """How many of a day's tenders are reviewed: `share` per cent, rounded down, and at least one."""
    reviewed: Array = np.maximum(1, tenders * share // 100)
    return reviewed


def groups_of(cases: Cases, attribute: Attribute, yardsticks: Yardsticks) -> list[str]:
    if attribute == "value_band":
        bands = np.nan_to_num((yardsticks.sizes(cases)[1] * 4).clip(max=3), nan=4)
        return [VALUE_BANDS[int(band)] for band in bands]
    return [getattr(case, "division" if attribute == "category" else attribute) or NOT_STATED for case in cases.rows]


def places(ids: Sequence[str], days: Array, scores: Array, groups: Sequence[str] | None = None) -> Array:
    """Each tender's place in its day's queue, from 0. Lots drawn from the ids break ties.

    With `groups`, each group's tenders are spread evenly along the queue, riskiest first, so that any top share takes
    that share of each. Where a group starts is drawn by lot each day, or a small one would never be reached.
    """
    lots = np.array([key_of(id) for id in ids])
    if groups is None:
        return _ranks(days, -scores, lots)
    cells = np.array([key_of(f"{day} {group}") for day, group in zip(days.tolist(), groups, strict=True)])
    spread = (_ranks(cells, -scores, lots) + cells % 1_000 / 1_000) / sizes(cells)
    return _ranks(days, spread, lots)


def sizes(keys: Array) -> Array:
    """For each key, how many are equal to it."""
    _, place, counts = np.unique(keys, return_inverse=True, return_counts=True)
    found: Array = counts[place]
    return found


def _ranks(within: Array, by: Array, ties: Array) -> Array:
    order = np.lexsort((ties, by, within))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - within[order].searchsorted(within[order])
    return ranks
