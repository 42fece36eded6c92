"""How long work reports on itself, without knowing who is watching."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with the name of a step, how much of it is done, and its total where that is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """Nobody is watching."""
