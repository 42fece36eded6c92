"""Suppliers, their feeds, and whom a buyer might invite."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tenderlens import sources
from tenderlens.indexer.entry import fingerprint
from tenderlens.recommend import records
from tenderlens.recommend.feed import feed
from tenderlens.recommend.invite import invite
from tenderlens.recommend.market import Market, Vendor, supplier_of
from tenderlens.recommend.peers import Saves
from tenderlens.recommend.prices import prices
from tenderlens.recommend.propensity import Tuning
from tenderlens.requests import parse
from tenderlens.results import Hit, Page
from tenderlens.store import profiles
from tenderlens.vendors import (
    DirectoryRequest,
    FeedRequest,
    Interests,
    Invitee,
    InviteRequest,
    Prices,
    PricesRequest,
    RecordRequest,
    SupplierHit,
    SupplierRecord,
)

if TYPE_CHECKING:
    from tenderlens.service.lens import Body, Tenderlens


class Suppliers:
    """`lens.suppliers`. A supplier is named by its id, or by a name that is only its own."""

    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, settings = lens, lens.settings
        self._tuning = Tuning(settings.vendor_clusters, settings.recency_scalar, settings.recency_power)
        self._market: Market | None = None
        self._saves: tuple[object, Saves] | None = None
        self._saves_checked = 0

    def find(self, q: str = "", /, **parameters: Any) -> Page[SupplierHit]:
        return records.directory(parse(DirectoryRequest, {"q": q} | parameters), self.market())

    def record(self, id: str, /, **parameters: Any) -> SupplierRecord:
        return records.record(id, parse(RecordRequest, parameters), self.market())

    def feed(self, id: str, languages: Sequence[str] = (), /, **parameters: Any) -> Page[Hit]:
        request, market = parse(FeedRequest, parameters), self.market()
        supplier_of(market.snapshot.awards.wins(), id)
        return feed(Vendor(Interests(supplier=id)), request, market, self.saves(), self._lens.now(), languages)

    def invite(self, tender: "str | Body", /, **parameters: Any) -> Page[Invitee]:
        """`tender` is a stored tender's id, or a draft."""
        request, market = parse(InviteRequest, parameters), self.market()
        return invite(self._lens.seed(tender, market.snapshot), request, market)

    def prices(self, tender: "str | Body", /, **parameters: Any) -> Prices:
        request, market = parse(PricesRequest, parameters), self.market()
        own = self._lens.tenders.version(tender).tender if isinstance(tender, str) else sources.tender_from(tender)
        return prices(self._lens.seed(tender, market.snapshot), own.currency, request, market)

    def market(self) -> Market:
        snapshot, market = self._lens.snapshot(), self._market
        if not market or market.snapshot is not snapshot:
            market = self._market = Market(snapshot, self._tuning)
        return market

    def saves(self) -> Saves:
        """Everyone's. The store is asked for other processes' changes once a second."""
        if not self._saves or self._saves_checked != self._lens.now():
            self._saves_checked = self._lens.now()
            with self._lens.database.reading() as connection:
                if (stamp := profiles.saves_stamp(connection)) != (self._saves and self._saves[0]):
                    saves = [(abs(fingerprint(id)), *rest) for id, *rest in profiles.latest_saves(connection)]
                    self._saves = stamp, Saves(*np.array(saves, np.int64).reshape(-1, 3).T)
        assert self._saves
        return self._saves[1]

    def saves_changed(self) -> None:
        self._saves_checked = 0
