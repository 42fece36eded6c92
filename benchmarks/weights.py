"""Fit the weights of supplier lists and feeds: PAIR and ODDS in recommend/shortlist.py, and ODDS in feed_signals.py.

python benchmarks/weights.py SET_FOLDER... [--homes FOLDER]

Each set needs awards. Its latest fifth is kept for testing and never read. What is left is cut in time twice more, and
the weights are those under which the winners after each cut are likeliest. Each set is also scored by the weights of
the others alone, which tells what a new publisher can expect: keep a signal only if it raises that.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from tenderlens import moments, store
from tenderlens.evaluation.split import cut_of, published_at, split
from tenderlens.evaluation.tasks import tasks
from tenderlens.recommend import feed, shortlist
from tenderlens.recommend.feed_signals import Fit
from tenderlens.recommend.market import Vendor
from tenderlens.recommend.shortlist import Merit, Shortlist
from tenderlens.service import Tenderlens
from tenderlens.vendors import FeedRequest, Interests

CUTS, DECAY, REACH = 2, 1e-4, 2
FROM_WINS = [signal for signal in Fit if signal <= Fit.PROPENSITY]


class Lists:
    """Many queries' candidates, end to end. The first signal may instead be a soft maximum over `pairs`."""

    def __init__(self, queries, asked):
        self.asked = asked
        self.signals = np.vstack([one.signals for one in queries]).astype(float)
        self.right = np.concatenate([one.right for one in queries])
        self.wanted = np.array([one.wanted for one in queries])
        sizes = [len(one.right) for one in queries]
        self.starts, self.query_of = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
        self.pairs = np.vstack([one.pairs for one in queries]).astype(float)
        self.owners = np.concatenate([one.owners + start for one, start in zip(queries, self.starts, strict=True)])

    def scores(self, weights):
        """With the signals that they come from, and each pair's share of its candidate's soft maximum."""
        pair, odds = np.split(weights, [self.pairs.shape[1]])
        strengths = np.exp(self.pairs @ pair)
        sums = np.bincount(self.owners, strengths)
        if len(pair):
            self.signals[:, 0] = np.log(sums) / 10
        return self.signals @ odds, strengths / sums[self.owners]

    def loss(self, weights, luck):
        """A softmax over each list, and its gradient. `luck` keeps wins that nothing foretold from counting much."""
        scores, shares = self.scores(weights)
        chances = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.query_of])
        chances /= np.add.reduceat(chances, self.starts)[self.query_of]
        targets = self.right / np.add.reduceat(self.right, self.starts)[self.query_of] / len(self.starts)
        pulls = targets * chances / (chances + luck)
        errors = chances * np.add.reduceat(pulls, self.starts)[self.query_of] - pulls
        by_pair = (errors[self.owners] * shares) @ self.pairs * weights[self.pairs.shape[1]] / 10
        return -targets @ np.log(chances + luck), np.concatenate([by_pair, errors @ self.signals])

    def found(self, weights, limit):
        """The share of what was wanted that is in the first so many places."""
        order = np.lexsort((-self.scores(weights)[0], self.query_of))
        shown = np.arange(len(order)) - self.starts[self.query_of] < limit
        hits = np.add.reduceat(self.right[order] * shown, self.starts)
        return np.minimum(hits / np.minimum(self.wanted, limit), 1).sum() / self.asked


class Query(NamedTuple):
    signals: np.ndarray
    right: Sequence[float]
    wanted: int
    pairs: np.ndarray = np.zeros((0, 0))
    owners: np.ndarray = np.zeros(0, int)


def earlier_splits(folder, home):
    with Tenderlens(home, followed=True) as lens:  # which trains no models
        lens.load(folder)
        lens.indexer.catch_up()
        dated = [(at, one) for one in lens.tenders.procurements() if (at := published_at(one)) is not None]
        bounds = cut_of([at for at, _ in dated])
        for _ in range(CUTS):
            dated = [(at, one) for at, one in dated if at < moments.start(bounds[0])]
            bounds = cut_of([at for at, _ in dated])
            yield split((one for _, one in dated), lens.snapshot(), *bounds)


