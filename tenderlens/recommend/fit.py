"""How well tenders fit one vendor: the blend against each of its examples, and what its record adds."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from tenderlens.clauses import Clause
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER, NUMBER, PROCUREMENT, PUBLISHED, REGION
from tenderlens.indexer.models import Vectors
from tenderlens.indexer.models.models import WEIGHT_SCALE
from tenderlens.indexer.wins import Wins
from tenderlens.recommend.blend import Signal, weighting
from tenderlens.recommend.market import Market, Vendor
from tenderlens.recommend.paging import Tier
from tenderlens.recommend.peers import Peers, top_topics
from tenderlens.recommend.portrait import MOST_DISMISSED, Examples, coded
from tenderlens.recommend.query import read_query
from tenderlens.recommend.turns import with_turns


class Fit(IntEnum):
    """Each runs from 0 to about 1."""

    LIKENESS = 0
    """To the vendor's examples: a soft maximum, so that several close ones count for more than one."""
    LIKELY_WINNER = 1
    BUYER = 2
    """How much of what this buyer awards goes to the vendor."""
    REGION = 3
    PROPENSITY = 4
    KEYWORD = 5
    CATEGORY = 6
    DISMISSED = 7


PAIR = weighting(
    {
        Signal.TERMS: 1.6,
        Signal.MEANING: 1.2,
        Signal.CATEGORIES: 1.4,
        Signal.SUPPLIERS: 2.0,
        Signal.TOPICS: 0.1,
        Signal.BUYER: 0.4,
        Signal.REGION: 0.2,
        Signal.VALUE: 0.2,
    }
)
SOFTNESS = 0.08
WEIGHTS = np.array([1, 0.3, 0.1, 0.05, 0.03, 0.3, 0.15, -1], np.float32)
RELATED, CLOSE = 0.08, 0.2
"""The likeness of content that earns a place in a feed, and that earns an alert or a line's turn."""
_SCORED_WHOLE, _NEIGHBOURS, _OF_BUYERS, _STATED = 300, 200, 60, 100
_BUYERS, _BUYER_ROWS = 8, 2_000
_POPULAR = 2
"""How many times an even share of the topics."""
_TURNS = 3


