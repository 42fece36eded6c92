"""A vendor as a few dozen examples of what it wants: its latest wins, its saves and its own words.

Tenders are compared with each example, not with their mean, so that a second line of work is not averaged away.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from tenderlens import codes
from tenderlens.clauses import Clause, Has
from tenderlens.indexer.arrays import Array, unit
from tenderlens.indexer.catalogue import BUYER, CURRENCY, MAGNITUDE, MAGNITUDES_A_DECADE, REGION
from tenderlens.indexer.entry import key
from tenderlens.indexer.models import BLOCKS, Models, Probe, Vectors
from tenderlens.indexer.models.models import MEANING_SCALE, WEIGHT_SCALE
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.blend import Signal
from tenderlens.tender import Tender
from tenderlens.vendors import Interests

Origin: TypeAlias = Literal["won", "saved", "opened", "described", "keyword", "category"]
MOST_WINS, MOST_SAVED, MOST_OPENED, MOST_DISMISSED = 40, 20, 10, 30
_MOST_CLAUSES, _TENDERS_A_CODE = 12, 3
_OPENED, _CLAUSE, _CODED = 0.7, 0.85, 0.7
_CLAUSE_ENDS = re.compile(r"[.;,:\n]|\s(?:and|et|y|&)\s")
_MOST_LINES = 4
_SAME_LINE = 0.25
"""Cosine, of terms, categories and meaning together."""


class Example(Struct, frozen=True, gc=False):
    origin: Origin
    row: int = -1
    text: str = ""
    strength: float = 1


class Examples:
    """Vectors and facts laid out so that one matrix product compares them all with many tenders."""

    def __init__(self, vectors: Vectors, facts: Array, models: Models) -> None:
        self.vectors, self.facts, self._models = vectors, facts, models
        self.slots, places = np.unique(np.append(vectors.slots, 0), return_inverse=True)
        self.sparse = np.zeros((len(facts), len(self.slots)), np.float32)
        weights = vectors.weights * np.float32(1 / WEIGHT_SCALE)
        np.put_along_axis(self.sparse, places[:-1].reshape(vectors.slots.shape), weights, 1)
        self.meaning = vectors.meaning * np.float32(1 / MEANING_SCALE)
        self.blocks = np.searchsorted([models.slots[block].stop for block in BLOCKS], self.slots, "right")

    def compare(self, vectors: Vectors, weights: Array) -> Array:
        """The blend of the content signals, for each tender (rows) and example (columns)."""
        places = np.zeros(self._models.size, np.int16)  # slot 0 is padding, and stands for all that no example has
        places[self.slots] = np.arange(len(self.slots))
        shared = np.zeros((len(vectors.slots), len(self.slots)), np.float32)
        shared[np.arange(len(shared))[:, None], places.take(vectors.slots)] = vectors.weights
        likeness: Array = shared @ (self.sparse * (weights[self.blocks] / WEIGHT_SCALE)).T
        meaning = vectors.meaning.astype(np.float32) @ (self.meaning * (weights[Signal.MEANING] / MEANING_SCALE)).T
        likeness += np.maximum(meaning, 0)
        return likeness

    def agree(self, facts: Array, weights: Array) -> Array:
        """The same for buyer, region and value."""

        def same(fact: int, signal: Signal) -> Array:
            own = self.facts[:, fact]
            agreement: Array = (facts[:, fact, None] == own) * ((own != 0) * weights[signal])
            return agreement

        apart = np.abs(facts[:, MAGNITUDE, None] - self.facts[:, MAGNITUDE]).astype(np.float32)
        value = np.exp(apart * np.float32(-2 / MAGNITUDES_A_DECADE)) * same(CURRENCY, Signal.VALUE)
        agreement: Array = same(BUYER, Signal.BUYER) + same(REGION, Signal.REGION) + value
        return agreement


class Portrait:
    def __init__(self, examples: Sequence[Example], snapshot: Snapshot, written: Vectors | None = None) -> None:
        """Examples with a row come first. `written` has the vectors of the rest."""
        assert snapshot.models and snapshot.catalogue.vectors
        self.examples = examples
        rows = np.array([one.row for one in examples if one.row >= 0], np.int64)
        vectors = snapshot.catalogue.vectors.take(rows)
        if written:
            parts = ((getattr(one, name) for one in (vectors, written)) for name in Vectors.__struct_fields__)
            vectors = Vectors(*(np.vstack(list(part)) for part in parts))
        facts = np.zeros((len(examples), snapshot.catalogue.facts.shape[1]), np.int64)
        facts[: len(rows)] = snapshot.catalogue.facts.take(rows, 0)
        facts[[one.origin == "category" for one in examples]] = 0  # who bought these says nothing of the vendor
        self.laid_out = Examples(vectors, facts, snapshot.models)
        self.strengths = np.array([one.strength for one in examples], np.float32)
        self.taken_up = rows[[one.origin in ("won", "saved") for one in examples[: len(rows)]]]

    @cached_property
    def lines(self) -> Array:
        """Each example's line of work. The example that is least like any line so far starts the next."""
        laid_out = self.laid_out
        content = laid_out.sparse[:, np.isin(laid_out.blocks, (Signal.TERMS, Signal.CATEGORIES))]
        points = unit(np.hstack([content, laid_out.meaning]))
        alike = points @ points.T
        covered, leaders = np.zeros(len(alike), np.float32), list[int]()
        stated = sum(one.origin != "won" for one in self.examples)
        while len(leaders) < _MOST_LINES + min(stated, 2 * _MOST_LINES):
            gains = np.maximum(alike - covered, 0).sum(1) * (covered < _SAME_LINE)
            if not gains.any():
                break
            leaders.append(int(gains.argmax()))
            covered = np.maximum(covered, alike[leaders[-1]])
        return alike[leaders].argmax(0) if leaders else np.zeros(len(alike), np.int64)

    @cached_property
    def probes(self) -> list[tuple[Probe, float]]:
        """The mean of each line, with the line's share of the examples."""
        members = (self.lines == np.unique(self.lines)[:, None]).astype(np.float32)
        sizes, laid_out = members.sum(1), self.laid_out
        means = members / sizes[:, None]
        return [
            (Probe(laid_out.slots, weights, meaning), size / len(self.examples))
            for weights, meaning, size in zip(means @ laid_out.sparse, means @ laid_out.meaning, sizes, strict=True)
        ]


