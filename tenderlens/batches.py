"""Working through many records a batch at a time."""

import gc
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def collect_rarely() -> None:
    """For processes of our own. Python would spend a sixth of a load seeking cycles in records that have none."""
    gc.set_threshold(20_000)
