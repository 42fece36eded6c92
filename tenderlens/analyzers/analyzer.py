"""The configured languages and synonyms, applied to whole texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self

from msgspec import Struct

from tenderlens.analyzers.language import Language, Memo
from tenderlens.analyzers.text import clean, fold, spaced, split
from tenderlens.settings import Settings
from tenderlens.tender import Tender, Translation

_DETECTED_FROM = 400
"""Characters."""


class Synonym(Struct, frozen=True):
    term: str
    """Added to every text that has one of the members."""
    members: tuple[str, ...]


class Passage(Struct, frozen=True, gc=False):
    """A tender's clean text in one language, with its words."""

    language: str
    title: str
    description: str
    title_words: list[str]
    spaced_description: str
    """Its words as one string, since holding those of a batch of long notices apart doubles the time to index them."""

    @classmethod
    def of(cls, language: str, title: str, description: str) -> Self:
        return cls(language, title, description, split(title), spaced(description))

    @property
    def description_words(self) -> list[str]:
        return self.spaced_description.split()

    def opening(self, words: int) -> list[str]:
        """The first so many of the description."""
        return self.spaced_description.split(None, words)[:words]


class Analyzer:
    def __init__(self, settings: Settings) -> None:
        self.languages = {code: Language(code, settings.stop_words.get(code, ())) for code in settings.languages}
        self.synonyms = [
            Synonym("_".join(["", *map(fold, split(clean(group[0])))]), group) for group in settings.synonyms if group
        ]
        self._plain = Language("")
        self._readings: dict[tuple[str, ...], Memo[str]] = {}
        self._evidence = Memo(self._evidence_from)
        self._phrases: dict[str, dict[str, list[tuple[list[str], Synonym]]]] = {}

    def language(self, code: str) -> Language:
        return self.languages.get(code, self._plain)

    def words_met(self) -> dict[str, list[str]]:
        """The written words that have been lemmatised so far, by language, in the order met."""
        return {language.code: list(language.all_lemmas) for language in (*self.languages.values(), self._plain)}

    def detect(self, text: str) -> str:
        """The configured language that knows most of the words, its stop words counting double."""
        evidence = map(self._evidence.__getitem__, split(text[:_DETECTED_FROM]))
        totals = list(map(sum, zip(*evidence, strict=True))) or [0]
        return list(self.languages)[totals.index(max(totals))]

    def passages(self, tender: Tender) -> list[Passage]:
        """The tender's own text first, then its translations. Lots count as part of the description."""
        passages = []
        for text in (_with_lots(tender) if tender.lots else tender, *tender.translations):
            title, description = clean(text.title), clean(text.description)
            language = text.language or self.detect(f"{title} {description[:_DETECTED_FROM]}")
            passages.append(Passage.of(language, title, description))
        return passages

    def terms(self, words: Sequence[str], language: str) -> list[str]:
        """The likeliest lemma of each word but the stop words, and then the terms of any synonyms."""
        lemmas = map(self.language(language).main_lemma.__getitem__, words)
        return [*filter(None, lemmas), *self._synonym_terms(words, language)]

    def searchable(self, words: Sequence[str], language: str) -> str:
        """Like `terms`, but with every reading of an ambiguous word, and joined by spaces."""
        readings = map(self.language(language).all_lemmas.__getitem__, words)
        return " ".join([*readings, *self._synonym_terms(words, language)])

    def readings(self, languages: tuple[str, ...]) -> Memo[str]:
        """For a word whose language may be any of these: all of its lemmas and synonym terms, with spaces between."""

        def read(word: str) -> str:
            return " ".join(dict.fromkeys(term for code in languages for term in self.searchable([word], code).split()))

        if languages not in self._readings:
            self._readings[languages] = Memo(read)
        return self._readings[languages]

    def find_synonyms(self, words: Sequence[str], language: str) -> Iterator[tuple[range, Synonym]]:
        """Where the members of synonym groups stand among `words`, in any inflection."""
        lemma = self.language(language).main_lemma
        if language not in self._phrases:
            phrases = defaultdict(list)
            for synonym in self.synonyms:
                for member in synonym.members:
                    if phrase := [lemma[word] or fold(word) for word in split(clean(member))]:
                        phrases[phrase[0]].append((phrase, synonym))
            self._phrases[language] = dict(phrases)
        lemmas = [lemma[word] or fold(word) for word in words]
        for place, first in enumerate(lemmas):
            for phrase, synonym in self._phrases[language].get(first, ()):
                if lemmas[place : place + len(phrase)] == phrase:
                    yield range(place, place + len(phrase)), synonym

    def _evidence_from(self, word: str) -> tuple[int, ...]:
        form = fold(word)
        return tuple(
            len(form) > 1 and (2 * (form in one.stop_words) or one.knows(form)) for one in self.languages.values()
        )

    def _synonym_terms(self, words: Sequence[str], language: str) -> list[str]:
        return [synonym.term for _, synonym in self.find_synonyms(words, language)] if self.synonyms else []


def _with_lots(tender: Tender) -> Translation:
    lots = dict.fromkeys(text for lot in tender.lots for text in (lot.title, lot.description))
    parts = [tender.description, *(text for text in lots if text not in ("", tender.title, tender.description))]
    return Translation(tender.language, tender.title, "\n".join(parts))
