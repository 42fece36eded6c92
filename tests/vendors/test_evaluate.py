import json

import pytest

from tenderlens import moments
from tenderlens.errors import InvalidInputError
from tenderlens.evaluation.split import split
from tenderlens.evaluation.tasks import ndcg, recall
from tenderlens.service.evaluation import evaluate
from tenderlens.tender import Award, Tender
from tests.harness import run


def test_the_example_is_back_tested_and_left_as_it_was(example):
    before = example.lens.tenders.log()
    result = json.loads(run(example.settings, "evaluate", "--queries", 40, "--format", "json").stdout)
    assert [score["task"] for score in result["scores"]] == ["similar", "categories", "suppliers", "feed"]
    for score in result["scores"]:
        assert min(score["tenderlens"], score["tfidf"]) > score["popularity"], score
    assert example.lens.tenders.log() == before


def test_a_system_is_shown_no_answer(example):
    parts = split(example.lens.tenders.procurements(), example.lens.snapshot(), "2026-01-01", 0, moments.NEVER)
    shown, later = list(parts.shown()), {case.tender.id for case in parts.new}
    awards = [one for one in shown if isinstance(one, Award)]
    assert awards and all(award.date < "2026" and award.tender_id not in later for award in awards)
    assert {award.supplier for award in awards if award.supplier_id == "S-SLATE"} == {"Slate & Sons Roofing"}
    assert later and not any(one.categories for one in shown if isinstance(one, Tender) and one.id in later)


def test_measures():
    assert ndcg(["x", "a"], {"a"}, 10) == pytest.approx(0.6309, abs=1e-4)
    assert recall(["a", "x"], {"a", "b", "c"}, 2) == 0.5


def test_too_little_data_is_explained(site, example):
    with pytest.raises(InvalidInputError, match="needs 50 tenders"):
        evaluate(site.lens)
    with pytest.raises(InvalidInputError, match="one side"):
        evaluate(example.lens, cut="1999-01-01")
