"""A vendor's saved tenders, each as it now stands."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from tenderlens import moments
from tenderlens.indexer.catalogue import PROCUREMENT
from tenderlens.recommend.filters import scope_of
from tenderlens.recommend.market import Market
from tenderlens.recommend.paging import Tier, page_of
from tenderlens.requests import Listing
from tenderlens.results import Hit, Page


def latest_versions(numbers: tuple[int, ...], request: Listing, market: Market, now: int) -> dict[int, int]:
    """For each of these tenders whose procurement passes the filters, the row of its latest version."""
    facts = market.catalogue.facts
    clause = scope_of(structs.replace(request, fold=True), market.snapshot, now).clause
    procurements = {
        number: int(facts[row, PROCUREMENT])
        for number, row in zip(numbers, market.catalogue.rows(numbers).tolist(), strict=True)
        if row >= 0
    }
    rows = np.flatnonzero(market.snapshot.selection(clause).allowed)
    rows = rows[np.isin(facts[rows, PROCUREMENT], list(procurements.values()))]
    latest = dict(zip(facts[rows, PROCUREMENT].tolist(), rows.tolist(), strict=True))
    return {number: latest[procurement] for number, procurement in procurements.items() if procurement in latest}


def saved(numbers: tuple[int, ...], request: Listing, market: Market, now: int, languages: Sequence[str]) -> Page[Hit]:
    catalogue = market.catalogue
    facts = catalogue.facts[list(latest_versions(numbers, request, market, now).values())]
    scope = structs.replace(scope_of(request, market.snapshot, now), fold=False)  # twins were each saved on purpose
    deadlines = [catalogue.card(one).hit.deadline for one in facts.tolist()]
    left = np.array([moments.end(deadline) - scope.now if deadline else moments.NEVER for deadline in deadlines])
    order = np.lexsort((np.abs(left), left < 0))
    tier = Tier(facts, order, np.zeros(len(order)), lambda places: [["you saved this"] for _ in places], 0)
    return page_of([tier], request, scope, market.snapshot, languages).page
