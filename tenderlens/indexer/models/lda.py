"""Fitting LDA to tenders.

Most notices name their trade in a handful of words, too few for LDA to find trades from a random start. So tenders are
first clustered by words and meaning, which also settles how many topics there are, and a few passes of variational
Bayes go on from there.
"""

from hashlib import blake2b
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_matrix
from scipy.special import digamma

from tenderlens.indexer.arrays import Array, sparse, unit
from tenderlens.indexer.models import topic_ids
from tenderlens.indexer.models.semantic import Semantic
from tenderlens.indexer.models.topics import READ_TERMS, Topics, as_counts
from tenderlens.indexer.models.vocabulary import Vocabulary
from tenderlens.store.taxonomy import TopicMemory, TopicOptions

_SAMPLE = 20_000
_MOST_TOPICS = 120
_ROUNDS, _PASSES = 10, 3
_TRIALS = 8
_MEANING = 1.0
"""Against terms at 1. More makes French and Spanish topics less coherent."""
_SAME_TRADE, _SAME_WORDS = 0.75, 0.6
_ALPHA, _BETA = 0.02, 0.01
_NAME_WORDS = 3
_CHUNK = 50_000


def fit_topics(
    slots: Array, weights: Array, vocabulary: Vocabulary, semantic: Semantic | None, memory: TopicMemory
) -> Topics:
    """`weights` are zero for the terms that must not form topics. The topics have no ids yet."""
    options = memory.options
    slots, weights = _distinct(slots[:, :READ_TERMS], weights[:, :READ_TERMS])
    basis = blake2b(slots.tobytes() + repr(options).encode(), digest_size=12).hexdigest()
    width = int(slots.max(initial=0)) + 1
    if not len(slots):  # vectors still need their block, so there is one topic that has no words
        return Topics(np.zeros((1, 1), np.float32), [""], np.ones(1, np.float32), 0, np.ones((1, 1)), [0], [""], basis)
    table = semantic.table.values(width) if semantic else np.zeros((width, 0), np.float32)
    points = _Points(sparse(slots, unit(weights), width), table)
    seeds = _Points(csr_matrix(topic_ids.as_rows(topic_ids.seeds(memory, basis), vocabulary, width)), table)
    clusters = _cluster(points, seeds, options.topics)
    words, alpha, shares = _infer(sparse(slots, as_counts(weights), width), clusters, options)
    order = np.argsort(-shares.sum(0), kind="stable")
    words, alpha, shares = words[:, order], alpha[order], shares[:, order]
    centres = unit(shares.T @ points.meaning) if semantic else _profiles(words)
    sizes, groups = shares.sum(0), _grouped(centres)
    group_names = [_group_name(words, sizes * (groups == group), vocabulary) for group in range(groups.max() + 1)]
    names = _names(words, sizes, vocabulary)
    return Topics(words, names, alpha, options.beta or _BETA, centres, groups.tolist(), group_names, basis)


def _distinct(slots: Array, weights: Array) -> tuple[Array, Array]:
    """A sample with each set of terms once, so that one buyer's standing order does not make a topic."""
    slots = slots * (weights > 0)
    rows = np.array(list({terms.tobytes(): row for row, terms in enumerate(np.sort(slots)) if terms[-1]}.values()), int)
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int)]
    return slots[rows], weights[rows]


class _Points:
    """Texts by their terms and their meaning, side by side."""

    def __init__(self, terms: Any, table: Array) -> None:
        self.terms, self.meaning = terms, unit(terms @ table) * np.float32(_MEANING)

    def __len__(self) -> int:
        return len(self.meaning)

    def rows(self, rows: Array) -> Array:
        return unit(np.hstack([self.terms[rows].toarray(), self.meaning[rows]]))

    def centres(self, clusters: Array) -> Array:
        members = _membership(clusters).T
        return unit(np.hstack([(members @ self.terms).toarray(), members @ self.meaning]))

    def cosines(self, centres: Array) -> Array:
        width = self.terms.shape[1]
        products: Array = self.terms @ centres[:, :width].T + self.meaning @ centres[:, width:].T
        return products / np.float32(np.hypot(1, _MEANING * bool(self.meaning.shape[1])))


def _membership(clusters: Array) -> Any:
    """A column for each cluster that has members."""
    columns = np.unique(clusters, return_inverse=True)[1]
    return csr_matrix((np.ones(len(columns), np.float32), columns, np.arange(len(columns) + 1)))


