"""Who buys from whom, as it stood on any day."""

from collections import Counter

import numpy as np

from tenderlens.indexer.arrays import Array
from tenderlens.risk.cases import Cases
from tenderlens.risk.tally import Tally, key_of

_FEWEST_WINS = 2
_PRIOR_AWARDS = 5


class Network:
    """A cluster is the buyers that share a main supplier: the one that has won most from each, and at least twice."""

    def __init__(self, cases: Cases) -> None:
        awards = sorted((day, key_of(case.buyer), key_of(name)) for case in cases.rows for day, name in case.wins)
        wins: Counter[tuple[int, int]] = Counter()
        main: dict[int, int] = {}
        rows = []
        for day, buyer, supplier in awards:
            wins[buyer, supplier] += 1
            before = main.get(buyer, 0)
            if wins[buyer, supplier] > max(wins[buyer, before], _FEWEST_WINS - 1):
                main[buyer] = supplier
            rows.append((day, buyer, wins[buyer, supplier], before, main.get(buyer, 0)))
        days, buyers, nth, left, joined = np.array(rows, np.int64).reshape(-1, 5).T
        ones = np.ones(len(days))
        # A supplier's nth win raises the sum of squared wins by 2n - 1.
        self._buyers = Tally.of(buyers, days, ones, nth > 1, 2 * nth - 1, joined - left)
        self._members = Tally.of(np.append(joined, left), np.append(days, days), np.append(ones, -ones))

    def clusters(self, cases: Cases) -> Array:
        """The key of each buyer's cluster, or 0."""
        keys: Array = self._buyers.before(cases.keys("buyer"), cases.days)[3].astype(np.int64)
        return np.where(cases.keys("buyer") > 0, keys, 0)

    def features(self, cases: Cases) -> dict[str, Array]:
        awards, repeats, squares, _ = self._buyers.before(cases.keys("buyer"), cases.days)
        clusters = self.clusters(cases)
        columns = {
            "network:suppliers:awards": np.log1p(awards),
            "network:suppliers:distinct": np.log1p(awards - repeats),
            "network:suppliers:repeat_winners": repeats / (awards + _PRIOR_AWARDS),
            "network:suppliers:concentration": squares / (awards + _PRIOR_AWARDS) ** 2,
            "network:cluster:buyers": np.log1p(self._members.before(clusters, cases.days)[0] * (clusters > 0)),
        }
        return {name: np.where(cases.keys("buyer") > 0, column, np.nan) for name, column in columns.items()}
