"""Official category codes and their hierarchies, which follow from the digits alone."""

import re
from functools import lru_cache

_CHECKED = re.compile(r"(\d{8})-\d")
_NAICS_SPANS = {"31": "31-33", "32": "31-33", "33": "31-33", "44": "44-45", "45": "44-45", "48": "48-49", "49": "48-49"}


def canonical(code: str) -> str:
    """A code without CPV's check digit."""
    code = code.strip()
    return checked[1] if (checked := _CHECKED.fullmatch(code)) else code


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
