"""Room near the top for groups that a plain ranking would crowd out."""

from collections.abc import Iterable

import numpy as np

from tenderlens.indexer.arrays import Array


def with_turns(count: int, turns: Iterable[tuple[int, int]]) -> Array:
    """The ranks up to `count` in a new order. Each turn is a rank and the latest place that it may have."""
    order = list(range(count))
    taken = -1
    for latest, rank in sorted((latest, rank) for rank, latest in turns):
        if (place := order.index(rank)) > (target := max(latest, taken + 1)):
            order.insert(taken := target, order.pop(place))
    return np.array(order, np.int64)
