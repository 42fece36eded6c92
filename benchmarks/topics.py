"""Our topics beside scikit-learn's and gensim's LDA, with equal numbers of topics.

Usage: python benchmarks/topics.py FOLDER... [--topics 50] [--tenders 15000] [--show]
Each FOLDER holds a tenders.csv.gz. Needs the `benchmarks` extra. Exits 1 unless ours has the best coherence and
agreement on every set, and trains in at most half the time of the faster peer.

All read the same lemmas of the same even sample. Coherence is the mean NPMI of each topic's ten likeliest words over
whole tenders. Agreement is the NMI of tenders' main topics and official groups. Times are processor seconds on one
thread. Ours is also run without the semantic model, which a load makes in any case and whose time is not counted.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from scipy.sparse import csr_matrix
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from tenderlens import sources
from tenderlens.analyzers import Analyzer
from tenderlens.batches import batched
from tenderlens.indexer.models.boilerplate import end_to_end
from tenderlens.indexer.models.categories import kind_of
from tenderlens.indexer.models.lda import fit_topics
from tenderlens.indexer.models.models import summary
from tenderlens.indexer.models.semantic import distil
from tenderlens.indexer.models.subjects import Notice, subject_weights
from tenderlens.indexer.models.vocabulary import VocabularyLearner
from tenderlens.progress import silent
from tenderlens.settings import Settings
from tenderlens.store.taxonomy import TopicMemory, TopicOptions
from tenderlens.tender import Tender

TOP_WORDS, PASSES = 10, 5
FEWEST_TENDERS, LARGEST_SHARE = 5, 0.5


class Corpus:
    def __init__(self, folder, most):
        records = sources.read(str(folder / "tenders.csv.gz"), sources.ReadOptions(), silent)
        tenders = list({(one.buyer, one.title): one for one in records if isinstance(one, Tender)}.values())
        tenders = [tenders[row] for row in np.linspace(0, len(tenders) - 1, min(most, len(tenders))).astype(int)]
        self.analyzer, self.notices = Analyzer(Settings()), []
        learner = VocabularyLearner(self.analyzer)
        for tender in tenders:
            learner.add(passages := self.analyzer.passages(tender))
            self.notices.append(Notice.of(tender, summary(passages[0]), passages[0].language))
        self.vocabulary, self.texts = learner.finish()
        self.slots, self.weights = map(
            np.vstack, zip(*map(self.vocabulary.weigh, batched(self.texts, 2_000)), strict=True)
        )
        self.kinds = [kind_of(tender) for tender in tenders]
        terms, owners = end_to_end([np.concatenate(text) for text in self.texts])
        self.counts = csr_matrix((np.ones(len(terms)), (owners, terms)), (len(tenders), len(self.vocabulary.terms)))
        holders = self.counts.getnnz(0)
        self.usual = np.flatnonzero((holders >= FEWEST_TENDERS) & (holders <= LARGEST_SHARE * len(tenders)))

    def semantic(self):
        words = {term: self.vocabulary.forms[term] for term in np.flatnonzero(self.counts.getnnz(0) > 2).tolist()}
        size = len(self.vocabulary.terms)
        return distil("minilm", words, self.slots, self.weights, lambda row: self.notices[row].opening, size)

    def coherence(self, tops):
        present, scores = self.counts.sign().tocsc(), []
        for top in tops:
            joint = (present[:, top].T @ present[:, top]).toarray() / present.shape[0] + 1e-12
            npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
            scores.append(npmi[np.triu_indices(len(top), 1)].mean())
        return np.mean(scores)

    def agreement(self, mixtures):
        coded = [row for row, kind in enumerate(self.kinds) if kind]
        return normalized_mutual_info_score([self.kinds[row][1] for row in coded], mixtures.argmax(1)[coded])


def ours(corpus, count, semantic):
    slots, weights, titles = corpus.slots, corpus.weights, [title for title, _ in corpus.texts]
    subjects = subject_weights(slots, weights, titles, corpus.notices, corpus.vocabulary, corpus.analyzer)
    model = fit_topics(slots, subjects, corpus.vocabulary, semantic, TopicMemory(TopicOptions(topics=count)))
    parts = np.array_split(np.arange(len(slots)), 50)
    return leading(model.words.T), lambda: np.vstack([model.mixtures(slots[rows], weights[rows]) for rows in parts])


def scikit_learn(corpus, count):
    counts = corpus.counts[:, corpus.usual]
    model = LatentDirichletAllocation(count, max_iter=2 * PASSES, random_state=0).fit(counts)
    return corpus.usual[leading(model.components_)], lambda: model.transform(counts)


def gensim(corpus, count):
    texts = list(Sparse2Corpus(corpus.counts[:, corpus.usual], documents_columns=False))
    model = LdaModel(texts, count, passes=PASSES, alpha="auto", eval_every=None, random_state=0)
    return corpus.usual[leading(model.get_topics())], lambda: model.inference(texts)[0]


def leading(words):
    return np.argsort(-words, kind="stable")[:, :TOP_WORDS]


def measure(folder, options):
    corpus, rows = Corpus(folder, options.tenders), {}
    for name, fit, *more in (
        ("ours", ours, corpus.semantic()),
        ("ours, no meaning", ours, None),
        ("scikit-learn", scikit_learn),
        ("gensim", gensim),
    ):
        started = time.process_time()
        tops, mixtures = fit(corpus, options.topics, *more)
        seconds = time.process_time() - started
        rows[name] = corpus.coherence(tops), corpus.agreement(mixtures()), seconds
        print("{:18}{:18}NPMI {:6.3f}  NMI {:.3f}  {:5.1f} s".format(folder.name, name, *rows[name]), flush=True)
        for top in tops if options.show else ():
            print("   ", " ".join(corpus.vocabulary.forms[term] for term in top))
    coherence, agreement, seconds = rows["ours"]
    return all(
        coherence > c and agreement > a and 2 * seconds <= s for c, a, s in (rows["scikit-learn"], rows["gensim"])
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--topics", type=int, default=50)
    parser.add_argument("--tenders", type=int, default=15_000)
    parser.add_argument("--show", action="store_true", help="Print each topic's words.")
    options = parser.parse_args()
    with threadpool_limits(1):
        met = [measure(folder, options) for folder in options.folders]
    raise SystemExit(not all(met))
