"""A table's cells to the values of fields, by a parser chosen once for each column."""

import html
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any
from zoneinfo import ZoneInfo

from tenderlens.sources import amounts, cells, dates, fields
from tenderlens.sources.columns import LOOKALIKES, Columns
from tenderlens.sources.conventions import Conventions
from tenderlens.sources.fields import Fields
from tenderlens.sources.headings import TRANSLATED
from tenderlens.sources.options import DecimalMark, ReadOptions
from tenderlens.sources.table import Table

_IDS = ("id", "tender_id")
_UNIQUE = {*_IDS, "reference", "title", "description", "url", "value", "award_value"}
"""Fields whose cells seldom repeat, so that remembering how they were parsed gains nothing."""
_CURRENCIES = {"award_value": "award_currency", "value": "currency"}
_GUARD = re.compile(r"\A'(?=[-=+@\t\r\n])")
_ENTITY = re.compile(r"&#?\w+;")


class RowParser:
    def __init__(self, table: Table, columns: Columns, options: ReadOptions) -> None:
        places, layout = columns.places, columns.layout
        self._table, self._options, self._layout, self._is_export = table, options, layout, columns.is_export
        self.zone = options.zone() or (ZoneInfo(layout.timezone) if layout.timezone else None)
        self.conventions = Conventions(table, columns.of(fields.DATES), columns.of(fields.AMOUNTS))
        # A field's best column comes last, so that its value is the one that stays.
        self._plan = [(name, at, self._parser(name, at)) for name, found in places.items() for at in reversed(found)]
        self._amounts = [(name, unit) for name, unit in _CURRENCIES.items() if name in places]
        self._unread = [(_extra_name(table.header, at), at) for at in columns.unread()]
        self._tentative = [(name, table.header[at], at) for name, at in columns.tentative()]
        self._currency = options.currency.upper() or layout.currency
        self._defaults = {name: value for name in ("source", "language") if (value := getattr(layout, name))}

    def fields(self, row: Sequence[Any]) -> Fields:
        found: Fields = self._defaults.copy()
        for name, at, parse in self._plan:
            if (cell := row[at]) is not None and cell != "":
                try:
                    value = parse(cell)
                except ValueError as error:
                    raise cells.refusal(self._table.header[at], cell, error) from None
                if value is not None and value != "":
                    found[name] = value
        for name, unit in self._amounts:
            if name in found:
                found[name], written = found[name]
                found[unit] = written or found.get("currency") or self._currency
        if self._options.source:
            found["source"] = self._options.source
        unread = self._unread
        for name, heading, at in self._tentative:
            if name not in found:
                unread = [*unread, (heading, at)]
        if unread:
            kept = {name: value for name, at in unread if (value := cells.plain(row[at])) not in ("", None, [])}
            found["extra"] = found.get("extra", {}) | kept
        return found

    def _parser(self, name: str, at: int) -> cells.Parser:
        parse = self._field_parser(name, at)
        if pattern := self._layout.patterns.get(self._table.header[at]):
            parse = partial(_through, lambda text: (re.search(pattern, text) or [text])[0], parse)
        if self._is_export and self._table.from_text:  # undo the apostrophe that keeps text from being a formula
            parse = partial(_through, partial(_GUARD.sub, ""), parse)
        if self._layout.escaped:
            parse = partial(_through, partial(_ENTITY.sub, lambda entity: html.unescape(entity[0])), parse)
        if name in _UNIQUE or TRANSLATED.fullmatch(name):
            return parse
        remembered = lru_cache(maxsize=4096)(parse)
        return remembered if self._table.from_text else lambda cell: (remembered if type(cell) is str else parse)(cell)

    def _field_parser(self, name: str, at: int) -> cells.Parser:
        heading, mark = self._table.header[at], self._options.decimal
        if name in fields.DATES:
            order = self._options.dates or dates.order_in(heading)
            ask = (lambda _: order) if order else partial(self.conventions.order, at, self._layout.dates)
            return partial(dates.moment, order=ask, zone=self.zone)
        if name in fields.AMOUNTS:
            decimal_mark = (lambda _: mark) if mark else partial(self.conventions.decimal_mark, at)
            return partial(self._amount, decimal_mark, amounts.scale_in(heading), amounts.currency_in(heading))
        if name in LOOKALIKES and not self._is_export:
            return partial(fields.if_ours, name)
        if name in _IDS and not self._is_export:
            return cells.identifier
        if name == "regions":
            return lambda cell: tuple(cells.items(cell)) or None
        if name == "status":
            words = {cells.key(word): status for word, status in self._layout.statuses.items()}
            return lambda cell: words.get(cells.key(cells.text(cell))) or cells.status(cell)
        return amounts.currency if name == "currency" else fields.PARSERS.get(name, cells.text)

    def _amount(
        self, decimal_mark: Callable[[str], DecimalMark], scale: int, headed: str, cell: Any
    ) -> tuple[float, str] | None:
        value, currency = amounts.amount(cell, decimal_mark)
        if value is None or (not value and self._layout.zero_is_unstated):
            return None
        return round(value * 10**scale, 4) if scale else value, currency or headed


def _through(first: cells.Parser, then: cells.Parser, cell: Any) -> Any:
    return then(first(cell) if isinstance(cell, str) else cell)


def _extra_name(header: Sequence[str], at: int) -> str:
    """A column with no heading, or with another's, is told apart by its position."""
    return header[at] if header[at] and header.index(header[at]) == at else f"{header[at] or 'column'} {at + 1}"
