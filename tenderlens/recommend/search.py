"""Search: tenders with every word, and, only where those are few, a bounded number that are merely related."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from msgspec import Struct, structs

from tenderlens.clauses import EVERYTHING, AllOf, Among, Clause, Has, Not
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import NUMBER
from tenderlens.indexer.engines import Keywords, Matches
from tenderlens.indexer.engines.base import REFERENCE_SCORE
from tenderlens.indexer.entry import key
from tenderlens.indexer.models import Probe
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.blend import Candidates, Signal, weighting
from tenderlens.recommend.facets import facets
from tenderlens.recommend.filters import Scope, scope_of
from tenderlens.recommend.paging import Tier, offset_of, page_of
from tenderlens.recommend.query import Query, read_query
from tenderlens.requests import DEEPEST_RESULT, SearchRequest, Sort
from tenderlens.results import Hit, Page

WINDOW = 40
"""How many of the engine's best matches the blend reorders."""
ENOUGH = 20
"""With fewer tenders that have every word, the search widens."""
FEW = 2
"""With no more than these that have every word, they come first."""
PARTIAL, RELATED = 20, 20
_SHORT_QUERY, _PAGE = 3, 10
"""In words, and in hits."""
_SCORED, _EFFORT = 80, 0.4
CLOSE_IN_MEANING = 0.3
WEIGHTS = weighting({Signal.KEYWORDS: 1.2, Signal.MEANING: 2, Signal.CATEGORIES: 2.5, Signal.AGREEMENT: 1})


class Matched(Struct, frozen=True):
    """The set that totals, facets and sorting cover, and its best in order of relevance."""

    keywords: Keywords
    clause: Clause
    best: Tier


