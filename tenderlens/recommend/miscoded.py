"""Tenders that are probably filed under the wrong division: their text, and the tenders like them, say another."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from msgspec import Struct

from tenderlens.clauses import AllOf, Clause
from tenderlens.indexer.catalogue import PROCUREMENT, TRAITS
from tenderlens.indexer.models.models import WEIGHT_SCALE
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.categories import VOTERS, Chances, Poll, Suggestion, explained, highest_chance_beside
from tenderlens.results import Hit
from tenderlens.taxonomy.hierarchy import path

MOST_SUSPECTS = 1_000
_REMEMBERED = 20_000
_LIKELY, _UNLIKELY = 0.7, 0.1
"""Another division must be at least so probable, and each of the tender's own at most so."""
_LEAST_LIKENESS = 0.3
_OUTRIGHT = 0.1
"""The product of the two divisions' weights in the vector of a tender whose text flatly says another."""


class Miscoded(Hit, kw_only=True):
    """`score` is the probability of the suggested division."""

    suggested: str
    suggested_label: str


class Finding(Struct, frozen=True):
    row: int
    score: float
    suggestion: Suggestion


def findings(clause: Clause, snapshot: Snapshot) -> list[Finding]:
    """The surest first."""
    found = filter(None, map(snapshot.kept(_examiner), _suspects(clause, snapshot)))
    return sorted(found, key=lambda finding: -finding.score)


def _examiner(snapshot: Snapshot) -> Callable[[int], Finding | None]:
    """A finding does not depend on the filters, so each tender is examined once for all of them."""
    return lru_cache(_REMEMBERED)(partial(_examined, snapshot))


def _examined(snapshot: Snapshot, row: int) -> Finding | None:
    catalogue = snapshot.catalogue
    assert snapshot.models and catalogue.vectors
    advisor, facts = snapshot.models.advisor, catalogue.facts[row]
    card = catalogue.card(facts.tolist())
    own = path(card.scheme, card.hit.category)[0]
    opinion = advisor.second_opinion(facts[PROCUREMENT]) if advisor and row < catalogue.sealed else None
    if opinion and highest_chance_beside(own, opinion) < _LIKELY:
        return None  # however its neighbours vote, and finding those is the cost
    poll = Poll(catalogue.vectors.probe(row), tuple(facts[TRAITS].tolist()), facts, snapshot)
    chances = Chances(poll, opinion or {})
    for code in chances.likeliest(None)[:1]:
        division = path(code.scheme, code.code)[0]
        sure = chances.of[division] >= _LIKELY and poll.likeness.max() >= _LEAST_LIKENESS
        if sure and division.scheme == own.scheme and chances.of[own] <= _UNLIKELY:
            return Finding(row, round(chances.of[division], 4), explained(code, poll.label(code), chances, poll))
    return None


def _suspects(clause: Clause, snapshot: Snapshot) -> list[int]:
    """By their second opinions. Other tenders' vectors blend the stated division with the one that the text tells, so
    there two strong divisions are a disagreement."""
    models, vectors = snapshot.models, snapshot.catalogue.vectors
    assert models and vectors
    if not models.categories:
        return []
    rows, columns = np.flatnonzero(snapshot.selection(AllOf((clause, VOTERS))).allowed), models.columns["categories"]
    divisions = vectors.slots[rows, columns] >= models.slots["categories"].start + len(models.categories.divisions)
    strongest = np.sort(vectors.weights[rows, columns] * divisions)[:, -2:] / WEIGHT_SCALE
    conflict = strongest.prod(1) / _OUTRIGHT
    if advisor := models.advisor:
        procurements = snapshot.catalogue.facts[rows, PROCUREMENT]
        places = advisor.procurements.searchsorted(procurements).clip(max=len(advisor.procurements) - 1)
        judged = (advisor.procurements[places] == procurements) & (rows < snapshot.catalogue.sealed)
        conflict[judged] = advisor.dissent[places[judged]]
    suspects: list[int] = rows[np.argsort(-conflict, kind="stable")[:MOST_SUSPECTS]].tolist()
    return suspects
