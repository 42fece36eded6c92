"""A generation's models together, and the vectors that they give a tender."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal, TypeAlias, get_args

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import Analyzer
from tenderlens.analyzers.analyzer import Passage
from tenderlens.indexer.arrays import Array, largest, unit
from tenderlens.indexer.models.advisor import Advisor
from tenderlens.indexer.models.categories import Categories, kind_of, scheme_and_code
from tenderlens.indexer.models.classifier import Classifier, Features, facts_of
from tenderlens.indexer.models.semantic import Semantic
from tenderlens.indexer.models.topics import Topics
from tenderlens.indexer.models.vocabulary import Vocabulary
from tenderlens.tender import Category, Tender

Block: TypeAlias = Literal["terms", "topics", "categories", "suppliers"]
BLOCKS: tuple[Block, ...] = get_args(Block)
WEIGHT_SCALE, MEANING_SCALE = 65_535, 127
_TOPICS, _CATEGORIES, _SUPPLIERS = 6, 10, 8
_LEAST_KIND = 0.07
_SHORT_TEXT = 30
"""Words. A longer text says enough in the words that the corpus knows."""


class Vectors(Struct, frozen=True, gc=False):
    """One row for each tender. The four sparse vectors lie side by side, so one look-up scores them all."""

    slots: Array
    weights: Array
    meaning: Array

    def take(self, rows: Array) -> "Vectors":
        return Vectors(self.slots.take(rows, 0), self.weights.take(rows, 0), self.meaning.take(rows, 0))

    def probe(self, row: int) -> "Probe":
        weights, meaning = (
            self.weights[row] * np.float32(1 / WEIGHT_SCALE),
            self.meaning[row] * np.float32(1 / MEANING_SCALE),
        )
        return Probe(self.slots[row], weights, meaning)


class Probe(Struct, frozen=True, gc=False):
    """What tenders are compared with: one tender, a query, or a sum of several. No slot but 0 comes twice."""

    slots: Array
    weights: Array
    meaning: Array


class Models(Struct, frozen=True, dict=True):
    vocabulary: Vocabulary
    semantic: Semantic | None
    topics: Topics
    categories: Categories | None
    suppliers: Classifier | None
    advisor: Advisor | None

    @cached_property
    def columns(self) -> dict[Block, slice]:
        """Where each block lies in a row of `Vectors`."""
        return _side_by_side(self.block_widths)

    @cached_property
    def block_widths(self) -> tuple[int, ...]:
        return self.vocabulary.width, _TOPICS, _CATEGORIES, _SUPPLIERS

    @cached_property
    def slots(self) -> dict[Block, slice]:
        """Which slots belong to each block."""
        categories, suppliers = self.categories and self.categories.size, self.suppliers and len(self.suppliers.labels)
        return _side_by_side([len(self.vocabulary.terms), len(self.topics.names), categories or 0, suppliers or 0])

    @cached_property
    def width(self) -> int:
        return int(self.columns["suppliers"].stop)

    @cached_property
    def size(self) -> int:
        return int(self.slots["suppliers"].stop)

    @cached_property
    def dimensions(self) -> int:
        return self.semantic.table.width if self.semantic else 0

    def features(self, tenders: Sequence[tuple[Tender, Sequence[Passage]]], analyzer: Analyzer) -> Features:
        slots, weights = self.vocabulary.weigh([self.vocabulary.read(passages, analyzer) for _, passages in tenders])
        meaning = meaning_of(self.semantic, slots, weights)
        foreign = [row for row, (_, passages) in enumerate(tenders) if self._is_foreign(passages[0], analyzer)]
        if foreign and self.semantic:
            taught = self.semantic.ask_teacher([summary(tenders[row][1][0]) for row in foreign])
            meaning[foreign] = meaning[foreign] if taught is None else taught
        return Features.of(slots, weights, meaning, [facts_of(tender) for tender, _ in tenders])

    def encode(self, tenders: Sequence[tuple[Tender, Sequence[Passage]]], analyzer: Analyzer) -> Vectors:
        return self.vectors(self.features(tenders, analyzer), [kind_of(tender) for tender, _ in tenders])

    def vectors(self, features: Features, kinds: Sequence[tuple[str, str] | None]) -> Vectors:
        nothing = np.zeros((len(kinds), 0), np.float32)
        topics, shares = largest(self.topics.mixtures(features.slots, features.weights), _TOPICS)
        blocks = [
            (features.slots, features.weights),
            (topics, unit(shares)),
            largest(_roots(self.categories.encode(features, kinds)) if self.categories else nothing, _CATEGORIES),
            largest(_roots(self.suppliers.predict(features)) if self.suppliers else nothing, _SUPPLIERS),
        ]
        slots = np.hstack([places + self.slots[block].start for block, (places, _) in zip(BLOCKS, blocks, strict=True)])
        weights = np.rint(np.hstack([values for _, values in blocks]).clip(0, 1) * WEIGHT_SCALE).astype(np.uint16)
        meaning = np.rint(features.meaning * MEANING_SCALE).astype(np.int8)
        return Vectors(np.where(weights > 0, slots, 0).astype(np.int32), weights, meaning)

    def query(self, terms: Iterable[str], text: str | None) -> Probe:
        """A search as a probe. If `text` is given, the transformer reads it."""
        slots = np.array(sorted(set(filter(None, map(self.vocabulary.numbers.get, terms)))), np.intp)
        weights = unit(self.vocabulary.idf.take(slots))
        taught = self.semantic.ask_teacher([text]) if text and self.semantic else None
        meaning = meaning_of(self.semantic, slots, weights) if taught is None else taught[0]
        if not self.categories or (not len(slots) and taught is None):
            return Probe(slots, weights, meaning)
        kinds = self.categories.asked_for(slots, weights, meaning)
        (likely,) = (kinds > _LEAST_KIND).nonzero()
        slots = np.concatenate([slots, likely + self.slots["categories"].start])
        return Probe(slots, np.concatenate([weights, kinds.take(likely)]), meaning)

    def keywords(self, probe: Probe, count: int) -> list[str]:
        """A tender's most telling words, as people write them."""
        return [self.vocabulary.forms[slot] for slot in probe.slots[self.columns["terms"]][:count].tolist() if slot]

    def mixture(self, probe: Probe) -> dict[int, float]:
        """A tender's topics with their shares, the largest first."""
        topics = (probe.slots[self.columns["topics"]] - self.slots["topics"].start).tolist()
        weights = probe.weights[self.columns["topics"]].tolist()
        return {topic: weight / sum(weights) for topic, weight in zip(topics, weights, strict=True) if weight}

    def category(self, probe: Probe) -> Category | None:
        """The official group that a tender most reads as."""
        groups = self.categories.groups.labels if self.categories else []
        for place in (probe.slots[self.columns["categories"]] - self.slots["categories"].start).tolist():
            if 0 <= place < len(groups):
                scheme, code = scheme_and_code(groups[place])
                return Category(code, scheme)
        return None

    def _is_foreign(self, passage: Passage, analyzer: Analyzer) -> bool:
        """Whether a short text is mostly real words that the models never saw."""
        if len(words := passage.title_words + passage.opening(_SHORT_TEXT + 1)) > _SHORT_TEXT:
            return False
        terms = analyzer.terms(words, passage.language)
        unknown = [term for term in terms if term not in self.vocabulary.numbers]
        return sum(map(analyzer.language(passage.language).knows, unknown)) >= max(len(terms) - len(unknown), 1)


def meaning_of(semantic: Semantic | None, slots: Array, weights: Array) -> Array:
    return semantic.encode(slots, weights) if semantic else np.zeros((*slots.shape[:-1], 0), np.float32)


def summary(passage: Passage) -> str:
    """What the transformer reads of a tender."""
    return f"{passage.title}. {passage.description[:1_000]}".strip(". \n")


def _roots(chances: Array) -> Array:
    """The cosine of two such vectors is high when the chances agree, not merely when both are sure of something."""
    return unit(np.sqrt(chances))


def _side_by_side(sizes: Sequence[int]) -> dict[Block, slice]:
    return {block: slice(end - size, end) for block, size, end in zip(BLOCKS, sizes, accumulate(sizes), strict=True)}
