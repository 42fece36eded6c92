"""Learn sector lists from the disaster messages with default options, and score them beside two baselines.

Usage: python benchmarks/sectors.py FOLDER [--split validation] [--show]
FOLDER holds training-rebuilt.csv.gz, validation.csv and test.csv. Exits 1 if macro-F1 is under the target.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from tenderlens.service import Tenderlens
from tenderlens.sources.labelled import read_labelled

SECTORS = [
    "water",
    "food",
    "shelter",
    "medical_help",
    "clothing",
    "electricity",
    "transport",
    "hospitals",
    "security",
    "money",
]
TARGET = 0.60


def marks(labels):
    return np.array([[sector in row for sector in SECTORS] for row in labels])


def by_lists(training, held_out, show=False, **options):
    with TemporaryDirectory() as home, Tenderlens(home) as lens:
        lens.sectors.learn(training, sector=SECTORS, **options)
        for sector in lens.sectors.all().results if show else ():
            print(f"{sector.name} ({len(sector.keywords)}): {', '.join(sector.keywords)}")
        return marks([match.sector for match in lens.sectors.classify(entry.text)] for entry in held_out)


def by_regression(training, held_out):
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2)
    seen = vectorizer.fit_transform(entry.text for entry in training)
    unseen = vectorizer.transform(entry.text for entry in held_out)
    model = LogisticRegression(class_weight="balanced", solver="liblinear")
    return np.column_stack([model.fit(seen, one).predict(unseen) for one in marks(e.labels for e in training).T])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--show", action="store_true", help="Print the lists.")
    options = parser.parse_args()
    training = read_labelled(options.folder / "training-rebuilt.csv.gz").entries
    held_out = read_labelled(options.folder / f"{options.split}.csv").entries
    answers = {
        "default lists": by_lists(training, held_out, options.show),
        "ten most frequent words": by_lists(training, held_out, score="count", top=10, ngrams=1),
        "TF-IDF logistic regression": by_regression(training, held_out),
    }
    scores = {name: f1_score(marks(e.labels for e in held_out), found, average=None) for name, found in answers.items()}
    print(f"{'':28}macro  {'  '.join(sector[:5].ljust(5) for sector in SECTORS)}")
    for name, each in scores.items():
        print(f"{name:28}{'  '.join(f'{score:.3f}' for score in (each.mean(), *each))}")
    raise SystemExit(bool(scores["default lists"].mean() < TARGET))


if __name__ == "__main__":
    main()
