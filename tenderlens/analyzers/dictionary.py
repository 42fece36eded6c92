"""A language's word forms and their lemmas, looked up by the folded form.

simplemma's dictionaries want accents, which capitals and hurried typing lack. So each is folded once into a trie, which
is cached on disk and mapped into memory.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from zlib import crc32

import marisa_trie
import platformdirs

from tenderlens.analyzers.text import fold
from tenderlens.errors import InvalidInputError

_FORMAT = 1
Plurals = Sequence[Sequence[str]]


class Dictionary:
    def __init__(self, trie: marisa_trie.BytesTrie) -> None:
        self._trie = trie

    def __contains__(self, form: str) -> bool:
        return form in self._trie

    def readings(self, form: str) -> list[str]:
        """The lemmas that a folded form may stand for, the likeliest first; none for an unknown form."""
        found = self._trie.get(form)
        return (found[0].decode().split() or [form]) if found else []

    def entries(self) -> Iterator[tuple[str, list[str]]]:
        return ((form, lemmas.decode().split() or [form]) for form, lemmas in self._trie.iteritems())


@cache
def dictionary(language: str, plurals: Plurals) -> Dictionary:
    name = f"{language}-{version('simplemma')}-{crc32(repr((_FORMAT, plurals)).encode()):x}.marisa"
    path = platformdirs.user_cache_path("tenderlens") / name
    with suppress(RuntimeError, OSError):  # absent or damaged
        return Dictionary(marisa_trie.BytesTrie().mmap(str(path)))
    trie = marisa_trie.BytesTrie(_folded(language, plurals), num_tries=1)
    with suppress(RuntimeError, OSError):  # without a writable cache, each process folds its own
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        trie.save(str(draft))
        draft.replace(path)
    return Dictionary(trie)


def _folded(language: str, plurals: Plurals) -> Iterator[tuple[str, bytes]]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        published = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)
    except ValueError:
        raise InvalidInputError(f"There is no dictionary for the language {language!r} in `languages`.") from None
    lemmas_of: dict[str, list[str]] = {}
    known: set[str] = set()
    for form, lemma in published.items():
        if form.isalpha() and lemma.isalpha():
            lemmas_of.setdefault(fold(form), []).append(fold(lemma))
            if lemma.islower():  # a name spelt like a plural must not hide the noun
                known.add(fold(lemma))
    for form in known | lemmas_of.keys():
        lemmas = sorted(lemmas_of.get(form, ()), key=lambda lemma: (lemma == form, len(lemma), lemma))
        nouns = [form.removesuffix(many) + one for many, one in plurals if form.endswith(many)]
        # A form that is itself a lemma is that first: "parking" is rarely about parks. The last step gives
        # "buildings" every reading of "building".
        readings = [*(word for word in (form, *nouns) if word in known), *lemmas]
        readings += [further for lemma in lemmas for further in sorted(lemmas_of.get(lemma, ()))]
        distinct = " ".join(dict.fromkeys(readings))
        yield form, b"" if distinct == form else distinct.encode()