def search(request: SearchRequest, snapshot: Snapshot, now: int, languages: Sequence[str] = ()) -> Page[Hit]:
    scope = scope_of(request, snapshot, now)
    query = read_query(request.q, snapshot)
    keywords, clause, sort = query.keywords, scope.clause, request.sort
    depth = min((offset_of(request.cursor) + request.limit) * 5 // 4, DEEPEST_RESULT)  # twins take some places
    if keywords.words or keywords.phrases:
        matched = _match(query, scope, snapshot)
        keywords, clause = matched.keywords, matched.clause
        ranked = sort == "relevance"
        tiers = _by_relevance(matched, depth, snapshot) if ranked else _sorted(keywords, clause, sort, depth, snapshot)
    else:
        tiers = _sorted(keywords, clause, "-published" if sort == "relevance" else sort, depth, snapshot)
    paged = page_of(tiers, request, scope, snapshot, languages)
    page = paged.page
    texts = {facts[NUMBER]: snapshot.catalogue.text(facts) for facts in paged.facts}
    snippets = snapshot.engine.highlight(query.keywords, texts, snapshot.languages)
    for hit, snippet in zip(page.results, snippets, strict=True):
        hit.snippet = snippet
    page.corrected = query.corrected
    if request.facets:
        page.facets = facets(request.facets, keywords, clause, scope.now, snapshot)
    return page


def _match(query: Query, scope: Scope, snapshot: Snapshot) -> Matched:
    keywords = query.keywords
    exact = snapshot.engine.search(keywords, scope.clause, WINDOW, count=True)
    probe, complete = _probe(query, snapshot), snapshot.scored(exact)
    if not _too_few(query, exact, scope, snapshot):
        best = _blended(query, probe, complete, {}, snapshot)
        return Matched(keywords, scope.clause, structs.replace(best, beyond=exact.total - len(exact.numbers)))
    best = _widened(query, probe, complete, scope, snapshot)
    return Matched(Keywords(), Among(tuple(best.facts[:, NUMBER].take(best.order).tolist())), best)


def _widened(query: Query, probe: Probe | None, complete: dict[int, float], scope: Scope, snapshot: Snapshot) -> Tier:
    """Where a tender has all of a few words and meaning fills the page, those with only some words are mostly noise."""
    keywords, words = query.keywords, len(query.keywords.words)
    related = _related(keywords, probe, scope, snapshot) if probe and probe.meaning.any() else []
    if words < 2 or (complete and words <= _SHORT_QUERY):
        best = _blended(query, probe, complete, dict.fromkeys(related, 0.0), snapshot)
        if words < 2 or len(best.order) >= _PAGE:
            return best
    # Reading further down is far cheaper than asking for the scores of the related.
    with_some = partial(snapshot.engine.search, structs.replace(keywords, every=False))
    scores = snapshot.best(with_some, scope.clause, PARTIAL, _SCORED)
    more = {row: scores.get(row, 0.0) for row in (*islice(scores, PARTIAL), *related)}
    return _blended(query, probe, complete, more, snapshot)


def _blended(
    query: Query, probe: Probe | None, complete: dict[int, float], more: dict[int, float], snapshot: Snapshot
) -> Tier:
    """Both are keyword scores by row: of the tenders with every word, and of any that a wider search adds."""
    found = complete | more | complete
    scores = list(found.values())
    candidates = Candidates(snapshot, np.fromiter(found, np.int64, len(found)), probe, "categories")
    candidates.add_keywords(scores)
    candidates.add_agreement(WEIGHTS)
    order, blended = candidates.ranked(WEIGHTS)
    if more:
        if 0 < len(complete) <= FEW:
            ahead = np.argsort(order >= len(complete), kind="stable")
            order, blended = order[ahead], np.maximum.accumulate(blended[ahead][::-1])[::-1]
        signals = candidates.signals
        closeness = signals[:, Signal.MEANING] * (1 + signals[:, Signal.CATEGORIES])
        kept = ((signals[:, Signal.KEYWORDS] > 0) | (closeness >= CLOSE_IN_MEANING)).take(order)
        order, blended = order[kept], blended[kept]

    def explain(places: list[int]) -> list[list[str]]:
        return [[_reason(query, place < len(complete), scores[place])] for place in places]

    return Tier(candidates.facts, order, blended, explain, 0)


def _too_few(query: Query, exact: Matches, scope: Scope, snapshot: Snapshot) -> bool:
    if query.literal or exact.total >= ENOUGH or (exact.scores and exact.scores[0] >= REFERENCE_SCORE):
        return False
    # A click on a facet should give as many as the facet promised, not set off a wider search.
    narrowed = exact.total and scope.clause != scope.unnarrowed
    return not narrowed or len(snapshot.engine.search(query.keywords, scope.unnarrowed, ENOUGH).numbers) < ENOUGH


def _probe(query: Query, snapshot: Snapshot) -> Probe | None:
    words = query.keywords.words
    terms = [term for word in words for rank, (term, _) in enumerate(word.terms) if not rank or term[0] == "_"]
    return snapshot.models.query(terms, query.prose) if snapshot.models else None


def _related(keywords: Keywords, probe: Probe, scope: Scope, snapshot: Snapshot) -> list[int]:
    rows: list[int] = snapshot.nearest("blend", probe, scope.clause, RELATED, _EFFORT, scope.fold).tolist()
    if not rows or not (keywords.without or keywords.without_phrases):
        return rows
    among = Among(tuple(snapshot.catalogue.facts[rows, NUMBER].tolist()))
    exclusions = structs.replace(keywords, words=(), reference="")
    return list(snapshot.scored(snapshot.engine.search(exclusions, among, RELATED)))


def _reason(query: Query, complete: bool, score: float) -> str:
    if score >= REFERENCE_SCORE:
        return "has this reference"
    if complete:
        return "has the exact words" if query.literal else "has all your words"
    return "has some of your words" if score else "close in meaning"


def _by_relevance(matched: Matched, depth: int, snapshot: Snapshot) -> Iterator[Tier]:
    """Below the blended window the engine's order goes on, with scores scaled to follow on from the window's."""
    best = matched.best
    yield best
    floor = best.scores[-1] if len(best.scores) else 0
    for matches in _deeper(matched.keywords, matched.clause, "relevance", max(depth, 5 * WINDOW), snapshot):
        scores = np.array(matches.scores) / max([*matches.scores[WINDOW:][:1], 1e-9])
        yield _tier(matches, (np.minimum(scores, 1) * floor).round(5), ["has all your words"], 0, snapshot)


def _sorted(keywords: Keywords, clause: Clause, sort: Sort, depth: int, snapshot: Snapshot) -> Iterator[Tier]:
    """Amounts in different currencies are never compared, so by value each has its turn, the commonest first."""
    groups: list[Clause] = [EVERYTHING]
    if sort.endswith("value") and len(named := [key(one) for one in snapshot.manifest.currencies if one]) > 1:
        groups = [*(Has("currency", (currency,)) for currency in named), Not(Has("currency", tuple(named)))]
    clauses = [AllOf((clause, group)) for group in groups]
    sizes = [snapshot.engine.search(keywords, one, 1, count=True).total for one in clauses] if groups[1:] else [0]
    turns = sorted(range(len(groups)), key=lambda group: -sizes[group])
    for turn, group in enumerate(turns):
        later = sum(sizes[other] for other in turns[turn + 1 :])
        for matches in _deeper(keywords, clauses[group], sort, max(depth, WINDOW), snapshot):
            yield _tier(matches, np.zeros(len(matches.numbers)), [], later, snapshot)


def _deeper(keywords: Keywords, clause: Clause, sort: Sort, limit: int, snapshot: Snapshot) -> Iterator[Matches]:
    """Each only continues the one before, so the first `limit` changes no page."""
    while True:
        yield (matches := snapshot.engine.search(keywords, clause, limit, sort=sort, count=True))
        if limit >= min(matches.total, DEEPEST_RESULT):
            return
        limit = min(limit * 5, DEEPEST_RESULT)


def _tier(matches: Matches, scores: Array, reasons: list[str], later: int, snapshot: Snapshot) -> Tier:
    rows = snapshot.catalogue.rows(matches.numbers)
    order = np.flatnonzero(rows >= 0)
    facts = snapshot.catalogue.facts.take(rows[order], 0)
    beyond = matches.total - len(rows) + later
    return Tier(facts, np.arange(len(order)), scores[order], lambda places: [list(reasons) for _ in places], beyond)
