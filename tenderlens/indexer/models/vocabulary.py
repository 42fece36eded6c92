"""TF-IDF: the terms that models know, and each tender's most telling ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import Analyzer
from tenderlens.analyzers.analyzer import Passage
from tenderlens.batches import batched
from tenderlens.indexer.arrays import Array, unit
from tenderlens.indexer.models.boilerplate import Boilerplate, end_to_end, learn_boilerplate

MOST_TERMS = 80_000
READ_WORDS = 1_000
"""Of a description. What a notice buys is said early."""
_OPENING_TERMS = 60
_TITLE_WEIGHT = 4
_FEWEST_SLOTS, _MOST_SLOTS = 24, 64
_SMALL_CORPUS = 2_000

Text: TypeAlias = tuple[Array, Array]
"""The term numbers of a title and of a description."""


class Vocabulary(Struct, frozen=True, dict=True):
    terms: list[str]
    """Commonest first, after an empty one: number 0 is padding."""
    forms: list[str]
    """Each term as it is most often written."""
    idf: Array
    boilerplate: Boilerplate
    width: int
    """How many terms a tender keeps."""

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def read(self, passages: Sequence[Passage], analyzer: Analyzer) -> Text:
        title, description = (
            np.fromiter(filter(None, map(self.numbers.get, terms)), np.int32) for terms in terms_of(passages, analyzer)
        )
        return title, description

    def in_place_of_boilerplate(self, description: Array) -> str | None:
        """The description's own words, if much of its opening is boilerplate."""
        own = ~self.boilerplate.covers(*end_to_end([description]))
        if not len(own) or own[:_OPENING_TERMS].mean() > 0.7:
            return None
        return " ".join(self.forms[term] for term in description[own][:_OPENING_TERMS].tolist())

    def weigh(self, texts: Sequence[Text]) -> tuple[Array, Array]:
        """Each text's term numbers and unit-length weights, the heaviest first."""
        owners, terms, weights = _counted(texts, self.boilerplate)
        weights = weights * self.idf[terms]
        order = np.lexsort((-weights, owners))
        owners, terms, weights = owners[order], terms[order], weights[order]
        ranks = np.arange(len(owners)) - owners.searchsorted(owners)
        kept = ranks < self.width
        slots, scaled = np.zeros((len(texts), self.width), np.int32), np.zeros((len(texts), self.width), np.float32)
        slots[owners[kept], ranks[kept]], scaled[owners[kept], ranks[kept]] = terms[kept], weights[kept]
        return slots, unit(scaled)


class VocabularyLearner:
    """Takes tenders one at a time and keeps only their term numbers."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._numbers: dict[str, int] = defaultdict(count(1).__next__)
        self._written: dict[str, Counter[str]] = defaultdict(Counter)
        self._texts: list[Text] = []

    def add(self, passages: Sequence[Passage]) -> None:
        title, description = (
            np.fromiter(map(self._numbers.__getitem__, terms), np.int32) for terms in terms_of(passages, self._analyzer)
        )
        self._texts.append((title, description))
        for passage in passages:
            self._written[passage.language].update(passage.title_words + passage.opening(_OPENING_TERMS))

    def finish(self) -> tuple[Vocabulary, list[Text]]:
        """The vocabulary, and the texts in its numbers."""
        seen = ["", *self._numbers]
        anywhere = _frequencies((np.concatenate(text) for text in self._texts), len(seen))
        in_titles = _frequencies((title for title, _ in self._texts), len(seen))
        wanted = (anywhere > (len(self._texts) > _SMALL_CORPUS)) | (in_titles > 0)
        ranked = [old for old in np.argsort(-anywhere, kind="stable") if wanted[old] and _is_word(seen[old])][
            :MOST_TERMS
        ]
        renumber = np.zeros(len(seen), np.int32)
        renumber[ranked] = np.arange(1, len(ranked) + 1)
        texts = [(_known(renumber[title]), _known(renumber[description])) for title, description in self._texts]
        terms = ["", *(seen[old] for old in ranked)]

        distinct = {title.tobytes() or description.tobytes(): description for title, description in texts}
        boilerplate = learn_boilerplate(list(distinct.values()))
        counted = [_counted(batch, boilerplate) for batch in batched(texts, 2_000)]
        frequency = np.bincount(np.concatenate([found for _, found, _ in counted]), minlength=len(terms))
        lengths = np.concatenate([np.bincount(owners, minlength=1) for owners, _, _ in counted])
        width = int(np.clip(np.percentile(lengths, 99), _FEWEST_SLOTS, _MOST_SLOTS))
        # A term seen only in boilerplate is not thereby rare.
        frequency = np.maximum(frequency, np.concatenate([[0], anywhere[ranked]]) / 4)
        idf = (np.log((1 + len(texts)) / (1 + frequency)) + 1).astype(np.float32)
        return Vocabulary(terms, self._forms(terms), idf, boilerplate, width), texts

    def _forms(self, terms: list[str]) -> list[str]:
        spellings: Counter[tuple[str, str]] = Counter()
        for language, written in self._written.items():
            lemma = self._analyzer.language(language).main_lemma
            for word, times in written.items():
                # Capitals often drop their accents, so they count for little.
                spellings[lemma[word], word.lower()] += times if word.isupper() else times * 20
        forms = {term: word for (term, word), _ in reversed(spellings.most_common())}
        forms |= {synonym.term: synonym.members[0] for synonym in self._analyzer.synonyms}
        return [forms.get(term, term) for term in terms]


def terms_of(passages: Sequence[Passage], analyzer: Analyzer) -> tuple[list[str], list[str]]:
    title: list[str] = []
    description: list[str] = []
    for passage in passages:
        title += analyzer.terms(passage.title_words, passage.language)
        description += analyzer.terms(passage.opening(READ_WORDS // len(passages)), passage.language)
    return title, description


def _counted(texts: Sequence[Text], boilerplate: Boilerplate) -> tuple[Array, Array, Array]:
    """Each text's distinct terms, boilerplate aside, with damped counts. A title and an opening count more."""
    titles, descriptions = (end_to_end(parts) for parts in zip(*texts, strict=True))
    own = ~boilerplate.covers(*descriptions)
    terms, owners = descriptions[0][own], descriptions[1][own]
    opening = np.arange(len(owners)) - owners.searchsorted(owners) < _OPENING_TERMS
    cells = np.concatenate([titles[1] << 32 | titles[0], owners << 32 | terms])
    cells, cell_of = np.unique(cells, return_inverse=True)
    in_title = np.bincount(cell_of[: len(titles[0])], minlength=len(cells))
    in_description = np.bincount(cell_of[len(titles[0]) :], 1 + opening, len(cells))
    weights = _TITLE_WEIGHT * _damped(in_title) + _damped(in_description)
    return cells >> 32, cells & 0xFFFFFFFF, weights


def _damped(counts: Array) -> Array:
    damped: Array = (counts > 0) + np.log(np.maximum(counts, 1))
    return damped


def _frequencies(texts: Iterable[Array], size: int) -> Array:
    frequency = np.zeros(size, np.int32)
    for text in texts:
        frequency[text] += 1  # once for each distinct term
    return frequency


def _is_word(term: str) -> bool:
    return len(term) > 1 and (term.isalpha() or term[0] == "_")


def _known(numbers: Array) -> Array:
    known: Array = numbers[numbers > 0]
    return known
