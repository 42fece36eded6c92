"""The topics as one HTML page that holds all it needs and runs no script."""

from collections.abc import Sequence
from pathlib import Path

import jinja2
import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models.topics import Topics
from tenderlens.taxonomy.topics import TopicDetail, TopicGroup

_WIDTH, _HEIGHT = 1_000, 640
_COVERED, _SMALLEST, _LARGEST = 0.3, 11, 70
"""How much of the map the circles cover, and the bounds of their radii."""
_GOLDEN_ANGLE = 137.5


class Circle(Struct):
    x: float
    y: float
    radius: float


def report(topics: Sequence[TopicDetail], groups: Sequence[TopicGroup], model: Topics) -> str:
    centres = model.centres[[model.ids.index(topic.id) for topic in topics]]
    circles = _circles(centres, np.array([topic.size for topic in topics]))
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        Path(__file__).with_name("report.html").read_text("utf-8")
    )
    return template.render(
        topics={topic.id: topic for topic in topics},
        circles={topic.id: circle for topic, circle in zip(topics, circles, strict=True)},
        groups=groups,
        hues={group.name: round(place * _GOLDEN_ANGLE) % 360 for place, group in enumerate(groups)},
        width=_WIDTH,
        height=_HEIGHT,
    )


def _circles(centres: Array, sizes: Array) -> list[Circle]:
    """Like topics lie near each other. Areas follow sizes, and circles are nudged until they are apart."""
    from sklearn.manifold import TSNE

    count, frame = len(centres), np.array([_WIDTH, _HEIGHT])
    radii = np.sqrt(sizes / max(sizes.sum(), 1) * _COVERED * frame.prod() / np.pi).clip(_SMALLEST, _LARGEST)
    if not count:
        return []
    places = np.random.default_rng(0).random((count, 2))
    if count > 3:
        places = TSNE(perplexity=min(8, count / 3), init=places * 1e-4, method="exact").fit_transform(centres)
        places = (places - places.min(0)) / (np.ptp(places, 0) + 1e-9)
    places = places * frame
    for _ in range(200):
        apart = places[:, None] - places
        distances = np.linalg.norm(apart, axis=2) + 1e-9
        overlaps = np.maximum(radii[:, None] + radii + 3 - distances, 0)
        places += (apart / distances[:, :, None] * overlaps[:, :, None]).sum(1) / 2
        places = places.clip(radii[:, None] + 2, frame - radii[:, None] - 2)
    return [Circle(*row) for row in np.column_stack([places, radii]).astype(float).round(1).tolist()]
