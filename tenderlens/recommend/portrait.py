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
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.entry import key
from tenderlens.indexer.models import Probe, Vectors
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.examples import Examples
from tenderlens.recommend.rare_words import FEW_TENDERS, frequencies
from tenderlens.recommend.subject import CLOSE, subject
from tenderlens.tender import Tender
from tenderlens.vendors import Interests

Origin: TypeAlias = Literal["won", "saved", "opened", "described", "keyword", "category"]
MOST_WINS, MOST_SAVED, MOST_OPENED, MOST_DISMISSED = 40, 20, 10, 30
_MOST_CLAUSES, _TENDERS_A_CODE = 12, 3
_OPENED, _WHOLE, _CODED = 0.7, 0.85, 0.7
_CLAUSE_ENDS = re.compile(r"[.;,:\n]|\s(?:and|et|y|&)\s")
_MOST_LINES = 4
_PROBE_SLOTS = 48
_OWN_WORDS, _POSTINGS = 12, 1_500


class Example(Struct, frozen=True, gc=False):
    origin: Origin
    row: int = -1
    text: str = ""
    strength: float = 1
    leads: bool = True
    """Whether it can start a line of work. A whole description may span several."""


class Portrait:
    def __init__(self, examples: Sequence[Example], wins: int, snapshot: Snapshot, written: Vectors | None) -> None:
        """Examples with a row come first, led by those that stand for its `wins`. `written` has the rest's vectors."""
        assert snapshot.models and snapshot.catalogue.vectors
        self.examples, self._snapshot, self._models = examples, snapshot, snapshot.models
        rows = np.array([one.row for one in examples if one.row >= 0], np.int64)
        vectors, facts = snapshot.catalogue.vectors.take(rows), snapshot.catalogue.facts.take(rows, 0)
        if written:
            parts = ([getattr(one, name) for one in (vectors, written)] for name in Vectors.__struct_fields__)
            vectors, facts = Vectors(*map(np.vstack, parts)), np.pad(facts, ((0, len(written.slots)), (0, 0)))
        facts[[one.origin == "category" for one in examples]] = 0  # who bought these says nothing of the vendor
        self.laid_out = Examples(vectors, facts, snapshot.models)
        self.strengths = np.array([one.strength for one in examples], np.float32)
        self.taken_up = rows[[one.origin in ("won", "saved") for one in examples[: len(rows)]]]
        self.wins, self._all_wins = min(wins, MOST_WINS), wins
        """How many of the examples are wins."""

    @cached_property
    def mean_win(self) -> Array:
        """For each of `Examples.slots`: its mean weight in the wins."""
        mean: Array = self.laid_out.sparse[: self.wins].mean(0)
        return mean

    @cached_property
    def word_shares(self) -> Array:
        """For each of `Examples.slots`: about what share of all the tenders with that word the vendor has won."""
        laid_out, shares = self.laid_out, np.zeros(len(self.laid_out.slots), np.float32)
        won = np.count_nonzero(laid_out.sparse[: self.wins, laid_out.terms], 0) * (self._all_wins / max(self.wins, 1))
        shares[laid_out.terms] = np.minimum(won / (self._frequencies + FEW_TENDERS), 1)
        return shares

    @cached_property
    def own_words(self) -> dict[str, float]:
        """The rare words of its wins that other tenders have too, with weights for the engine."""
        slots, shares = self.laid_out.slots[self.laid_out.terms], self.word_shares[self.laid_out.terms]
        elsewhere = shares * (self._frequencies + FEW_TENDERS) + 0.5 < self._frequencies
        best = np.argsort(-shares * elsewhere, kind="stable")[:_OWN_WORDS]
        best = best[(self._frequencies[best].cumsum() <= _POSTINGS) & (shares[best] > 0)]
        terms = self._models.vocabulary.terms
        return {
            terms[slot]: share**0.5 for slot, share in zip(slots[best].tolist(), shares[best].tolist(), strict=True)
        }

    @cached_property
    def lines(self) -> Array:
        """Each example's line of work. Of the examples that no line covers yet, the most typical starts the next."""
        laid_out = self.laid_out
        terms, categories = (laid_out.sparse[:, block] for block in (laid_out.terms, laid_out.categories))
        alike = subject(terms @ terms.T, laid_out.meaning @ laid_out.meaning.T, categories @ categories.T, self._models)
        able = np.array([one.leads for one in self.examples], bool)
        covered, leaders = np.zeros(len(alike), np.float32), list[int]()
        while len(leaders) < _MOST_LINES + min(len(alike) - self.wins, 2 * _MOST_LINES):
            gains = np.maximum(alike - covered, 0).sum(1) * (able & (covered < CLOSE))
            if not gains.any():
                break
            leaders.append(int(gains.argmax()))
            covered = np.maximum(covered, alike[leaders[-1]])
        return alike[leaders].argmax(0) if leaders else np.zeros(len(alike), np.int64)

    @cached_property
    def probes(self) -> list[tuple[Probe, float]]:
        """The mean of each line, cut to its heaviest slots, with the line's share of the examples."""
        sizes, laid_out = np.bincount(self.lines), self.laid_out
        means = (self.lines == np.flatnonzero(sizes)[:, None]) / sizes[sizes > 0, None].astype(np.float32)
        probes = []
        for weights, meaning, size in zip(
            means @ laid_out.sparse, means @ laid_out.meaning, sizes[sizes > 0], strict=True
        ):
            heaviest = weights.argsort()[-_PROBE_SLOTS:]
            probes.append((Probe(laid_out.slots[heaviest], weights[heaviest], meaning), int(size) / len(self.examples)))
        return probes

    @cached_property
    def _frequencies(self) -> Array:
        return frequencies(self.laid_out.slots[self.laid_out.terms], self._snapshot)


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
        written += [Example("described", text=clause) for clause in clauses]
        written += [Example("described", text=description, strength=_WHOLE, leads=False)] if clauses[1:] else []
    if not written:
        return examples, None
    drafts = [Tender(id="", title=one.text) for one in written]
    vectors = snapshot.models.encode([(one, snapshot.analyzer.passages(one)) for one in drafts], snapshot.analyzer)
    # Of words that mean nothing to the models, the classifiers would only say what is commonest.
    understood = (vectors.weights[:, :1] > 0) | vectors.meaning.any(1, keepdims=True)
    return examples + written, Vectors(vectors.slots * understood, vectors.weights * understood, vectors.meaning)
