"""Tenders as the API takes and shows them: fields under their own names, with plain numbers and ISO dates."""

import math
from collections.abc import Mapping
from typing import Any, get_args

import msgspec

from tenderlens import moments
from tenderlens.procurement import published_id
from tenderlens.sources import amounts, cells, fields
from tenderlens.sources.columns import COMPUTED
from tenderlens.sources.fields import Fields
from tenderlens.tender import Award, Lot, Record, Status, Tender

_TENDER_FIELDS = {*Tender.__struct_fields__, "region", "category", "category_scheme", "category_label"}
_AWARD_FIELDS = ("supplier", "supplier_id", "currency")


def tender_from(body: Mapping[str, Any]) -> Tender:
    """Raises `InvalidInputError`, naming the field. Unknown fields are kept under `extra`."""
    given = {name: value for name, value in body.items() if name not in (*COMPUTED, "awards", "stated_status")}
    if "stated_status" in body:  # `status` is then only what was computed when the tender was shown
        given["status"] = body["stated_status"]
    found = _parsed({name: value for name, value in given.items() if name in _TENDER_FIELDS})
    unknown = {name: value for name, value in given.items() if name not in _TENDER_FIELDS and value not in ("", None)}
    return fields.tender(found | {"extra": found.get("extra", {}) | unknown})


def records_from(body: Mapping[str, Any]) -> list[Record]:
    """A tender with its awards."""
    tender = tender_from(body)
    return [
        tender,
        *awards_of(tender, _parsed({"awards": body.get("awards")}).get("awards", []), "stated_status" in body),
    ]


def awards_of(tender: Tender, bodies: list[dict[str, Any]], shown: bool) -> list[Award]:
    """A tender as `shown` by the API lists its other versions' awards too, which stay theirs."""
    own = (None, tender.id, published_id(tender.id, tender.source))
    bodies = [body for body in bodies if not shown or body.get("tender_id") in own]
    names = {"date": "award_date", "value": "award_value"} | {name: name for name in _AWARD_FIELDS}
    found = (_parsed({field: body.get(name) for name, field in names.items()}) for body in bodies)
    return [fields.award(one | {"source": tender.source}, tender.id) for one in found]


def _parsed(given: Mapping[str, Any]) -> Fields:
    found: Fields = {}
    for name, cell in given.items():
        value = None if cell is None or cell == "" else cells.parsed(name, _PARSERS.get(name, cells.text), cell)
        if value is not None and value != "":
            found[name] = value
    return found


def _moment(cell: Any) -> moments.Moment:
    try:
        return moments.moment(cells.text(cell))
    except ValueError:
        raise ValueError("a date like 2031-06-12 or 2031-06-12T18:00:00-07:00") from None


def _amount(cell: Any) -> float:
    try:
        value = float(cells.text(cell))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError("an amount")
    return value


def _status(cell: Any) -> str:
    if (status := cells.text(cell).lower()) not in get_args(Status):
        raise ValueError(f"one of {', '.join(get_args(Status))}")
    return status


def _lots(cell: Any) -> tuple[Lot, ...]:
    lots = fields.PARSERS["lots"](cell)
    return tuple(msgspec.structs.replace(lot, deadline=lot.deadline and _moment(lot.deadline)) for lot in lots)


_PARSERS: dict[str, cells.Parser] = fields.PARSERS | {
    **dict.fromkeys(fields.DATES, _moment),
    **dict.fromkeys(fields.AMOUNTS, _amount),
    "currency": amounts.currency,
    "status": _status,
    "lots": _lots,
}
