"""Snippets: the part of a text where a query's words stand, as HTML with those words marked."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from os.path import commonprefix

from tenderlens.analyzers.text import WORD, fold

SNIPPET_LENGTH = 200
_LEAD = 40
_MOST_TRIES = 50
_FOLDED = bytes(
    ord(folded) if len(folded := fold(chr(byte))) == 1 and folded.isascii() else ord("?") for byte in range(256)
)


class Highlighter:
    """Lemmatising ten long notices would take longer than the search. So this scans for the start that a word's forms
    share ("lea" for "leaf" and "leaves") and lemmatises only the words found that way.
    """

    def __init__(self, readings: Mapping[str, str], words: Iterable[tuple[Sequence[str], Sequence[str]]]) -> None:
        """Each of `words` is its terms and its known written forms."""
        self._readings = readings
        self.terms: set[str] = set()
        roots: dict[str, None] = {}
        for terms, forms in words:
            self.terms.update(terms, *(readings[form].split() for form in forms))
            spellings = [_root(spelling) for spelling in (*forms, *terms) if spelling[0] != "_"]
            shared = commonprefix(spellings)  # noqa: RUF071
            roots.update(dict.fromkeys([shared] if len(shared) > 2 else spellings))
        ligatures = [root.replace("oe", "?") for root in roots if "oe" in root]
        self._roots = [_shadow(root) for root in (*roots, *ligatures)]

    def snippet(self, text: str) -> str:
        """`text` is a title, a line break and a description. A match in the description is preferred."""
        shadow = _shadow(text)
        body = text.find("\n") + 1
        first = 0
        for root in self._roots if len(text) > SNIPPET_LENGTH else ():
            if found := self._find(text, shadow, root, body, len(text), 1):
                first = found[0][0]
                break
        start, end = _window(text, body, first)
        marks = [mark for root in self._roots for mark in self._find(text, shadow, root, start, end, _MOST_TRIES)]
        return _marked(text, body, start, end, sorted(marks))

    def _find(self, text: str, shadow: bytes, root: bytes, start: int, end: int, most: int) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        for _ in range(_MOST_TRIES):
            if (at := shadow.find(root, start, end)) < 0:
                break
            start = at + 1
            if (word := WORD.match(text, at)) and not (at and text[at - 1].isalnum()):
                start = word.end()
                if not self.terms.isdisjoint(self._readings[word[0]].split()):
                    found.append((at, start))
                    if len(found) == most:
                        break
        return found


def snippet_at(text: str, marks: Sequence[tuple[int, int]]) -> str:
    """The same kind of snippet, for words that something else has found. `marks` are their spans, in order."""
    body = text.find("\n") + 1
    first = next((first for first, _ in marks if first >= body), 0) if len(text) > SNIPPET_LENGTH else 0
    start, end = _window(text, body, first)
    return _marked(text, body, start, end, [mark for mark in marks if mark[0] < end])


def _window(text: str, body: int, first: int) -> tuple[int, int]:
    """Around the description's first match, or from the title on if that is 0."""
    start = first and (body if first - _LEAD <= body else (text.find(" ", first - _LEAD, first) + 1 or first))
    end = start + SNIPPET_LENGTH
    return start, max(text.rfind(" ", start, end), end - _LEAD) if end < len(text) else end


def _marked(text: str, body: int, start: int, end: int, marks: Sequence[tuple[int, int]]) -> str:
    pieces, written = ["… " if start > body else ""], start
    for first, last in marks:
        if first >= written:
            pieces += (text[written:first], "\1", text[first:last], "\2")
            written = last
    pieces += (text[written:end], " …" if end < len(text) else "")
    plain = "".join(pieces) if start else "".join(pieces).strip("\n").replace("\n", " · ", 1)
    return escape(" ".join(plain.split()), False).replace("\1", "<mark>").replace("\2", "</mark>")


def _root(spelling: str) -> str:
    """Inflection changes or drops these last letters."""
    return spelling[:-1] if len(spelling) > 3 and spelling[-1] in "aeoyflz" else spelling


def _shadow(text: str) -> bytes:
    """The text folded with one byte a character, so that places agree. Other scripts become question marks."""
    return text.encode("latin-1", "replace").translate(_FOLDED)
