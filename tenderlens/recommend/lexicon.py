"""How each word of a query is read: its terms, and its corrections if it seems misspelt."""

from functools import lru_cache

from msgspec import Struct

from tenderlens.analyzers import fold
from tenderlens.indexer.engines import Word
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.spelling import corrections

OTHER_READING, _CORRECTION = 0.7, 0.8
_REMEMBERED = 20_000


class Checked(Struct, frozen=True, gc=False):
    word: Word
    """With the terms of its corrections."""
    correction: str = ""
    """The likeliest, to be shown."""
    unheard: bool = False
    """Whether it is a real word that no tender has."""


class Lexicon:
    """Queries differ, but their words recur."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._engine, self._vocabulary = snapshot.engine, snapshot.models.vocabulary if snapshot.models else None
        self._languages = [snapshot.analyzer.language(code) for code in snapshot.languages]
        self._readings = snapshot.analyzer.readings(snapshot.languages)
        self.word = lru_cache(_REMEMBERED)(self._word)
        self.checked = lru_cache(_REMEMBERED)(self._checked)

    def _word(self, written: str) -> Word | None:
        """`None` for a stop word. Nobody searches for the pronoun "it", so acronyms count in any case."""
        form = fold(written)
        if any(form in language.acronyms for language in self._languages):
            written = written.upper()
        elif any(form in language.stop_words for language in self._languages):
            return None
        if not (terms := self._readings[written].split()):
            return None if len(form) < 2 else Word(written, ((form, 1.0),), (form,))
        return Word(written, ((terms[0], 1.0), *((term, OTHER_READING) for term in terms[1:])), (form,))

    def _checked(self, word: Word) -> Checked:
        form = word.forms[0]
        real = any(language.knows(form) for language in self._languages)
        if (real and self._vocabulary and word.terms[0][0] in self._vocabulary.numbers) or not form.isalpha():
            return Checked(word)
        if better := corrections(word, real, self._engine):
            return Checked(self._corrected(word, better), self._spelt(better[0]))
        return Checked(word, unheard=real and not any(self._engine.frequencies([term for term, _ in word.terms])))

    def _corrected(self, word: Word, spellings: list[str]) -> Word:
        """The likeliest correction comes first, since models read a word by its first term."""
        terms: dict[str, float] = {}
        for spelling in spellings:
            for term, weight in other.terms if (other := self.word(spelling)) else ():
                terms.setdefault(term, weight * _CORRECTION)
        return Word(word.written, tuple((terms | dict(word.terms)).items()), (*spellings, *word.forms))

    def _spelt(self, form: str) -> str:
        """A folded word with its accents back, if the models have seen it written."""
        vocabulary, word = self._vocabulary, self.word(form)
        usual = vocabulary.forms[vocabulary.numbers.get(word.terms[0][0], 0)] if vocabulary and word else ""
        return usual if fold(usual) == form else form
