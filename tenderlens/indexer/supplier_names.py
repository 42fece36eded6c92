"""Telling suppliers apart by name, where the source gives no id."""

import re
from functools import lru_cache

from tenderlens.analyzers import fold

_LONGEST_NAME = 300
_DROPPED = re.compile(r"[.'’]")
_WORD = re.compile(r"[^\W_]+")
_FILLERS = frozenset({"the", "and", "et", "y"})
_LEGAL_FORMS = re.compile(
    r"(?: (?:ltd|limited|ltee|limitee|ltda|limitada|pty|pvt|proprietary|plc|llp|llc|lp|inc|incorporated|incorporee"
    r"|corp|corporation|co|company|cie|enr|senc|sencrl|gmbh|ag|bv|nv|sa|sas|sarl|srl|sl|spa|sociedad anonima))+$"
)


@lru_cache(65_536)
def name_key(name: str) -> str:
    """Equal for `Slate & Sons Ltd.` and `SLATE AND SONS LIMITED`. Words are never guessed at: one letter tells many
    firms apart."""
    words = _WORD.findall(_DROPPED.sub("", fold(name[:_LONGEST_NAME]).removeprefix("m/s")))
    telling = " ".join(word for word in words if word not in _FILLERS) or " ".join(words)
    return _LEGAL_FORMS.sub("", telling).replace(" ", "-")