class Fitting:
    def __init__(self, vendor: Vendor, clause: Clause, wins: Wins, peers: Peers, market: Market) -> None:
        self.market, self._vendor, self._clause, self._wins = market, vendor, clause, wins
        self.selection = market.snapshot.selection(clause)
        self._supplier = wins.find(vendor.interests.supplier) if vendor.interests.supplier else None
        self.portrait = portrait = market.portrait(vendor, wins, self._supplier)
        self.propensities = peers.propensities(top_topics(portrait.laid_out.vectors, market.models), portrait.taken_up)
        self._popular = min(_POPULAR / len(market.models.topics.names), 0.5)

    def has_won(self, procurements: Array) -> Array:
        if self._supplier is None:
            return np.zeros(len(procurements), bool)
        return self._wins.of_procurement.count(self._supplier, procurements) > 0

    def popularity(self, row: int) -> str:
        own = self.market.snapshot.curation().topic_names
        return f"popular with vendors like you: {self.market.models.topics.name(self.market.topics[row], own)}"

    def ranking(self, reach: int, strong: bool = False) -> Tier:
        """More `reach` tries more candidates. With `strong`, only close matches are kept."""
        market, portrait = self.market, self.portrait
        stated = self._stated(_STATED * reach)
        rows = self.candidates(reach, [found for _, _, found in stated])
        facts, vectors = market.catalogue.facts.take(rows, 0), market.vectors.take(rows)
        signals = self.record_signals(rows, facts, vectors)
        closest, nearest = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.int64)
        if portrait.examples:
            content = portrait.laid_out.compare(vectors, PAIR) * portrait.strengths
            pairs = content + portrait.laid_out.agree(facts, PAIR)
            signals[:, Fit.LIKENESS] = SOFTNESS * np.log(np.exp(pairs / SOFTNESS).mean(1))
            closest, nearest = content.max(1), (content + pairs).argmax(1)
        if self._dismissed:
            unwanted = self._dismissed.compare(vectors, PAIR).max(1)
            signals[:, Fit.DISMISSED] = np.maximum(unwanted - RELATED, 0) * unwanted / (unwanted + closest + 1e-9)
        matched = [np.isin(rows, found) for _, _, found in stated]
        for (signal, _, _), found in zip(stated, matched, strict=True):
            signals[found, signal] = 1

        named = signals[:, Fit.KEYWORD] + signals[:, Fit.CATEGORY] > 0
        close = (named | (closest >= CLOSE)) & (signals[:, Fit.DISMISSED] < closest / 2 + named)
        popular = self.propensities[market.topics[rows]] >= self._popular
        kept = close if strong else named | (closest >= RELATED) | (signals[:, Fit.BUYER] > 0) | popular
        scores = np.rint(signals @ (WEIGHTS * 1e5)).astype(np.float64) / 1e5
        order = np.lexsort((facts[:, NUMBER], -facts[:, PUBLISHED], -scores))
        if portrait.examples or stated or (strong and not self._limited):
            order = order[kept[order]]
        ordered_scores = scores[order]
        if portrait.examples:
            order = order[_each_line_in_turn(np.where(close, portrait.lines[nearest], -1)[order])]

        def explain(places: list[int]) -> list[list[str]]:
            found = []
            for place in places:
                reasons = [reason for (_, reason, _), has in zip(stated, matched, strict=True) if has[place]][:3]
                if closest[place] >= RELATED:
                    reasons += self._likeness(int(nearest[place]), facts[place], vectors.slots[place], bool(reasons))
                if signals[place, Fit.BUYER] and not any(reason.endswith("this buyer") for reason in reasons):
                    reasons.append("you have won from this buyer")
                if popular[place] and not close[place]:
                    reasons.append(self.popularity(rows[place]))
                found.append(reasons or ["within your regions and values" if self._limited else "recent"])
            return found

        return Tier(facts, order, ordered_scores, explain, self.selection.count - len(rows))

    def candidates(self, reach: int, stated: list[Array]) -> Array:
        """Neighbours of each line of work, its buyers' latest tenders, and those with its words or codes."""
        market, allowed = self.market, self.selection.allowed
        if self.selection.count <= _SCORED_WHOLE * reach:
            return np.flatnonzero(allowed)
        if not self.portrait.examples:
            rows = np.flatnonzero(allowed)
            order = np.lexsort((-market.catalogue.facts[rows, PUBLISHED], -self.propensities[market.topics[rows]]))
            return np.unique(np.concatenate([rows[order[: _SCORED_WHOLE * reach]], *stated]))
        found, probes = list(stated), self.portrait.probes
        for probe, share in probes:
            count = round(_NEIGHBOURS * reach * (share + 1 / len(probes)) / 2)
            found.append(market.snapshot.nearest("blend", probe, self._clause, count))
        buyers = list(filter(None, dict.fromkeys(self.portrait.laid_out.facts[:, BUYER].tolist())))[:_BUYERS]
        for buyer in buyers:
            rows = market.rows_of_buyer(buyer)[-_BUYER_ROWS:]
            found.append(rows[allowed[rows]][-(_OF_BUYERS * reach // len(buyers)) :])
        return np.unique(np.concatenate(found))

    def record_signals(self, rows: Array, facts: Array, vectors: Vectors) -> Array:
        """The signals that need no example."""
        market, wins, supplier = self.market, self._wins, self._supplier
        signals = np.zeros((len(rows), len(Fit)), np.float32)
        signals[:, Fit.PROPENSITY] = np.sqrt(self.propensities[market.topics[rows]])
        if supplier is not None:
            known = wins.supplier(supplier)
            if slot := market.supplier_slots.get(known.id) or market.supplier_slots.get(known.name):
                block = market.models.columns["suppliers"]
                chances = (vectors.slots[:, block] == slot) * vectors.weights[:, block]
                signals[:, Fit.LIKELY_WINNER] = chances.sum(1) / WEIGHT_SCALE
            signals[:, Fit.BUYER] = wins.with_buyer.share(supplier, facts[:, BUYER])
            signals[:, Fit.REGION] = np.sqrt(wins.in_region.count(supplier, facts[:, REGION]) / wins.counts[supplier])
        return signals

    @property
    def _limited(self) -> bool:
        interests = self._vendor.interests
        return bool(interests.regions) or interests.value_min is not None or interests.value_max is not None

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
                rows = self.market.live_rows(tuple(snapshot.engine.search(keywords, self._clause, most).numbers))
                stated.append((Fit.KEYWORD, f"has your words: {keyword}", rows[self.selection.allowed[rows]]))
        for category in interests.categories:
            rows = np.flatnonzero(self.selection.allowed & snapshot.catalogue.passing(coded(category)))
            stated.append((Fit.CATEGORY, f"in your category {category}", rows[-most:]))
        return stated

    def _likeness(self, nearest: int, facts: Array, slots: Array, explained: bool) -> list[str]:
        example, laid_out = self.portrait.examples[nearest], self.portrait.laid_out
        if example.origin in ("won", "saved", "opened"):
            own = laid_out.facts[nearest].tolist()
            buyer = " for this buyer" if example.origin == "won" and own[BUYER] == facts[BUYER] != 0 else ""
            if own[PROCUREMENT] == facts[PROCUREMENT]:
                return [f"you {example.origin} this"]
            return [f"like “{self.market.catalogue.card(own).hit.title}”, which you {example.origin}{buyer}"]
        if example.origin != "described":
            return [] if explained else [f"related to your {example.origin} {example.text}"]
        vocabulary = self.market.models.vocabulary
        written = set(laid_out.vectors.slots[nearest, : vocabulary.width].tolist()) - {0}
        shared = [vocabulary.forms[slot] for slot in slots[: vocabulary.width].tolist() if slot in written][:3]
        return [f"shares with your description: {', '.join(shared)}" if shared else "close to your description"]


def _each_line_in_turn(lines: Array) -> Array:
    """Given each ranked tender's line, or -1: an order in which every line's best few come early."""
    present = list(dict.fromkeys(lines[lines >= 0].tolist()))
    span = max(2 * len(present), 4)
    turns = [
        (rank, turn * span * 2 + min(2 * place, place + 4))
        for place, line in enumerate(present)
        for turn, rank in enumerate(np.flatnonzero(lines == line)[:_TURNS].tolist())
    ]
    return with_turns(len(lines), turns)
