from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.risk import review
from tenderlens.risk.charts import charts
from tenderlens.risk.evaluation import Predictions, evaluate


def predictions(days, scores, labels, values=None, regions=None):
    ids, regions = [f"{day}/{row}" for row, day in enumerate(days)], regions or ["all"] * len(days)
    return Predictions(ids, days, scores, labels, values or scores, regions, {"region": regions}, {"value": 1})


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1, max_size=80), st.integers(1, 100))
def test_recall_is_pooled_over_each_days_top_share(rows, share):
    days, labels = map(list, zip(*rows, strict=True))
    found = 0
    for day in set(days):
        queue = [label for when, label in rows if when == day]
        found += sum(queue[: max(1, len(queue) * share // 100)])
    tested = evaluate(predictions(days, [1 / (row + 1) for row in range(len(rows))], labels), share)
    assert tested.recall[share - 1] == pytest.approx(found / max(sum(labels), 1), abs=1e-4)


def test_it_says_plainly_when_value_does_as_well():
    values = [value / 20 for value in range(20)]
    tested = evaluate(predictions([0] * 20, values[::-1], [False] * 19 + [True], values), 10)
    assert (tested.recall[9], tested.recall_by_value[9], tested.recall_at_random[9]) == (0, 1, 0.1)
    assert not tested.beats_value
    assert "does not beat order by value" in tested.conclusion


def test_a_region_of_three_is_too_few_to_judge():
    regions = ["North"] * 400 + ["South"] * 380 + ["<Isles>"] * 3
    scores = [0.9] * 59 + [0.1] * 341 + [0.9] * 19 + [0.1] * 364
    tested = evaluate(predictions([0] * 783, scores, [score > 0.5 for score in scores], regions=regions), 10)
    (equity,) = tested.equity
    assert [(group.tenders, group.too_few) for group in equity.groups] == [(400, False), (380, False), (3, True)]
    assert equity.parity == pytest.approx((19 / 380) / (59 / 400), abs=1e-4)
    assert equity.balanced_parity > 0.95
    assert equity.balanced_recall[9] == pytest.approx((40 + 19) / 78, abs=0.015)
    drawn = {chart.id: ElementTree.fromstring(chart.svg) for chart in charts(tested)}
    assert {"<Isles>", "too few to judge (3)"} <= set(drawn["equity-region"].itertext())
    assert not [one for svg in drawn.values() for one in svg.iter() if "style" in one.attrib or "style" in one.tag]


def test_balancing_reaches_a_group_with_one_tender_a_day():
    days, groups = np.repeat(np.arange(400), 20), (["small"] + ["large"] * 19) * 400
    places = review.places([str(row) for row in range(8_000)], days, np.tile(np.arange(20), 400), groups)
    assert (places[::20] < 2).mean() == pytest.approx(0.1, abs=0.04)


def test_overlapping_folds_count_each_day_once():
    pooled = predictions([1, 2], [0.1, 0.2], [True, True]).followed_by(predictions([2, 3], [0.3, 0.4], [True, False]))
    assert (pooled.days, pooled.scores, pooled.groups) == ([1, 2, 3], [0.1, 0.3, 0.4], {"region": ["all"] * 3})
