"""For a buyer: who won the tenders most like this one, and at what price."""

from collections import Counter
from enum import IntEnum

import numpy as np

from tenderlens.clauses import AllOf, Between, Clause
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import MAGNITUDES_A_DECADE, PROCUREMENT
from tenderlens.indexer.models import Probe
from tenderlens.indexer.wins import Wins
from tenderlens.moments import DAY, NEVER
from tenderlens.recommend.blend import Candidates, Signal, weighting
from tenderlens.recommend.contracts import contract, sliced
from tenderlens.recommend.market import Market, horizon_of
from tenderlens.recommend.rare_words import FEW_TENDERS, evidence, frequencies
from tenderlens.recommend.similar import Seed
from tenderlens.recommend.subject import CLOSE, subject
from tenderlens.recommend.turns import with_turns
from tenderlens.results import Page
from tenderlens.vendors import Invitee, InviteRequest, Prices, PricesRequest


class Merit(IntEnum):
    """Each runs from 0 to about 1."""

    LIKENESS = 0
    """Of its wins to the tender: a soft maximum, so that several close ones count for more than one."""
    LIKELY_WINNER = 1
    BUYER = 2
    REGION = 3
    SIZE = 4
    OWN_WORDS = 5
    RECENCY = 6


# Log-odds of winning, fitted as docs/vendors.md describes.
_PAIR = {
    Signal.TERMS: 2.4,
    Signal.TOPICS: 0.8,
    Signal.CATEGORIES: 2.5,
    Signal.MEANING: 4.8,
    Signal.BUYER: 0.3,
    Signal.VALUE: 1.0,
}
_SHARPNESS = sum(_PAIR.values())
PAIR = weighting(_PAIR)
_ODDS = {
    Merit.LIKENESS: 0.7 * _SHARPNESS,
    Merit.LIKELY_WINNER: 0.4,
    Merit.BUYER: 1.0,
    Merit.REGION: 1.3,
    Merit.SIZE: 1.4,
    Merit.OWN_WORDS: 1.8,
    Merit.RECENCY: 1.3,
}
WEIGHTS = np.array([_ODDS[merit] / sum(_ODDS.values()) for merit in Merit])
MOST_INVITED = 100
_NEIGHBOURS, _OF_BUYER, _EFFORT = 120, 40, 2
_BUYER_ROWS = 2_000
_WORDS, _RARE, _WORDED = 12, 200, 60
_FAINT = 0.05
"""A win less alike than this is no evidence."""
_NEWCOMER_PLACES = (6, 9)
_CONTRACTS, _PRICED, _PRICES_SHOWN = 3, 50, 10
_YEAR = 365 * DAY


def subject_of(candidates: Candidates, market: Market) -> Array:
    signals = candidates.signals
    return subject(signals[:, Signal.TERMS], signals[:, Signal.MEANING], signals[:, Signal.CATEGORIES], market.models)


def precedents(seed: Seed, horizon: int, market: Market) -> Candidates:
    """Awarded tenders like the seed or with its rare words, and its buyer's latest. Its own award is no evidence."""
    snapshot, found = market.snapshot, [np.zeros(0, np.int64)]
    if seed.probe:
        decided: Clause = AllOf((Between("decided_at", high=min(horizon, NEVER - 1)), Between("superseded_at", NEVER)))
        found.append(snapshot.nearest("blend", seed.probe, decided, _NEIGHBOURS, _EFFORT))
        slots = _telling_words(seed.probe)
        if rare := [market.models.vocabulary.terms[slot] for slot in slots[frequencies(slots, snapshot) <= _RARE]]:
            worded = market.live_rows(tuple(snapshot.engine.like(dict.fromkeys(rare, 1.0), decided, _WORDED).numbers))
            found.append(worded)
        if buyer := seed.traits[0]:
            rows = market.rows_of_buyer(buyer)[-_BUYER_ROWS:]
            found.append(rows[snapshot.selection(decided).allowed[rows]][-_OF_BUYER:])
    rows = np.unique(np.concatenate(found))
    candidates = Candidates(snapshot, rows[market.catalogue.facts[rows, PROCUREMENT] != seed.procurement], seed.probe)
    candidates.add_traits(seed.traits)
    return candidates


def record_signals(suppliers: Array, seed: Seed, wins: Wins, market: Market) -> Array:
    """What a supplier's whole record says, its history with the buyer aside."""
    _, region, currency, magnitude = seed.traits
    signals = np.zeros((len(suppliers), len(Merit)), np.float32)
    if seed.probe and market.models.suppliers:
        block, first = market.models.columns["suppliers"], market.models.slots["suppliers"].start
        likely = market.classified(wins)[(seed.probe.slots[block] - first).clip(0)]
        signals[:, Merit.LIKELY_WINNER] = (suppliers[:, None] == likely) @ seed.probe.weights[block]
    signals[:, Merit.REGION] = np.sqrt(wins.in_region.count(suppliers, region) / wins.counts[suppliers])
    if currency:
        currencies, magnitudes = wins.usual_size
        closeness = np.exp(-np.abs(magnitudes[suppliers] - magnitude) / MAGNITUDES_A_DECADE)
        signals[:, Merit.SIZE] = closeness * (currencies[suppliers] == currency)
    signals[:, Merit.RECENCY] = np.exp((wins.dates[wins.starts[suppliers + 1] - 1] - wins.latest) / _YEAR)
    return signals


