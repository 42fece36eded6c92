"""Any table's rows to tenders, awards or complaints. A row that cannot be read is rejected alone."""

import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from typing import Any

from msgspec import structs

from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.procurement import AWARD_LISTING, published_id
from tenderlens.sources import bodies, cells, dates, fields
from tenderlens.sources.columns import Columns
from tenderlens.sources.fields import Fields
from tenderlens.sources.headings import TRANSLATED
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.parsing import RowParser
from tenderlens.sources.table import Broken, Table
from tenderlens.tender import Record, Remark, Tender, Translation

_TOTALS = {
    "total",
    "totals",
    "grand total",
    "total général",
    "total general",
    "totaux",
    "subtotal",
    "summe",
    "gesamt",
    "totale",
    "totaal",
}


def records(table: Table, columns: Columns, options: ReadOptions, downloaded: bool = False) -> Iterator[Record]:
    parser = RowParser(table, columns, options)
    yield Remark(table.name, columns.describe())
    found = _records(table, parser, _Builder(columns, parser.zone), downloaded)
    yield from _languages_joined(found) if columns.layout.row_per_language else found
    for column, reading in parser.conventions.decided.items():
        yield Remark(table.name, f"the column {column!r} was read as {reading}")


def _records(table: Table, parser: RowParser, builder: "_Builder", downloaded: bool) -> Iterator[Record]:
    row: Sequence[Any] | Broken = ()
    for line, row in table.rows():
        if isinstance(row, Broken):
            yield row.rejected(table.name, line)
            continue
        try:
            yield from builder.records(parser.fields(row))
        except InvalidInputError as error:
            content = " | ".join("" if cell is None else str(cell) for cell in row)
            if content.strip("| "):
                yield Broken(str(error), content).rejected(table.name, line)
    if downloaded and isinstance(row, Broken):
        raise SourceError(f"{table.name} is cut short: in its last row, {row.cause}.")


class _Builder:
    """A row's fields to what they tell of: a tender with any winners, an award or a complaint."""

    def __init__(self, columns: Columns, zone: tzinfo | None) -> None:
        self._layout, self._kind, self._zone = columns.layout, columns.kind, zone
        self._is_export, self._listing = columns.is_export, columns.lists_awards
        self._translated = any(map(TRANSLATED.fullmatch, columns.places))

    def records(self, found: Fields) -> list[Record]:
        label = found.get("id") or found.get("tender_id") or found.get("title") or found.get("reference", "")
        if len(label) < 16 and label.casefold().rstrip(": ") in _TOTALS and "buyer" not in found:
            raise InvalidInputError("this is a row of totals")
        if self._kind == "complaints":
            return [fields.complaint(found)]
        if "tender_id" in found and (self._listing or "id" not in found):
            found["id"] = found.pop("tender_id")
        if self._translated:
            fields.gather_texts(found)
        awarded = "supplier" in found or "supplier_id" in found
        if self._listing:
            awarded = awarded or "award_value" in found or "award_date" in found  # the supplier may be withheld
            _share_with_award(found)
            if awarded:
                found["notice_type"] = AWARD_LISTING
        if self._kind == "awards" or (self._listing and awarded and not {"title", "description", "texts"} & {*found}):
            return [fields.award(found, found.get("id") or found.get("reference"))]
        tender = self._tender(found)
        if "awards" in found:
            return [tender, *bodies.awards_of(tender, found["awards"], self._is_export)]
        return [tender, *(fields.award(one, tender.id) for one in self._winners(found))] if awarded else [tender]

    def _tender(self, found: Fields) -> Tender:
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


def _share_with_award(found: Fields) -> None:
    """In a list of awards, one date or value stands for both the tender's and the award's."""
    for own, general in (("award_date", "published"), ("award_value", "value")):
        if stated := [found[name] for name in (own, general) if name in found]:
            found[own], found[general] = stated[0], stated[-1]
    found["currency"] = found.get("currency") or found.get("award_currency", "")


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