def wins_as_examples(rows: Array) -> list[Example]:
    """The latest wins, and an even sample of the earlier ones in case they were other work."""
    if len(rows) > MOST_WINS:
        latest = MOST_WINS // 2
        earlier = np.linspace(0, len(rows) - latest - 1, MOST_WINS - latest).astype(int)
        rows = np.concatenate([rows[earlier], rows[-latest:]])
    return [Example("won", row) for row in rows[::-1].tolist()]


def feedback_as_examples(saved: Array, opened: Array) -> list[Example]:
    return [Example("saved", row) for row in saved[:MOST_SAVED].tolist()] + [
        Example("opened", row, strength=_OPENED) for row in opened[:MOST_OPENED].tolist()
    ]


def coded(category: str) -> Clause:
    return Has("category", (key(codes.canonical(category)),))


def interests_as_examples(interests: Interests, snapshot: Snapshot) -> tuple[list[Example], Vectors | None]:
    """A code stands for a few tenders filed under it, so that the same work is found under other codes too."""
    assert snapshot.models
    examples = []
    for category in interests.categories:
        filed = np.flatnonzero(snapshot.catalogue.alive & snapshot.catalogue.passing(coded(category)))
        examples += [Example("category", row, category, _CODED) for row in filed[-_TENDERS_A_CODE:].tolist()]
    written = [Example("keyword", text=keyword) for keyword in interests.keywords]
    if description := interests.description.strip():
        clauses = list(filter(None, map(str.strip, _CLAUSE_ENDS.split(description))))[:_MOST_CLAUSES]
        written.append(Example("described", text=description))
        written += [Example("described", text=clause, strength=_CLAUSE) for clause in clauses if clauses[1:]]
    if not written:
        return examples, None
    drafts = [Tender(id="", title=one.text) for one in written]
    vectors = snapshot.models.encode([(one, snapshot.analyzer.passages(one)) for one in drafts], snapshot.analyzer)
    # Of words that mean nothing to the models, the classifiers would only say what is commonest.
    understood = (vectors.weights[:, :1] > 0) | vectors.meaning.any(1, keepdims=True)
    return examples + written, Vectors(vectors.slots * understood, vectors.weights * understood, vectors.meaning)
