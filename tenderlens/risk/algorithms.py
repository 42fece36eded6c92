"""Fit with scikit-learn, and keep the result as plain arrays."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from msgspec import structs
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from tenderlens.errors import InvalidInputError
from tenderlens.indexer.arrays import Array
from tenderlens.risk.design import Design, Inputs
from tenderlens.risk.predictors import Linear, Trees
from tenderlens.risk.requests import Recipe

_LEAST_SPREAD = 0.5
"""Scaling up a column that hardly varies would let it escape the penalty."""
_FLOOR = 0.002
"""Added to a forest's probability, since a unanimous 0 has no log-odds."""


def fit(recipe: Recipe, design: Design, inputs: Inputs, targets: Array, weights: Array) -> list[Linear | Trees]:
    """`targets` lie from 0 to 1. A blend's parameters are named like `extra_trees.max_depth`."""
    if recipe.algorithm != "blend":
        return [fit_one(recipe.algorithm, recipe.parameters, inputs, design.tokens, targets, weights)]
    own: dict[str, dict[str, Any]] = {name: {} for name in _FITTERS}
    for name, value in recipe.parameters.items():
        member, _, parameter = name.partition(".")
        if member not in own:
            raise InvalidInputError(f"Name a blend's parameters like `extra_trees.max_depth`, not `{name}`.")
        own[member][parameter] = value
    # Raw counts grow with time. Boosting copes, but the others learn the calendar from them and then do worse.
    steady = structs.replace(inputs, dense=inputs.dense.copy())
    steady.dense[:, [place for place, name in enumerate(design.columns) if name.startswith("counts:")]] = 0
    return [
        fit_one(name, own[name], inputs if name == "gradient_boosting" else steady, design.tokens, targets, weights)
        for name in own
    ]


def fit_one(
    algorithm: str, parameters: Mapping[str, Any], inputs: Inputs, tokens: int, targets: Array, weights: Array
) -> Linear | Trees:
    # OpenMP's threads spin while they wait, which on a busy machine is many times slower than one thread.
    with threadpool_limits(1, "openmp"):
        try:
            return _FITTERS[algorithm](parameters, inputs, tokens, targets, weights)
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"Cannot fit {algorithm} with {dict(parameters)}: {error}") from None


def _logistic(parameters: Mapping[str, Any], inputs: Inputs, tokens: int, targets: Array, weights: Array) -> Linear:
    centres = np.average(inputs.dense, 0, weights)
    scales = np.maximum(inputs.dense.std(0), _LEAST_SPREAD) * 3
    rows, places = np.nonzero(inputs.slots)
    words = sparse.csr_array((inputs.weights[rows, places], (rows, inputs.slots[rows, places])), (len(targets), tokens))
    matrix = sparse.hstack([sparse.csr_array((inputs.dense - centres) / scales), words], "csr")
    rows, labels, shares = _as_labels(targets, weights)
    model = LogisticRegression(**{"C": 0.3, "solver": "newton-cg", "max_iter": 200, "random_state": 0, **parameters})
    slopes = model.fit(matrix[rows], labels, shares).coef_[0]
    return Linear(float(model.intercept_[0]), centres, slopes[: len(scales)] / scales, slopes[len(scales) :])


def _boosting(parameters: Mapping[str, Any], inputs: Inputs, tokens: int, targets: Array, weights: Array) -> Trees:
    defaults = {"max_iter": 250, "learning_rate": 0.03, "max_leaf_nodes": 8, "min_samples_leaf": 30, "max_bins": 32}
    defaults |= {"l2_regularization": 20, "max_features": 0.1, "early_stopping": False, "random_state": 0}
    rows, labels, shares = _as_labels(targets, weights)
    model = HistGradientBoostingClassifier(**defaults | dict(parameters)).fit(inputs.dense[rows], labels, shares)
    trees = []
    for (predictor,) in model._predictors:  # it has no public view of its trees; a test compares the predictions
        nodes = predictor.nodes
        values, children = nodes["value"].copy(), np.column_stack([nodes["left"], nodes["right"]])
        for node in np.flatnonzero(nodes["is_leaf"] == 0)[::-1]:  # only the leaves' values are final
            values[node] = np.average(values[children[node]], weights=nodes["count"][children[node]])
        trees.append((np.where(nodes["is_leaf"], -1, nodes["feature_idx"]), nodes["num_threshold"], children, values))
    return _joined(trees, float(model._baseline_prediction.item()), are_log_odds=True)


def _forest(parameters: Mapping[str, Any], inputs: Inputs, tokens: int, targets: Array, weights: Array) -> Trees:
    defaults = {"n_estimators": 100, "min_samples_leaf": 5, "max_features": 0.3, "random_state": 0}
    model = ExtraTreesRegressor(**defaults | dict(parameters)).fit(inputs.dense, targets, weights)
    share = (1 - 2 * _FLOOR) / len(model.estimators_)
    trees = [
        (
            tree.feature,
            tree.threshold,
            np.column_stack([tree.children_left, tree.children_right]),
            tree.value.ravel() * share,
        )
        for tree in (estimator.tree_ for estimator in model.estimators_)
    ]
    return _joined(trees, _FLOOR, are_log_odds=False)


def _as_labels(targets: Array, weights: Array) -> tuple[Array, Array, Array]:
    """A target between 0 and 1 becomes two rows that share its weight."""
    rows, labels = np.nonzero(np.column_stack([targets < 1, targets > 0]))
    return rows, labels, weights[rows] * np.where(labels, targets[rows], 1 - targets[rows])


def _joined(trees: list[tuple[Array, Array, Array, Array]], intercept: float, *, are_log_odds: bool) -> Trees:
    columns, thresholds, children, values = (np.concatenate(parts) for parts in zip(*trees, strict=True))
    sizes = np.array([len(tree[0]) for tree in trees])
    roots = sizes.cumsum() - sizes
    children = (children + np.repeat(roots, sizes)[:, None]).astype(np.int32)
    return Trees(roots, columns.astype(np.int32), thresholds, children, values, intercept, are_log_odds)


_FITTERS: dict[str, Callable[..., Linear | Trees]] = {
    "logistic_regression": _logistic,
    "gradient_boosting": _boosting,
    "extra_trees": _forest,
}
