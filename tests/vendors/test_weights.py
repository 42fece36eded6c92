"""The script that fits the weights ranks as the product does, and descends the right slope."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from benchmarks.weights import Lists, supplier_queries
from tenderlens.moments import NEVER
from tenderlens.recommend.shortlist import ODDS, PAIR, Merit, Shortlist


def test_the_fitted_model_is_the_one_that_is_served(example):
    lens, tenders = example.lens, ["T-306", "T-325"]
    lists = Lists(list(supplier_queries(lens, dict.fromkeys(tenders, ("S-SLATE",)), "")), len(tenders))
    odds = ODDS | {Merit.LIKENESS: ODDS[Merit.LIKENESS] * 10 / sum(PAIR.values())}
    weights, market = np.array([*PAIR.values(), *odds.values()]), lens.suppliers.market()
    served = np.concatenate([Shortlist(lens.seed(id, market.snapshot), NEVER, market).scores() for id in tenders])
    assert lists.scores(weights)[0] / sum(ODDS.values()) == pytest.approx(served, abs=1e-4)
    slope = approx_fprime(weights, lambda at: lists.loss(at, 0.01)[0], 1e-6)
    assert lists.loss(weights, 0.01)[1] == pytest.approx(slope, abs=1e-4)
