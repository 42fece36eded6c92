"""From named features to the matrices that algorithms take."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Cases
from tenderlens.risk.wording import Terms

_IDENTITIES = ("buyer", "buyer_type", "region", "method", "division", "category")
_FEWEST_TENDERS, _COMMON_TOKENS = 5, 40


class Described(Struct, frozen=True):
    """Tenders with all their features."""

    cases: Cases
    columns: dict[str, Array]
    terms: Terms

    def take(self, rows: Array) -> "Described":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Described(self.cases.take(rows), columns, Terms(self.terms.slots[rows], self.terms.weights[rows]))


class Inputs(Struct, frozen=True):
    dense: Array
    slots: Array
    weights: Array
    """Sparse tokens: a tender's buyer, method and so on, and then its terms. The commonest are in `dense` too."""


class Design(Struct, frozen=True, dict=True):
    groups: tuple[str, ...]
    columns: dict[str, float]
    """Each with what stands in where it is missing."""
    identities: dict[str, dict[int, int]]
    """The token of each buyer, method and so on, by key."""
    tokens: int
    common: list[tuple[int, str]]
    """Tokens that have a dense column, with their subjects."""

    @classmethod
    def of(cls, described: Described, groups: Collection[str], vocabulary_size: int) -> Self:
        """Features that never vary are left out, as are those whose input the data lacks."""
        columns = {}
        for name, column in described.columns.items():
            stated = column[~np.isnan(column)]
            if name.split(":")[0] in groups and len(stated) and stated.min() < stated.max():
                columns[name] = float(np.median(stated))
        uses: Counter[tuple[int, str]] = Counter()
        if "text" in groups:
            counts = np.bincount(described.terms.slots.ravel()).tolist()
            uses.update({(term, "wording"): count for term, count in enumerate(counts) if term})
        identities: dict[str, dict[int, int]] = {field: {} for field in _IDENTITIES}
        tokens = vocabulary_size
        for field in _IDENTITIES if "identity" in groups else ():
            for key, count in sorted(Counter(described.cases.keys(field).tolist()).items()):
                if key and _FEWEST_TENDERS <= count < len(described.cases):
                    identities[field][key], uses[tokens, _subject(field)] = tokens, count
                    tokens += 1
        common = [token for token, count in uses.most_common(_COMMON_TOKENS) if count >= _FEWEST_TENDERS]
        return cls(tuple(groups), columns, identities, tokens, common)

    @cached_property
    def subjects(self) -> list[str]:
        """Of each dense column, and then of each slot up to the first that holds a term."""
        named = [name.split(":")[1] for name in self.columns]
        return [*named, *(subject for _, subject in self.common), *map(_subject, _IDENTITIES), "wording"]

    def inputs(self, described: Described) -> Inputs:
        named = np.array(
            [
                [known.get(key, 0) for key in described.cases.keys(one).tolist()]
                for one, known in self.identities.items()
            ]
        ).T
        slots = np.hstack([named, described.terms.slots * ("text" in self.groups)])
        weights = (np.hstack([np.ones(named.shape), described.terms.weights]) * (slots > 0)).astype(np.float32)
        dense = np.empty((len(slots), len(self.columns) + len(self.common)), np.float32)
        for place, name in enumerate(self.columns):
            dense[:, place] = described.columns[name]
        for place, (token, _) in enumerate(self.common, len(self.columns)):
            dense[:, place] = (weights * (slots == token)).sum(1)
        fills = np.array([*self.columns.values(), *[0] * len(self.common)], np.float32)
        return Inputs(np.where(np.isnan(dense), fills, dense), slots, weights)


def _subject(field: str) -> str:
    return "category" if field == "division" else field
