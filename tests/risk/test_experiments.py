import csv
import re
from datetime import date
from pathlib import Path

import pytest

from tenderlens import moments
from tenderlens.errors import InvalidInputError
from tenderlens.risk.cases import date_of
from tenderlens.risk.folds import Validation
from tenderlens.risk.plan import Plan, Selection
from tenderlens.risk.results import Trial
from tenderlens.service import Tenderlens
from tenderlens.tender import Complaint
from tests.risk.histories import history, keep, on

SMALL = """
features: [tender, rates]
algorithms:
  logistic_regression: {C: [1e-1, 1]}
validation: {as_of_date: 2022-01-01, train_lag: 300, test_lag: 60, number_of_folds: 2}
"""


def written(folder, text):
    (path := folder / "small.yaml").write_text(text)
    return path


def test_folds_follow_their_definition_and_only_complete_ones_are_made():
    def made(limit, **more):
        lags = {"train_lag": 100, "test_lag": 10, "aod_lag": 7, "blind_gap": 5}
        folds = Validation(as_of_date=date(2031, 6, 1), test_date_limit=limit, **lags, **more).folds(99, 10**6)
        return [[date_of(day) for day in (one.first, one.as_of - one.gap, one.as_of, one.end)] for one in folds]

    first, second = made(date(2031, 6, 17))
    assert first == ["2031-02-16", "2031-05-27", "2031-06-01", "2031-06-11"]
    assert second == ["2031-02-23", "2031-06-03", "2031-06-08", "2031-06-18"]
    assert made(date(2031, 6, 16)) == made(date(2031, 12, 1), number_of_folds=1) == [first]
    with pytest.raises(InvalidInputError, match="No complete fold"):
        made(date(2031, 6, 9))
    assert len(Validation(as_of_date=date(2031, 6, 1), test_lag=10).folds(0, moments.day("2031-06-29"))) == 2


@pytest.mark.parametrize(
    ("rule", "winner"),
    [
        ({}, "sharp"),
        ({"min_parity": 0.5}, "fairer"),
        ({"min_parity": 0.5, "tie": 0.1}, "fairest"),
        ({"min_parity": 1}, None),
    ],
)
def test_the_winner_has_the_best_recall_of_the_fair_or_is_the_fairest_in_a_tie(rule, winner):
    figures = {"sharp": (0.9, 0.1), "fair": (0.8, 0.6), "fairer": (0.8, 0.7), "fairest": (0.7, 0.9)}
    trials = [Trial(model="", name=name, recall=r, parity=p, beats_value=True) for name, (r, p) in figures.items()]
    assert getattr(Selection(**rule).winner(trials), "name", None) == winner


def test_an_interrupted_experiment_resumes_and_keeps_everything(site, tmp_path):
    def interrupt(step, done, total):
        if done == 2:
            raise KeyboardInterrupt

    models, file = keep(site, history(daily=4)).models, written(tmp_path, SMALL)
    with Tenderlens(site.settings, progress=interrupt) as lens, pytest.raises(KeyboardInterrupt):
        lens.risk.models.experiment(file)
    folder = site.settings.home / "experiments" / "small"
    early = {path: path.stat().st_mtime_ns for path in folder.rglob("model.zip")}
    result = models.experiment(file)
    assert (result.reused, result.folds) == (2, ["2022-01-01", "2022-03-02"])
    assert early == {path: path.stat().st_mtime_ns for path in early}
    assert len(list(folder.rglob("model.zip"))) == 6
    for path in (tables := list(folder.glob("2022-01-01/*/predictions.csv"))):
        days = [row["published"] for row in csv.DictReader(path.read_text().splitlines())]
        assert (len(days), min(days), max(days)) == (80, "2022-01-02", "2022-02-28")
    assert len(tables) == 2
    page = Path(result.report).read_text("utf-8")
    assert page.count("<svg") >= 5
    assert "no accusation" in page
    assert not re.search(r"<script|<link|src=|href=|url\(", page)

    assert not models.trained()
    (winner,) = (trial for trial in result.trials if trial.winner)
    assert models.promote(winner.model).evaluation.recall[9] == winner.recall
    assert site.lens.risk.of("597-0").model == winner.model
    assert models.experiment(file).trials == result.trials
    keep(site, [Complaint(tender_id="450-0", filed=on(451), verdict="upheld", decided=on(470))])
    assert models.experiment(file).reused == 2  # the second fold's data has changed


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("train_lag", "trian_lag", "trian_lag"),
        ("logistic_regression", "magic", "magic"),
        ("rates]", "gossip]", "gossip"),
        ("[1e-1, 1]", "[]", "no value for `C`"),
        ("{C:", "{Sea:", "Sea"),
        ("logistic_regression", "blend", "extra_trees.max_depth"),
        ("2022-01-01", "2022-13-01", "not valid YAML"),
        ("2022-01-01", "2030-01-01", "No complete fold"),
        ("features:", "name: ../out\nfeatures:", "name"),
        ("{C: [1e-1, 1]}", str({name: list(range(11)) for name in "abc"}), "1,331 trials"),
        (SMALL, "", "Expected `object`"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(site, tmp_path, old, new, cause):
    models = keep(site, history(daily=1)).models
    with pytest.raises(InvalidInputError, match=cause):
        models.experiment(written(tmp_path, SMALL.replace(old, new)))


def test_the_example_file_is_valid_in_any_unicode_encoding(tmp_path):
    text = (Path(__file__).parents[2] / "examples" / "risk-experiment.yaml").read_text()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "a.yaml").write_text(text, encoding)
        assert len(Plan.read(tmp_path / "a.yaml").recipes()) == 10
