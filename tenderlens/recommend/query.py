"""What a user typed, as keywords for the engine. Nothing typed is ever an error."""

import re
from collections.abc import Sequence

from msgspec import Struct

from tenderlens.analyzers import clean, fold, split
from tenderlens.indexer.engines import Keywords, Word
from tenderlens.indexer.entry import reference_key
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.lexicon import OTHER_READING, Lexicon

MOST_WORDS = 64
_PART = re.compile(r'(?<!\S)(-?)["“«]\s?([^"“”«»]*[^\s"“”«»])\s?["”»]|(?<!\S)(-(?=[^\W\d_]))?(\S+)|(\S+)')
_SENTENCE = 7
"""Words."""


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
    lexicon, parts = snapshot.kept(Lexicon), _PART.findall(clean(text))
    for minus_phrase, phrase, minus, bare, rest in parts:
        if not (written := tuple(split(phrase or bare or rest))):
            continue
        if not (minus_phrase or minus):
            wanted += written
            phrases += [written] if phrase else []
        elif minus and len(written) == 1 and (word := lexicon.word(written[0])):
            without.append(word)
        else:
            unwanted.append(written)
    wanted = wanted[:MOST_WORDS]
    words = _with_synonyms(wanted, snapshot)
    coded = not "".join(wanted).isalpha() and bool(wanted)
    if (wanted and not words and not phrases) or (coded and len(parts) == 1 and not phrases):
        phrases.append(tuple(wanted))  # all stop words, or one code such as "KT-2031"

    corrected, unheard = None, 0
    for place, word in enumerate(words):
        if not any(word.written in phrase for phrase in phrases):
            checked = lexicon.checked(word)
            words[place], unheard = checked.word, unheard + checked.unheard
            if checked.correction:
                corrected = re.sub(rf"\b{re.escape(word.written)}\b", checked.correction, corrected or text)
    keywords = Keywords(
        words=tuple(words),
        phrases=tuple(phrases),
        without=tuple(without),
        without_phrases=tuple(unwanted),
        reference=reference_key(wanted) if coded and not any(part[1] for part in parts) else "",
    )
    is_prose = len(wanted) >= _SENTENCE or 2 * unheard >= max(len(words), 1)
    return Query(keywords, bool(phrases), corrected, " ".join(wanted) if is_prose else None)


def _with_synonyms(written: Sequence[str], snapshot: Snapshot) -> list[Word]:
    """Each word of a synonym is also satisfied by the group's term, which every member brings to a tender."""
    words = list(map(snapshot.kept(Lexicon).word, written))
    for language in snapshot.languages if snapshot.analyzer.synonyms else ():
        for places, synonym in snapshot.analyzer.find_synonyms(written, language):
            forms = [fold(part) for member in synonym.members for part in split(member)]
            for place in places:
                if word := words[place]:
                    own = {synonym.term: OTHER_READING} | dict(word.terms)
                    ordered = sorted(own.items(), key=lambda item: -item[1])
                    words[place] = Word(word.written, tuple(ordered), (*word.forms, *forms))
    return list({word.terms: word for word in words if word}.values())
