"""The awarded tenders that say who might win another, and for how much."""

import numpy as np

from tenderlens.clauses import AllOf, Between
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import PROCUREMENT
from tenderlens.indexer.models import Probe
from tenderlens.moments import NEVER
from tenderlens.recommend.blend import Candidates, Signal
from tenderlens.recommend.market import Market
from tenderlens.recommend.rare_words import RARE, frequencies
from tenderlens.recommend.similar import Seed
from tenderlens.recommend.subject import subject

_NEIGHBOURS, _OF_BUYER, _EFFORT = 120, 40, 2
_WORDS, _WORDED = 12, 60


def precedents(seed: Seed, horizon: int, market: Market, *more: Array) -> Candidates:
    """Awarded tenders like the seed or with its rare words, its buyer's latest, and any `more` rows.

    Its own award is no evidence.
    """
    snapshot, found = market.snapshot, [np.zeros(0, np.int64), *more]
    if seed.probe:
        decided = AllOf((Between("decided_at", high=min(horizon, NEVER - 1)), Between("superseded_at", NEVER)))
        found.append(snapshot.nearest("blend", seed.probe, decided, _NEIGHBOURS, _EFFORT))
        slots = telling_words(seed.probe)
        if rare := [market.models.vocabulary.terms[slot] for slot in slots[frequencies(slots, snapshot) <= RARE]]:
            worded = snapshot.engine.like(dict.fromkeys(rare, 1.0), decided, _WORDED)
            found.append(market.live_rows(tuple(worded.numbers)))
        if buyer := seed.traits[0]:
            found.append(market.latest_of_buyer(buyer, decided, _OF_BUYER))
    rows = np.unique(np.concatenate(found))
    candidates = Candidates(snapshot, rows[market.catalogue.facts[rows, PROCUREMENT] != seed.procurement], seed.probe)
    candidates.add_traits(seed.traits)
    return candidates


def subject_of(candidates: Candidates, market: Market) -> Array:
    signals = candidates.signals
    return subject(signals[:, Signal.TERMS], signals[:, Signal.MEANING], signals[:, Signal.CATEGORIES], market.models)


def telling_words(probe: Probe) -> Array:
    """Its heaviest terms, which are its first slots."""
    slots: Array = probe.slots[:_WORDS]
    return slots[slots > 0]
