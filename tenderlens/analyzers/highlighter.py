"""Snippets: the part of a text where a query's words stand, as HTML with those words marked."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from os.path import commonprefix
from sys import maxsize
from typing import TypeAlias

from tenderlens.analyzers.text import WORD, fold

SNIPPET_LENGTH = 200
OPEN, CLOSE, _BETWEEN = "\1", "\2", "\3"
_LEAD = 40
_MOST_TRIES = 50
_WHOLE_WORD = re.compile(rf"(?<![^\W_]){WORD.pattern}")
_FOLDED = bytes(
    ord(folded) if len(folded := fold(chr(byte))) == 1 and folded.isascii() else ord("?") for byte in range(256)
)
Span: TypeAlias = tuple[int, int]


def highlightable(title: str, description: str) -> str:
    """A title, a line break and a description, without the characters that are used here for marks."""
    text = "\n".join([title.replace("\n", " "), description])
    return text.replace(OPEN, " ").replace(CLOSE, " ").replace(_BETWEEN, " ")


class Highlighter:
    """Lemmatising ten long notices would take longer than the search. So this scans for the start that a word's forms
    share ("lea" for "leaf" and "leaves") and lemmatises only the words found that way.
    """

    def __init__(self, readings: Mapping[str, str], words: Iterable[tuple[Sequence[str], Sequence[str]]]) -> None:
        """Each of `words` is its terms and its known written forms."""
        self._readings = readings
        self.terms: set[str] = set()
        self._roots: list[bytes] = []
        self._wanted: dict[str, bool] = {}
        for terms, forms in words:
            self.terms.update(terms, *[readings[form].split() for form in forms])
            self._roots += _roots((*forms, *terms))

    def snippets(self, texts: Iterable[str]) -> list[str]:
        """The texts are `highlightable`. A match in the description is preferred."""
        if not (cuts := [_cut(text, self._first(text) if len(text) > SNIPPET_LENGTH else 0) for text in texts]):
            return []
        page = _BETWEEN.join(cuts)  # each step costs about as much for all as for one
        shadow, marks = _shadow(page), []
        for root in self._roots:
            marks += self._find(page, shadow, root, 0, maxsize)
        return _as_html(_marked(page, sorted(marks)))

    def _first(self, text: str) -> int:
        shadow, body = _shadow(text), text.find("\n") + 1
        for root in self._roots:
            if found := self._find(text, shadow, root, body, 1):
                return found[0][0]
        return 0

    def _find(self, text: str, shadow: bytes, root: bytes, start: int, most: int) -> list[Span]:
        found, wanted, tries = [], self._wanted, most * _MOST_TRIES
        while (at := shadow.find(root, start)) >= 0 and (tries := tries - 1):
            start = at + 1
            if match := _WHOLE_WORD.match(text, at):
                if (word := match[0]) not in wanted:
                    wanted[word] = not self.terms.isdisjoint(self._readings[word].split())
                start = at + len(word)
                if wanted[word]:
                    found.append((at, start))
                    if len(found) == most:
                        break
        return found


def snippet_at(text: str, marks: Sequence[Span]) -> str:
    """The same kind of snippet, for words that something else has found. `marks` are in order."""
    body = text.find("\n") + 1
    first = next((first for first, _ in marks if first >= body), 0) if len(text) > SNIPPET_LENGTH else 0
    return _as_html(_cut(text, first, marks))[0]


def _cut(text: str, first: int, marks: Sequence[Span] = ()) -> str:
    """Around the description's first match, or from the title on if that is 0."""
    body = text.find("\n") + 1
    start = first and (body if first - _LEAD <= body else (text.find(" ", first - _LEAD, first) + 1 or first))
    end, more = start + SNIPPET_LENGTH, ""
    if end < len(text):
        end, more = max(text.rfind(" ", start, end), end - _LEAD), " …"
    cut = text[start:end]
    if marks:
        cut = _marked(cut, [(first - start, last - start) for first, last in marks if start <= first < end])
    if not start:
        return cut.strip("\n").replace("\n", " · ", 1) + more
    return f"… {cut}{more}" if start > body else cut + more


def _marked(text: str, marks: Iterable[Span]) -> str:
    pieces, written = [], 0
    for first, last in marks:
        if first >= written:
            pieces.append(f"{text[written:first]}{OPEN}{text[first:last]}{CLOSE}")
            written = last
    return "".join(pieces) + text[written:]


def _as_html(page: str) -> list[str]:
    html = escape(" ".join(page.split()), False).replace(OPEN, "<mark>").replace(CLOSE, "</mark>")
    return list(map(str.strip, html.split(_BETWEEN)))


@lru_cache(20_000)
def _roots(spellings: tuple[str, ...]) -> tuple[bytes, ...]:
    """Inflection changes or drops some last letters."""
    roots = [one[:-1] if len(one) > 3 and one[-1] in "aeoyflz" else one for one in spellings if one[0] != "_"]
    shared = commonprefix(roots)  # noqa: RUF071
    roots = [shared] if len(shared) > 2 else list(dict.fromkeys(roots))
    return tuple(map(_shadow, [*roots, *(root.replace("oe", "?") for root in roots if "oe" in root)]))


def _shadow(text: str) -> bytes:
    """The text folded with one byte a character, so that places agree. Other scripts become question marks."""
    return text.encode("latin-1", "replace").translate(_FOLDED)
