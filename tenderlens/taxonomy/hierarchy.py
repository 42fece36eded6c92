"""How deep an official code is, and which codes stand above it."""

from functools import lru_cache
from sys import maxsize

from tenderlens import codes
from tenderlens.tender import Category


@lru_cache(65_536)
def path(scheme: str, code: str) -> tuple[Category, ...]:
    """The codes above this one, broadest first, and then itself. A NAICS span stands for its two-digit codes."""
    lineage = codes.lineage(scheme, code)
    spanned = "-" in lineage[0] and len(lineage) > 1
    return tuple(Category(one, scheme) for one in lineage if not (spanned and len(one) == 2))


def depth(category: Category) -> int:
    """How many of a code's digits say something. Free text cannot be made more exact."""
    scheme, code = category.scheme, category.code
    if code.isdecimal() and len(code) == 8:
        stated = max(len(code.rstrip("0")), 2)
        return stated + stated % 2 if scheme == "UNSPSC" else stated
    if scheme == "NAICS" and "-" in code:
        return 2
    return len(code) if scheme == "GSIN" or code.isdecimal() else maxsize


def at_depth(scheme: str, code: str, digits: int) -> Category | None:
    """The broadest code on the way to this one that has at least so many digits."""
    return next((one for one in path(scheme, code) if depth(one) >= digits), None)
