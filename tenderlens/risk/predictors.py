"""Fitted models as plain arrays. Each gives log-odds as a base and what every input adds to it."""

import numpy as np
from msgspec import Struct

from tenderlens.indexer.arrays import Array
from tenderlens.risk.design import Inputs
from tenderlens.risk.rates import logit


class Linear(Struct, frozen=True, tag=True):
    intercept: float
    centres: Array
    slopes: Array
    tokens: Array

    def explain(self, inputs: Inputs) -> tuple[float, Array]:
        """The base, and each tender's contributions: by dense column and then by slot."""
        dense = (inputs.dense - self.centres) * self.slopes
        return self.intercept, np.hstack([dense, self.tokens[inputs.slots] * inputs.weights])


class Trees(Struct, frozen=True, tag=True):
    """The nodes of all trees, end to end. A split is credited with the change in value that it makes."""

    roots: Array
    columns: Array
    """Negative at a leaf."""
    thresholds: Array
    children: Array
    values: Array
    intercept: float
    are_log_odds: bool
    """Otherwise the values add up to a probability."""

    def explain(self, inputs: Inputs) -> tuple[float, Array]:
        count, width = len(inputs.dense), inputs.dense.shape[1] + inputs.slots.shape[1]
        rows, nodes = np.repeat(np.arange(count), len(self.roots)), np.tile(self.roots, count)
        parts = np.zeros(count * width)
        while (inner := self.columns[nodes] >= 0).any():
            rows, nodes = rows[inner], nodes[inner]
            columns = self.columns[nodes]
            reached = self.children[nodes, (inputs.dense[rows, columns] > self.thresholds[nodes]).view(np.int8)]
            np.add.at(parts, rows * width + columns, self.values[reached] - self.values[nodes])
            nodes = reached
        base, by_row = self.intercept + self.values[self.roots].sum(), parts.reshape(count, width)
        if self.are_log_odds:
            return float(base), by_row
        change = by_row.sum(1)
        stretch = (logit(base + change) - logit(base)) / np.where(change == 0, 1, change)
        return float(logit(base)), by_row * stretch[:, None]


class Predictor(Struct, frozen=True):
    """The mean of its members' log-odds, calibrated."""

    members: list[Linear | Trees]
    slope: float = 1
    shift: float = 0

    def explain(self, inputs: Inputs) -> tuple[float, Array]:
        bases, parts = zip(*(member.explain(inputs) for member in self.members), strict=True)
        return float(np.mean(bases)) * self.slope + self.shift, np.mean(parts, 0) * self.slope

    def log_odds(self, inputs: Inputs, batch: int = 2_000) -> Array:
        found = []
        for first in range(0, len(inputs.dense), batch):
            rows = slice(first, first + batch)
            base, parts = self.explain(Inputs(inputs.dense[rows], inputs.slots[rows], inputs.weights[rows]))
            found.append(base + parts.sum(1))
        return np.concatenate(found)
