"""The signals of a feed, their weights, and what a supplier's wins say of a tender."""

from enum import IntEnum
from functools import cached_property

import numpy as np
from msgspec import Struct

from tenderlens.clauses import Clause
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER, CURRENCY, MAGNITUDE, MAGNITUDES_A_DECADE, REGION
from tenderlens.indexer.models import Vectors
from tenderlens.indexer.models.models import WEIGHT_SCALE
from tenderlens.indexer.wins import Wins
from tenderlens.recommend.examples import Comparison
from tenderlens.recommend.market import Market
from tenderlens.recommend.portrait import Portrait
from tenderlens.recommend.rare_words import RARE, evidence, frequencies, values_at


class Fit(IntEnum):
    """Each runs from 0 to about 1. Those before `PROPENSITY` come from a supplier's wins."""

    LIKE_WINS = 0
    USUAL_KIND = 1
    USUAL_RIVALS = 2
    """It is likely to draw the suppliers that the vendor's wins were."""
    OWN_WORDS = 3
    OWN_NAME = 4
    LIKELY_WINNER = 5
    NO_FAVOURITE = 6
    KNOWN_BUYER = 7
    ROAMING = 8
    """The vendor knows the buyer, or else often wins from new ones."""
    SMALL_BUYER = 9
    """The buyer has few of the tenders on offer. Of a busy buyer's, any one is less likely to be this vendor's."""
    REGION = 10
    PROPENSITY = 11
    LIKE_INTERESTS = 12
    KEYWORD = 13
    CATEGORY = 14
    DISMISSED = 15


_CATEGORIES, _MEANING, _VALUE = 1.0, 1.1, 0.6
_SHARPNESS = _CATEGORIES + _MEANING + _VALUE
# Those for wins are log-odds of winning, as benchmarks/weights.py prints them. The rest are set by hand beside them.
ODDS = {
    Fit.LIKE_WINS: 5.19,
    Fit.USUAL_KIND: 1.65,
    Fit.USUAL_RIVALS: 3.57,
    Fit.OWN_WORDS: 4.73,
    Fit.OWN_NAME: 5.31,
    Fit.LIKELY_WINNER: 1.09,
    Fit.NO_FAVOURITE: 2.81,
    Fit.KNOWN_BUYER: 0.72,
    Fit.ROAMING: 6.47,
    Fit.SMALL_BUYER: 1.84,
    Fit.REGION: 1.10,
    Fit.PROPENSITY: 0.09,
    Fit.LIKE_INTERESTS: 12,
    Fit.KEYWORD: 4,
    Fit.CATEGORY: 3,
    Fit.DISMISSED: -14,
}
WEIGHTS = np.array([ODDS[signal] / 20 for signal in Fit])


class Record(Struct, frozen=True, dict=True):
    supplier: int
    portrait: Portrait
    wins: Wins
    market: Market
    clause: Clause
    """What the tenders on offer meet."""

    @cached_property
    def name(self) -> tuple[Array, Array]:
        """The terms that match a word of the supplier's name, and their weights."""
        stems, weights = self.wins.names.stems[self.supplier], self.wins.names.weights[self.supplier]
        words, slots = np.divmod(np.flatnonzero(stems[stems != 0, None] == self.market.stems), len(self.market.stems))
        return slots, weights[words]

    def rare_name(self) -> dict[str, float]:
        """Those that few tenders have, for the engine."""
        slots, weights = self.name
        rare, terms = frequencies(slots, self.market.snapshot) <= RARE, self.market.models.vocabulary.terms
        return {terms[slot]: weight for slot, weight in zip(slots[rare].tolist(), weights[rare].tolist(), strict=True)}

    def score(self, signals: Array, facts: Array, vectors: Vectors, comparison: Comparison) -> None:
        """Fills in its columns of `signals`."""
        supplier, portrait, wins, models = self.supplier, self.portrait, self.wins, self.market.models
        won, own = slice(portrait.wins), portrait.laid_out.facts[: portrait.wins]
        pairs = _CATEGORIES * comparison.categories[:, won] + _MEANING * np.maximum(comparison.meaning[:, won], 0)
        if own[:, CURRENCY].any():
            apart = np.abs(facts[:, MAGNITUDE, None].astype(np.float32) - own[:, MAGNITUDE].astype(np.float32))
            comparable = (facts[:, CURRENCY, None] == own[:, CURRENCY]) & (own[:, CURRENCY] != 0)
            pairs += _VALUE * np.exp(apart * (-2 / MAGNITUDES_A_DECADE)) * comparable
        signals[:, Fit.LIKE_WINS] = np.log(np.exp(pairs).mean(1)) / _SHARPNESS
        signals[:, Fit.OWN_WORDS] = evidence(portrait.word_shares.take(comparison.places).sum(1))
        usual = portrait.mean_win.take(comparison.places) * vectors.weights
        for signal, block in (
            (Fit.USUAL_KIND, models.columns["categories"]),
            (Fit.USUAL_RIVALS, models.columns["suppliers"]),
        ):
            signals[:, signal] = np.sqrt(usual[:, block].sum(1) / WEIGHT_SCALE)

        words = models.columns["terms"]
        named = values_at(vectors.slots[:, words], *self.name, models)
        signals[:, Fit.OWN_NAME] = np.vecdot(named, vectors.weights[:, words]) / WEIGHT_SCALE

        block = models.columns["suppliers"]
        signals[:, Fit.NO_FAVOURITE] = 1 - vectors.weights[:, block.start] / WEIGHT_SCALE
        for label in np.flatnonzero(self.market.classified(wins) == supplier).tolist():
            having = vectors.slots[:, block] == models.slots["suppliers"].start + label
            signals[:, Fit.LIKELY_WINNER] += np.sqrt((having * vectors.weights[:, block]).sum(1) / WEIGHT_SCALE)

        signals[:, Fit.KNOWN_BUYER] = known = wins.with_buyer.count(supplier, facts[:, BUYER]) > 0
        signals[:, Fit.ROAMING] = np.maximum(wins.roaming[supplier], known)
        offered = self.market.buyer_sizes(self.clause).count(0, facts[:, BUYER])
        signals[:, Fit.SMALL_BUYER] = np.where(offered > 0, 1 - np.log1p(offered) / 7, 0.5)
        if own[:, REGION].any():
            signals[:, Fit.REGION] = np.sqrt(wins.in_region.count(supplier, facts[:, REGION]) / wins.counts[supplier])
