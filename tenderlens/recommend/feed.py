"""A vendor's feed: which tenders it may hold, and how it is paged."""

import base64
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from tenderlens.clauses import UNPLACED, AllOf, AnyOf, Between, Clause, Has, Not
from tenderlens.errors import InvalidInputError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import NUMBER, PROCUREMENT, PUBLISHED, TWIN
from tenderlens.indexer.entry import key
from tenderlens.recommend.filters import Scope, scope_of
from tenderlens.recommend.fit import Fitting
from tenderlens.recommend.market import Market, Vendor, horizon_of
from tenderlens.recommend.paging import Tier, page_of
from tenderlens.recommend.peers import Saves
from tenderlens.recommend.propensity import FLOOR, thread_scores
from tenderlens.results import Hit, Page
from tenderlens.vendors import FeedRequest, Interests

LONGEST_FEED = 200
_WIDER = 5
"""How many times more candidates are tried when too few are left to show."""


def feed(
    vendor: Vendor, request: FeedRequest, market: Market, saves: Saves, now: int, languages: Sequence[str] = ()
) -> Page[Hit]:
    """A cursor names what has been shown, not how much: feedback between pages reorders only what is still to come."""
    shown = _shown(request.cursor)
    if not market.catalogue.count:
        return Page(total=0, next=None, results=[])
    scope, fitting = prepare(vendor, request, market, saves, now)
    fact = TWIN if scope.fold else NUMBER
    wanted = min(request.limit, LONGEST_FEED - len(shown))
    for reach in (1, _WIDER, _WIDER**2):
        if request.ranker == "propensity":
            tier = _by_propensity(fitting, scope, horizon_of(request.as_of) if request.as_of else now, reach)
        else:
            tier = fitting.ranking(reach)
        keys = tier.facts[:, fact].take(tier.order).astype(np.uint32)
        fresh = _offered(tier, vendor, fitting)
        if len(shown):
            fresh &= ~np.isin(keys, shown)
        if not tier.beyond or len(set(keys[fresh].tolist())) > wanted:
            break
    rest = Tier(tier.facts, tier.order[fresh], tier.scores[fresh], tier.explain, 0)
    first_page = structs.replace(request, cursor="", limit=wanted)
    paged = page_of([rest], first_page, scope, market.snapshot, languages)
    page = paged.page
    page.total = min(page.total + len(shown), LONGEST_FEED)
    shown = np.append(shown, np.array([facts[fact] for facts in paged.facts], np.int64).astype(np.uint32))
    page.next = base64.urlsafe_b64encode(shown.astype("<u4").tobytes()).decode() if len(shown) < page.total else None
    return page


def strong_matches(vendor: Vendor, request: FeedRequest, market: Market, saves: Saves, now: int, among: Clause) -> Tier:
    """Every tender of these that is worth an alert: popularity with others is not enough."""
    _, fitting = prepare(vendor, request, market, saves, now, among)
    tier = fitting.ranking(_WIDER**2, strong=True)
    kept = _offered(tier, vendor, fitting)
    return Tier(tier.facts, tier.order[kept], tier.scores[kept], tier.explain, 0)


def prepare(
    vendor: Vendor, request: FeedRequest, market: Market, saves: Saves, now: int, *more: Clause
) -> tuple[Scope, Fitting]:
    scope = scope_of(request if request.status else structs.replace(request, status=("open",)), market.snapshot, now)
    if limits := (*_within_reach(vendor.interests, market), *more):
        scope = structs.replace(scope, clause=AllOf((scope.clause, *limits)))
    horizon = horizon_of(request.as_of)
    wins = market.snapshot.awards.wins(horizon)
    return scope, Fitting(vendor, scope.clause, wins, market.peers(wins, saves, horizon), market)


def _within_reach(interests: Interests, market: Market) -> list[Clause]:
    """A tender is ruled out only by what it states: one with no region, no value or another currency stays."""
    clauses: list[Clause] = []
    if interests.regions:
        clauses.append(AnyOf((Has("region", tuple(map(key, interests.regions))), Has("state", (UNPLACED,)))))
    if interests.value_min is not None or interests.value_max is not None:
        named = list(filter(None, market.snapshot.manifest.currencies))
        incomparable: list[Clause] = [Not(Between("value", -1e300))]
        if interests.currency:
            incomparable.append(Not(Has("currency", (key(interests.currency),))))
        if interests.currency or len(named) < 2:
            clauses.append(AnyOf((Between("value", interests.value_min, interests.value_max), *incomparable)))
    return clauses


def _offered(tier: Tier, vendor: Vendor, fitting: Fitting) -> Array:
    """Which of a ranking the vendor has not won, saved or dismissed, in any version. Dismissing covers twins too."""
    market, facts = fitting.market, tier.facts.take(tier.order, 0)
    offered = ~fitting.has_won(facts[:, PROCUREMENT])
    for numbers, fact in ((vendor.saved, PROCUREMENT), (vendor.dismissed, PROCUREMENT), (vendor.dismissed, TWIN)):
        if numbers:
            offered &= ~np.isin(facts[:, fact], market.catalogue.facts[market.live_rows(numbers), fact])
    return offered


def _by_propensity(fitting: Fitting, scope: Scope, latest: int, reach: int) -> Tier:
    """A procurement is a thread of one item, and folding has already left only its latest version."""
    market, rows = fitting.market, np.flatnonzero(fitting.selection.allowed)
    published = market.catalogue.facts[rows, PUBLISHED]
    rows, published = rows[published <= latest], published[published <= latest]
    shares = fitting.propensities[market.topics[rows]]
    scores = thread_scores(shares, 1, scope.now - published, market.tuning)
    count = min(2 * LONGEST_FEED * reach, len(rows))
    best = np.flatnonzero(scores >= np.partition(scores, -count)[-count]) if count else rows
    facts = market.catalogue.facts.take(rows[best], 0)
    order = np.lexsort((facts[:, NUMBER], -scores[best]))

    def explain(places: list[int]) -> list[list[str]]:
        return [[fitting.popularity(rows[at]) if shares[at] > FLOOR else "recent"] for at in best[places]]

    return Tier(facts, order, scores[best][order], explain, len(rows) - len(best))


def _shown(cursor: str) -> Array:
    try:
        shown = np.frombuffer(base64.b64decode(cursor, b"-_", validate=True), "<u4")
    except ValueError:
        shown = None
    if shown is None or len(shown) >= LONGEST_FEED:
        raise InvalidInputError("Bad `cursor`: pass on the `next` of the page before.")
    return shown
