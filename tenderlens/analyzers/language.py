"""One language's way from a written word to its lemmas."""

import re
import tomllib
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from tenderlens.analyzers.dictionary import Dictionary
from tenderlens.analyzers.text import LONGEST_WORD, fold

T = TypeVar("T")
_REMEMBERED = 250_000
_LETTERS = re.compile(r"[^\W\d]{4,}")


class Memo(dict[str, T]):
    """A function of one word as a bounded dict, which `map` can call without entering Python."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        if len(self) >= _REMEMBERED:
            self.clear()
        self[word] = value = self._function(word)
        return value


class Language:
    """`code` is empty for text in a language that is not configured, which is folded but not lemmatised."""

    def __init__(self, code: str, more_stop_words: Iterable[str] = ()) -> None:
        definition = _definitions().get(code, {})
        self.code = code
        self.stop_words = frozenset([*definition.get("stop_words", "").split(), *map(fold, more_stop_words)])
        self.acronyms = frozenset(definition.get("acronyms", ()))
        self.plurals = tuple(map(tuple, definition.get("plurals", ())))
        self.all_lemmas = Memo(lambda word: " ".join(self.lemmas(word)))
        """A written word's lemmas with spaces between, for keyword search, which should miss no reading."""
        self.main_lemma = Memo(lambda word: self.all_lemmas[word].partition(" ")[0])
        """Its likeliest lemma, for models, which should count each word once."""

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.code, self.plurals)

    def knows(self, form: str) -> bool:
        return bool(self.code) and form in self.dictionary

    def lemmas(self, word: str) -> list[str]:
        """None for a stop word."""
        form = fold(word)
        if form in self.stop_words:
            return [form] if word.isupper() and form in self.acronyms else []
        if len(form) > LONGEST_WORD:
            return []
        if not self.code or len(form) < 3:  # the dictionary reads "RD" as "road"
            return [form]
        if not form.isalpha():  # a space is often lost beside a number, as in "FY31ROOFING"
            glued = (lemma for run in _LETTERS.findall(form) if self.knows(run) for lemma in self.lemmas(run))
            return list(dict.fromkeys([form, *glued]))
        # Trade words are often missing from the dictionary, but their plurals are regular.
        plural = len(form) > 4 and form.endswith("s") and not form.endswith(("ss", "us", "is"))
        return self.dictionary.readings(form) or [form[:-1] if plural else form]


@cache
def _definitions() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
