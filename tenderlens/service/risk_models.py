"""Training risk models, and choosing the one in production."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tenderlens import moments
from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.requests import parse
from tenderlens.risk.cards import card_of
from tenderlens.risk.cases import date_of
from tenderlens.risk.charts import charts
from tenderlens.risk.evaluation import evaluate
from tenderlens.risk.history import History
from tenderlens.risk.ledger import Ledger
from tenderlens.risk.model import RiskModel
from tenderlens.risk.report import report
from tenderlens.risk.requests import Recipe, TrainRequest
from tenderlens.risk.results import Chart, ExperimentResult, ModelCard
from tenderlens.risk.tally import NEVER
from tenderlens.risk.training import Course, blind_gap_in, outcome_in
from tenderlens.risk.wording import Reader
from tenderlens.risk.yardsticks import Yardsticks
from tenderlens.store.risk import RiskModels

if TYPE_CHECKING:
    from tenderlens.service import Tenderlens


class Models:
    def __init__(self, lens: "Tenderlens", ledger: Ledger) -> None:
        self._lens, self._ledger, self._stored = lens, ledger, RiskModels(lens.database)
        self._loaded: tuple[ModelCard, RiskModel] | None = None

    def train(self, **parameters: Any) -> ModelCard:
        """Train the default model, test it on the latest tenders, and put it in production."""
        request, progress = parse(TrainRequest, parameters), self._lens.progress
        as_of = min(moments.day(request.as_of) if request.as_of else NEVER, moments.day(self.now()) + 1)
        progress("Reading the history", 0, None)
        cases = self._ledger.cases()
        if not (cases.days < as_of).any():
            raise InvalidInputError(f"No tender was published before {date_of(as_of)}. Load some with their dates.")
        outcome = request.outcome or outcome_in(cases, as_of)
        progress("Computing features", 0, None)
        history, gap = History(cases, Yardsticks.of(cases, as_of), outcome), blind_gap_in(cases, outcome, as_of)
        course = Course(history, Reader.of(self._lens.settings), self._ledger.notices, as_of, gap, -NEVER)
        progress("Fitting and testing", 0, None)
        model, held_out = course.fit(Recipe())
        evaluation = evaluate(held_out, request.share) if held_out and any(held_out.labels) else None
        packed = model.packed()
        card = card_of(packed, "default", Recipe(), course.lesson, evaluation, self.now())
        self._stored.add(card.id, msgspec.json.encode(card), packed)
        return self.promote(card.id)

    def experiment(self, file: Path | str, workers: int = 0) -> ExperimentResult:
        """Run or resume the experiment in a YAML file. Its models are stored, and none goes into production."""
        from tenderlens.risk.experiment import Experiment
        from tenderlens.risk.plan import Plan

        plan, settings = Plan.read(Path(file)), self._lens.settings
        folder = settings.home / "experiments" / plan.name
        running = Experiment(plan, self._ledger.cases(), self._ledger.notices, Reader.of(settings), folder, self.now())
        trials = []
        for card, packed in running.run(workers, self._lens.progress):
            self._stored.add(card.id, msgspec.json.encode(card), packed)
            trials.append(plan.evaluation.trial(card))
        trials.sort(key=lambda trial: -trial.recall)
        if winner := plan.evaluation.winner(trials):
            winner.winner = True
        result = ExperimentResult(
            name=plan.name,
            folds=[date_of(fold.as_of) for fold in running.folds],
            reused=running.reused,
            trials=trials,
            conclusion=plan.evaluation.conclusion(winner),
            folder=str(folder),
            report=str(folder / "report.html"),
        )
        Path(result.report).write_text(report(self.card((winner or trials[0]).model), result), "utf-8")
        return result

    def report(self, id: str = "") -> str:
        """One self-contained HTML page, by default on the production model."""
        return report(self.card(id))

    def promote(self, id: str) -> ModelCard:
        self._stored.promote(id)
        return self.card(id)

    def roll_back(self) -> ModelCard:
        """Put back the model that was in production before this one."""
        self._stored.roll_back()
        return self.card()

    def all(self) -> list[ModelCard]:
        """The newest first."""
        production = self._stored.in_production()
        return [_card(record, production) for record in self._stored.cards()]

    def card(self, id: str = "") -> ModelCard:
        """By default the production model's. Raises `UnavailableError` until one has been trained."""
        production = self._stored.in_production()
        if not (wanted := id or production):
            raise UnavailableError("There is no risk model yet. Run `tenderlens risk train`.")
        return _card(self._stored.card(wanted), production)

    def charts(self, id: str = "") -> list[Chart]:
        """None for a model that could not be tested."""
        evaluation = self.card(id).evaluation
        return charts(evaluation) if evaluation else []

    def trained(self) -> bool:
        return bool(self._stored.in_production())

    def production(self) -> tuple[ModelCard, RiskModel]:
        """Follows promotions made on any node."""
        if not (loaded := self._loaded) or loaded[0].id != self._stored.in_production():
            card = self.card()
            loaded = self._loaded = card, RiskModel.unpacked(self._stored.model(card.id))
        return loaded

    def now(self) -> moments.Moment:
        return moments.at(self._lens.now())


def _card(record: bytes, production: str | None) -> ModelCard:
    card = msgspec.json.decode(record, type=ModelCard)
    card.in_production = card.id == production
    return card
