"""The questions put to each system, and how its answers are judged."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from math import log2
from statistics import fmean, stdev
from typing import Protocol

from msgspec import Struct

from tenderlens.evaluation.split import Split

FEWEST_QUERIES = 10
_FEWEST_WINS = 3


class System(Protocol):
    """Each answers with ids, best first. Tenders in an answer are later ones only."""

    def similar(self, tender: str, limit: int) -> list[str]: ...

    def categories(self, tender: str, limit: int) -> list[str]:
        """As `Case.group` writes them."""

    def suppliers(self, tender: str, limit: int) -> list[str]: ...

    def feed(self, supplier: str, limit: int) -> list[str]: ...


class Score(Struct, kw_only=True):
    """The figures are `None` where the data gives too few queries."""

    task: str
    measure: str
    queries: int
    tenderlens: float | None = None
    tfidf: float | None = None
    popularity: float | None = None
    gain: float | None = None
    """Over the better baseline."""
    margin: float | None = None
    """Chance alone moves `gain` by up to this much, 19 times in 20."""


class Task(Struct, frozen=True):
    name: str
    """That of the `System` method that answers it."""
    measure: str
    limit: int
    judge: Callable[[list[str], Collection[str], int], float]
    right: Mapping[str, Collection[str]]
    """The right answers to each query."""

    def score(self, systems: Mapping[str, System], most_queries: int) -> Score:
        queries = random.Random(0).sample(sorted(self.right), min(most_queries, len(self.right)))
        if len(queries) < FEWEST_QUERIES:
            return Score(task=self.name, measure=self.measure, queries=len(queries))
        marks = {
            name: [self.mark(getattr(system, self.name)(query, self.limit), query) for query in queries]
            for name, system in systems.items()
        }
        best = max(marks["tfidf"], marks["popularity"], key=fmean)
        gains = [ours - theirs for ours, theirs in zip(marks["tenderlens"], best, strict=True)]
        figures = {name: fmean(values) for name, values in marks.items()}
        figures |= {"gain": fmean(gains), "margin": 1.96 * stdev(gains) / len(gains) ** 0.5}
        rounded = {name: round(figure, 3) for name, figure in figures.items()}
        return Score(task=self.name, measure=self.measure, queries=len(queries), **rounded)

    def mark(self, found: list[str], query: str) -> float:
        right = self.right[query]
        return self.judge(found[: self.limit], set(right) - {query} if self.name == "similar" else right, self.limit)


def ndcg(found: list[str], right: Collection[str], limit: int) -> float:
    gains = [1 / log2(rank + 2) for rank in range(limit)]
    return sum(gain for gain, id in zip(gains, found, strict=False) if id in right) / sum(gains[: len(right)])


def any_right(found: list[str], right: Collection[str], limit: int) -> float:
    return float(any(id in right for id in found))


def recall(found: list[str], right: Collection[str], limit: int) -> float:
    return sum(id in right for id in found) / min(limit, len(right))


def tasks(split: Split) -> Iterator[Task]:
    grouped: dict[str, list[str]] = defaultdict(list)
    won: dict[str, list[str]] = defaultdict(list)
    for case in split.new:
        grouped[case.group].append(case.tender.id)
        for supplier in case.winners:
            won[supplier].append(case.tender.id)
    grouped.pop("", None)
    record = Counter(supplier for case in split.past for supplier in case.winners)
    alike = {id: ids for ids in grouped.values() if len(ids) > 1 for id in ids}
    yield Task("similar", "nDCG@10, same category", 10, ndcg, alike)
    filed = {id: [group] for group, ids in grouped.items() for id in ids}
    yield Task("categories", "first suggestion right", 1, any_right, filed)
    winners = {case.tender.id: case.winners for case in split.new if case.winners}
    yield Task("suppliers", "a winner among 5", 5, any_right, winners)
    practised = {supplier: ids for supplier, ids in won.items() if record[supplier] >= _FEWEST_WINS}
    yield Task("feed", "recall@20 of later wins", 20, recall, practised)
