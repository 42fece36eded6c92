"""An experiment as its YAML file describes it, and the rule that picks its winner."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Self, TypeAlias

import msgspec
import yaml
from msgspec import Meta, Struct

from tenderlens.errors import InvalidInputError
from tenderlens.risk.folds import Validation
from tenderlens.risk.requests import GROUPS, Algorithm, Attribute, Group, Outcome, Recipe, Share
from tenderlens.risk.results import ModelCard, Trial

MOST_TRIALS, LARGEST_FILE = 1_000, 100_000
_EXPONENT = re.compile(r"\d[\d.]*e[-+]?\d+", re.IGNORECASE)

Value: TypeAlias = bool | int | float | str | None
Groups: TypeAlias = Annotated[tuple[Group, ...], Meta(min_length=1)]
Fraction: TypeAlias = Annotated[float, Meta(ge=0, le=1)]


class Selection(Struct, frozen=True, forbid_unknown_fields=True):
    share: Share = 10
    attribute: Attribute = "value_band"
    balanced: bool = False
    min_parity: Fraction = 0
    tie: Fraction = 0

    def trial(self, card: ModelCard) -> Trial:
        assert card.evaluation
        tested, at = card.evaluation, self.share - 1
        equity = next((equity for equity in tested.equity if equity.attribute == self.attribute), None)
        recall, parity = tested.recall[at], equity.parity if equity else None
        if equity and self.balanced:
            recall, parity = equity.balanced_recall[at], equity.balanced_parity
        name, beats_value = card.name.partition(": ")[2], recall > tested.recall_by_value[at]
        return Trial(model=card.id, name=name, recall=recall, parity=parity, beats_value=beats_value)

    def conclusion(self, winner: Trial | None) -> str:
        if not winner:
            return (
                f"There is no winner: no trial shows a parity of {self.min_parity:g} by {self.attribute}. "
                "Lower `min_parity`, or judge a balanced queue with `balanced: true`."
            )
        verdict = "beats" if winner.beats_value else "does not beat"
        return f"The winner is {winner.name}, which {verdict} order by value at {self.share}% reviewed."

    def winner(self, trials: Sequence[Trial]) -> Trial | None:
        """The best recall among those that are fair enough, or the fairest of those that tie with it."""
        fair = [trial for trial in trials if (trial.parity or 0) >= self.min_parity]
        best = max((trial.recall for trial in fair), default=0)
        tied = [trial for trial in fair if round(best - trial.recall, 6) <= self.tie]
        return max(tied, key=lambda trial: (trial.parity or 0, trial.recall), default=None)


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^\w[\w .-]{0,79}\Z")]
    outcome: Outcome | None = None
    features: Groups | Annotated[dict[str, Groups], Meta(min_length=1)] = GROUPS
    algorithms: Annotated[dict[Algorithm, dict[str, Value | list[Value]] | None], Meta(min_length=1)]
    validation: Validation
    evaluation: Selection = Selection()

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > LARGEST_FILE:
            raise InvalidInputError(f"{path} is larger than {LARGEST_FILE:,} bytes, too large for an experiment.")
        try:
            written = yaml.safe_load(path.read_bytes())
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise InvalidInputError(f"{path} is not valid YAML: {error}") from None
        try:
            named = {"name": re.sub(r"[^\w-]", "_", path.stem)[:80]} | written if isinstance(written, dict) else written
            return msgspec.convert(named, cls)
        except msgspec.ValidationError as error:
            raise InvalidInputError(f"Bad experiment in {path}: {error}.") from None

    def recipes(self) -> dict[str, Recipe]:
        """By name: each algorithm at each point of its grid, with each set of features."""
        sets = self.features if isinstance(self.features, dict) else {"": self.features}
        grids = {
            algorithm: {name: _choices(name, values) for name, values in (grid or {}).items()}
            for algorithm, grid in self.algorithms.items()
        }
        if (count := len(sets) * sum(prod(map(len, grid.values())) for grid in grids.values())) > MOST_TRIALS:
            raise InvalidInputError(f"The grids make {count:,} trials, and {MOST_TRIALS:,} is the most.")
        recipes = {}
        for (label, groups), (algorithm, grid) in product(sets.items(), grids.items()):
            for point in product(*grid.values()):
                parameters = dict(zip(grid, point, strict=True))
                words = [algorithm, *(f"{name}={value}" for name, value in parameters.items()), label and f"({label})"]
                recipes[" ".join(words).strip()] = Recipe(algorithm, parameters, groups)
        return recipes


def _choices(name: str, values: Value | list[Value]) -> list[Value]:
    if values == []:
        raise InvalidInputError(f"The grid gives no value for `{name}`.")
    listed = values if isinstance(values, list) else [values]
    # YAML reads 1e-3 as text.
    return [float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value for value in listed]
