"""For a buyer: whom to invite, and why."""

import numpy as np

from tenderlens.indexer.supplier_names import NAMED
from tenderlens.recommend.contracts import contract, sliced
from tenderlens.recommend.market import Market, horizon_of
from tenderlens.recommend.shortlist import Merit, Shortlist
from tenderlens.recommend.similar import Seed
from tenderlens.recommend.subject import CLOSE
from tenderlens.recommend.turns import with_turns
from tenderlens.results import Page
from tenderlens.vendors import Invitee, InviteRequest

MOST_INVITED = 100
_NEWCOMER_PLACES = (6, 9)
_CONTRACTS = 3
_LOCAL = 0.5


def invite(seed: Seed, request: InviteRequest, market: Market) -> Page[Invitee]:
    horizon = horizon_of(request.as_of)
    if not len((wins := market.snapshot.awards.wins(horizon)).rows):
        return Page(total=0, next=None, results=[])
    found, has_buyer = Shortlist(seed, horizon, market), bool(seed.traits[0])
    scores, new = found.scores(), found.from_buyer == 0
    similar = np.bincount(found.winner_of[found.alike >= CLOSE], minlength=len(scores))
    order = np.argsort(-scores, kind="stable")
    if request.new_to_buyer is not None:
        order = order[new[order] == request.new_to_buyer]
    ordered_scores = scores[order].tolist()
    newcomers = np.flatnonzero((new & (similar > 0))[order]).tolist()
    ranked = order[with_turns(len(order), zip(newcomers, _NEWCOMER_PLACES, strict=False))][:MOST_INVITED].tolist()
    by_subject = np.argsort(-found.alike, kind="stable")
    won, winner_of = found.won[by_subject], found.winner_of[by_subject]

    def invitee(rank: int) -> Invitee:
        at = ranked[rank]
        number, close, past, signals = (
            found.suppliers.item(at),
            similar.item(at),
            found.from_buyer.item(at),
            found.signals[at],
        )
        supplier, shown = wins.supplier(number), won[winner_of == at][: min(max(close, 1), _CONTRACTS)]
        reasons = ["its name shares a word with the tender"] if signals[Merit.OWN_NAME] >= NAMED else []
        if close or not reasons:
            reasons.insert(0, f"won {_many(close, 'similar contract')}" if close else "won loosely related work")
        if has_buyer:
            reasons.append(f"won {_many(past, 'contract')} from this buyer" if past else "new to this buyer")
        if signals[Merit.REGION] >= _LOCAL:
            reasons.append("works in this region")
        return Invitee(
            id=supplier.id,
            title=supplier.name,
            score=ordered_scores[rank],
            reasons=reasons,
            wins=wins.counts.item(number),
            new_to_buyer=not past if has_buyer else None,
            contracts=[contract(wins.places.item(win), wins.values.item(win), market) for win in shown.tolist()],
        )

    return sliced(len(ranked), invitee, request.cursor, request.limit)


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
