import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.risk import algorithms
from tenderlens.risk.design import Inputs
from tenderlens.risk.predictors import Predictor
from tenderlens.risk.rates import expit
from tenderlens.service import Tenderlens
from tenderlens.tender import Complaint, Tender
from tests.harness import environment
from tests.risk.histories import history, keep, on

DRAFT = {"title": "Supply of laptops", "method": "open", "value": 20_000, "currency": "EUR", "published": on(600)}


@pytest.mark.parametrize(
    ("algorithm", "kind"),
    [
        ("gradient_boosting", HistGradientBoostingClassifier),
        ("extra_trees", ExtraTreesRegressor),
        ("logistic_regression", LogisticRegression),
    ],
)
def test_the_saved_arrays_predict_as_scikit_learn_does(algorithm, kind, monkeypatch):
    chance, fitted, fit = np.random.default_rng(0), [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, rows, *rest: fitted.append((self, rows)) or fit(self, rows, *rest))
    dense = chance.normal(size=(600, 5)).astype(np.float32)
    inputs = Inputs(dense, chance.integers(1, 9, (600, 1)), np.ones((600, 1), np.float32))
    labels = (chance.random(600) < expit(2 * dense[:, 3])).astype(float)
    predictor = Predictor([algorithms.fit_one(algorithm, {}, inputs, 9, labels, np.ones(600))])
    ((model, rows),) = fitted
    expected = model.predict(rows) * 0.996 + 0.002 if algorithm == "extra_trees" else model.predict_proba(rows)[:, 1]
    np.testing.assert_allclose(expit(predictor.log_odds(inputs)), expected, atol=1e-5)
    assert predictor.explain(inputs)[1].std(0).argmax() == 3


def test_a_model_finds_what_value_cannot_and_is_calibrated(site):
    risk = keep(site, history())
    tested = risk.models.train(share=20).evaluation
    assert tested.beats_value
    assert tested.recall[19] > 2 * tested.recall_by_value[19]
    assert sum(one.tenders * one.predicted for one in tested.calibration) == pytest.approx(tested.outcomes, rel=0.3)
    risky, calm = (risk.of(DRAFT | {"buyer": buyer}) for buyer in ("Harrow", "Brill"))
    assert risky.score == pytest.approx(0.6 * 0.7, abs=0.15)
    assert calm.score == pytest.approx(0.1 * 0.7, abs=0.05)
    assert risky.factors[0].text.startswith("Buyer")
    plain, exact = (
        risk.of(DRAFT | {"category": "72210000"} | more) for more in ({"currency": ""}, {"category_scheme": "CPV"})
    )
    assert (plain.score, plain.factors) == (exact.score, exact.factors)
    assert "value was left out" in risk.of(DRAFT | {"currency": "HUF"}).warnings[0]
    _, model = risk.models.production()
    assert not [name for name in model.design.columns if name.startswith("network") or "bidders" in name]


def test_a_model_outlives_a_law_that_renames_the_methods(site):
    risk = keep(site, history(range(0, 450, 3)))
    risk.models.train(as_of=on(450))
    keep(site, history(range(450, 600, 3), methods=("major", "minor"), seed=1))
    major, minor = (risk.of(DRAFT | {"buyer": "Harrow", "method": method}).score for method in ("major", "minor"))
    assert major > 2 * minor


def test_training_as_of_a_date_knows_nothing_later(site):
    records = history(daily=4)
    known = [one for one in records if (one.published if isinstance(one, Tender) else one.filed) < on(400)]
    undecided = [one for one in known if isinstance(one, Complaint) and one.decided >= on(400)]
    risk = keep(
        site, [Complaint(tender_id=one.tender_id, filed=one.filed) if one in undecided else one for one in known]
    )
    then = risk.models.train(as_of=on(400))
    draft = DRAFT | {"buyer": "Harrow", "published": on(400)}
    score = risk.of(draft).score
    again = keep(site, records).models.train(as_of=on(400))
    assert undecided
    assert (again.evaluation, risk.of(draft).score) == (then.evaluation, score)
    assert (again.blind_gap, again.tenders) == (20, 4 * len(range(0, 380, 3)))


def test_one_single_bid_of_one_is_less_than_45_of_60(site):
    bids = [("B", 3 if day % 4 == 0 else 1) for day in range(60)] + [
        ("C", 1 if day % 9 == 0 else 4) for day in range(90)
    ]
    tenders = [
        Tender(id=str(number), title="Roof", buyer=buyer, bids=count, published=on(number * 37 % 151))
        for number, (buyer, count) in enumerate([*bids, ("A", 1)])
    ]
    risk = keep(site, tenders)
    assert risk.models.train().outcome == "single_bid"
    a, b = (risk.of({"title": "Roof", "buyer": buyer, "published": on(200)}) for buyer in "AB")
    assert b.score > a.score
    assert (b.buyer_record, a.buyer_record) == (
        "45 of 60 earlier tenders had a single bid",
        "too little history to judge (1 earlier tender)",
    )


def test_with_no_outcomes_there_is_still_a_model_and_it_says_so(site):
    with pytest.raises(InvalidInputError, match="No tender was published"):
        site.lens.risk.models.train()
    risk = keep(site, [Tender(id=str(value), title="Roof", value=value, published=on(0)) for value in (5, 50, 500)])
    assert "not calibrated" in risk.models.train().warnings[0]
    assert [one.id for one in risk.queue().results] == ["500", "50", "5"]
    assert "Too little to learn from" in risk.models.report()


def test_a_model_trains_on_tenders_with_no_words_and_no_fields(site):
    tenders = [Tender(id=str(day), title="1", published=on(day), bids=1 + day % 3) for day in range(200)]
    risk = keep(site, tenders)
    assert not risk.models.train().evaluation.beats_value
    assert risk.of("199").score == pytest.approx(1 / 3, abs=0.1)


def test_promotions_and_rollbacks_reach_every_node(site):
    models = keep(site, [Tender(id="1", title="Roof", published=on(0))]).models
    first, second = (models.train(as_of=on(day)).id for day in (10, 20))
    with Tenderlens(site.settings) as other:
        assert other.risk.of("1").model == second
        assert models.roll_back().id == other.risk.of("1").model == first
        with pytest.raises(InvalidInputError, match="no earlier"):
            models.roll_back()
        with pytest.raises(NotFoundError):
            models.promote("nothing")
        models.promote(second)
        assert [(card.id, card.in_production) for card in other.risk.models.all()] == [(second, True), (first, False)]


def test_scoring_needs_no_training_library_and_keeps_its_own_text_settings(trained):
    script = (
        "import sys; from tenderlens.service import Tenderlens; print(Tenderlens().risk.of('T-399').score);"
        "print(*{'sklearn', 'scipy', 'tomotopy', 'yaml'} & set(sys.modules))"
    )
    variables = environment(trained.settings) | {"TENDERLENS_LANGUAGES": "de"}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [str(trained.lens.risk.of("T-399").score)]
