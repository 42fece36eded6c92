"""Amounts of money as people write them: `1,234.5`, `1 234,5 €`, `$ 2.4m`, `12,34,567`."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeAlias

from tenderlens.sources import cells
from tenderlens.sources.options import DecimalMark

Money: TypeAlias = tuple[float | None, str]
"""An amount and its currency."""
UNSTATED: Money = (None, "")

COMMON_CODES = "eur|gbp|usd|cad|aud|inr|mxn|chf"
"""Currencies that are known for what they are even in lower case."""
_SIGNS = {
    "€": "EUR",
    "euro": "EUR",
    "euros": "EUR",
    "£": "GBP",
    "₹": "INR",
    "rs": "INR",
    "₡": "CRC",
    "₴": "UAH",
    "us$": "USD",
    "$us": "USD",
    "c$": "CAD",
    "ca$": "CAD",
    "$ca": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nz$": "NZD",
    "r$": "BRL",
    "mx$": "MXN",
    "zł": "PLN",
    "$": "",
    "¥": "",  # a bare $ or ¥ is several countries'
}
_SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands", "mil", "miles", "milliers"), 3),
    "lakh": 5,
    "lakhs": 5,
    "crore": 7,
    "crores": 7,
    **dict.fromkeys(("m", "mn", "million", "millions", "millón", "millones"), 6),
    **dict.fromkeys(("bn", "billion", "md", "milliard", "milliards"), 9),
}
_TAX = re.compile(r"\(?\b(?:HT|TTC|(?:ex|inc)\w*\.? (?:VAT|GST|tax)|(?:sin|con) IVA)\b\)?", re.IGNORECASE)
_RATE = re.compile(r"\d.*(?:/| per | par | por )\s*[^\W\d]")
_RANGE = re.compile(r"(?<=[\w€£$])\s*(?:(?<![eE])[-–]| to | à | a )\s*(?=\D{0,4}\d)")
_PARTS = re.compile(
    r"(?P<before>[^\d.,]*(?:(?<=Rs)\.\s*)?)(?P<number>[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)(?P<after>\D*)"
)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = r"(?:{}\d+)?(?:[eE][-+]?\d+)?"
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (r"\.", ","), "comma": (",", ".")}
_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{2,3}})*[{group}'’ ]\d{{3}}){_FRACTION.format(sign)}")
    for mark, (sign, group) in _MARKS.items()
}


def amount(cell: Any, decimal_mark: Callable[[str], DecimalMark]) -> Money:
    """The amount and any currency written with it. `decimal_mark` is asked only about the likes of `1.234`."""
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        return None if cell != cell else _finite(Decimal(cell)), ""
    written = cells.text(cell)
    whole, _, fraction = written.partition(".")
    if whole.isdecimal() and len(fraction) < 3 and fraction.isdecimal() and len(whole) < 19:
        return float(written), ""
    if cells.stated(written) is None or written.casefold() == "na" or _RATE.search(written):
        return None, ""  # a price for each tonne or hour is no total
    *lower, upper = _RANGE.split(_TAX.sub("", unicodedata.normalize("NFKC", written)).strip())
    if len(written) > 100 or len(lower) > 1 or not (parts := _PARTS.fullmatch(upper)):
        raise ValueError("an amount")
    number, marks = parts["number"], _marks(parts["number"])
    if not marks:
        raise ValueError("an amount")
    mark = decimal_mark(number) if _EITHER.fullmatch(number) else marks[0]
    value = Decimal(re.sub("[,'’ ]", "", number) if mark == "point" else re.sub("[.'’ ]", "", number).replace(",", "."))
    around = f"{parts['before']} {parts['after']}".replace("−", "-")
    negative = "-" in parts["before"].replace("−", "-") or ("(" in parts["before"] and ")" in parts["after"])
    scale, currencies = 0, [amount(low, decimal_mark)[1] for low in lower]
    for word in re.findall(r"[A-Za-z]{1,2}\$(?<![kKmM]\$)|\$(?:US|CA)\b|[^\W\d]+|[^\w\s().,+-]", around):
        if word.casefold() in _SCALES:
            scale = _SCALES[word.casefold()]
        elif (code := _currency(word)) is not None:
            currencies.append(code)
        else:
            raise ValueError("an amount")
    return _finite(-value if negative else value, scale), max(currencies, default="")


def total(parts: list[Money]) -> Money:
    """Only if every part is stated, in one currency."""
    values = [value for value, _ in parts if value is not None]
    whole = len(values) == len(parts) and len({currency for _, currency in parts}) == 1
    return (round(sum(values), 4), parts[0][1]) if whole else UNSTATED


def first_stated(*candidates: Money) -> Money:
    return next((money for money in candidates if money[0] is not None), UNSTATED)


def evidence(cell: Any) -> DecimalMark | None:
    """The decimal mark that this cell's spelling implies, if it implies one."""
    parts = _PARTS.fullmatch(unicodedata.normalize("NFKC", cell).strip()[:100]) if isinstance(cell, str) else None
    marks = _marks(parts["number"]) if parts else []
    return marks[0] if len(marks) == 1 else None


def currency(cell: Any) -> str:
    written = unicodedata.normalize("NFKC", cells.stated(cell) or "").rstrip(".")
    return _SIGNS.get(written.casefold(), written.upper())


def currency_in(heading: str) -> str:
    """The currency in a heading like `Value (GBP)` or `Montant €`."""
    found = re.search(rf"[€£₹₡]|(?<=[(\[])[A-Z]{{3}}(?=[)\]])|(?i:(?<=[ _(])(?:{COMMON_CODES})\b)", heading)
    return currency(found[0]) if found and found[0] not in ("TTC", "VAT", "IVA", "GST", "MAX", "MIN", "NET") else ""


def scale_in(heading: str) -> int:
    """The power of ten in a heading like `Value (£000s)` or `Montant (k€)`."""
    note = " ".join(re.findall(r"[(\[](.*?)[)\]]", heading)).casefold()
    words = (word.removesuffix("eur") for word in re.findall(r"[^\W\d]+", note))
    return 3 if "000" in note else max((_SCALES.get(word, 0) for word in words), default=0)


def _marks(number: str) -> list[DecimalMark]:
    return [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(number)]


def _currency(word: str) -> str | None:
    is_code = re.fullmatch(f"[A-Z]{{3}}|(?i:{COMMON_CODES})", word)
    return _SIGNS.get(word.casefold(), word.upper() if is_code else None)


def _finite(value: Decimal, scale: int = 0) -> float:
    if not math.isfinite(float(value)) or abs(float(value)) > 1e18:
        raise ValueError("an amount")
    return float(value.scaleb(scale))
