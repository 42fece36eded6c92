"""Sector lists at work. A text is in a sector exactly when a tender with that text passes the sector's filter."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Literal

from msgspec import Struct

from tenderlens.analyzers import Analyzer, clean, fold, split
from tenderlens.analyzers.analyzer import Passage
from tenderlens.analyzers.language import Language
from tenderlens.clauses import AnyOf, Clause, Mentions
from tenderlens.errors import InvalidInputError
from tenderlens.indexer.entry import key
from tenderlens.store.taxonomy import Curation, Keyword, SectorList

ANY_ORDER = " + "
LONGEST_KEYWORD, MOST_KEYWORDS, MOST_SECTORS = 5, 500, 1_000
_INFLECTED = 3
"""How many of a phrase's words are also looked for in the singular and plural."""


class SectorKeyword(Struct):
    sector: str
    keyword: str
    count: int
    score: float
    origin: Literal["learned", "added", "removed"]


class SectorMatch(Struct):
    sector: str
    keywords: list[str]


class Merge(Struct):
    kind: Literal["label", "keyword"]
    written: str
    into: str


def keyword_from(written: str, sector: SectorList, analyzer: Analyzer) -> Keyword:
    """A keyword as someone typed it. One that the sector has met keeps its language, which one word hardly tells."""
    for met in (*sector.added, *sector.removed, *sector.learned):
        if met.text == written.strip():
            return Keyword(met.text, met.language, misspellings=met.misspellings)
    parts = [words for part in clean(written).split("+") if (words := split(part))]
    words = [word for part in parts for word in part]
    language = analyzer.language(analyzer.detect(" ".join(words)))
    if len(words) > LONGEST_KEYWORD:
        raise InvalidInputError(f"A keyword has at most {LONGEST_KEYWORD} words, and this has {len(words)}.")
    # "IT" is a word only in capitals.
    words = [word if fold(word) in language.acronyms else word.lower() for word in words]
    telling = [word for word in words if language.main_lemma[word]]
    if not telling:
        raise InvalidInputError(f"{written[:100]!r} cannot be a keyword: it has only stop words or punctuation.")
    return Keyword(ANY_ORDER.join(telling) if parts[1:] else " ".join(words), language.code)


def identity(keyword: Keyword, analyzer: Analyzer) -> tuple[str, ...]:
    """Equal for two spellings of one keyword, such as "Tents" and "tent"."""
    lemma = analyzer.language(keyword.language).main_lemma
    lemmas = [lemma[word] or fold(word) for word in split(keyword.text)]
    return ("+", *sorted(lemmas)) if ANY_ORDER in keyword.text else tuple(lemmas)


def in_force(sector: SectorList, analyzer: Analyzer) -> list[Keyword]:
    """The user's additions, and then what was learned and not removed."""
    edited = {identity(keyword, analyzer) for keyword in (*sector.added, *sector.removed)}
    return [*sector.added, *(one for one in sector.learned if identity(one, analyzer) not in edited)]


def listed(sector: SectorList, analyzer: Analyzer, removed: bool = False) -> list[SectorKeyword]:
    rows = [
        SectorKeyword(sector.name, one.text, one.count, one.score, "added" if one in sector.added else "learned")
        for one in in_force(sector, analyzer)
    ]
    return rows + [SectorKeyword(sector.name, one.text, 0, 0, "removed") for one in sector.removed if removed]


class Sectors:
    """The lists, ready to match."""

    def __init__(self, lists: Sequence[SectorList], analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self.clauses: dict[str, Mentions] = {}
        """By the sector's name."""
        self._by_lemma: dict[str, list[tuple[tuple[str, ...], str, str]]] = defaultdict(list)
        self._by_word: dict[str, list[tuple[tuple[str, ...], str, str]]] = defaultdict(list)
        for sector in lists:
            together: list[tuple[str, ...]] = []
            phrases: list[tuple[str, ...]] = []
            for keyword in in_force(sector, analyzer):
                ordered = " " in keyword.text and ANY_ORDER not in keyword.text
                read, index, found = (
                    (_phrases, self._by_word, phrases) if ordered else (_lemmas, self._by_lemma, together)
                )
                for way in read(keyword, analyzer.language(keyword.language)):
                    index[way[0]].append((way, sector.name, keyword.text))
                    found.append(way)
            self.clauses[sector.name] = Mentions(tuple(together), tuple(phrases))

    def clause(self, names: Iterable[str]) -> Clause:
        """Like any other filter's, a value that nothing has matches nothing."""
        wanted = set(map(key, names))
        return AnyOf(tuple(clause for name, clause in self.clauses.items() if key(name) in wanted))

    def classify(self, passages: Sequence[Passage], matches: int = 1) -> list[SectorMatch]:
        """The sectors with at least so many matching keywords, the one with most first."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for sector, keyword in self._matches(passages):
            found[sector][keyword] = None
        enough = [SectorMatch(sector, list(words)) for sector, words in found.items() if len(words) >= matches]
        return sorted(enough, key=lambda match: (-len(match.keywords), match.sector))

    def _matches(self, passages: Sequence[Passage]) -> Iterator[tuple[str, str]]:
        texts = [(words, one.language) for one in passages for words in (one.title_words, one.description_words)]
        lemmas = dict.fromkeys(lemma for text in texts for lemma in self._analyzer.searchable(*text).split())
        for lemma in lemmas:
            for needed, sector, keyword in self._by_lemma.get(lemma, ()):
                if all(one in lemmas for one in needed):
                    yield sector, keyword
        for words, _ in texts if self._by_word else ():
            folded = tuple(map(fold, words))
            for place, word in enumerate(folded):
                for phrase, sector, keyword in self._by_word.get(word, ()):
                    if folded[place : place + len(phrase)] == phrase:
                        yield sector, keyword


@lru_cache(4)
def sectors_of(curation: Curation, analyzer: Analyzer) -> Sectors:
    return Sectors(curation.sectors, analyzer)


def _lemmas(keyword: Keyword, language: Language) -> list[tuple[str, ...]]:
    """Sets of lemmas, any of which is a match. A text in another language holds the word as it is written."""
    spellings = [split(text) for text in (keyword.text, *keyword.misspellings)]
    ways = [tuple(language.main_lemma[word] or fold(word) for word in words) for words in spellings]
    return list(dict.fromkeys([*ways, tuple(map(fold, spellings[0]))]))


def _phrases(keyword: Keyword, language: Language) -> list[tuple[str, ...]]:
    """Engines keep the order of words and not of lemmas, so a phrase is spelt out in each number."""
    words = keyword.text.split()
    inflected = [word for word in words if language.main_lemma[word]][-_INFLECTED:]
    return list(product(*(_numbers(word, language) if word in inflected else [fold(word)] for word in words)))


def _numbers(word: str, language: Language) -> list[str]:
    lemma = language.main_lemma[word]
    guesses = [lemma, f"{lemma}s", f"{lemma}es", f"{lemma[:-1]}ies", f"{lemma[:-1]}ux", f"{lemma}x"]
    real = [form for form in guesses if language.knows(form) and lemma in language.lemmas(form)]
    return list(dict.fromkeys([fold(word), *(real or guesses[:2])]))