def invite(seed: Seed, request: InviteRequest, market: Market) -> Page[Invitee]:
    horizon = horizon_of(request.as_of)
    if not len((wins := market.snapshot.awards.wins(horizon)).rows):
        return Page(total=0, next=None, results=[])
    candidates = precedents(seed, horizon, market)
    alike = subject_of(candidates, market)
    related = np.flatnonzero(alike >= _FAINT)
    won, owners = wins.at(candidates.rows[related])
    pairs, alike = (candidates.signals @ PAIR)[related[owners]], alike[related[owners]]
    suppliers, winner_of = np.unique(wins.suppliers[won], return_inverse=True)
    from_buyer = wins.with_buyer.count(suppliers, buyer := seed.traits[0])
    if buyer:
        from_buyer -= wins.of_procurement.count(suppliers, seed.procurement)
    signals = record_signals(suppliers, seed, wins, market)
    signals[:, Merit.LIKENESS] = np.log(np.bincount(winner_of, np.exp(pairs * _SHARPNESS))) / _SHARPNESS
    signals[:, Merit.BUYER] = from_buyer > 0
    if seed.probe:
        slots = _telling_words(seed.probe)
        having = (market.vectors.slots.take(wins.rows[won], 0)[:, :, None] == slots).any(1)
        counts = np.zeros((len(suppliers), len(slots)))
        np.add.at(counts, winner_of, having)
        signals[:, Merit.OWN_WORDS] = evidence(counts / (frequencies(slots, market.snapshot) + FEW_TENDERS))
    scores = (signals @ WEIGHTS).round(5)
    similar = np.bincount(winner_of, alike >= CLOSE, len(suppliers)).astype(int)
    order = np.argsort(-scores, kind="stable")
    if request.new_to_buyer is not None:
        order = order[(from_buyer[order] == 0) == request.new_to_buyer]
    ordered_scores = scores[order].tolist()
    newcomers = np.flatnonzero((from_buyer[order] == 0) & (similar[order] > 0)).tolist()
    order = order[with_turns(len(order), zip(newcomers, _NEWCOMER_PLACES, strict=False))][:MOST_INVITED]
    by_subject = np.argsort(-alike, kind="stable")

    def invitee(rank: int) -> Invitee:
        at = order[rank]
        supplier, evidence = wins.supplier(int(suppliers[at])), by_subject[winner_of[by_subject] == at]
        shown = won[evidence[: min(max(similar[at], 1), _CONTRACTS)]]
        reasons = [f"won {_many(similar[at], 'similar contract')}" if similar[at] else "won loosely related work"]
        if buyer:
            past = from_buyer[at]
            reasons.append(f"won {_many(past, 'contract')} from this buyer" if past else "new to this buyer")
        if signals[at, Merit.REGION] >= 0.5:
            reasons.append("works in this region")
        return Invitee(
            id=supplier.id,
            title=supplier.name,
            score=ordered_scores[rank],
            reasons=reasons,
            wins=int(wins.counts[suppliers[at]]),
            new_to_buyer=not from_buyer[at] if buyer else None,
            contracts=[contract(wins.places[win], wins.values[win], market) for win in shown.tolist()],
        )

    return sliced(len(order), invitee, request.cursor, request.limit)


def prices(seed: Seed, own_currency: str, request: PricesRequest, market: Market) -> Prices:
    """A tender's price is the sum of its awards. Equal awards to several suppliers are one framework, counted once."""
    currency, awards = request.currency.strip().upper(), market.snapshot.awards
    if not len(awards.rows):
        return Prices(count=0, currency=currency or own_currency)
    horizon = horizon_of(request.as_of)
    candidates = precedents(seed, horizon, market)
    alike = subject_of(candidates, market)
    order = np.argsort(-alike, kind="stable")
    # Where close precedents exist, distant ones would only blur the range.
    comparable = order[alike[order] >= max(CLOSE, 0.5 * alike.max(initial=0))]
    priced: list[tuple[str, float, int]] = []
    for row in candidates.rows[comparable].tolist():
        amounts: dict[str, dict[float, int]] = {}
        for place in awards.of_row(row):
            if awards.values[place] > 0 and awards.known_at[place] <= horizon:
                amounts.setdefault(awards.award(place).currency, {}).setdefault(float(awards.values[place]), place)
        priced += [(name, sum(values), min(values.values())) for name, values in amounts.items()]
    counts = Counter(name for name, _, _ in priced)
    currency = currency or (own_currency if counts[own_currency] or not counts else counts.most_common(1)[0][0])
    chosen = [(value, place) for name, value, place in priced if name == currency][:_PRICED]
    if not chosen:
        return Prices(count=0, currency=currency)
    least, low, median, high, most = np.percentile([value for value, _ in chosen], range(0, 101, 25)).round(2).tolist()
    shown = [contract(place, value, market) for value, place in chosen[:_PRICES_SHOWN]]
    return Prices(
        count=len(chosen), currency=currency, min=least, low=low, median=median, high=high, max=most, contracts=shown
    )


def _telling_words(probe: Probe) -> Array:
    slots: Array = probe.slots[:_WORDS]
    return slots[slots > 0]


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