def _cluster(points: _Points, seeds: _Points, count: int | None) -> Array:
    """Spherical k-means. With no `count`, it starts with plenty, and those that come to one trade are merged."""
    wanted = min(count or int(np.clip(np.sqrt(len(points)), 2, _MOST_TOPICS)), len(points))
    centres = seeds.rows(np.flatnonzero(seeds.terms.getnnz(1))[:wanted])
    chance = np.random.default_rng(0)
    nearest = points.cosines(centres).max(1, initial=0)
    while len(centres) < wanted:
        # Of a few tenders that no centre is near, the one that brings most others closer.
        remoteness = np.maximum(1 - nearest.astype(np.float64), 1e-6) ** 2
        trials = points.rows(chance.choice(len(points), _TRIALS, p=remoteness / remoteness.sum()))
        reach = np.maximum(points.cosines(trials), nearest[:, None])
        best = reach.sum(0).argmax()
        centres, nearest = np.vstack([centres, trials[best]]), reach[:, best]
    for round_ in range(_ROUNDS):
        clusters = points.cosines(centres).argmax(1)
        centres = points.centres(clusters)
        if not count and round_ >= _ROUNDS // 2 and len(centres) > 2:
            clusters = _merged(points, clusters, centres)
            centres = points.centres(clusters)
    found: Array = clusters
    return found


def _merged(points: _Points, clusters: Array, centres: Array) -> Array:
    """Clusters are one trade if their centres are close, or if they use the same words in other proportions."""
    members = _membership(clusters)
    wording = unit(np.sqrt((members.T @ points.terms.sign()).toarray()))
    apart = np.minimum((1 - centres @ centres.T) / (1 - _SAME_TRADE), (1 - wording @ wording.T) / (1 - _SAME_WORDS))
    sizes = members.getnnz(0)
    apart *= np.maximum(1 - 3 / np.minimum.outer(sizes, sizes), 0.55)  # small clusters differ partly by chance
    tree = linkage(apart[np.triu_indices(len(centres), 1)].clip(0), "average")
    merged: Array = fcluster(tree, 1, "distance")[np.unique(clusters, return_inverse=True)[1]]
    return merged


def _infer(counts: Any, clusters: Array, options: TopicOptions) -> tuple[Array, Array, Array]:
    """Each topic's word probabilities and alpha, and each tender's expected words in each topic."""
    members = _membership(clusters)
    shares = members.toarray() * np.asarray(counts.sum(1))
    uses = (counts.T @ members).toarray()
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    beta = np.float32(options.beta or _BETA)
    for _ in range(_PASSES):
        sizes = np.ones(uses.shape[1], np.float32) if options.symmetric else shares.sum(0) + 1
        alpha = (options.alpha or _ALPHA) * sizes / sizes.mean()
        mixing = np.exp(digamma(shares + alpha))
        wording = np.exp(digamma(uses + beta) - digamma((uses + beta).sum(0)))
        credit = counts.copy()
        for first in range(0, counts.nnz, _CHUNK):
            part = slice(first, first + _CHUNK)
            credit.data[part] /= np.vecdot(mixing[rows[part]], wording[counts.indices[part]]) + 1e-30
        shares, uses = mixing * (credit @ wording), wording * (credit.T @ mixing)
    words = (uses + beta) * (counts.getnnz(0) > 0)[:, None]
    return (words / words.sum(0)).astype(np.float32), alpha.astype(np.float32), shares


def _profiles(words: Array) -> Array:
    """Without meaning, topics are placed by the words that they share."""
    roots = np.sqrt(words)
    return unit(roots.T @ roots)


def _grouped(centres: Array) -> Array:
    """The upper level of the tree."""
    if len(centres) < 2:
        return np.zeros(len(centres), int)
    groups: Array = fcluster(linkage(centres, "ward"), round(1.3 * len(centres) ** 0.5), "maxclust") - 1
    return groups


def _names(words: Array, sizes: Array, vocabulary: Vocabulary) -> list[str]:
    """The words that are both frequent in a topic and mostly found there."""
    overall = words @ (sizes / sizes.sum()) + 1e-12
    telling = words * np.log(np.maximum(words / overall[:, None], 1.01))
    return [_name(np.argsort(-column, kind="stable")[:20], column, vocabulary) for column in telling.T]


def _group_name(words: Array, sizes: Array, vocabulary: Vocabulary) -> str:
    """The leading word of each of its largest topics."""
    members = [topic for topic in np.argsort(-sizes, kind="stable") if sizes[topic]]
    leading = np.argsort(-words[:, members], 0, kind="stable")[:_NAME_WORDS].ravel()
    return _name(leading, words @ sizes, vocabulary)


def _name(terms: Array, merits: Array, vocabulary: Vocabulary) -> str:
    """One word of each family: "cleaning" makes "cleaner" needless."""
    chosen: dict[str, str] = {}
    for term in terms.tolist():
        if merits[term] > 0.02 * merits[terms[0]]:
            chosen.setdefault(vocabulary.terms[term][:5], vocabulary.forms[term])
    return ", ".join(list(chosen.values())[:_NAME_WORDS]).capitalize()
