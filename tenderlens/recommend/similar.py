"""Tenders like a stored one or a draft. The engine and FAISS propose candidates, and the blend orders them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from math import exp, inf, log

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import split
from tenderlens.errors import UnavailableError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import NUMBER, PROCUREMENT, TRAITS, traits
from tenderlens.indexer.models import Models, Probe
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.indexer.spaces import SpaceName
from tenderlens.recommend.blend import Candidates, Signal, weighting
from tenderlens.recommend.filters import Scope, scope_of
from tenderlens.recommend.paging import Tier, page_of
from tenderlens.recommend.reasons import likeness
from tenderlens.requests import Ranker, SimilarRequest
from tenderlens.results import Hit, Page
from tenderlens.tender import Tender

MOST_SIMILAR = 100
_GROWTH = (1, 4, 60)
"""How many times more candidates each tier takes. The last is for getting past hundreds of twins."""
_TOP_TOPICS = 2
_READ_WORDS = 150


class Method(Struct, frozen=True):
    weights: Array
    space: SpaceName | None = None
    neighbours: int = 0
    like_terms: int = 0
    """How many of the tender's terms go to the engine's more-like-this."""
    like_hits: int = 0
    effort: float = 4
    postings: float = inf
    """About how many of the engine's postings the terms may cost. Common terms are left to the vectors."""
    needs_overlap: bool = True
    """Whether a tender that scores nothing is left out."""


BLEND = {
    Signal.TERMS: 1.6,
    Signal.MEANING: 1.0,
    Signal.CATEGORIES: 2.4,
    Signal.SUPPLIERS: 2.5,
    Signal.TOPICS: 0.1,
    Signal.KEYWORDS: 0.1,
    Signal.BUYER: 0.4,
    Signal.REGION: 0.2,
    Signal.VALUE: 0.2,
}
METHODS: dict[Ranker, Method] = {
    "blend": Method(
        weighting(BLEND),
        "blend",
        neighbours=40,
        like_terms=6,
        like_hits=15,
        effort=0.6,
        postings=1_500,
        needs_overlap=False,
    ),
    "mlt": Method(weighting({Signal.KEYWORDS: 1}), like_terms=25, like_hits=60),
    "tfidf": Method(weighting({Signal.TERMS: 1}), "tfidf", neighbours=100, like_terms=25, like_hits=100),
    "lda": Method(weighting({Signal.TOPICS: 1}), "lda", neighbours=100),
    "topics": Method(weighting({Signal.TOPICS: 1}), "lda", neighbours=100),
    "semantic": Method(weighting({Signal.MEANING: 1}), "semantic", neighbours=60, needs_overlap=False),
}


class Seed(Struct, frozen=True):
    """The tender that others should be like."""

    probe: Probe | None
    traits: tuple[int, int, int, int]
    terms: list[str]
    """Its first terms, if it is newer than the models, which may then lack some."""
    number: int = 0
    procurement: int = 0


def stored_seed(row: int, snapshot: Snapshot) -> Seed:
    catalogue = snapshot.catalogue
    facts = catalogue.facts[row].tolist()
    terms = []
    if row >= catalogue.sealed:
        terms = snapshot.analyzer.terms(split(catalogue.text(facts))[:_READ_WORDS], catalogue.card(facts).hit.language)
    return Seed(
        catalogue.vectors.probe(row) if catalogue.vectors else None,
        tuple(facts[TRAITS]),
        terms,
        facts[NUMBER],
        facts[PROCUREMENT],
    )


def draft_seed(draft: Tender, snapshot: Snapshot) -> Seed:
    first, *_ = passages = snapshot.analyzer.passages(draft)
    terms = snapshot.analyzer.terms((first.title_words + first.opening(_READ_WORDS))[:_READ_WORDS], first.language)
    probe = snapshot.models.encode([(draft, passages)], snapshot.analyzer).probe(0) if snapshot.models else None
    return Seed(
        probe,
        traits(draft),
        terms,
    )


