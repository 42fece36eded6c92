"""A notice's own words, made readable and kept harmless."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import accumulate

from markupsafe import Markup, escape

from tenderlens.analyzers import clean
from tenderlens.analyzers.text import WORD
from tenderlens.results import Hit

_WALL, _PARAGRAPH, _OPENING = 900, 450, 900
_BLANK_LINE = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"(?<=[a-zà-ÿ)]{4}[.!?])\s+(?=[A-ZÀ-Ý\d(])")
_MARK = re.compile("<mark>(.*?)</mark>")
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)


def paragraphs(text: str) -> list[str]:
    """Some publishers strip every line break, so a wall of text is broken between its sentences."""
    blocks = (block.strip() for block in _BLANK_LINE.split(clean(text)))
    return [part for block in blocks if block for part in (_broken(block) if len(block) > _WALL else [block])]


def _broken(block: str) -> Iterator[str]:
    start = 0
    for gap in _SENTENCE_END.finditer(block):
        if gap.start() - start > _PARAGRAPH:
            yield block[start : gap.start()]
            start = gap.end()
    yield block[start:]


def folded(parts: list[str]) -> tuple[list[str], list[str]]:
    """The paragraphs to show at once, and the rest. A short rest is not worth a click."""
    cut = next((place for place, length in enumerate(accumulate(map(len, parts)), 1) if length > _OPENING), len(parts))
    return (parts[:cut], parts[cut:]) if sum(map(len, parts[cut:])) > _PARAGRAPH else (parts, [])


def excerpt(hit: Hit) -> Markup:
    """The snippet, which the engine has escaped, less the title that it may begin with."""
    title = " ".join(hit.title.split())
    cuts = [(gap.start(), gap.end()) for gap in re.finditer(" · |$", hit.snippet)]
    after = next((end for start, end in cuts if unescape(_MARK.sub(r"\1", hit.snippet[:start])) == title), 0)
    return Markup(hit.snippet[after:])


def marked_words(hits: Iterable[Hit]) -> set[str]:
    """The forms of the query's words that a page's snippets show."""
    return {word.casefold() for hit in hits for word in _MARK.findall(hit.snippet)}


def marked(title: str, words: set[str]) -> Markup:
    pieces = re.split(f"({WORD.pattern})", title) if words else [title]
    return Markup().join(Markup("<mark>%s</mark>") % one if one.casefold() in words else escape(one) for one in pieces)


def web_address(url: str) -> str:
    """Blank unless it is safe to link to: `javascript:` and its kin never are."""
    return url.strip() if _WEB_ADDRESS.match(url.strip()) else ""


def sentence(text: str) -> str:
    """With a capital, and the rest left as it is."""
    return text[:1].upper() + text[1:]
