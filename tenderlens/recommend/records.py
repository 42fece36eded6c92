"""Suppliers: finding one by name, and its record."""

import numpy as np
from rapidfuzz import fuzz, process

from tenderlens.clauses import Between
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER
from tenderlens.indexer.supplier_names import name_key
from tenderlens.indexer.wins import Wins
from tenderlens.moments import NEVER
from tenderlens.recommend.contracts import contract, sliced
from tenderlens.recommend.market import Market, Vendor, horizon_of, supplier_of
from tenderlens.recommend.subject import CLOSE
from tenderlens.results import FacetValue, Page
from tenderlens.vendors import DirectoryRequest, Interests, RecordRequest, SupplierHit, SupplierRecord, Total

_MISSPELT = 80
_NEIGHBOURS = 100


def directory(request: DirectoryRequest, market: Market) -> Page[SupplierHit]:
    """Names in which each word typed starts a word, the most wins first; failing that, names spelt much the same."""
    wins = market.snapshot.awards.wins()
    scores, reason = np.ones(len(wins.counts)), "has your words"
    if request.q.strip():
        wanted = name_key(request.q)
        starts = [f"-{word}" for word in wanted.split("-")] if wanted else ["\0"]
        scores = np.array([all(start in f"-{name}" for start in starts) for name in wins.directory]) * 0.9
        if (exact := wins.find(request.q.strip())) is not None:
            scores[exact] = 1
        if wanted and len(scores) and not scores.any():
            ratios = process.cdist([wanted], wins.directory, scorer=fuzz.WRatio, score_cutoff=_MISSPELT)[0]
            scores, reason = (ratios.astype(float) / 125).round(2), "spelt much the same"
    order = np.lexsort((-wins.counts, -scores))[: np.count_nonzero(scores)].tolist()

    def hit(rank: int) -> SupplierHit:
        return _hit(order[rank], scores[order[rank]], [reason] if request.q.strip() else [], wins)

    return sliced(len(order), hit, request.cursor, request.limit)


def record(id: str, request: RecordRequest, market: Market) -> SupplierRecord:
    horizon, awards, catalogue = horizon_of(request.as_of), market.snapshot.awards, market.catalogue
    wins = awards.wins(horizon)
    supplier = supplier_of(wins, id)
    own, limit = wins.of(supplier), request.limit
    rows, places, values = wins.rows[own], wins.places[own], wins.values[own]

    valued = wins.known[(wins.winners == supplier) & (awards.values[wins.known] > 0)]
    totals = []
    for first, count in _commonest(awards.currencies[valued], len(valued)):
        total = awards.values[valued[awards.currencies[valued] == awards.currencies[valued[first]]]].sum()
        totals.append(Total(awards.award(valued[first]).currency, round(float(total), 2), count))
    bought = rows[catalogue.facts[rows, BUYER] != 0]
    buyers = [
        (catalogue.card(catalogue.facts[bought[first]].tolist()).hit.buyer, count)
        for first, count in _commonest(catalogue.facts[bought, BUYER], limit)
    ]
    topics = market.topics[rows][market.topics[rows] >= 0]
    names = market.snapshot.curation().topic_names
    return SupplierRecord(
        id=wins.supplier(supplier).id,
        name=wins.supplier(supplier).name,
        wins=len(rows),
        totals=totals,
        contracts=[contract(places[-back], values[-back], market) for back in range(1, min(limit, len(rows)) + 1)],
        buyers=[FacetValue(buyer, buyer, count) for buyer, count in buyers],
        topics=[
            FacetValue(market.models.topics.ids[topics[first]], market.models.topics.name(topics[first], names), count)
            for first, count in _commonest(topics, limit)
        ],
        competitors=_competitors(supplier, wins, market)[:limit],
    )


def _competitors(supplier: int, wins: Wins, market: Market) -> list[SupplierHit]:
    """Scored by how much of this supplier's work each has won the like of."""
    portrait = market.portrait(Vendor(Interests()), wins, supplier)
    decided = Between("decided_at", high=NEVER - 1)
    found = [market.snapshot.nearest("blend", probe, decided, _NEIGHBOURS, 2) for probe, _ in portrait.probes]
    rows = np.unique(np.concatenate(found))
    won, owners = wins.at(rows)
    likeness = portrait.laid_out.compare(market.vectors.take(rows)).subject[owners]
    likeness[likeness < CLOSE] = 0
    rivals, rival_of = np.unique(wins.suppliers[won], return_inverse=True)
    closest = np.zeros((len(rivals), likeness.shape[1]), np.float32)
    np.maximum.at(closest, rival_of, likeness)
    scores, similar = closest.mean(1) * (rivals != supplier), np.bincount(rival_of, likeness.any(1))
    order = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), _NEIGHBOURS)]
    return [_hit(int(rivals[at]), scores[at], [f"similar contracts won: {similar[at]:.0f}"], wins) for at in order]


def _commonest(keys: Array, count: int) -> list[tuple[int, int]]:
    """Where each of the commonest keys first stands, and how often."""
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return [(int(firsts[at]), int(counts[at])) for at in np.lexsort((firsts, -counts))[:count]]


def _hit(supplier: int, score: float, reasons: list[str], wins: Wins) -> SupplierHit:
    known, count = wins.supplier(supplier), int(wins.counts[supplier])
    return SupplierHit(id=known.id, title=known.name, score=round(float(score), 5), reasons=reasons, wins=count)
