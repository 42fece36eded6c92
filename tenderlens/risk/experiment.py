"""Run every recipe on every fold, keeping each result as it comes so that an interrupted run can resume."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np

from tenderlens import moments
from tenderlens.errors import InvalidInputError
from tenderlens.progress import Progress
from tenderlens.risk.cards import card_of
from tenderlens.risk.cases import Cases, date_of
from tenderlens.risk.design import Described
from tenderlens.risk.evaluation import Predictions, evaluate
from tenderlens.risk.folds import Fold
from tenderlens.risk.history import History
from tenderlens.risk.plan import Plan
from tenderlens.risk.results import Evaluation, ModelCard
from tenderlens.risk.training import Course, Notices, blind_gap_in, outcome_in, settled
from tenderlens.risk.wording import Reader
from tenderlens.risk.yardsticks import Yardsticks
from tenderlens.spreadsheet import csv_lines

_STEP = "Running the experiment"


class Experiment:
    """A result's folder is named by all that it depends on, so changed data or a changed file never reuses it."""

    def __init__(self, plan: Plan, cases: Cases, notices: Notices, reader: Reader, folder: Path, now: str) -> None:
        self._plan, self._cases, self._notices, self._reader, self._folder = plan, cases, notices, reader, folder
        self._now, self._tomorrow = now, moments.day(now) + 1
        self._recipes = plan.recipes()
        self._outcome = plan.outcome or outcome_in(cases, self._tomorrow)
        gap = blind_gap_in(cases, self._outcome, self._tomorrow)
        self._final = plan.validation.fold(self._tomorrow, gap)
        self._testable = settled(cases, self._outcome, self._tomorrow) & (cases.days < self._tomorrow - gap)
        if not self._testable.any():
            raise InvalidInputError("No stored tender has a known outcome. Load complaints or counts of bids.")
        folds = plan.validation.folds(gap, int(cases.days[self._testable].max()))
        self.folds = [fold for fold in folds if len(self._tested(fold)) and (cases.days < fold.as_of - fold.gap).any()]
        if not self.folds:
            raise InvalidInputError("No fold has tenders both to train on and to test. Choose another `as_of_date`.")
        self._digests = {fold: self._digest(fold) for fold in (*self.folds, self._final)}
        self.reused = sum(
            (self._place(fold, name) / "done.json").exists() for fold in self.folds for name in self._recipes
        )

    def run(self, workers: int, progress: Progress) -> Iterator[tuple[ModelCard, bytes]]:
        """Each recipe fitted on the latest data, with a card that pools its folds."""
        done, total = 0, len(self._recipes) * len(self._digests)
        with ThreadPoolExecutor(workers or os.cpu_count()) as pool:  # fitting releases the interpreter's lock
            for fold in self._digests:
                waiting = [name for name in self._recipes if not (self._place(fold, name) / "done.json").exists()]
                progress(_STEP, done := done + len(self._recipes) - len(waiting), total)
                for _ in pool.map(self._job(fold), waiting) if waiting else ():
                    progress(_STEP, done := done + 1, total)
        for name in self._recipes:
            place = self._place(self._final, name)
            yield (
                msgspec.json.decode((place / "done.json").read_bytes(), type=ModelCard),
                (place / "model.zip").read_bytes(),
            )

    def _job(self, fold: Fold) -> Callable[[str], None]:
        """The features of a fold are computed once for all recipes."""
        history = History(self._cases, Yardsticks.of(self._cases, fold.as_of), self._outcome)
        course = Course(history, self._reader, self._notices, fold.as_of, fold.gap, fold.first)
        if fold == self._final:
            return partial(self._finish, course)
        return partial(self._test, fold, course, course.lesson.describe(self._tested(fold), self._notices))

    def _test(self, fold: Fold, course: Course, tested: Described, name: str) -> None:
        model, _ = course.fit(self._recipes[name])
        made = Predictions.of(model, tested, self._tomorrow)
        columns = {"id": made.ids, "published": map(date_of, made.days), "score": made.scores, "outcome": made.labels}
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        table = "".join(csv_lines(rows, list(columns))).encode()
        self._keep(fold, name, made, {"model.zip": model.packed(), "predictions.csv": table})

    def _finish(self, course: Course, name: str) -> None:
        packed, recipe = course.fit(self._recipes[name])[0].packed(), self._recipes[name]
        card = card_of(packed, f"{self._plan.name}: {name}", recipe, course.lesson, self._pooled(name), self._now)
        self._keep(self._final, name, card, {"model.zip": packed})

    def _pooled(self, name: str) -> Evaluation:
        records = ((self._place(fold, name) / "done.json").read_bytes() for fold in self.folds)
        made = (msgspec.json.decode(record, type=Predictions) for record in records)
        return evaluate(reduce(Predictions.followed_by, made), self._plan.evaluation.share)

    def _keep(self, fold: Fold, name: str, result: object, files: dict[str, bytes]) -> None:
        (place := self._place(fold, name)).mkdir(parents=True, exist_ok=True)
        files |= {"recipe.json": msgspec.json.encode(self._recipes[name]), "done.json": msgspec.json.encode(result)}
        for file, content in files.items():
            with (part := place / f"{file}.{os.getpid()}").open("wb") as opened:
                opened.write(content)
                opened.flush()
                os.fsync(opened.fileno())
            part.replace(place / file)

    def _place(self, fold: Fold, name: str) -> Path:
        final = (name, self._plan.evaluation.share, list(self._digests.values())) if fold == self._final else ()
        stage = "final" if final else date_of(fold.as_of)
        return self._folder / stage / _hashed([self._digests[fold], self._recipes[name], final])

    def _digest(self, fold: Fold) -> str:
        cases = self._cases.take(np.flatnonzero(self._cases.days < fold.end))
        return _hashed([fold, self._outcome, self._reader, cases.rows, len(self._tested(fold))])

    def _tested(self, fold: Fold) -> Cases:
        days = self._cases.days
        return self._cases.take(np.flatnonzero(self._testable & (days >= fold.as_of) & (days < fold.end)))


def _hashed(parts: Sequence[object]) -> str:
    return blake2b(msgspec.json.encode(parts), digest_size=8).hexdigest()
