"""What one cell cannot tell and its column can: whether days come before months, and which mark is the decimal one."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from tenderlens.errors import SourceError
from tenderlens.sources import amounts, dates
from tenderlens.sources.options import DateOrder, DecimalMark
from tenderlens.sources.table import Broken, Table

T = TypeVar("T")
_OUTVOTED = 20
"""One spelling must be this many times as common as the other for the other to count as slips."""


class _Survey(Generic[T]):
    """What the cells of some columns prove. The table is only read for this if a cell is in doubt."""

    def __init__(self, table: Table, places: list[int], evidence: Callable[[Any], T | None], option: str) -> None:
        self._table, self._places, self._evidence, self.option = table, places, evidence, option

    def verdict(self, place: int) -> T | None:
        """The column's own, or else the one that all the others agree on."""
        counts, firsts = self._votes
        if own := counts[place].most_common():
            if len(own) > 1 and own[0][1] < _OUTVOTED * own[1][1]:
                both = " and ".join(firsts[place, reading] for reading, _ in own)
                raise SourceError(f"{self.column(place)} mixes two spellings: {both}. {self.option}")
            return own[0][0]
        others = {reading for _, reading in firsts}
        return others.pop() if len(others) == 1 else None

    def column(self, place: int) -> str:
        return f"In {self._table.name}, the column {self._table.header[place]!r}"

    @cached_property
    def _votes(self) -> tuple[dict[int, Counter[T]], dict[tuple[int, T], str]]:
        """For each column and reading, how many cells prove it, and which is the first."""
        counts = {place: Counter[T]() for place in self._places}
        firsts: dict[tuple[int, T], str] = {}
        for line, row in self._table.rows():
            if isinstance(row, Broken):
                continue
            for place in counts:
                if reading := self._evidence(row[place]):
                    counts[place][reading] += 1
                    firsts.setdefault((place, reading), f"{row[place]!r} on line {line}")
        return counts, firsts


class Conventions:
    def __init__(self, table: Table, date_places: list[int], amount_places: list[int]) -> None:
        self._dates = _Survey(
            table, date_places, dates.evidence, "Say which with --dates day-first or --dates month-first."
        )
        self._amounts = _Survey(
            table, amount_places, amounts.evidence, "Name the decimal mark with --decimal point or --decimal comma."
        )
        self._header = table.header
        self.decided: dict[str, str] = {}
        """How each column that was in doubt has been read."""

    def order(self, place: int, usual: DateOrder | None, written: str) -> DateOrder:
        """The column overrules what is `usual` for its publisher, since a spreadsheet may have respelt it."""
        # Nobody puts the month first between points.
        order = self._dates.verdict(place) or usual or ("day-first" if written[:6].count(".") == 2 else None)
        if order is None:
            raise SourceError(
                f"{self._dates.column(place)} has dates like {written!r}, and none shows whether the day or the month "
                f"comes first. {self._dates.option}"
            )
        self.decided[self._header[place]] = order
        return order

    def decimal_mark(self, place: int, written: str) -> DecimalMark:
        # Prices have no three decimals where the decimal mark is a comma, but computed figures do after a point.
        mark = self._amounts.verdict(place) or ("point" if "," in written else None)
        if mark is None:
            raise SourceError(
                f"{self._amounts.column(place)} has amounts like {written!r}, and none shows whether that point marks "
                f"thousands or decimals. {self._amounts.option}"
            )
        self.decided[self._header[place]] = f"having a decimal {mark}"
        return mark
