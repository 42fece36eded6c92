"""Any table's rows to tenders, awards or complaints. A row that cannot be read is rejected alone."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import structs

from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.procurement import AWARD_LISTING, published_id
from tenderlens.sources import amounts, bodies, cells, dates, fields
from tenderlens.sources.columns import LOOKALIKES, TRANSLATED, Columns
from tenderlens.sources.conventions import Conventions
from tenderlens.sources.fields import Fields
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Table
from tenderlens.tender import Record, Rejected, Remark, Tender, Translation

KEPT_CONTENT = 100_000
"""How much of a rejected row is kept, in characters."""
_UNIQUE = {"id", "tender_id", "reference", "title", "description", "url", "value", "award_value"}
"""Fields whose cells seldom repeat, so that remembering how they were parsed gains nothing."""
_TOTALS = {"total", "totals", "grand total", "total général", "total general", "totaux", "subtotal"}
_GUARD = re.compile(r"\A'(?=[-=+@\t\r\n])")
_ENTITY = re.compile(r"&#?\w+;")


def records(table: Table, columns: Columns, options: ReadOptions, downloaded: bool = False) -> Iterator[Record]:
    reader = _RowReader(table, columns, options)
    yield Remark(table.name, columns.describe())
    found = reader.records(downloaded)
    yield from _languages_joined(found) if columns.layout.row_per_language else found
    for column, reading in reader.conventions.decided.items():
        yield Remark(table.name, f"the column {column!r} was read as {reading}")


class _RowReader:
    def __init__(self, table: Table, columns: Columns, options: ReadOptions) -> None:
        self._table, self._options, self._layout, self._kind = table, options, columns.layout, columns.kind
        places, layout = columns.places, columns.layout
        self._is_export = columns.is_export
        self._zone = options.zone() or (ZoneInfo(layout.timezone) if layout.timezone else None)
        self.conventions = Conventions(
            table, *([at for name in names for at in places.get(name, ())] for names in (fields.DATES, fields.AMOUNTS))
        )
        # A field's best column comes last, so that its value is the one that stays.
        self._plan = [(name, at, self._parser(name, at)) for name, found in places.items() for at in reversed(found)]
        self._unread = [(_extra_name(table.header, at), at) for at in columns.unread()]
        self._tentative = [(name, table.header[at], at) for name, at in columns.tentative()]
        self._translated = any(TRANSLATED.fullmatch(name) for name in places)
        self._listing = columns.lists_awards
        self._currency = options.currency.upper() or layout.currency
        self._defaults = {name: value for name in ("source", "language") if (value := getattr(layout, name))}

    def records(self, downloaded: bool) -> Iterator[Record]:
        name = self._table.name
        row: Sequence[Any] | Broken = ()
        for line, row in self._table.rows():
            if isinstance(row, Broken):
                yield Rejected(name, line, row.cause, row.content[:KEPT_CONTENT])
                continue
            try:
                yield from self._built(self._fields(row))
            except InvalidInputError as error:
                content = " | ".join("" if cell is None else str(cell) for cell in row)
                if content.strip("| "):
                    yield Rejected(name, line, str(error), content[:KEPT_CONTENT])
        if downloaded and isinstance(row, Broken):
            raise SourceError(f"{name} is cut short: in its last row, {row.cause}.")

    def _fields(self, row: Sequence[Any]) -> Fields:
        found: Fields = self._defaults.copy()
        for name, at, parse in self._plan:
            if (cell := row[at]) is not None and cell != "":
                try:
                    value = parse(cell)
                except ValueError as error:
                    raise cells.refusal(self._table.header[at], cell, error) from None
                if value is not None and value != "":
                    found[name] = value
        for name, unit in (("award_value", "award_currency"), ("value", "currency")):
            if name in found:
                found[name], written = found[name]
                found[unit] = written or found.get("currency") or self._currency
        if self._options.source:
            found["source"] = self._options.source
        if self._unread or self._tentative:
            unread = self._unread + [(heading, at) for name, heading, at in self._tentative if name not in found]
            kept = {name: value for name, at in unread if (value := cells.plain(row[at])) not in ("", None, [])}
            found["extra"] = found.get("extra", {}) | kept
        return found

    def _built(self, found: Fields) -> list[Record]:
        if self._kind == "complaints":
            return [fields.complaint(found)]
        if "tender_id" in found and (self._listing or "id" not in found):
            found["id"] = found.pop("tender_id")
        if self._translated:
            fields.gather_texts(found)
        awarded = "supplier" in found or "supplier_id" in found
        if self._listing:
            awarded = awarded or "award_value" in found or "award_date" in found  # the supplier may be withheld
            for own, general in (("award_date", "published"), ("award_value", "value")):
                if stated := [found[name] for name in (own, general) if name in found]:
                    found[own], found[general] = stated[0], stated[-1]
            found["currency"] = found.get("currency") or found.get("award_currency", "")
            if awarded:
                found["notice_type"] = AWARD_LISTING
        if self._kind == "awards" or (self._listing and awarded and not {"title", "description", "texts"} & {*found}):
            return [fields.award(found, found.get("id") or found.get("reference"))]
        tender = self._tender(found)
        if "awards" in found:
            return [tender, *bodies.awards_of(tender, found["awards"], self._is_export)]
        return [tender, *(fields.award(one, tender.id) for one in self._winners(found))] if awarded else [tender]

    def _tender(self, found: Fields) -> Tender:
        label = found.get("id") or found.get("title", "")
        if len(label) < 16 and label.casefold().rstrip(": ") in _TOTALS and "buyer" not in found:
            raise InvalidInputError("this is a row of totals")
        if "deadline_time" in found and "deadline" in found:
            try:
                found["deadline"] = dates.at_time(found["deadline"], found["deadline_time"], self._zone)
            except ValueError:
                raise InvalidInputError(f"the closing time {found['deadline_time'][:80]!r} is not a time") from None
        if self._is_export and "id" in found:
            found["id"] = published_id(found["id"], found.get("source", ""))
        if self._layout.dated_id and "id" in found and "published" in found:
            found["id"] += "-" + found["published"][:10].replace("-", "")
        return fields.tender(found)

    def _winners(self, found: Fields) -> list[Fields]:
        packed = re.finditer(self._layout.suppliers, found.get("supplier", "")) if self._layout.suppliers else ()
        named = [
            {name: (cells.stated(part) or "").strip(" ,") for name, part in one.groupdict().items()} for one in packed
        ]
        return [found | dict(one) for one in dict.fromkeys(tuple(one.items()) for one in named)] or [found]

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
        return lambda cell: remembered(cell) if type(cell) is str else parse(cell)

    def _field_parser(self, name: str, at: int) -> cells.Parser:
        heading, mark = self._table.header[at], self._options.decimal
        if name in fields.DATES:
            order = self._options.dates or dates.order_in(heading)
            ask = (lambda _: order) if order else partial(self.conventions.order, at, self._layout.dates)
            return partial(dates.moment, order=ask, zone=self._zone)
        if name in fields.AMOUNTS:
            decimal_mark = (lambda _: mark) if mark else partial(self.conventions.decimal_mark, at)
            return partial(self._amount, decimal_mark, amounts.scale_in(heading), amounts.currency_in(heading))
        if name in LOOKALIKES and not self._is_export:
            return partial(fields.if_ours, name)
        if name == "regions":
            return lambda cell: tuple(cells.items(cell)) or None
        if name == "status":
            words = {cells.key(word): status for word, status in self._layout.statuses.items()}
            return lambda cell: words.get(cells.key(cells.text(cell))) or cells.status(cell)
        return amounts.currency if name == "currency" else fields.PARSERS.get(name, cells.text)

    def _amount(self, decimal_mark: Any, scale: int, headed: str, cell: Any) -> tuple[float, str] | None:
        value, currency = amounts.amount(cell, decimal_mark)
        if value is None or (not value and self._layout.zero_is_unstated):
            return None
        return round(value * 10**scale, 4) if scale else value, currency or headed


def _through(first: cells.Parser, then: cells.Parser, cell: Any) -> Any:
    return then(first(cell) if isinstance(cell, str) else cell)


def _extra_name(header: Sequence[str], at: int) -> str:
    """A column with no heading, or with another's, is told apart by its position."""
    return header[at] if header[at] and header.index(header[at]) == at else f"{header[at] or 'column'} {at + 1}"


def _languages_joined(found: Iterator[Record]) -> Iterator[Record]:
    """One tender from its English and its French row, however far apart they are."""
    waiting: dict[str, Tender] = {}
    for record in found:
        if not isinstance(record, Tender):
            yield record
        elif (other := waiting.pop(record.id, None)) and other.language != record.language:
            main, second = sorted((other, record), key=lambda tender: tender.language != "en")
            yield structs.replace(main, translations=(Translation(second.language, second.title, second.description),))
        else:
            waiting[record.id] = record
    yield from waiting.values()
