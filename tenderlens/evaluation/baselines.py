"""What a portal would do without tenderlens."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from tenderlens.evaluation.split import Case, Split

_VOTERS = 20


class Tfidf:
    """Exact cosine. The nearest past tenders vote on categories and suppliers. A supplier is the sum of its wins."""

    def __init__(self, split: Split) -> None:
        self._split = split
        texts = [f"{case.tender.title} {case.tender.description}" for case in (*split.past, *split.new)]
        words = TfidfVectorizer(sublinear_tf=True, strip_accents="unicode", token_pattern=r"\w+", dtype=np.float32)
        vectors = words.fit_transform(texts)
        self._past, self._new = vectors[: len(split.past)], vectors[len(split.past) :]
        self._places = {case.tender.id: place for place, case in enumerate(split.new)}
        self._wins: dict[str, list[int]] = defaultdict(list)
        for place, case in enumerate(split.past):
            for supplier in case.winners:
                self._wins[supplier].append(place)

    def similar(self, tender: str, limit: int) -> list[str]:
        return [id for id in self._among_new(self._new[self._places[tender]], limit + 1) if id != tender][:limit]

    def categories(self, tender: str, limit: int) -> list[str]:
        return self._vote(tender, lambda case: filter(None, [case.group]), limit)

    def suppliers(self, tender: str, limit: int) -> list[str]:
        return self._vote(tender, lambda case: case.winners, limit)

    def feed(self, supplier: str, limit: int) -> list[str]:
        return self._among_new(self._past[self._wins[supplier]], limit)

    def _among_new(self, examples: Any, limit: int) -> list[str]:
        return [self._split.new[place].tender.id for place in _nearest(examples, self._new, limit)]

    def _vote(self, tender: str, labels: Callable[[Case], Iterable[str]], limit: int) -> list[str]:
        votes: dict[str, float] = defaultdict(float)
        for place, cosine in _nearest(self._new[self._places[tender]], self._past, _VOTERS).items():
            for label in labels(self._split.past[place]):
                votes[label] += cosine**2
        return sorted(votes, key=lambda label: -votes[label])[:limit]


class Popularity:
    """The same answer for everyone: the commonest categories and winners, and the busiest buyers' tenders."""

    def __init__(self, split: Split) -> None:
        self._groups = Counter(case.group for case in split.past if case.group)
        self._winners = Counter(supplier for case in split.past for supplier in case.winners)
        busy = Counter(case.tender.buyer for case in split.past)
        self._tenders = [case.tender.id for case in sorted(split.new, key=lambda case: -busy[case.tender.buyer])]

    def similar(self, tender: str, limit: int) -> list[str]:
        return [id for id in self._tenders[: limit + 1] if id != tender][:limit]

    def categories(self, tender: str, limit: int) -> list[str]:
        return [group for group, _ in self._groups.most_common(limit)]

    def suppliers(self, tender: str, limit: int) -> list[str]:
        return [supplier for supplier, _ in self._winners.most_common(limit)]

    def feed(self, supplier: str, limit: int) -> list[str]:
        return self._tenders[:limit]


def _nearest(examples: Any, pool: Any, count: int) -> dict[int, float]:
    cosines = pool @ np.asarray(examples.sum(0)).ravel()
    return {place: float(cosines[place]) for place in np.argsort(-cosines, kind="stable")[:count] if cosines[place] > 0}
