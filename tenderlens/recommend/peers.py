"""Vendors like you: suppliers and profiles, clustered by the topics, size and number of what they won or saved."""

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import CURRENCY, MAGNITUDE, Catalogue
from tenderlens.indexer.models import Models, Vectors
from tenderlens.indexer.wins import Wins
from tenderlens.recommend.propensity import FLOOR, Clusters, propensities

_LATEST_WINS = 50_000


class Saves(Struct, frozen=True, eq=False):
    """The tenders that profiles have saved, an item for each."""

    profiles: Array
    numbers: Array
    times: Array


def top_topics(vectors: Vectors, models: Models) -> Array:
    """-1 for a tender with no known word."""
    topics: Array = vectors.slots[:, models.columns["topics"].start] - models.slots["topics"].start
    return np.where(topics < 0, -1, topics)


class Peers:
    def __init__(
        self, wins: Wins, saves: Saves, horizon: int, topics: Array, catalogue: Catalogue, shape: tuple[int, int]
    ) -> None:
        """`topics` has each row's top topic. `shape` is the number of clusters (0 for the elbow) and of topics."""
        count, self._topics = shape
        self._facts = catalogue.facts
        recent = np.argsort(wins.dates, kind="stable")[-_LATEST_WINS:]
        saved = saves.times <= horizon
        rows = np.concatenate([wins.rows[recent], catalogue.rows(saves.numbers[saved])])
        vendors = np.concatenate([wins.suppliers[recent], -1 - saves.profiles[saved]])
        usable = (rows >= 0) & (topics[rows] >= 0)
        rows, vendors = rows[usable], np.unique(vendors[usable], return_inverse=True)[1]
        self._currencies, currency_of = np.unique(self._facts[rows, CURRENCY], return_inverse=True)
        self._usual = np.bincount(currency_of, self._facts[rows, MAGNITUDE]) / np.bincount(currency_of)
        self._clusters = None
        if len(rows):
            size = vendors.max() + 1
            interests = np.bincount(vendors * self._topics + topics[rows], minlength=size * self._topics)
            people = interests.reshape(size, -1).astype(np.float32), self._attributes(vendors, rows, size)
            self._clusters = clusters = Clusters(*people, count)
            self._shares = propensities(
                clusters.of(*people)[vendors], topics[rows], (len(clusters.centres), self._topics)
            )

    def propensities(self, topics: Array, rows: Array) -> Array:
        """For a vendor that is interested in these topics and has won or saved these rows: each topic's propensity.

        The floor comes last, so that it is what topic -1 finds.
        """
        if not self._clusters:
            return np.full(self._topics + 1, FLOOR)
        interests = np.bincount(topics[topics >= 0], minlength=self._topics).astype(np.float32)
        cluster = self._clusters.of(interests[None], self._attributes(np.zeros(len(rows), int), rows, 1))[0]
        return np.append(self._shares[cluster], FLOOR)

    def _attributes(self, vendors: Array, rows: Array, size: int) -> Array:
        """How much each vendor has taken up, and how large those tenders are for their currency."""
        currencies = self._facts[rows, CURRENCY]
        places = self._currencies.searchsorted(currencies) % len(self._currencies)
        valued = (currencies != 0) & (self._currencies[places] == currencies)
        excess = np.bincount(vendors, (self._facts[rows, MAGNITUDE] - self._usual[places]) * valued, size)
        counts = np.bincount(vendors, valued, size)
        sizes = np.where(counts > 0, excess / np.maximum(counts, 1), np.nan)
        return np.array([np.log1p(np.bincount(vendors, minlength=size)), sizes]).T
