"""How well tenders fit one vendor: candidates from each of its examples, scored on every signal."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tenderlens.clauses import Clause
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER, NUMBER, PUBLISHED
from tenderlens.indexer.engines import Matches
from tenderlens.indexer.supplier_names import NAMED
from tenderlens.indexer.wins import Wins
from tenderlens.recommend.examples import Examples
from tenderlens.recommend.feed_reasons import resemblance
from tenderlens.recommend.feed_signals import WEIGHTS, Fit, Record
from tenderlens.recommend.market import Market, Vendor
from tenderlens.recommend.paging import Tier
from tenderlens.recommend.peers import Peers, top_topics
from tenderlens.recommend.portrait import MOST_DISMISSED, coded
from tenderlens.recommend.query import read_query
from tenderlens.recommend.subject import CLOSE, RELATED
from tenderlens.recommend.turns import each_in_turn

_SCORED_WHOLE, _NEIGHBOURS, _OF_BUYERS, _WORDED, _STATED = 300, 120, 30, 40, 100
_BUYERS = 6
_TELLING = 0.4
_LISTED = ("keyword", "category")
_POPULAR = 2
"""How many times an even share of the topics."""


class Measured(NamedTuple):
    """Each array has an item for each candidate."""

    rows: Array
    facts: Array
    signals: Array
    nearest: Array
    closest: Array
    """The example that it is most like, and how like."""
    matched: list[tuple[str, Array]]
    """For each keyword and code, its reason and which candidates have it."""


class Fitting:
    def __init__(self, vendor: Vendor, clause: Clause, wins: Wins, peers: Peers, market: Market) -> None:
        self.market, self._vendor, self._clause, self._wins = market, vendor, clause, wins
        self.selection = market.snapshot.selection(clause)
        self._supplier = wins.find(vendor.interests.supplier) if vendor.interests.supplier else None
        self.portrait = portrait = market.portrait(vendor, wins, self._supplier)
        self._record = None if self._supplier is None else Record(self._supplier, portrait, wins, market, clause)
        self.propensities = peers.propensities(top_topics(portrait.laid_out.vectors, market.models), portrait.taken_up)
        self._popular = min(_POPULAR / len(market.models.topics.names), 0.5)

    def has_won(self, procurements: Array) -> Array:
        if self._supplier is None:
            return np.zeros(len(procurements), bool)
        return self._wins.of_procurement.count(self._supplier, procurements) > 0

    def popularity(self, row: int) -> str:
        topic = self.market.models.topics.name(self.market.topics[row], self._topic_names)
        return f"popular with vendors like you: {topic}"

    def measured(self, reach: int) -> Measured:
        """More `reach` tries more candidates."""
        market, portrait = self.market, self.portrait
        stated = self._stated(_STATED * reach)
        rows = self._candidates(reach, [found for _, _, found in stated])
        facts, vectors = market.catalogue.facts.take(rows, 0), market.vectors.take(rows)
        signals = np.zeros((len(rows), len(Fit)), np.float32)
        signals[:, Fit.PROPENSITY] = np.sqrt(self.propensities[market.topics[rows]])
        closest, nearest = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.int64)
        if portrait.examples:
            comparison = portrait.laid_out.compare(vectors)
            alike = comparison.subject * portrait.strengths
            nearest = alike.argmax(1)
            closest = alike[np.arange(len(rows)), nearest]
            signals[:, Fit.LIKE_INTERESTS] = alike[:, portrait.wins :].max(1, initial=0)
            if self._record:
                self._record.score(signals, facts, vectors, comparison)
        if self._dismissed:  # it counts for little against a tender that is more like something wanted
            unwanted = self._dismissed.compare(vectors).subject.max(1).clip(RELATED)
            signals[:, Fit.DISMISSED] = (unwanted - RELATED) * unwanted / (unwanted + closest.clip(0))
        matched = [(reason, np.isin(rows, found)) for _, reason, found in stated]
        for (signal, _, _), (_, has) in zip(stated, matched, strict=True):
            signals[has, signal] = 1
        return Measured(rows, facts, signals, nearest, closest, matched)

    def ranking(self, reach: int, strong: bool = False) -> Tier:
        """With `strong`, only close matches are kept."""
        market, portrait = self.market, self.portrait
        rows, facts, signals, nearest, closest, matched = self.measured(reach)
        named = signals[:, Fit.KEYWORD] + signals[:, Fit.CATEGORY] > 0
        close = named | (closest - signals[:, Fit.DISMISSED] >= CLOSE)
        popular = self.propensities[market.topics[rows]] >= self._popular
        scores = (signals @ WEIGHTS).round(5)
        order = np.lexsort((facts[:, NUMBER], -facts[:, PUBLISHED], -scores))
        if portrait.examples or matched or (strong and not self._limited):
            tied = signals[:, [Fit.KNOWN_BUYER, Fit.LIKELY_WINNER]].any(1) | (signals[:, Fit.OWN_WORDS] >= _TELLING)
            tied |= signals[:, Fit.OWN_NAME] >= NAMED
            order = order[(close if strong else named | (closest >= RELATED) | tied | popular)[order]]
        ordered_scores = np.maximum(scores[order], 0)
        if portrait.lines.any():
            order = order[each_in_turn(np.where(close, portrait.lines[nearest], -1)[order])]

        def reasons_for(at: int) -> list[str]:
            reasons = [reason for reason, has in matched if has[at]][:3]
            if closest[at] >= RELATED and not (reasons and portrait.examples[nearest[at]].origin in _LISTED):
                slots = market.vectors.slots[rows[at]]
                reasons.append(resemblance(portrait, nearest[at], closest[at], facts[at], slots, market))
            if signals[at, Fit.KNOWN_BUYER] and not (reasons and reasons[-1].endswith("this buyer")):
                reasons.append("you have won from this buyer")
            if not close[at]:
                reasons += ["shares rare words with your wins"] if signals[at, Fit.OWN_WORDS] >= _TELLING else []
                reasons += ["shares a word with your name"] if signals[at, Fit.OWN_NAME] >= NAMED else []
                reasons += [self.popularity(rows[at])] if popular[at] else []
            if not reasons and signals[at, Fit.LIKELY_WINNER]:
                return ["you are among its likelier winners"]
            return reasons or ["within your regions and values" if self._limited else "recent"]

        beyond = self.selection.count - len(rows)
        return Tier(facts, order, ordered_scores, lambda places: list(map(reasons_for, places)), beyond)

    def _candidates(self, reach: int, stated: list[Array]) -> Array:
        """Neighbours of each line of work, its buyers' latest tenders, and those with its words or codes."""
        market, portrait, allowed = self.market, self.portrait, self.selection.allowed
        if self.selection.count <= _SCORED_WHOLE * reach:
            return np.flatnonzero(allowed)
        if not portrait.examples:
            rows = np.flatnonzero(allowed)
            order = np.lexsort((-market.catalogue.facts[rows, PUBLISHED], -self.propensities[market.topics[rows]]))
            return np.unique(np.concatenate([rows[order[: _SCORED_WHOLE * reach]], *stated]))
        found = list(stated)
        for probe, share in portrait.probes:
            count = round(_NEIGHBOURS * reach * (share + 1 / len(portrait.probes)) / 2)
            found.append(market.snapshot.nearest("blend", probe, self._clause, count))
        if words := portrait.own_words | (self._record.rare_name() if self._record else {}):
            found.append(self._rows(market.snapshot.engine.like(words, self._clause, _WORDED * reach)))
        buyers = list(filter(None, dict.fromkeys(portrait.laid_out.facts[:, BUYER].tolist())))[:_BUYERS]
        found += [market.latest_of_buyer(buyer, self._clause, _OF_BUYERS * reach // len(buyers)) for buyer in buyers]
        return np.unique(np.concatenate(found))

    def _rows(self, matches: Matches) -> Array:
        """An engine can be a moment ahead of the catalogue."""
        rows = self.market.live_rows(tuple(matches.numbers))
        allowed: Array = rows[self.selection.allowed[rows]]
        return allowed

    @property
    def _limited(self) -> bool:
        interests = self._vendor.interests
        return bool(interests.regions) or interests.value_min is not None or interests.value_max is not None

    @cached_property
    def _topic_names(self) -> dict[str, str]:
        return self.market.snapshot.curation().topic_names

    @cached_property
    def _dismissed(self) -> Examples | None:
        market = self.market
        if not self._vendor.dismissed or not len(rows := market.live_rows(self._vendor.dismissed[:MOST_DISMISSED])):
            return None
        return Examples(market.vectors.take(rows), market.catalogue.facts.take(rows, 0), market.models)

    def _stated(self, most: int) -> list[tuple[Fit, str, Array]]:
        """For each keyword and code: its signal, its reason, and the rows that have it."""
        snapshot, interests, stated = self.market.snapshot, self._vendor.interests, []
        for keyword in interests.keywords:
            if (keywords := read_query(keyword, snapshot).keywords).words or keywords.phrases:
                rows = self._rows(snapshot.engine.search(keywords, self._clause, most))
                stated.append((Fit.KEYWORD, f"has your words: {keyword}", rows))
        for category in interests.categories:
            rows = np.flatnonzero(self.selection.allowed & snapshot.catalogue.passing(coded(category)))
            stated.append((Fit.CATEGORY, f"in your category {category}", rows[-most:]))
        return stated
