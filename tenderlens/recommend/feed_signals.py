"""The signals of a feed, their weights, and what a supplier's wins say of a tender."""

from enum import IntEnum

import numpy as np
from msgspec import Struct

from tenderlens.analyzers import split
from tenderlens.indexer.arrays import Array, unit
from tenderlens.indexer.catalogue import BUYER, CURRENCY, MAGNITUDE, MAGNITUDES_A_DECADE, REGION
from tenderlens.indexer.models import Vectors
from tenderlens.indexer.models.models import WEIGHT_SCALE
from tenderlens.indexer.supplier_names import name_key
from tenderlens.indexer.wins import Wins
from tenderlens.recommend.examples import Comparison
from tenderlens.recommend.market import Market
from tenderlens.recommend.portrait import Portrait
from tenderlens.recommend.rare_words import evidence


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
    MAIN_BUYER = 8
    SMALL_BUYER = 9
    REGION = 10
    PROPENSITY = 11
    LIKE_INTERESTS = 12
    KEYWORD = 13
    CATEGORY = 14
    DISMISSED = 15


# Those for wins are log-odds of winning, fitted as docs/vendors.md describes. The rest are set by hand beside them.
_CATEGORIES, _MEANING, _VALUE = 1.0, 1.1, 0.6
_SHARPNESS = _CATEGORIES + _MEANING + _VALUE
_ODDS = {
    Fit.LIKE_WINS: 3.4,
    Fit.USUAL_KIND: 2.2,
    Fit.USUAL_RIVALS: 2.4,
    Fit.OWN_WORDS: 3.7,
    Fit.OWN_NAME: 2.0,
    Fit.LIKELY_WINNER: 1.6,
    Fit.NO_FAVOURITE: 1.9,
    Fit.KNOWN_BUYER: 0.6,
    Fit.MAIN_BUYER: 0.75,
    Fit.SMALL_BUYER: 0.75,
    Fit.REGION: 1.4,
    Fit.PROPENSITY: 0.3,
    Fit.LIKE_INTERESTS: 12,
    Fit.KEYWORD: 4,
    Fit.CATEGORY: 3,
    Fit.DISMISSED: -14,
}
WEIGHTS = np.array([_ODDS[signal] / 20 for signal in Fit])


class Record(Struct, frozen=True):
    supplier: int
    portrait: Portrait
    wins: Wins
    market: Market

    def score(self, signals: Array, rows: Array, facts: Array, vectors: Vectors, comparison: Comparison) -> None:
        """Fills in its columns of `signals`."""
        supplier, portrait, wins, models = self.supplier, self.portrait, self.wins, self.market.models
        won, own = slice(portrait.wins), portrait.laid_out.facts[: portrait.wins]
        pairs = _CATEGORIES * comparison.categories[:, won] + _MEANING * np.maximum(comparison.meaning[:, won], 0)
        if own[:, CURRENCY].any():
            apart = np.abs(facts[:, MAGNITUDE, None].astype(np.float32) - own[:, MAGNITUDE].astype(np.float32))
            comparable = (facts[:, CURRENCY, None] == own[:, CURRENCY]) & (own[:, CURRENCY] != 0)
            pairs += _VALUE * np.exp(apart * (-2 / MAGNITUDES_A_DECADE)) * comparable
        signals[:, Fit.LIKE_WINS] = np.log(np.exp(pairs).mean(1)) / _SHARPNESS
        signals[:, Fit.OWN_WORDS] = evidence(portrait.word_shares.take(comparison.places))
        usual = portrait.mean_win.take(comparison.places) * vectors.weights
        for signal, block in (
            (Fit.USUAL_KIND, models.columns["categories"]),
            (Fit.USUAL_RIVALS, models.columns["suppliers"]),
        ):
            signals[:, signal] = np.sqrt(usual[:, block].sum(1) / WEIGHT_SCALE)

        vocabulary, analyzer = models.vocabulary, self.market.snapshot.analyzer
        name = analyzer.terms(split(name_key(wins.supplier(supplier).name)), self.market.snapshot.languages[0])
        slots = [vocabulary.numbers[term] for term in set(name) if term in vocabulary.numbers]
        for slot, weight in zip(slots, unit(vocabulary.idf[slots]).tolist(), strict=True):
            having, weights = _having(slot, vectors)
            signals[having, Fit.OWN_NAME] += weights * weight

        block = models.columns["suppliers"]
        signals[:, Fit.NO_FAVOURITE] = 1 - vectors.weights[:, block.start] / WEIGHT_SCALE
        for label in np.flatnonzero(self.market.classified(wins) == supplier).tolist():
            having, weights = _having(models.slots["suppliers"].start + label, vectors)
            signals[having, Fit.LIKELY_WINNER] = np.sqrt(weights)

        from_buyer = wins.with_buyer.count(supplier, facts[:, BUYER])
        signals[:, Fit.KNOWN_BUYER] = from_buyer > 0
        signals[:, Fit.MAIN_BUYER] = np.sqrt(from_buyer / wins.counts[supplier])
        signals[:, Fit.SMALL_BUYER] = 1 - np.log1p(wins.buyer_totals[rows]) / 7
        if own[:, REGION].any():
            signals[:, Fit.REGION] = np.sqrt(wins.in_region.count(supplier, facts[:, REGION]) / wins.counts[supplier])


def _having(slot: int, vectors: Vectors) -> tuple[Array, Array]:
    """Which tenders have a slot, and its weight in each."""
    cells = np.flatnonzero(vectors.slots == slot)
    return cells // vectors.slots.shape[1], vectors.weights.take(cells) / WEIGHT_SCALE
