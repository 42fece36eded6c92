"""For a buyer: what the tenders most like this one went for."""

from collections import Counter

import numpy as np

from tenderlens.recommend.contracts import contract
from tenderlens.recommend.market import Market, horizon_of
from tenderlens.recommend.precedents import precedents, subject_of
from tenderlens.recommend.similar import Seed
from tenderlens.recommend.subject import CLOSE
from tenderlens.vendors import Prices, PricesRequest

_PRICED, _PRICES_SHOWN = 50, 10


def prices(seed: Seed, own_currency: str, request: PricesRequest, market: Market) -> Prices:
    """A tender's price is the sum of its awards. Equal awards to several suppliers are one framework, counted once."""
    currency, awards = request.currency.strip().upper(), market.snapshot.awards
    if not len(awards.rows):
        return Prices(count=0, currency=currency or own_currency)
    horizon = horizon_of(request.as_of)
    candidates = precedents(seed, horizon, market)
    alike = subject_of(candidates, market)
    order = np.argsort(-alike, kind="stable")
    # Where close precedents exist, distant ones would only blur the range.
    comparable = order[alike[order] >= max(CLOSE, 0.5 * alike.max(initial=0))]
    priced: list[tuple[str, float, int]] = []
    for row in candidates.rows[comparable].tolist():
        amounts: dict[str, dict[float, int]] = {}
        for place in awards.of_row(row):
            if awards.values[place] > 0 and awards.known_at[place] <= horizon:
                amounts.setdefault(awards.award(place).currency, {}).setdefault(float(awards.values[place]), place)
        priced += [(name, sum(values), min(values.values())) for name, values in amounts.items()]
    counts = Counter(name for name, _, _ in priced)
    currency = currency or (own_currency if counts[own_currency] or not counts else counts.most_common(1)[0][0])
    chosen = [(value, place) for name, value, place in priced if name == currency][:_PRICED]
    if not chosen:
        return Prices(count=0, currency=currency)
    least, low, median, high, most = np.percentile([value for value, _ in chosen], range(0, 101, 25)).round(2).tolist()
    shown = [contract(place, value, market) for value, place in chosen[:_PRICES_SHOWN]]
    return Prices(
        count=len(chosen), currency=currency, min=least, low=low, median=median, high=high, max=most, contracts=shown
    )