def similar(
    seed: Seed, request: SimilarRequest, snapshot: Snapshot, now: int, languages: Sequence[str] = ()
) -> Page[Hit]:
    scope = scope_of(request, snapshot, now)
    method = METHODS[request.ranker]
    if method.space and method.space not in snapshot.spaces:
        if request.ranker == "blend":
            method = METHODS["mlt"]
        elif snapshot.catalogue.count:
            raise UnavailableError(f"The {request.ranker} model is not built yet. `blend` and `mlt` answer without it.")
    tiers = _tiers(seed, method, request.ranker == "topics", scope, snapshot)
    return page_of(tiers, request, scope, snapshot, languages, MOST_SIMILAR).page


def _tiers(seed: Seed, method: Method, by_topics: bool, scope: Scope, snapshot: Snapshot) -> Iterator[Tier]:
    probe = seed.probe
    if by_topics and probe and snapshot.models:
        probe = _top_topics(probe, snapshot.models)
    terms = _telling_terms(seed, method, snapshot)
    for growth in _GROWTH:
        found: dict[int, float] = {}
        exhaustive = True
        if terms:
            wanted = method.like_hits * growth
            alike = snapshot.best(partial(snapshot.engine.like, terms), scope.clause, wanted, 2 * wanted)
            found = dict(islice(alike.items(), wanted))
            exhaustive = len(found) < wanted
        scores = list(found.values())
        if probe and method.space:
            near = snapshot.nearest(
                method.space, probe, scope.clause, method.neighbours * growth, method.effort, scope.fold
            )
            found |= dict.fromkeys(near.tolist(), 0.0)
            exhaustive = len(near) < method.neighbours * growth

        candidates = Candidates(snapshot, np.fromiter(found, np.int64, len(found)), probe)
        candidates.add_keywords(scores)
        candidates.add_traits(seed.traits)
        if by_topics and probe:
            candidates.topics_as_shares()
        order, blended = candidates.ranked(method.weights)
        own = (
            candidates.facts[:, PROCUREMENT] == seed.procurement
            if scope.fold
            else candidates.facts[:, NUMBER] == seed.number
        )
        kept = ~own[order] & (blended > 0) if method.needs_overlap else ~own[order]
        order, blended = order[kept], blended[kept]
        last = exhaustive or growth == _GROWTH[-1]
        trusted = len(order) if last else len(order) * 3 // 4  # a wider search may well beat the worst
        beyond = 0 if last else max(snapshot.selection(scope.clause).count - 1 - trusted, 1)
        explain = likeness(candidates, method.weights, probe, snapshot)
        yield Tier(candidates.facts, order[:trusted], blended[:trusted], explain, beyond)


def _telling_terms(seed: Seed, method: Method, snapshot: Snapshot) -> dict[str, float]:
    """The seed's heaviest terms by its TF-IDF vector, and the rarest of those that the vector cannot hold."""
    telling: dict[str, float] = {}
    unmodelled = Counter(filter(str.isalpha, seed.terms))
    if seed.probe and snapshot.models:
        vocabulary = snapshot.models.vocabulary
        slots = seed.probe.slots[: min(method.like_terms, vocabulary.width)]
        budget = method.postings
        heaviest = zip(slots.tolist(), seed.probe.weights.tolist(), vocabulary.idf.take(slots).tolist(), strict=False)
        for slot, weight, idf in heaviest:
            if slot and (postings := snapshot.catalogue.count * exp(1 - idf)) <= budget:
                budget -= postings
                telling[vocabulary.terms[slot]] = weight / idf  # the engine weighs rarity itself
        unmodelled = Counter({term: uses for term, uses in unmodelled.items() if term not in vocabulary.numbers})
    if unmodelled:
        frequencies = zip(unmodelled, snapshot.engine.frequencies(list(unmodelled)), strict=True)
        shared = {term: frequency for term, frequency in frequencies if frequency > bool(seed.number)}
        worth = {term: unmodelled[term] * log(1 + snapshot.catalogue.count / shared[term]) for term in shared}
        telling |= dict.fromkeys(
            sorted(worth, key=lambda term: -worth[term])[: method.like_terms], max(telling.values(), default=1)
        )
    return telling


def _top_topics(probe: Probe, models: Models) -> Probe:
    first = models.columns["topics"].start
    top = slice(first, first + _TOP_TOPICS)
    return Probe(probe.slots[top], probe.weights[top] / (probe.weights[top].sum() or 1), probe.meaning * 0)
