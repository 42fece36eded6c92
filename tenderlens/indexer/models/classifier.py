"""Softmax regression from a tender's terms, meaning and facts to a label: its category, or who wins it.

Mini-batch AdaGrad that touches only the terms in each batch. It learns hundreds of labels in a second or two, where
scikit-learn's linear models fit them one by one.
"""

from collections import Counter
from collections.abc import Sequence
from math import log10

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import fold
from tenderlens.indexer.arrays import Array, mix, softmax, sparse
from tenderlens.tender import Tender

FEWEST_EXAMPLES = 20
_MOST_TERMS = 20_000
_FACT_WEIGHT = 0.4
_EPOCHS, _BATCH = 6, 256
_SPARSE_RATE, _DENSE_RATE = 1.0, 0.7
_FACTS = 4


class Features(Struct, frozen=True):
    """One row for each tender."""

    slots: Array
    weights: Array
    meaning: Array
    facts: Sequence[Sequence[str]]

    def take(self, rows: Sequence[int]) -> "Features":
        return Features(self.slots[rows], self.weights[rows], self.meaning[rows], [self.facts[row] for row in rows])


class Classifier(Struct, frozen=True):
    labels: list[str]
    terms: int
    """The first so many of the vocabulary are the table's first rows."""
    facts: dict[str, int]
    """The rest of its rows."""
    table: Array
    dense: Array
    bias: Array

    def predict(self, features: Features) -> Array:
        """The probability of each label, for each tender."""
        return self.predict_from(*_inputs(features, self.terms, self.facts), features.meaning)

    def predict_from(self, rows: Array, weights: Array, meaning: Array) -> Array:
        return softmax(mix(rows, weights, self.table) + meaning @ self.dense + self.bias)


def facts_of(tender: Tender) -> list[str]:
    size = f"{tender.currency} {round(2 * log10(tender.value))}" if tender.value and tender.value >= 1 else ""
    region = tender.regions[0] if tender.regions else ""
    return [f"buyer {fold(tender.buyer)}", f"method {tender.method}", f"value {size}", f"region {region}"]


def fit_classifier(
    features: Features, examples: Sequence[tuple[int, str]], *, fewest: int, most_labels: int
) -> Classifier | None:
    """`examples` pairs rows with labels. Labels with fewer than `fewest` examples are left out."""
    common = Counter(label for _, label in examples).most_common(most_labels)
    labels = {label: place for place, (label, count) in enumerate(common) if count >= fewest}
    examples = [(row, label) for row, label in examples if label in labels]
    if len(labels) < 2 or len(examples) < FEWEST_EXAMPLES:
        return None
    features = features.take([row for row, _ in examples])
    answers = np.array([labels[label] for _, label in examples])
    terms = min(int(features.slots.max()) + 1, _MOST_TERMS)
    repeated = [fact for fact, count in Counter(fact for row in features.facts for fact in row).items() if count > 1]
    facts = {fact: row for row, fact in enumerate(repeated, terms)}
    inputs = sparse(*_inputs(features, terms, facts), terms + len(facts))
    meaning = np.hstack([features.meaning, np.full((len(answers), 1), 0.3, np.float32)])  # the last is the bias

    table, dense = (np.zeros((part.shape[1], len(labels)), np.float32) for part in (inputs, meaning))
    table_travel, dense_travel = np.full(len(table), 0.3, np.float32), 1e-6
    chance = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        for rows in np.array_split(chance.permutation(len(answers)), max(len(answers) // _BATCH, 8)):
            batch = inputs[rows]
            used = np.unique(batch.indices)
            batch = batch[:, used]
            errors = softmax(batch @ table[used] + meaning[rows] @ dense)
            errors[np.arange(len(rows)), answers[rows]] -= 1
            gradient = batch.T @ errors
            table_travel[used] += np.vecdot(gradient, gradient)
            table[used] -= gradient * (_SPARSE_RATE / np.sqrt(table_travel[used]))[:, None]
            gradient = meaning[rows].T @ errors
            dense_travel += float(np.vdot(gradient, gradient)) / len(gradient)
            dense -= gradient * (_DENSE_RATE / dense_travel**0.5)
    return Classifier(list(labels), terms, facts, table.astype(np.float16), dense[:-1], dense[-1] * 0.3)


def _inputs(features: Features, terms: int, facts: dict[str, int]) -> tuple[Array, Array]:
    fact_rows = np.array([[facts.get(fact, 0) for fact in row] for row in features.facts], np.int32).reshape(-1, _FACTS)
    term_weights = features.weights * (features.slots < terms)
    return np.hstack([features.slots, fact_rows]), np.hstack([term_weights, (fact_rows > 0) * np.float32(_FACT_WEIGHT)])
