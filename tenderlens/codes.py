"""Official category codes and their hierarchies, which follow from the digits alone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tenderlens.tender import Category

_CHECKED = re.compile(r"(\d{7,8})(?:-\d|\.0)")
_GROUPED = re.compile(r"\d{1,2}(?:[,.\s]\d{3}){2}|\d{1,3}[,.\xa0\u202f]\d{3}")  # by a spreadsheet, into thousands
_NAICS_SPANS = {"31": "31-33", "32": "31-33", "33": "31-33", "44": "44-45", "45": "44-45", "48": "48-49", "49": "48-49"}
_SHAPES = {
    "CPV": r"\d{7,8}(?:-\d)?",
    "UNSPSC": r"\d{8}",
    # These are short enough to pass for a number in a label, so they may not follow a word.
    "NAICS": r"(?<![^\W\d] )(?:\d\d-\d\d|\d{2,6})",
    "GSIN": r"(?<![^\W\d] )[A-Z\d]{1,2}\d[A-Z\d]{0,6}",
}
_WRITTEN = {
    scheme: re.compile(rf"(?:^|(?<=[\s,(/]))({shape})(?:\.0)?(?=$|[\s,:)/])") for scheme, shape in _SHAPES.items()
}


def canonical(code: str, scheme: str = "") -> str:
    """A code without CPV's check digit, and as it was before a spreadsheet took it for a number."""
    code = code.strip()
    code = checked[1] if (checked := _CHECKED.fullmatch(code)) else code
    return code.zfill(8) if scheme == "CPV" and len(code) == 7 and code.isdecimal() else code


def written_in(scheme: str, text: str) -> list[Category]:
    """The categories in text like `45000000-7 45210000` or `N8305: Textile fabrics, N8415: Clothing`."""
    if scheme in _WRITTEN and _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    parts = _WRITTEN[scheme].split(text) if scheme in _WRITTEN else [text]
    if len(parts) == 1:
        return [Category(text, scheme)]
    labels = [label.strip(" ,:()/–-") for label in parts[2::2]]
    if parts[0].strip():  # the label comes first, as in `Construction work (45000000)`
        labels = [label.strip(" ,:()/–-") for label in parts[:-1:2]]
    return [Category(code, scheme, label) for code, label in zip(parts[1::2], labels, strict=True)]


def distinct(categories: Iterable[Category]) -> tuple[Category, ...]:
    """Each code once, in its canonical spelling and with the first label given for it."""
    found: dict[str, Category] = {}
    for category in categories:
        scheme = category.scheme.upper()
        if (code := canonical(category.code, scheme)) and (code not in found or not found[code].label):
            found[code] = Category(code, scheme, category.label)
    return tuple(found.values())


@lru_cache(maxsize=65_536)
def lineage(scheme: str, code: str) -> tuple[str, ...]:
    """The codes above this one, broadest first, and then itself. Free text has nothing above it."""
    above: list[str] = []
    if scheme == "GSIN":
        above = [code[:depth] for depth in (3, 5) if depth < len(code)]
    elif code.isdecimal() and len(code) == 8:
        depths = range(2, 8, 2 if scheme == "UNSPSC" else 1)
        above = [code[:depth].ljust(8, "0") for depth in depths]
    elif code.isdecimal() and scheme in ("NAICS", "") and len(code) <= 6:
        above = [_NAICS_SPANS.get(code[:2], code[:2]), *(code[:depth] for depth in range(2, len(code)))]
    return tuple(dict.fromkeys([*above, code]))
