"""Room near the top for groups that a plain ranking would crowd out."""

from collections.abc import Iterable

import numpy as np

from tenderlens.indexer.arrays import Array

_TURNS = 3


def each_in_turn(groups: Array) -> Array:
    """Given each ranked item's group, or -1: an order in which the best few of every group come early."""
    every = ((groups == group).nonzero()[0][:_TURNS].tolist() for group in range(groups.max(initial=-1) + 1))
    ranks = sorted(filter(None, every))
    span = max(4 * len(ranks), 8)
    turns = [
        (rank, turn * span + min(2 * place, place + 4))
        for place, own in enumerate(ranks)
        for turn, rank in enumerate(own)
    ]
    return with_turns(len(groups), turns)


def with_turns(count: int, turns: Iterable[tuple[int, int]]) -> Array:
    """The ranks up to `count` in a new order. Each turn is a rank and the latest place that it may have."""
    order = list(range(count))
    taken = -1
    for latest, rank in sorted((latest, rank) for rank, latest in turns):
        if (place := order.index(rank)) > (target := max(latest, taken + 1)):
            order.insert(taken := target, order.pop(place))
    return np.array(order, np.int64)
