"""A snapshot with what feeds work out from it, kept until the next snapshot."""

from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from tenderlens import moments
from tenderlens.clauses import Clause
from tenderlens.errors import NotFoundError, UnavailableError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER
from tenderlens.indexer.generation import Generation
from tenderlens.indexer.models import Models, Vectors
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.indexer.supplier_names import stem
from tenderlens.indexer.tallies import Tally
from tenderlens.indexer.wins import Wins
from tenderlens.moments import NEVER, Moment
from tenderlens.recommend.peers import Peers, Saves, top_topics
from tenderlens.recommend.portrait import Portrait, feedback_as_examples, interests_as_examples, wins_as_examples
from tenderlens.recommend.propensity import Tuning
from tenderlens.results import Hit
from tenderlens.vendors import Interests

_BUYER_ROWS = 2_000
_STEMS = WeakKeyDictionary[Generation, Array]()


class Vendor(Struct, frozen=True):
    """Feedback is tenders' numbers, the latest first."""

    interests: Interests
    saved: tuple[int, ...] = ()
    opened: tuple[int, ...] = ()
    dismissed: tuple[int, ...] = ()


def horizon_of(as_of: Moment) -> int:
    return moments.end(as_of) if as_of else NEVER


def supplier_of(wins: Wins, id: str) -> int:
    if (supplier := wins.find(id)) is None:
        raise NotFoundError(f"No supplier has the id {id!r}. `suppliers` looks one up by name.")
    return supplier


class Market:
    def __init__(self, snapshot: Snapshot, tuning: Tuning) -> None:
        self.snapshot, self.catalogue, self.tuning = snapshot, snapshot.catalogue, tuning
        self.portrait = lru_cache(128)(self._portrait)
        self.classified = lru_cache(4)(self._classified)
        self.buyer_sizes = lru_cache(8)(self._buyer_sizes)
        self._stated = lru_cache(256)(lambda interests: interests_as_examples(interests, snapshot))
        self._peers = lru_cache(4)(self._cluster)

    @property
    def models(self) -> Models:
        if not self.snapshot.models:
            raise UnavailableError("The models that match vendors and tenders are not ready yet. Try again shortly.")
        return self.snapshot.models

    @property
    def vectors(self) -> Vectors:
        assert self.models and self.catalogue.vectors
        return self.catalogue.vectors

    @cached_property
    def topics(self) -> Array:
        """Each row's top topic."""
        return top_topics(self.vectors, self.models)

    @property
    def stems(self) -> Array:
        """Of each term of the vocabulary, to compare with suppliers' names. They outlast a snapshot."""
        if (generation := self.snapshot.generation) not in _STEMS:
            _STEMS[generation] = np.fromiter(map(stem, self.models.vocabulary.forms), np.uint32)
        return _STEMS[generation]

    def peers(self, wins: Wins, saves: Saves, horizon: int) -> Peers:
        return self._peers(wins, saves, min(horizon, int(saves.times.max(initial=0))))

    def live_rows(self, numbers: tuple[int, ...]) -> Array:
        rows = self.catalogue.rows(numbers)
        live: Array = rows[rows >= 0]
        return live

    def hit(self, row: int, now: int) -> Hit:
        card = self.catalogue.card(self.catalogue.facts[row].tolist())
        card.hit.status = card.timeline.status(now)
        return card.hit

    def latest_of_buyer(self, buyer: int, clause: Clause, count: int) -> Array:
        """The last so many loaded of its rows that meet the clause."""
        rows, buyers = self._by_buyer
        rows = rows[buyers.searchsorted(buyer) : buyers.searchsorted(buyer, "right")][-_BUYER_ROWS:]
        latest: Array = rows[self.snapshot.selection(clause).allowed[rows]][-count:]
        return latest

    @cached_property
    def _by_buyer(self) -> tuple[Array, Array]:
        rows = np.argsort(self.catalogue.facts[:, BUYER], kind="stable")
        return rows, self.catalogue.facts[rows, BUYER]

    def _buyer_sizes(self, clause: Clause) -> Tally:
        """How many of each buyer's tenders meet the clause."""
        rows, buyers = self._by_buyer
        return Tally(0, buyers[self.snapshot.selection(clause).allowed[rows]])

    def _classified(self, wins: Wins) -> Array:
        """The supplier behind each of the classifier's labels, or -1."""
        labels = self.models.suppliers.labels if self.models.suppliers else []
        return np.array([-1 if (supplier := wins.find(label)) is None else supplier for label in labels], np.int64)

    def _cluster(self, wins: Wins, saves: Saves, horizon: int) -> Peers:
        shape = self.tuning.clusters, len(self.models.topics.names)
        return Peers(wins, saves, horizon, self.topics, self.catalogue, shape)

    def _portrait(self, vendor: Vendor, wins: Wins, supplier: int | None) -> Portrait:
        stated, written = self._stated(vendor.interests)
        won = wins.rows[slice(0) if supplier is None else wins.of(supplier)]
        reacted = feedback_as_examples(self.live_rows(vendor.saved), self.live_rows(vendor.opened))
        return Portrait([*wins_as_examples(won), *reacted, *stated], len(won), self.snapshot, written)