def supplier_queries(lens, winners, _cut):
    market = lens.suppliers.market()
    wins = market.snapshot.awards.wins()
    for tender, right in winners.items():
        found = Shortlist(lens.seed(tender, market.snapshot), moments.NEVER, market)
        won = np.isin(found.suppliers, [number for id in right if (number := wins.find(id)) is not None])
        yield Query(found.signals, won * 1.0, 1, found.pairs[:, list(shortlist.PAIR)], found.winner_of)


def feed_queries(lens, later_wins, cut):
    market, request = lens.suppliers.market(), FeedRequest(status=("all",), fold=False, published_from=cut)
    for supplier, right in later_wins.items():
        vendor = Vendor(Interests(supplier=supplier))
        found = feed.prepare(vendor, request, market, lens.suppliers.saves(), lens.now())[1].measured(REACH)
        won = np.isin(found.rows, [market.catalogue.row_of_id(id) for id in right])
        yield Query(found.signals[:, FROM_WINS], won * 1.0, len(right))


def gather(folder, homes):
    """The lists of each task, for each cut."""
    gathered = {"suppliers": [], "feed": []}
    for parts in earlier_splits(folder, homes / folder.name):
        print(f"{folder.name}: {len(parts.past):,} tenders before {parts.cut}, {len(parts.new):,} after", flush=True)
        with Tenderlens(homes / f"{folder.name}-{parts.cut}") as lens:
            store.load(lens.database, parts.shown())
            lens.indexer.update()
            answers = {task.name: task.right for task in tasks(parts)}
            for name, ask in (("suppliers", supplier_queries), ("feed", feed_queries)):
                if queries := [one for one in ask(lens, answers[name], parts.cut) if one.right.any()]:
                    gathered[name].append(Lists(queries, len(answers[name])))
    return gathered


def fit(sets, luck):
    """A set counts by the square root of its size, lest the largest publisher decide alone. No weight is negative."""
    lists = [one for cuts in sets for one in cuts]
    shares = np.sqrt([len(one.starts) for one in lists])

    def objective(weights):
        losses, gradients = zip(*(one.loss(weights, luck) for one in lists), strict=True)
        loss, gradient = (np.average(part, 0, shares) for part in (losses, gradients))
        return loss + DECAY * weights @ weights, gradient + 2 * DECAY * weights

    start = np.ones(lists[0].pairs.shape[1] + lists[0].signals.shape[1])
    return minimize(objective, start, jac=True, bounds=[(0, None)] * len(start)).x


def report(task, sets, limit, luck):
    weights = fit(sets.values(), luck)
    for name, cuts in sets.items():
        others = fit([one for other, one in sets.items() if other != name] or [cuts], luck)
        by_all, by_others = (np.mean([cut.found(one, limit) for cut in cuts]) for one in (weights, others))
        print(f"{task:10}{name:22}{by_all:.3f}; by the others' weights {by_others:.3f}")
    return weights


def show(name, signals, weights):
    lines = [
        f"    {type(one).__name__}.{one.name}: {weight:.2f}," for one, weight in zip(signals, weights, strict=True)
    ]
    print(f"{name} = {{", *lines, "}", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--homes", type=Path, help="A folder to keep the loads in, so that another run is quick.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        gathered = {folder.name: gather(folder, options.homes or Path(scratch)) for folder in options.sets}
    suppliers, feeds = (
        {name: one[task] for name, one in gathered.items() if one[task]} for task in ("suppliers", "feed")
    )
    pair, odds = np.split(report("suppliers", suppliers, 5, 1e-9), [len(shortlist.PAIR)])
    odds[Merit.LIKENESS] *= pair.sum() / 10
    show("PAIR", shortlist.PAIR, pair)
    show("ODDS", Merit, odds)
    show("ODDS", FROM_WINS, report("feed", feeds, 20, 1e-3))


if __name__ == "__main__":
    main()
