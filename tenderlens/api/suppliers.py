"""Suppliers, their feeds, and whom to invite to a tender."""

from tenderlens.api.operations import Call, Operations
from tenderlens.api.tenders import TenderBody
from tenderlens.results import Hit, Page
from tenderlens.vendors import (
    DirectoryRequest,
    FeedRequest,
    Invitee,
    InviteRequest,
    Prices,
    PricesRequest,
    RecordRequest,
    SupplierHit,
    SupplierRecord,
)

operations = Operations("suppliers")


@operations.route("GET", "/suppliers", Page[SupplierHit], parameters=DirectoryRequest)
def find_suppliers(call: Call) -> Page[SupplierHit]:
    """Look a supplier up by name. With no query, those with the most wins."""
    return call.lens.suppliers.find(**call.parameters)


@operations.route("GET", "/suppliers/{id}", SupplierRecord, parameters=RecordRequest)
def supplier(call: Call, id: str) -> SupplierRecord:
    """A supplier's wins, buyers, topics and closest competitors."""
    return call.lens.suppliers.record(id, **call.parameters)


@operations.route("GET", "/suppliers/{id}/feed", Page[Hit], parameters=FeedRequest, direct=True)
def supplier_feed(call: Call, id: str) -> Page[Hit]:
    """Open tenders for a supplier, going by what it has won."""
    return call.lens.suppliers.feed(id, call.languages, **call.parameters)


@operations.route("GET", "/tenders/{id}/suppliers", Page[Invitee], parameters=InviteRequest, direct=True)
def invite(call: Call, id: str) -> Page[Invitee]:
    """Suppliers to invite, each with the similar contracts that it has won."""
    return call.lens.suppliers.invite(id, **call.parameters)


@operations.route("POST", "/drafts/suppliers", Page[Invitee], parameters=InviteRequest, body=TenderBody)
def invite_to_draft(call: Call) -> Page[Invitee]:
    """Suppliers to invite to a tender that is not stored."""
    return call.lens.suppliers.invite(call.body, **call.parameters)


@operations.route("GET", "/tenders/{id}/prices", Prices, parameters=PricesRequest)
def prices(call: Call, id: str) -> Prices:
    """The range of prices at which similar tenders were awarded, in one currency."""
    return call.lens.suppliers.prices(id, **call.parameters)


@operations.route("POST", "/drafts/prices", Prices, parameters=PricesRequest, body=TenderBody)
def prices_for_draft(call: Call) -> Prices:
    """The same range for a tender that is not stored."""
    return call.lens.suppliers.prices(call.body, **call.parameters)
