"""Softmax regression from a tender's terms, meaning and facts to a label: its category, or who wins it.

Mini-batch AdaGrad that touches only the terms in each batch. It learns hundreds of labels in a second or two, where
scikit-learn's linear models fit them one by one.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log10
from typing import Any, Self
from zlib import crc32

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import fold
from tenderlens.indexer.arrays import Array, softmax, sparse
from tenderlens.indexer.table import Table
from tenderlens.tender import Tender

FEWEST_EXAMPLES = 20
_MOST_TERMS, _MOST_FACTS = 20_000, 60_000
_FACT_WEIGHT, _BIAS = 0.4, 0.3
_BATCH = 256


class Features(Struct, frozen=True):
    """One row for each tender."""

    slots: Array
    weights: Array
    meaning: Array
    facts: Array
    """Hashes, so that a model needs no list of names."""
    fact_weights: Array

    @classmethod
    def of(cls, slots: Array, weights: Array, meaning: Array, facts: Iterable[Mapping[str, float]]) -> Self:
        hashes, values, lengths = array("I"), array("f"), []
        for row in facts:
            hashes.extend([crc32(fact.encode(errors="replace")) for fact in row])
            values.extend(row.values())
            lengths.append(len(row))
        filled = np.arange(max(lengths)) < np.array(lengths)[:, None]
        padded, padded_weights = np.zeros(filled.shape, np.uint32), np.zeros(filled.shape, np.float32)
        padded[filled], padded_weights[filled] = hashes, values
        return cls(slots, weights, meaning, padded, padded_weights)

    def take(self, rows: Sequence[int] | Array) -> "Features":
        return Features(*(getattr(self, name)[rows] for name in self.__struct_fields__))


class Schedule(Struct, frozen=True):
    epochs: int = 6
    dense_rate: float = 0.7
    caution: float = 0.3
    """Keeps a term's first steps small."""
    drift: float = 0
    """Above 0, each epoch tends to end with the last examples, so that recent habits have the last word."""


class Classifier(Struct, frozen=True):
    labels: list[str]
    terms: int
    """The first so many of the vocabulary are the table's first rows."""
    facts: Array
    """The rest of its rows, sorted."""
    table: Table
    dense: Array
    bias: Array

    def predict(self, features: Features) -> Array:
        """The probability of each label, for each tender."""
        evidence = self.table.mix(*_inputs(features, self.terms, self.facts))
        return softmax(evidence + features.meaning @ self.dense + self.bias)

    def scores(self, features: Features) -> Array:
        """What `predict` takes the softmax of. Quick for many tenders, but it needs SciPy."""
        inputs = sparse(*_inputs(features, self.terms, self.facts), len(self.table))
        scores: Array = inputs @ self.table.values() + features.meaning @ self.dense + self.bias
        return scores


def facts_of(tender: Tender) -> dict[str, float]:
    size = f"{tender.currency} {round(2 * log10(tender.value))}" if tender.value and tender.value >= 1 else ""
    region = tender.regions[0] if tender.regions else ""
    facts = [f"buyer {fold(tender.buyer)}", f"method {tender.method}", f"value {size}", f"region {region}"]
    return dict.fromkeys(facts, _FACT_WEIGHT)


def fit_classifier(
    features: Features,
    examples: Sequence[tuple[int, str]],
    *,
    fewest: int,
    most_labels: int,
    schedule: Schedule | None = None,
    parent_of: Callable[[str], Any] | None = None,
    strengths: Array | None = None,
) -> Classifier | None:
    """`examples` pairs rows with labels. Labels with fewer than `fewest` examples are left out.

    Labels with the same parent share part of each lesson, which is how a rare one learns from its siblings.
    `strengths` says how much each row counts.
    """
    schedule = schedule or Schedule()
    common = Counter(label for _, label in examples).most_common(most_labels)
    labels = {label: place for place, (label, count) in enumerate(common) if count >= fewest}
    examples = [(row, label) for row, label in examples if label in labels]
    if len(labels) < 2 or len(examples) < FEWEST_EXAMPLES:
        return None
    taught = np.array([row for row, _ in examples])
    features = features.take(taught)
    answers = np.array([labels[label] for _, label in examples])
    terms, facts = min(int(features.slots.max()) + 1, _MOST_TERMS), _repeated(features)
    inputs = sparse(*_inputs(features, terms, facts), terms + len(facts))
    meaning = np.hstack([features.meaning, np.full((len(answers), 1), _BIAS, np.float32)])
    family = _families([parent_of(label) for label in labels] if parent_of else [])

    table, dense = (np.zeros((part.shape[1], len(labels)), np.float32) for part in (inputs, meaning))
    table_travel, dense_travel = np.full(len(table), schedule.caution, np.float32), 1e-6
    chance = np.random.default_rng(0)
    for _ in range(schedule.epochs):
        for rows in np.array_split(_shuffled(len(answers), schedule.drift, chance), max(len(answers) // _BATCH, 8)):
            batch = inputs[rows]
            used, columns = np.unique(batch.indices, return_inverse=True)
            batch = type(batch)((batch.data, columns, batch.indptr), (len(rows), len(used)))
            current = table[used]
            errors = softmax(batch @ current + meaning[rows] @ dense)
            errors[np.arange(len(rows)), answers[rows]] -= 1
            if strengths is not None:
                errors *= strengths[taught[rows], None]
            if parent_of:
                errors += errors @ family @ family.T
            gradient = batch.T @ errors
            table_travel[used] += np.vecdot(gradient, gradient)
            gradient /= np.sqrt(table_travel[used])[:, None]
            table[used] = current - gradient
            gradient = meaning[rows].T @ errors
            dense_travel += float(np.vdot(gradient, gradient)) / len(gradient)
            dense -= gradient * (schedule.dense_rate / dense_travel**0.5)
    return Classifier(list(labels), terms, facts, Table.of(table), dense[:-1], dense[-1] * _BIAS)


def _shuffled(count: int, drift: float, chance: np.random.Generator) -> Array:
    return np.argsort(np.linspace(0, drift, count) + chance.random(count)) if drift else chance.permutation(count)


def _repeated(features: Features) -> Array:
    """The commonest of the facts that several tenders have, after a zero that keeps the list from being empty."""
    facts, counts = np.unique(features.facts[features.fact_weights > 0], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), _MOST_FACTS)]
    return np.union1d(np.zeros(1, np.uint32), facts[commonest])


def _families(parents: list[Any]) -> Array:
    """Which parent (columns) each label has, scaled so that a large family does not drown out its members."""
    members = np.array([[one == parent for parent in dict.fromkeys(parents)] for one in parents], np.float32)
    scaled: Array = members * np.sqrt(0.5 / np.sqrt(members.sum(0).clip(1)))
    return scaled


def _inputs(features: Features, terms: int, facts: Array) -> tuple[Array, Array]:
    places = facts.searchsorted(features.facts)
    known = facts.take(places, mode="clip") == features.facts
    term_weights = features.weights * (features.slots < terms)
    return np.hstack([features.slots, places + terms]), np.hstack([term_weights, features.fact_weights * known])
