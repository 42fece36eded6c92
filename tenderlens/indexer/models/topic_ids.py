"""A topic keeps its id through retraining where it survives, so that saved filters and users' names stay right."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import structs
from scipy.optimize import linear_sum_assignment

from tenderlens.indexer.arrays import Array, unit
from tenderlens.indexer.models.topics import Topics
from tenderlens.indexer.models.vocabulary import Vocabulary
from tenderlens.store.taxonomy import TopicMemory

_REMEMBERED_TERMS, _REMEMBERED_TOPICS = 30, 2_000
_SAME_TOPIC = 0.6
"""The least cosine between a topic's words and its heir's."""
_LIVE_ADVANTAGE = 0.1


def seeds(memory: TopicMemory, basis: str) -> list[dict[str, float]]:
    """Training starts from the last topics, so most survive. On unchanged data it starts as it did, and so repeats."""
    return memory.seeds if memory.basis == basis else [memory.known[id] for id in memory.live]


def as_rows(topics: Sequence[Mapping[str, float]], vocabulary: Vocabulary, width: int) -> Array:
    """Unit rows of term weights. Terms that have left the vocabulary still count towards the length."""
    rows = np.zeros((len(topics), width + 1), np.float32)
    for row, words in zip(rows, topics, strict=True):
        for term, probability in words.items():
            row[min(vocabulary.numbers.get(term, width), width)] += probability**2
    return unit(np.sqrt(rows))[:, :width]


def identified(topics: Topics, vocabulary: Vocabulary, memory: TopicMemory) -> Topics:
    """The topics with their ids, which `memory` takes note of. An id is never given to another subject."""
    words = [
        {
            vocabulary.terms[term]: round(chance, 5)
            for term, chance in topics.likeliest(topic, _REMEMBERED_TERMS).items()
        }
        for topic in range(len(topics.names))
    ]
    known, width = list(memory.known), len(topics.words)
    likeness = as_rows(words, vocabulary, width) @ as_rows(list(memory.known.values()), vocabulary, width).T
    merit = (likeness + _LIVE_ADVANTAGE * np.isin(known, memory.live)) * (likeness >= _SAME_TOPIC)
    heirs = {new: known[old] for new, old in zip(*linear_sum_assignment(-merit), strict=True) if merit[new, old]}
    ids = []
    for topic in range(len(words)):
        memory.last_id += topic not in heirs
        ids.append(heirs.get(topic) or str(memory.last_id))
    memory.seeds, memory.basis, memory.live = seeds(memory, topics.basis), topics.basis, ids
    retired = [(id, terms) for id, terms in memory.known.items() if id not in ids]
    memory.known = dict([*retired[-_REMEMBERED_TOPICS:], *zip(ids, words, strict=True)])
    return structs.replace(topics, ids=ids)
