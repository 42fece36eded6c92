"""Suppliers' names: telling suppliers apart where the source gives no id, and finding a name in a tender."""

import re
from functools import lru_cache
from zlib import crc32

import numpy as np

from tenderlens.analyzers import fold
from tenderlens.indexer.arrays import Array, unit
from tenderlens.indexer.tallies import spans

STEMS = 4
"""So many words of a name are kept."""
NAMED = 0.15
"""A match of name and tender that is worth mentioning."""
_STEM_LETTERS = 6
_FEW_BEARERS = 3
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


def stem(word: str) -> int:
    """A hash of a word's opening, which survives inflection, and publishers that cut names short. 0 for no word."""
    return crc32(fold(word)[:_STEM_LETTERS].encode(errors="replace"))


@lru_cache(65_536)
def stems_of(name: str) -> tuple[int, ...]:
    """Padded with zeros."""
    words = [word for word in name_key(name).split("-") if len(word) > 1]
    return (*dict.fromkeys(map(stem, words)), *[0] * STEMS)[:STEMS]


class Names:
    """Names as text. A tender often has its winner's brand, as in `Oracle licences`, or its trade, as in `Paving`."""

    def __init__(self, stems: Array) -> None:
        """`stems` has a row for each supplier."""
        _, stem_of, bearers = np.unique(stems, return_inverse=True, return_counts=True)
        rarity = (1 + np.log(len(stems) / bearers))[stem_of.reshape(stems.shape)] * (stems != 0)
        self.stems, self.weights = stems, (unit(rarity) / 2).astype(np.float32)
        self.weights[:, 0] += rarity[:, 0] / (1 + np.log(max(len(stems), 1))) / 2  # the first word is the brand
        cells = np.flatnonzero(bearers[stem_of] <= _FEW_BEARERS)
        cells = cells[stems.take(cells) != 0]
        self._cells = cells[np.argsort(stems.take(cells), kind="stable")]
        self._rare = stems.take(self._cells)

    def matches(self, suppliers: Array, stems: Array, weights: Array) -> Array:
        """How much of each supplier's name is among these stems of a tender's words."""
        found: Array = np.vecdot((self.stems[suppliers, :, None] == stems) @ weights, self.weights[suppliers])
        return found

    def bearers(self, stems: Array) -> Array:
        """The suppliers whose names have any of these stems, where few names do."""
        suppliers: Array = self._cells[spans(self._rare, stems)[0]] // STEMS
        return suppliers
