"""Which terms say what is bought. Bidding terms, buyers' names and places do not, and must not form topics."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import Analyzer, split
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models.vocabulary import Vocabulary
from tenderlens.tender import Tender

_MOST_TERMS = 15_000
_SAMPLE, _READ_CHARACTERS = 12_000, 500
_MANY = 500
"""Tenders. With fewer, too little can be told from how a word is spread."""
_IN_TITLES = 0.08
"""A word that titles use this much less often than most is how a notice talks, and not what it is about."""
_OWN_NAME = 0.5
"""A word is a name if this share of the tenders that use it have it in their buyer or region."""
_LOCAL = 0.7
_CAPITALISED = 0.8
_LONGEST_ACRONYM = 5


class Notice(Struct, frozen=True, gc=False):
    """What is needed of a tender as it was written."""

    opening: str
    party: str
    """Its buyer and regions."""
    language: str

    @classmethod
    def of(cls, tender: Tender, opening: str, language: str) -> Self:
        return cls(opening, " ".join([tender.buyer, *tender.regions]), language)


def subject_weights(
    slots: Array,
    weights: Array,
    titles: Sequence[Array],
    notices: Sequence[Notice],
    vocabulary: Vocabulary,
    analyzer: Analyzer,
) -> Array:
    """The tenders' term weights, with zero for each term that is not about the subject."""
    size, numbers = len(vocabulary.terms), vocabulary.numbers
    parties: dict[tuple[str, str], int] = {}
    party_of = np.array([parties.setdefault((one.party, one.language), len(parties)) for one in notices])
    named = [
        at * size + numbers.get(term, 0)
        for (name, code), at in parties.items()
        for term in analyzer.terms(split(name), code)
    ]
    pairs = party_of[:, None] * size + slots
    own = np.isin(pairs, named)
    uses = np.bincount(slots.ravel(), minlength=size)

    wanted = np.arange(size) < _MOST_TERMS
    wanted[[0, *_bidding_terms({one.language for one in notices}, vocabulary, analyzer)]] = False
    wanted &= np.array([len(term) > 2 or term == "it" for term in vocabulary.terms])
    languages = [analyzer.language(code) for code in {one.language for one in notices}]
    # Such as acronyms, brands and most places.
    coined = np.array([term[:1] != "_" and not any(one.knows(term) for one in languages) for term in vocabulary.terms])
    wanted &= ~_names(notices, coined, vocabulary, analyzer)
    if len(slots) >= _MANY:
        wanted &= uses > 2
        wanted &= np.bincount(slots[own], minlength=size) < _OWN_NAME * uses
        wanted &= ~(coined & _local(pairs[slots > 0], party_of, uses))
        in_titles = np.bincount(np.concatenate(titles), minlength=size)
        wanted &= in_titles >= _IN_TITLES * uses * min(1, 3 * in_titles.sum() / max(uses[1:].sum(), 1))
    kept: Array = weights * (wanted[slots] & ~own)
    return kept


def _bidding_terms(languages: set[str], vocabulary: Vocabulary, analyzer: Analyzer) -> list[int]:
    listed = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text("utf-8"))
    terms = (term for code in languages for term in analyzer.terms(listed.get(code, "").split(), code))
    return [vocabulary.numbers.get(term, 0) for term in terms]


def _local(pairs: Array, party_of: Array, uses: Array) -> Array:
    """Terms that one buyer uses far beyond its share of the tenders. `pairs` number each use's party and term."""
    distinct, counts = np.unique(pairs, return_counts=True)
    parties, terms = np.divmod(distinct, len(uses))
    expected = (np.bincount(party_of) / len(party_of))[parties]
    local = np.zeros(len(uses), bool)
    local[terms[counts > uses[terms] * (expected + _LOCAL * (1 - expected))]] = True
    return local


def _names(notices: Sequence[Notice], coined: Array, vocabulary: Vocabulary, analyzer: Analyzer) -> Array:
    """Terms that have a capital even among small letters, or that are `coined`, and nobody writes small."""
    cased: Counter[tuple[str, str]] = Counter()
    for notice in notices[:: 1 + len(notices) // _SAMPLE]:
        for sentence in notice.opening[:_READ_CHARACTERS].split(". "):
            words = [word for word in split(sentence)[1:] if len(word) > 2]
            if sum(word.islower() for word in words if len(word) > 3) * 3 > len(words):  # not In Title Case
                cased.update((word, notice.language) for word in words)
    small, capital, shouted = np.zeros((3, len(vocabulary.terms)))
    for (word, code), count in cased.items():
        tally = small if word.islower() else shouted if word.isupper() else capital
        tally[vocabulary.numbers.get(analyzer.language(code).main_lemma[word], 0)] += count
    acronym = (shouted > capital) & np.array([len(term) <= _LONGEST_ACRONYM for term in vocabulary.terms])
    names: Array = (capital > _CAPITALISED * (capital + small + 0.5)) | (coined & ~acronym & (small <= capital))
    return names
