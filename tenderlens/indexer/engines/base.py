"""What every keyword engine does. Users' text reaches it only as data, never as syntax."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from msgspec import Struct

from tenderlens.analyzers import Analyzer
from tenderlens.analyzers.highlighter import Highlighter
from tenderlens.clauses import FACETS, Clause, Facet
from tenderlens.errors import UnavailableError
from tenderlens.indexer.entry import Entry
from tenderlens.requests import Sort

TITLE_WEIGHT = 3
"""A word in the title counts as this many in the description."""
REFERENCE_SCORE = 1_000.0
FACET_VALUES = 500


class EngineDownError(UnavailableError):
    """For now. The store's log keeps what the engine misses."""


class MissingIndexError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("The search cluster has lost the index. `serve` rebuilds it, and so does `reindex`.")


class Word(Struct, frozen=True, gc=False):
    """One word of a query. Its best-scoring term counts."""

    written: str
    terms: tuple[tuple[str, float], ...]
    """Lemmas, synonyms and corrections, each with its weight."""
    forms: tuple[str, ...] = ()
    """How those may be written, folded, as far as that is not plain from the terms."""


class Keywords(Struct, frozen=True, kw_only=True, gc=False):
    """With no words, phrases or reference, it matches every tender that it does not exclude."""

    words: tuple[Word, ...] = ()
    every: bool = True
    """Whether a match needs all of the words, or any."""
    phrases: tuple[tuple[str, ...], ...] = ()
    """Runs of words that must stand as written, but for case and accents."""
    without: tuple[Word, ...] = ()
    without_phrases: tuple[tuple[str, ...], ...] = ()
    reference: str = ""
    """Tenders with this among their `Entry.references` match too, with `REFERENCE_SCORE`."""


class Matches(Struct, gc=False):
    numbers: list[int]
    scores: list[float]
    """BM25; zeros when sorted by something else."""
    total: int
    """Exact if it was asked for."""


class Engine(Protocol):
    def create(self, words: Mapping[str, Iterable[str]]) -> None:
        """`words` are those that the tenders are known to use, by language."""

    def publish(self) -> None:
        """Say that this is the live index."""

    def drop(self) -> None: ...

    def write(self, stale: Sequence[int] | None, entries: Iterable[Entry], lasting: bool) -> None:
        """Remove the stale numbers (`None` for all), add the entries, and return once that is durable.

        `lasting` says that searches will read this for long, so that their speed matters more than the write's.
        """

    def refresh(self) -> None:
        """Read what has been written so far. Called before the first search."""

    def count(self) -> int: ...

    def search(
        self, keywords: Keywords, clause: Clause, limit: int, *, sort: Sort = "relevance", count: bool = False
    ) -> Matches:
        """The first matches, in an order that a larger `limit` only continues. Unstated values sort last."""

    def like(self, terms: Mapping[str, float], clause: Clause, limit: int) -> Matches:
        """More like a text whose most telling terms are these."""

    def numbers(self, clause: Clause) -> list[int]:
        """Every tender that meets the clause, however many, in any order."""

    def facets(self, keywords: Keywords, clause: Clause, names: Sequence[Facet]) -> dict[Facet, dict[str, int]]:
        """How many matches have each of the commonest `Entry.facet_values`."""

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        """How many tenders have each term."""

    def spellings(self, form: str, edits: int) -> list[tuple[str, int, int]]:
        """Folded words within so many edits (a swap is one), each with its distance and number of tenders."""

    def titles_starting(self, words: Sequence[str], clause: Clause, limit: int) -> list[int]:
        """Tenders whose title has these words, the last as the start of one."""

    def highlight(self, keywords: Keywords, texts: Mapping[int, str], languages: Sequence[str]) -> list[str]:
        """A snippet for each tender, in order, given its number and its `Entry.text`."""


def highlighter(keywords: Keywords, analyzer: Analyzer, languages: Sequence[str]) -> Highlighter:
    words = [([term for term, _ in word.terms], word.forms) for word in keywords.words]
    return Highlighter(analyzer.readings(tuple(languages)), words)


def document(entry: Entry, analyzer: Analyzer) -> dict[str, Any]:
    """The fields that every engine indexes. They come from `analyzer`, so every engine has the same terms."""
    lemmas, words, titles = [], [], []
    for passage in entry.passages:
        lemmas += [analyzer.searchable(passage.title_words, passage.language)] * TITLE_WEIGHT
        lemmas.append(analyzer.searchable(passage.description_words, passage.language))
        titles.append(" ".join(passage.title_words))
        words += [titles[-1], passage.spaced_description]
    return {
        "number": entry.number,
        "lemmas": lemmas,
        "words": words,
        "title": titles,
        "reference": entry.references,
        "tag": [f"{tag}:{key}" for tag, keys in entry.tags.items() for key in keys],
        **{name: entry.facet_values(name) for name in FACETS if entry.tags[name]},
        **dict(entry.measures.items()),
    }
