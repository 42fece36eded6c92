"""What kind of work a tender is, told from its text, at the top two levels of the official categories."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from tenderlens import codes
from tenderlens.indexer.arrays import Array, unit
from tenderlens.indexer.models.classifier import Classifier, Features, fit_classifier
from tenderlens.tender import Tender

MOST_GROUPS = 600
_STATED_SHARE = 0.3
"""The official code is evidence, but it is often too general or wrong."""
_DIVISION_WEIGHT = 0.7


class Categories(Struct, frozen=True):
    groups: Classifier
    divisions: Array
    """Which division (columns) each group (rows) lies in."""

    @property
    def size(self) -> int:
        return int(sum(self.divisions.shape))

    def encode(self, features: Features, stated: Sequence[tuple[str, str] | None]) -> Array:
        chances = self.groups.predict(features)
        places = {group: place for place, group in enumerate(self.groups.labels)}
        for row, kind in enumerate(stated):
            if kind and kind[1] in places:
                chances[row] *= 1 - _STATED_SHARE
                chances[row, places[kind[1]]] += _STATED_SHARE
        return self.spread(chances)

    def asked_for(self, slots: Array, weights: Array, meaning: Array) -> Array:
        """A query's kinds of work, as a unit vector to compare with the roots of a tender's chances.

        A few words leave the classifier unsure, yet they ask for one thing, and how common it is says nothing of which.
        So the prior is left out and the chances are squared.
        """
        scores = self.groups.table.mix(slots, weights * (slots < self.groups.terms)) + meaning.dot(self.groups.dense)
        odds = np.exp(scores - scores.take(scores.argmax()))
        return unit(np.sqrt(self.spread(odds * odds)))

    def spread(self, chances: Array) -> Array:
        """Groups, then divisions: two such vectors' product is about the chance of being one kind of work."""
        return np.concatenate([chances, chances.dot(self.divisions) * _DIVISION_WEIGHT], -1)


def kind_of(tender: Tender) -> tuple[str, str] | None:
    """The division and group of a tender's main category, or what there is of them."""
    if not tender.categories:
        return None
    main = tender.categories[0]
    *above, code = codes.lineage(main.scheme, main.code)
    levels = [*(broader for broader in above if "-" not in broader), code][:2]  # NAICS's spans repeat a level
    scheme = main.scheme.replace(" ", "\t")  # so that the first space is where the code begins
    return f"{scheme} {levels[0]}", f"{scheme} {levels[-1]}"


def scheme_and_code(kind: str) -> tuple[str, str]:
    scheme, _, code = kind.partition(" ")
    return scheme.replace("\t", " "), code


def fit_categories(features: Features, stated: Sequence[tuple[str, str] | None]) -> Categories | None:
    examples = [(row, kind[1]) for row, kind in enumerate(stated) if kind]
    if not (groups := fit_classifier(features, examples, fewest=1, most_labels=MOST_GROUPS)):
        return None
    division_of = {kind[1]: kind[0] for kind in stated if kind}
    _, columns = np.unique([division_of[group] for group in groups.labels], return_inverse=True)
    return Categories(groups, np.eye(columns.max() + 1, dtype=np.float32)[columns])
