"""What a user typed, as keywords for the engine. Nothing typed is ever an error."""

import re
from collections.abc import Sequence

from msgspec import Struct

from tenderlens.analyzers import clean, fold, split
from tenderlens.indexer.engines import Keywords, Word
from tenderlens.indexer.entry import reference_key
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.spelling import corrections

MOST_WORDS = 64
_PART = re.compile(r'(?<!\S)(-?)["“«]\s?([^"“”«»]*[^\s"“”«»])\s?["”»]|(?<!\S)(-(?=[^\W\d_]))?(\S+)|(\S+)')
_SENTENCE = 7
"""Words."""
_OTHER_READING, _CORRECTION = 0.7, 0.8


class Query(Struct, frozen=True):
    keywords: Keywords
    literal: bool
    """A phrase or a reference asks for just that, and for nothing related."""
    corrected: str | None
    prose: str | None
    """For the transformer to read, if it is a sentence or mostly real words that no tender has."""


def read_query(text: str, snapshot: Snapshot) -> Query:
    wanted: list[str] = []
    phrases: list[tuple[str, ...]] = []
    unwanted: list[tuple[str, ...]] = []
    without: list[Word] = []
    parts = _PART.findall(clean(text))
    for minus_phrase, phrase, minus, bare, rest in parts:
        if not (written := tuple(split(phrase or bare or rest))):
            continue
        if not (minus_phrase or minus):
            wanted += written
            phrases += [written] if phrase else []
        elif minus and len(written) == 1 and (word := _word(written[0], snapshot)):
            without.append(word)
        else:
            unwanted.append(written)
    wanted = wanted[:MOST_WORDS]
    words = _with_synonyms(wanted, snapshot)
    coded = not "".join(wanted).isalpha() and bool(wanted)
    if (wanted and not words and not phrases) or (coded and len(parts) == 1 and not phrases):
        phrases.append(tuple(wanted))  # all stop words, or one code such as "KT-2031"

    corrected, unheard = None, 0
    known = snapshot.models.vocabulary.numbers if snapshot.models else {}
    quoted = {word for phrase in phrases for word in phrase}
    for place, word in enumerate(words):
        form = word.forms[0]
        real = any(snapshot.analyzer.language(code).knows(form) for code in snapshot.languages)
        familiar = word.terms[0][0] in known
        if (real and familiar) or word.written in quoted or not form.isalpha():
            continue
        if better := corrections(word, real, snapshot.engine):
            words[place] = _corrected(word, better, snapshot)
            corrected = re.sub(rf"\b{re.escape(word.written)}\b", _spelt(better[0], snapshot), corrected or text)
        elif real and not any(snapshot.engine.frequencies([term for term, _ in word.terms])):
            unheard += 1
    keywords = Keywords(
        words=tuple(words),
        phrases=tuple(phrases),
        without=tuple(without),
        without_phrases=tuple(unwanted),
        reference=reference_key(wanted) if coded and not any(part[1] for part in parts) else "",
    )
    is_prose = len(wanted) >= _SENTENCE or 2 * unheard >= max(len(words), 1)
    return Query(keywords, bool(phrases), corrected, " ".join(wanted) if is_prose else None)


def _word(written: str, snapshot: Snapshot) -> Word | None:
    """`None` for a stop word. Nobody searches for the pronoun "it", so acronyms count in any case."""
    form = fold(written)
    languages = [snapshot.analyzer.language(code) for code in snapshot.languages]
    if any(form in language.acronyms for language in languages):
        written = written.upper()
    elif any(form in language.stop_words for language in languages):
        return None
    if not (terms := snapshot.analyzer.readings(snapshot.languages)[written].split()):
        return None if len(form) < 2 else Word(written, ((form, 1.0),), (form,))
    return Word(written, ((terms[0], 1.0), *((term, _OTHER_READING) for term in terms[1:])), (form,))


def _with_synonyms(written: Sequence[str], snapshot: Snapshot) -> list[Word]:
    """Each word of a synonym is also satisfied by the group's term, which every member brings to a tender."""
    words = [_word(one, snapshot) for one in written]
    for language in snapshot.languages if snapshot.analyzer.synonyms else ():
        for places, synonym in snapshot.analyzer.find_synonyms(written, language):
            forms = [fold(part) for member in synonym.members for part in split(member)]
            for place in places:
                if word := words[place]:
                    own = {synonym.term: _OTHER_READING} | dict(word.terms)
                    ordered = sorted(own.items(), key=lambda item: -item[1])
                    words[place] = Word(word.written, tuple(ordered), (*word.forms, *forms))
    return list({word.terms: word for word in words if word}.values())


def _corrected(word: Word, spellings: list[str], snapshot: Snapshot) -> Word:
    """The likeliest correction comes first, since models read a word by its first term."""
    terms: dict[str, float] = {}
    for spelling in spellings:
        for term, weight in other.terms if (other := _word(spelling, snapshot)) else ():
            terms.setdefault(term, weight * _CORRECTION)
    return Word(word.written, tuple((terms | dict(word.terms)).items()), (*spellings, *word.forms))


def _spelt(form: str, snapshot: Snapshot) -> str:
    """A folded word with its accents back, if the models have seen it written."""
    vocabulary = snapshot.models and snapshot.models.vocabulary
    word = _word(form, snapshot)
    usual = vocabulary.forms[vocabulary.numbers.get(word.terms[0][0], 0)] if vocabulary and word else ""
    return usual if fold(usual) == form else form
