"""A language's word forms and their lemmas, looked up by the folded form.

simplemma's dictionaries want accents, which capitals and hurried typing lack. So each is folded once into a trie, which
is cached on disk and mapped into memory.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import groupby

import marisa_trie
import platformdirs

from tenderlens.analyzers.text import fold
from tenderlens.errors import InvalidInputError

_FORMAT = 2
_IS_LEMMA = b"!"
"""A value of the trie. The others are the form's lemmas, with an empty one for the form itself."""
Plurals = Sequence[Sequence[str]]


class Dictionary:
    def __init__(self, language: str, plurals: Plurals) -> None:
        self._trie, self._plurals = _trie(language), plurals

    def __contains__(self, form: str) -> bool:
        return form in self._trie

    def forms(self) -> Iterator[str]:
        return (form for form, _ in groupby(self._trie.iterkeys()))

    def readings(self, form: str) -> list[str]:
        """The lemmas that a folded form may stand for, the likeliest first; none for an unknown form."""
        if not (values := self._trie.get(form)):
            return []
        lemmas = sorted(_lemmas(form, values), key=lambda lemma: (lemma == form, len(lemma), lemma))
        nouns = [form.removesuffix(many) + one for many, one in self._plurals if form.endswith(many)]
        # A form that is itself a lemma is that first: "parking" is rarely about parks.
        readings = [form] if _IS_LEMMA in values else []
        readings += [*(noun for noun in nouns if _IS_LEMMA in self._trie.get(noun, ())), *lemmas]
        for lemma in lemmas:  # "buildings" has every reading of "building"
            readings += sorted(_lemmas(lemma, self._trie.get(lemma, ()))) if lemma != form else ()
        return list(dict.fromkeys(readings))


def _lemmas(form: str, values: Sequence[bytes]) -> list[str]:
    return [value.decode() or form for value in values if value != _IS_LEMMA]


@cache
def _trie(language: str) -> marisa_trie.BytesTrie:
    path = platformdirs.user_cache_path("tenderlens") / f"{language}-{version('simplemma')}-{_FORMAT}.marisa"
    with suppress(RuntimeError, OSError):  # absent or damaged
        return marisa_trie.BytesTrie().mmap(str(path))
    trie = marisa_trie.BytesTrie(_folded(language), num_tries=1)
    with suppress(RuntimeError, OSError):  # without a writable cache, each process folds its own
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        trie.save(str(draft))
        draft.replace(path)
    return trie


def _folded(language: str) -> Iterator[tuple[str, bytes]]:
    """As little as can be is done here, since a new installation's first search waits for it."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        published = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)
    except ValueError:
        raise InvalidInputError(f"There is no dictionary for the language {language!r} in `languages`.") from None
    lemmas: dict[str, str] = {}
    for written, lemma in published.items():
        if written.isalpha() and lemma.isalpha():
            form, folded = fold(written), lemmas.get(lemma) or lemmas.setdefault(lemma, fold(lemma))
            yield form, b"" if folded == form else folded.encode()
    # A name spelt like a plural must not hide the noun.
    yield from ((folded, _IS_LEMMA) for lemma, folded in lemmas.items() if lemma.islower())
