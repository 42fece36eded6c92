"""Every word and run of words that could be a keyword, and the entries that it is in."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, hstack

from tenderlens.analyzers import Analyzer, fold
from tenderlens.analyzers.analyzer import Passage
from tenderlens.store.taxonomy import Keyword
from tenderlens.taxonomy.misspellings import Knows, keyword_slips
from tenderlens.taxonomy.requests import LearnRequest
from tenderlens.taxonomy.sectors import ANY_ORDER, LONGEST_KEYWORD

Gram: TypeAlias = tuple[str, ...]
"""Lemmas. In order, with the stop words between them; or, for any order, sorted and without."""
_LONGEST_GAP = 2
_BATCH = 2_000
_WORD = re.compile(r"\D\D+\d{0,2}|\D\d\d?(?:\D\d?)?")
"""Such as "water", "co2" and "h1n1", but no number or reference."""


class Candidates:
    """Matrices have a row for each entry and a column for each candidate."""

    def __init__(self, entries: Sequence[Passage], request: LearnRequest, analyzer: Analyzer, knows: Knows) -> None:
        self._entries, self._request, self._analyzer = entries, request, analyzer
        uses = Counter(lemma for one in entries for lemma in analyzer.terms(one.description_words, one.language))
        self.slips = keyword_slips(uses, knows) if request.merge else {}
        self._numbers: dict[Gram, int] = {}
        self.counts = self._matrix(((gram for gram, _ in self._grams(entry)) for entry in entries), grow=True)
        """How often each is written."""
        self.grams = list(self._numbers)
        lengths = np.array([len(gram) for gram in self.grams])
        wanted = np.flatnonzero((lengths == 1) | (self.counts.getnnz(0) > 1))  # a run seen once is no expression
        self.grams, self.counts = [self.grams[column] for column in wanted], self.counts[:, wanted]
        self._numbers = {gram: column for column, gram in enumerate(self.grams)}
        self.matched = self._matched()
        """Whether it would match as a keyword, which also takes in a word's other readings."""

    def keywords(self, columns: Iterable[int]) -> dict[int, Keyword]:
        """Each as it is most often written."""
        spellings: dict[Gram, Counter[tuple[str, str]]] = {self.grams[column]: Counter() for column in columns}
        slips: dict[Gram, set[str]] = defaultdict(set)
        for entry in self._entries:
            language = self._analyzer.language(entry.language)
            for gram, words in self._grams(entry):
                if gram not in spellings:
                    continue
                if misspelt := any(language.main_lemma[word] in self.slips for word in words):
                    slips[gram].update(word.lower() for word in words if len(words) == 1)
                written = [word if fold(word) in language.acronyms else word.lower() for word in words]
                text = (ANY_ORDER if self._request.any_order else " ").join(written)
                spellings[gram][text, entry.language] += 0 if misspelt else 1
        return {
            self._numbers[gram]: Keyword(*ways.most_common(1)[0][0], misspellings=tuple(sorted(slips[gram])))
            for gram, ways in spellings.items()
        }

    def _grams(self, entry: Passage) -> Iterator[tuple[Gram, list[str]]]:
        words, longest = entry.description_words, self._request.ngrams
        lemmas = [
            self.slips.get(one, one)
            for one in map(self._analyzer.language(entry.language).main_lemma.__getitem__, words)
        ]
        run: list[int] = []
        for place, lemma in enumerate(lemmas):
            if not lemma:
                continue
            if not _WORD.fullmatch(lemma):
                run = []
                continue
            run = [*run, place][-longest:] if run and place - run[-1] <= _LONGEST_GAP + 1 else [place]
            yield (lemma,), [words[place]]
            for start, first in enumerate(run[:-1]):
                if self._request.any_order:
                    if len(distinct := {lemmas[at] for at in run[start:]}) == len(run) - start:
                        yield tuple(sorted(distinct)), [words[at] for at in run[start:]]
                elif place - first < LONGEST_KEYWORD:
                    yield (
                        tuple(lemmas[at] or fold(words[at]) for at in range(first, place + 1)),
                        words[first : place + 1],
                    )

    def _matrix(self, rows: Iterable[Iterable[Gram]], grow: bool = False) -> Any:
        numbers, columns, ends = self._numbers, array("i"), [0]
        for grams in rows:
            columns.extend(numbers.setdefault(gram, len(numbers)) for gram in grams if grow or gram in numbers)
            ends.append(len(columns))
        matrix = csr_matrix((np.ones(len(columns), np.float32), columns, ends), (len(ends) - 1, len(numbers)))
        matrix.sum_duplicates()
        return matrix

    def _matched(self) -> Any:
        readings = (self._analyzer.searchable(one.description_words, one.language).split() for one in self._entries)
        matched = csc_matrix((self.counts + self._matrix([(one,) for one in row] for row in readings)).sign())
        if not self._request.any_order or not self.grams:
            return matched
        parts = []
        for first in range(0, len(self.grams), _BATCH):
            grams = self.grams[first : first + _BATCH]
            together = matched[:, [self._numbers[gram[:1]] for gram in grams]]
            for place in (1, -1):
                together = together.multiply(matched[:, [self._numbers[gram[place % len(gram)],] for gram in grams]])
            parts.append(together)
        return hstack(parts, "csc")
