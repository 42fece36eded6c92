"""What people like you take up, and how lately: a function of people, interests and threaded items."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import faiss
import numpy as np
from msgspec import Struct

from tenderlens.errors import NotFoundError
from tenderlens.indexer.arrays import Array, unit

FLOOR = 0.0001
"""In place of a propensity of zero, so that recency still orders what nobody in a cluster has taken up."""
_MOST_CLUSTERS, _SAMPLE = 12, 1_000
_ATTRIBUTE_WEIGHT = 0.3
"""Of one standard deviation, against all of a person's interests."""


class Tuning(Struct, frozen=True):
    clusters: int = 0
    """0 means at the elbow."""
    scalar: float = 1_000_000
    power: float = 3


class Person(Struct, frozen=True):
    interests: Collection[str]
    attributes: Sequence[float] = ()
    """Numbers such as age, in one order for everyone; NaN where unknown."""


class Item(Struct, frozen=True):
    id: str
    thread: str
    person: str
    topic: int
    time: int


class Thread(Struct, frozen=True):
    id: str
    score: float
    items: list[Item]
    """Oldest first."""


class Clusters:
    """K-Means over people, each a row of interests and a row of attributes."""

    def __init__(self, interests: Array, attributes: Array, count: int = 0) -> None:
        stated = np.ma.masked_invalid(attributes)
        self._mean, self._spread = np.ma.filled(stated.mean(0), 0), np.ma.filled(stated.std(0), 0) + 1e-9
        points = self._points(interests, attributes)
        sample = points[:: 1 + len(points) // max(_SAMPLE, 10 * count)]
        distinct = len({point.tobytes() for point in sample})
        if count:
            self.centres = _k_means(sample, min(count, distinct))[0]
        else:
            fits = [_k_means(sample, tried) for tried in range(1, min(_MOST_CLUSTERS, distinct) + 1)]
            self.centres = fits[elbow([inertia for _, inertia in fits]) - 1][0]

    def of(self, interests: Array, attributes: Array) -> Array:
        closeness = 2 * self._points(interests, attributes) @ self.centres.T - np.vecdot(self.centres, self.centres)
        nearest: Array = closeness.argmax(1)
        return nearest

    def _points(self, interests: Array, attributes: Array) -> Array:
        scaled = np.where(np.isnan(attributes), 0, (attributes - self._mean) / self._spread).clip(-3, 3)
        return np.hstack([unit(interests), scaled * _ATTRIBUTE_WEIGHT], dtype=np.float32)


def elbow(inertias: Sequence[float]) -> int:
    """Given the inertia of 1, 2, ... clusters: the number farthest below the line from first to last."""
    return int((np.linspace(inertias[0], inertias[-1], len(inertias)) - inertias).argmax()) + 1


def propensities(clusters: Array, topics: Array, shape: tuple[int, int]) -> Array:
    """Given each item's cluster and top topic: the share of each cluster's items (rows) in each topic (columns)."""
    counts = np.bincount(clusters * shape[1] + topics, minlength=shape[0] * shape[1]).reshape(shape)
    return np.where(counts > 0, counts / np.maximum(counts.sum(1, keepdims=True), 1), FLOOR)


def thread_scores(sums: Array, sizes: Array | int, ages: Array, tuning: Tuning) -> Array:
    """Given each thread's sum of propensities, its number of items and the seconds since its latest."""
    scores: Array = sums / sizes * sums * (tuning.scalar / np.maximum(ages, 1)) ** tuning.power
    return scores


def rank_threads(
    people: Mapping[str, Person], items: Sequence[Item], asker: str, as_of: int, tuning: Tuning | None = None
) -> list[Thread]:
    """The threads for one person, best first, without that person's own items and any after `as_of`."""
    if asker not in people:
        raise NotFoundError(f"Nobody has the id {asker!r}.")
    tuning = tuning or Tuning()
    named = sorted({interest for person in people.values() for interest in person.interests}) or [""]
    interests = np.array([[name in person.interests for name in named] for person in people.values()], np.float32)
    attributes = np.array([person.attributes for person in people.values()], float)
    clusters = Clusters(interests, attributes, tuning.clusters)
    cluster_of = dict(zip(people, clusters.of(interests, attributes).tolist(), strict=True))

    items = sorted((item for item in items if item.time <= as_of), key=lambda item: (item.time, item.id))
    taken = np.array([(cluster_of[item.person], item.topic) for item in items if item.person in people], int)
    shape = len(clusters.centres), max((item.topic for item in items), default=0) + 1
    shares = propensities(taken.reshape(-1, 2)[:, 0], taken.reshape(-1, 2)[:, 1], shape)[cluster_of[asker]]
    threads: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        if item.person != asker:
            threads[item.thread].append(item)
    sums = np.array([sum(shares[item.topic] for item in thread) for thread in threads.values()])
    sizes = np.array([len(thread) for thread in threads.values()])
    scores = thread_scores(sums, sizes, np.array([as_of - thread[-1].time for thread in threads.values()]), tuning)
    ranked = map(Thread, threads, scores.tolist(), threads.values())
    return sorted(ranked, key=lambda thread: (-thread.score, thread.id))


def _k_means(points: Array, count: int) -> tuple[Array, float]:
    """The centres and their inertia. FAISS's, since serving has it loaded and does not import scikit-learn."""
    model = faiss.Kmeans(points.shape[1], count, niter=10, seed=1, min_points_per_centroid=1)
    model.cp.max_points_per_centroid = len(points)
    model.train(points, init_centroids=_spread_out(points, count))
    return model.centroids, float(model.assign(points)[0].sum())


def _spread_out(points: Array, count: int) -> Array:
    """k-means++, seeded: every worker must find the same clusters."""
    chance, chosen = np.random.default_rng(0), [0]
    distances = np.full(len(points), np.inf)
    while len(chosen) < count:
        offsets = points - points[chosen[-1]]
        distances = np.minimum(distances, np.vecdot(offsets, offsets) + 1e-30)
        chosen.append(int(chance.choice(len(points), p=distances / distances.sum())))
    return points[chosen]
