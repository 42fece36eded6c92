"""A risk model's own text transforms, and how the tenders that it learned from fared, by their words."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct, structs

from tenderlens.analyzers import Analyzer
from tenderlens.analyzers.analyzer import Passage
from tenderlens.batches import batched
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models.topics import Topics
from tenderlens.indexer.models.vocabulary import Text, Vocabulary, VocabularyLearner
from tenderlens.risk.rates import log_lift
from tenderlens.risk.tally import NEVER, Tally
from tenderlens.settings import Settings
from tenderlens.store.taxonomy import TopicMemory, TopicOptions
from tenderlens.tender import Tender

_DOCUMENT_TEXT = re.compile(r"documents?[\W_]*(?:texts?)?", re.IGNORECASE)
_TERMS, _TOPIC_SAMPLE, _MOST_PRECEDENTS = 24, 3_000, 4_000
_BATCH = 500


class Reader(Struct, frozen=True, dict=True):
    """The analyzer's settings at training, which later settings must not change."""

    languages: tuple[str, ...]
    stop_words: dict[str, tuple[str, ...]]
    synonyms: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.languages, settings.stop_words, settings.synonyms)

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(Settings(**structs.asdict(self)))

    def passages(self, tender: Tender) -> list[Passage]:
        documents = [str(text) for name, text in tender.extra.items() if _DOCUMENT_TEXT.fullmatch(name)]
        return self.analyzer.passages(structs.replace(tender, description="\n".join([tender.description, *documents])))


class Terms(Struct, frozen=True):
    """Each tender's heaviest terms and their TF-IDF weights. Term 0 is padding."""

    slots: Array
    weights: Array


class Precedents(Struct, frozen=True):
    by_term: Tally
    """Tenders that had the event, and how many their peers' rates would have given."""
    terms: Array
    owners: Array
    weights: Array
    """The words of the tenders that had the event, sorted by term."""
    days: Array
    """From when each of those counts."""

    @classmethod
    def of(cls, terms: Terms, days: Array, happened: Array, expected: Array) -> Self:
        rows, places = np.nonzero(terms.slots)
        by_term = Tally.of(terms.slots[rows, places], days[rows], happened[rows], expected[rows])
        kept = np.flatnonzero(happened & (days < NEVER))
        kept = kept[np.argsort(days[kept], kind="stable")[-_MOST_PRECEDENTS:]]
        slots, weights = terms.slots[kept], terms.weights[kept]
        owners, places = np.nonzero(slots)
        order = np.argsort(slots[owners, places], kind="stable")
        return cls(by_term, slots[owners, places][order], owners[order], weights[owners, places][order], days[kept])

    def lifts(self, terms: Terms, days: Array) -> Array:
        """For each term, the logarithm of how many times as often as its peers an earlier tender with it had one."""
        happened, expected = self.by_term.before(terms.slots, days[:, None])
        return log_lift(happened, expected)

    def closest(self, terms: Terms, days: Array) -> Array:
        """The cosine to the most similar earlier tender that had the event."""
        found, count = np.zeros(len(days)), len(self.days)
        for first in range(0, len(days) if count else 0, _BATCH):
            slots, weights, asked = (part[first : first + _BATCH] for part in (terms.slots, terms.weights, days))
            rows, places = np.nonzero(slots)
            starts, ends = (self.terms.searchsorted(slots[rows, places] + edge) for edge in (0, 1))
            lengths = ends - starts
            postings = np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)
            products = np.repeat(weights[rows, places], lengths) * self.weights[postings]
            cosines = np.bincount(
                np.repeat(rows, lengths) * count + self.owners[postings], products, len(asked) * count
            )
            found[first : first + _BATCH] = (cosines.reshape(-1, count) * (self.days < asked[:, None])).max(1)
        return found


class Wording(Struct, frozen=True):
    reader: Reader
    vocabulary: Vocabulary
    topics: Topics
    precedents: Precedents

    def terms(self, tenders: Sequence[Tender]) -> Terms:
        texts = [self.vocabulary.read(self.reader.passages(tender), self.reader.analyzer) for tender in tenders]
        return _weighed(self.vocabulary, texts)

    def features(self, terms: Terms, days: Array) -> dict[str, Array]:
        lifts = self.precedents.lifts(terms, days)
        batches = (slice(first, first + _BATCH) for first in range(0, len(days), _BATCH))
        mixtures = np.vstack([self.topics.mixtures(terms.slots[rows], terms.weights[rows]) for rows in batches])
        return {
            "text:length:terms": np.log1p((terms.slots > 0).sum(1)),
            "similar:wording:lift": (lifts * terms.weights).sum(1),
            "similar:wording:highest_lift": lifts.max(1),
            "similar:wording:lowest_lift": lifts.min(1),
            "similar:precedent:closest": self.precedents.closest(terms, days),
        } | {f"topics:wording:{topic}": shares for topic, shares in enumerate(mixtures.T)}


def fit_wording(
    reader: Reader, tenders: Sequence[Tender], days: Array, happened: Array, expected: Array
) -> tuple[Wording, Terms]:
    """`days` are those from which each tender's fate counts as known."""
    from tenderlens.indexer.models.lda import fit_topics

    learner = VocabularyLearner(reader.analyzer)
    for tender in tenders:
        learner.add(reader.passages(tender))
    vocabulary, texts = learner.finish()
    terms = _weighed(vocabulary, texts)
    slots, weights = (part[:: 1 + len(tenders) // _TOPIC_SAMPLE] for part in (terms.slots, terms.weights))
    options = TopicOptions(topics=max(int(len(slots) ** 0.5 / 2), 2))
    topics = fit_topics(slots, weights, vocabulary, None, TopicMemory(options))
    return Wording(reader, vocabulary, topics, Precedents.of(terms, days, happened, expected)), terms


def _weighed(vocabulary: Vocabulary, texts: Sequence[Text]) -> Terms:
    slots, weights = (np.vstack(parts) for parts in zip(*map(vocabulary.weigh, batched(texts, 2_000)), strict=True))
    return Terms(slots[:, :_TERMS], weights[:, :_TERMS])
