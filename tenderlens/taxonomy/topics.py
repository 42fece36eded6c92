"""Topics as people see them: their words, size and trend, the tree that they form, and their strongest tenders."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property

import numpy as np
from msgspec import Struct

from tenderlens.clauses import AllOf, Clause, Has
from tenderlens.errors import NotFoundError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import PUBLISHED
from tenderlens.indexer.models.models import WEIGHT_SCALE
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.results import FacetValue, Hit

_LONGEST_SPANS = (("D", 45), ("M", 72))
"""A trend goes by days while there are at most so many, then by months, and then by years."""


class TopicWord(Struct):
    word: str
    probability: float


class Period(Struct, frozen=True):
    period: str
    """A day, a month or a year: `2031-06-12`, `2031-06` or `2031`."""
    count: int
    share: float
    """Of all that was published in it."""


class Topic(Struct, kw_only=True):
    id: str
    name: str
    renamed: bool
    """Whether the name is a user's own."""
    group: str
    size: int
    """How many procurements are filed under it."""
    share: float
    words: list[TopicWord]
    trend: list[Period]


class TopicDetail(Topic, kw_only=True):
    categories: list[FacetValue]
    """The official categories most frequent in it."""
    tenders: list[Hit]
    """The strongest."""


class TopicGroup(Struct):
    name: str
    size: int
    topics: list[str]


class TopicList(Struct, kw_only=True):
    total: int
    next: None = None
    results: list[Topic]
    groups: list[TopicGroup]
    """The upper level of the tree."""


class Survey:
    """A snapshot's topics over the tenders that meet a clause. `names` are the users' own, by id.

    Counting a topic is a pass over every row, so counts are kept for as long as the survey is.
    """

    def __init__(self, snapshot: Snapshot, clause: Clause) -> None:
        assert snapshot.models
        self.snapshot, self.clause = snapshot, clause
        self._models, self._topics = snapshot.models, snapshot.models.topics
        self._allowed = snapshot.selection(clause).allowed
        self._size = cache(lambda ids: len(self._rows(ids)))
        self._trend_of = cache(lambda id: self._trend(self._rows([id])))

    def all(self, names: Mapping[str, str], words: int, limit: int | None = None) -> TopicList:
        """The largest first."""
        ids = self._topics.ids if self._topics.words.any() else []
        topics = sorted((self.topic(id, names, words) for id in ids), key=lambda one: -one.size)[:limit]
        members: dict[str, list[str]] = {}
        for topic in topics:
            members.setdefault(topic.group, []).append(topic.id)
        groups = [TopicGroup(name, self._size(frozenset(its)), its) for name, its in members.items()]
        return TopicList(total=len(ids), results=topics, groups=sorted(groups, key=lambda one: -one.size))

    def topic(self, id: str, names: Mapping[str, str], words: int) -> Topic:
        place, size, forms = self.place(id), self._size(frozenset([id])), self._models.vocabulary.forms
        return Topic(
            id=id,
            name=self._topics.name(place, names),
            renamed=id in names,
            group=self._topics.group_names[self._topics.groups[place]],
            size=size,
            share=round(size / max(self._total, 1), 5),
            words=[TopicWord(forms[term], round(p, 5)) for term, p in self._topics.likeliest(place, words).items()],
            trend=list(self._trend_of(id)),
        )

    def place(self, id: str) -> int:
        if id not in self._topics.ids:
            raise NotFoundError(f"No topic has the id {id[:100]!r}. `tenderlens topics` lists them.")
        return self._topics.ids.index(id)

    def within(self, id: str) -> Clause:
        return AllOf((self.clause, Has("topic", (id,))))

    def strengths(self, id: str) -> tuple[Array, Array]:
        """The topic's rows, and how typical of it each is: the cosine of its terms and the topic's."""
        vectors, rows, terms = self.snapshot.catalogue.vectors, self._rows([id]), self._models.columns["terms"]
        assert vectors
        roots = np.append(np.sqrt(self._topics.words[:, self.place(id)]), 0)
        products = roots.take(vectors.slots[rows, terms], mode="clip") * vectors.weights[rows, terms]
        return rows, products.sum(1) / WEIGHT_SCALE

    def _rows(self, ids: Iterable[str]) -> Array:
        return np.flatnonzero(self._allowed & self.snapshot.catalogue.passing(Has("topic", tuple(ids))))

    def _trend(self, rows: Array) -> list[Period]:
        period_of, names, totals = self._periods
        counts = np.bincount(period_of[rows], minlength=len(names) + 1).tolist()
        return [
            Period(name, count, round(count / max(total, 1), 5))
            for name, count, total in zip(names, counts, totals, strict=False)
        ]

    @cached_property
    def _total(self) -> int:
        return int(self._allowed.sum())

    @cached_property
    def _periods(self) -> tuple[Array, list[str], list[int]]:
        """Each row's period, and the periods' names and sizes. Undated rows have the number after the last."""
        published = self.snapshot.catalogue.facts[:, PUBLISHED]
        dated = self._allowed & (published != 0)
        if not dated.any():
            return np.zeros(len(published), int), [], []
        instants = published.astype("datetime64[s]")
        # A few mistyped years must not stretch the trend.
        ends = np.quantile(published[dated], [0.001, 0.999], method="nearest").astype("datetime64[s]")
        fitting = (
            unit for unit, most in _LONGEST_SPANS if np.ptp(ends.astype(f"datetime64[{unit}]").astype(int)) < most
        )
        kind = f"datetime64[{next(fitting, 'Y')}]"
        first, last = ends.astype(kind)
        names = list(map(str, np.arange(first, last + 1)))
        places = (instants.astype(kind) - first).astype(int)
        period_of = np.where(dated & (places >= 0) & (places < len(names)), places, len(names))
        return period_of, names, np.bincount(period_of, minlength=len(names)).tolist()
