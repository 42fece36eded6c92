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
_SPELT = {
    "EUR": "€ euro euros",
    "GBP": "£",
    "INR": "₹ rs",
    "CRC": "₡",
    "UAH": "₴",
    "USD": "us$ $us",
    "CAD": "c$ ca$ $ca",
    "AUD": "a$ au$",
    "NZD": "nz$",
    "BRL": "r$",
    "MXN": "mx$",
    "PLN": "zł",
    "CZK": "kč",
    "ZAR": "r",
    "": "$ ¥ kr",  # each is several countries'
}
_POWERS = {
    3: "k thousand thousands mil miles milliers tsd",
    5: "lakh lakhs lac lacs",
    6: "m mn mm mln mio million millions millón millones millionen milioni milhões miljoen",
    7: "cr crore crores",
    9: "b bn billion md mrd milliard milliards",
}
_SIGNS = {sign: code for code, signs in _SPELT.items() for sign in signs.split()}
_SCALES = {word: power for power, words in _POWERS.items() for word in words.split()}
UNIT_IN_HEADING = rf"[ _](?:(?:in|en)[ _])?(?:{COMMON_CODES}|k?[€£$₹])$|[ _](?:in|en)[ _](?:{'|'.join(_SCALES)})$"
"""As in `Value in ₹`, `IMPORTE_EUR` and `Cost in lakhs`."""
_ASIDES = re.compile(
    r"\(?(?:\b(?:HT|TTC|netto|brutto)|(?:\b(?:ex|inc|plus|sin|con|zzgl)\w*\.?|\+) ?(?:VAT|GST|tax|IVA|MwSt))\b\.?\)?"
    r"|^(?:up to|about|approx\w*\.?|circa|ca?\.|max\w*\.?|environ|jusqu['’]à|hasta|bis zu|[<~≈])|/-$",
    re.IGNORECASE,
)
_NO_CENTS = re.compile(r"(?<=\d[,.])[-–]+(?![\d–-])")
_RATE = re.compile(r"\d.*(?:/| per | par | por )\s*[^\W\d]")
_RANGE = re.compile(r"(?<=[\w€£$])\s*(?:(?<![eE])[-–]| to | à | a )\s*(?=\D{0,4}\d)")
_PARTS = re.compile(
    r"(?P<before>[^\d.,]*(?:(?<=Rs)\.\s*)?)(?P<number>[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)(?P<after>\D*)"
)
_WORD = re.compile(r"[A-Za-z]{1,2}\$(?<![kKmM]\$)|\$(?:US|CA)\b|[^\W\d]+|[^\w\s().,+−-]")
_ROUND = re.compile(r"[1-9]\d{0,2},\d00")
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
    if cells.stated(written.strip("€£$ ")) is None or written.casefold() == "na" or _RATE.search(written[:100]):
        return UNSTATED  # a price for each tonne or hour is no total
    if len(written) > 100:
        raise ValueError("an amount")
    *lower, upper = _RANGE.split(_plain(written))
    if len(lower) > 1 or not (parts := _PARTS.fullmatch(upper)):
        raise ValueError("an amount")
    value, before, after = _number(parts["number"], decimal_mark), parts["before"].replace("−", "-"), parts["after"]
    negative = "-" in before or ("(" in before and ")" in after)
    scale, currencies = 0, [amount(low, decimal_mark)[1] for low in lower]
    for word in _WORD.findall(f"{before} {after}"):
        if word.casefold() in _SCALES:
            scale += _SCALES[word.casefold()]  # "mil millones"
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
    parts = _PARTS.fullmatch(_plain(cell.strip()[:100])) if isinstance(cell, str) else None
    marks = _marks(parts["number"]) if parts else []
    if parts and _ROUND.fullmatch(parts["number"]):  # so that one slip like 12,5 does not turn 150,000 into 150
        return "point"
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
    note = " ".join(re.findall(r"[(\[](.*?)[)\]]", heading) + re.findall(UNIT_IN_HEADING, heading, re.I)).casefold()
    words = (word.removesuffix("eur") for word in re.findall(r"[^\W\d]+", note))
    return 3 if "000" in note else max((_SCALES.get(word, 0) for word in words), default=0)


def _plain(written: str) -> str:
    """Without the likes of `about` and `+ VAT`, and with `500,-` as `500,00`."""
    return _NO_CENTS.sub("00", _ASIDES.sub("", unicodedata.normalize("NFKC", written))).strip()


def _number(written: str, decimal_mark: Callable[[str], DecimalMark]) -> Decimal:
    if not (marks := _marks(written)):
        raise ValueError("an amount")
    mark = decimal_mark(written) if _EITHER.fullmatch(written) else marks[0]
    return Decimal(re.sub(f"[{_MARKS[mark][1]}'’ ]", "", written).replace(",", "."))


def _marks(number: str) -> list[DecimalMark]:
    return [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(number)]


def _currency(word: str) -> str | None:
    is_code = re.fullmatch(f"[A-Z]{{3}}|(?i:{COMMON_CODES})", word)
    return _SIGNS.get(word.casefold(), word.upper() if is_code else None)


def _finite(value: Decimal, scale: int = 0) -> float:
    if not math.isfinite(float(value)) or abs(float(value)) > 1e18:
        raise ValueError("an amount")
    return float(value.scaleb(scale))
