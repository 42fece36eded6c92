"""Named fields, from a table's row or a JSON body, to records. A bad field raises `InvalidInputError`."""

import math
import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any, TypeVar, get_args

import msgspec

from tenderlens import codes, moments
from tenderlens.errors import InvalidInputError
from tenderlens.tender import Award, Category, Complaint, Document, Lot, Record, Status, Tender, Translation, Verdict

T = TypeVar("T")
LONGEST_ID = 500
_TEXTS = ("source", "reference", "procurement", "title", "description", "buyer", "buyer_type", "method", "notice_type")
_NESTED = {"translations": tuple[Translation, ...], "lots": tuple[Lot, ...], "documents": tuple[Document, ...]}
_DERIVED = {"keywords", "topics", "sectors", "versions", "awards"}
"""What the API adds to a tender; ignored, so that an answer or an export can be sent back in."""
_KNOWN = {*Tender.__struct_fields__, "region", "category", "category_scheme", "category_label", *_DERIVED}
_VERDICTS: dict[str, Verdict] = {"true": "upheld", "false": "rejected", "withdrawn": "withdrawn"}


def tender_from(row: Mapping[str, Any]) -> Tender:
    fields: dict[str, Any] = {name: _text(row, name) for name in _TEXTS}
    if not fields["title"] and not fields["description"]:
        raise InvalidInputError("a tender needs a title or a description")
    extra = {name: value for name, value in row.items() if name not in _KNOWN and value not in ("", None)}
    tender = Tender(
        id=_text(row, "id"),
        **fields,
        **{name: _convert(row, name, kind) for name, kind in _NESTED.items() if row.get(name)},
        language=_text(row, "language").lower(),
        url=_text(row, "url"),
        regions=_regions(row),
        categories=_categories(row),
        value=_parsed(row, "value", _amount, "an amount"),
        currency=_text(row, "currency").upper(),
        published=_parsed(row, "published", moments.moment, "a date"),
        deadline=_parsed(row, "deadline", moments.moment, "a date"),
        status=_parsed(row, "status", _status, f"one of {', '.join(get_args(Status))}"),
        bids=_parsed(row, "bids", _count, "a count"),
        items=_parsed(row, "items", _count, "a count"),
        extra=(_convert(row, "extra", dict[str, Any]) if row.get("extra") else {}) | extra,
    )
    if len(tender.id) > LONGEST_ID:
        raise InvalidInputError(f"the id is longer than {LONGEST_ID} characters")
    return tender if tender.id else msgspec.structs.replace(tender, id=_derived_id(tender))


def records_from(body: Mapping[str, Any]) -> list[Record]:
    """A tender as the API shows it, with its awards."""
    tender = tender_from(body)
    owner = {"tender_id": tender.id, "source": tender.source}
    awards = _convert(body, "awards", list[dict[str, Any]]) if body.get("awards") else []
    return [tender, *(award_from(award | owner) for award in awards)]


def award_from(row: Mapping[str, Any]) -> Award:
    return Award(
        tender_id=_required(row, "tender_id"),
        source=_text(row, "source"),
        supplier_id=_text(row, "supplier_id"),
        supplier=_text(row, "supplier"),
        date=_parsed(row, "date", moments.moment, "a date"),
        value=_parsed(row, "value", _amount, "an amount"),
        currency=_text(row, "currency").upper(),
    )


def complaint_from(row: Mapping[str, Any]) -> Complaint:
    return Complaint(
        tender_id=_required(row, "tender_id"),
        source=_text(row, "source"),
        filed=_parsed(row, "filed", moments.moment, "a date") or _required(row, "filed"),
        verdict=_parsed(row, "upheld", lambda text: _VERDICTS[text.lower()], "true, false or withdrawn"),
        decided=_parsed(row, "decided", moments.moment, "a date"),
    )


def _text(row: Mapping[str, Any], name: str) -> str:
    value = row.get(name)
    if isinstance(value, list | dict):
        raise InvalidInputError(f"{name} must be a single value")
    return "" if value is None else str(value).replace("\0", "").strip()  # PostgreSQL refuses NUL


def _required(row: Mapping[str, Any], name: str) -> str:
    if not (text := _text(row, name)):
        raise InvalidInputError(f"{name} is missing")
    return text


def _parsed(row: Mapping[str, Any], name: str, parse: Callable[[str], T], expected: str) -> T | None:
    text = _text(row, name)
    try:
        return parse(text) if text else None
    except (ValueError, KeyError, OverflowError):
        raise InvalidInputError(f"{name} {text[:80]!r} is not {expected}") from None


def _convert(row: Mapping[str, Any], name: str, kind: Any) -> Any:
    try:
        return msgspec.convert(row[name], kind)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"{name}: {error}") from None


def _amount(text: str) -> float:
    if not math.isfinite(amount := float(text)):
        raise ValueError(text)
    return amount


def _count(text: str) -> int:
    if not 0 <= (count := float(text)) < 2**31 or not count.is_integer():
        raise ValueError(text)
    return int(count)


def _status(text: str) -> Status:
    status: Status = msgspec.convert(text.lower(), Status)
    return status


def _list(row: Mapping[str, Any], name: str, separators: str) -> list[str]:
    items = (
        _convert(row, name, list[str]) if isinstance(row.get(name), list) else re.split(separators, _text(row, name))
    )
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def _regions(row: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_list(row, "region", "[,;|]") + _list(row, "regions", "[,;|]")))


def _categories(row: Mapping[str, Any]) -> tuple[Category, ...]:
    scheme, label = _text(row, "category_scheme").upper(), _text(row, "category_label")
    given = [Category(code, scheme, "" if at else label) for at, code in enumerate(_list(row, "category", "[;|]"))]
    given += _convert(row, "categories", list[Category]) if row.get("categories") else []
    found: dict[str, Category] = {}
    for category in given:
        code = codes.canonical(category.code)
        found.setdefault(code, Category(code, category.scheme.upper(), category.label))
    return tuple(found.values())


def _derived_id(tender: Tender) -> str:
    """The same for the same row, so that loading a file again adds nothing."""
    return sha256(msgspec.json.encode(tender, order="deterministic")).hexdigest()[:16]
