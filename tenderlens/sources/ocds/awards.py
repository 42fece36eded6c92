"""The awards of a contracting process, which its contracts fill in."""

from tenderlens.sources import amounts
from tenderlens.sources.ocds.loose import NAMES, Json, each, moment, money, party_of, text
from tenderlens.tender import Award

_UNDONE = ("cancelled", "unsuccessful", "withdrawn")


def standing_awards(state: Json) -> list[Json]:
    """The awards that stand, each filled in from its contracts; and the contracts that have no award."""
    contracts: dict[str, list[Json]] = {}
    for contract in each(state, "contracts"):
        contracts.setdefault(text(contract, "awardID"), []).append(contract)
    found: list[Json] = []
    for award in each(state, "awards"):
        signed = [one for one in contracts.pop(text(award, "id"), []) if text(one, "status") not in _UNDONE]
        value, currency = money(award, "value", "totalAwardValue")
        if value is None:
            value, currency = amounts.total([money(contract, "value") for contract in signed])
        day = text(award, "date", "awardDate") or next((text(one, "dateSigned") for one in signed), "")
        found.append(award | {"value": {"amount": value, "currency": currency}, "date": day})
    unawarded = (one for rest in contracts.values() for one in rest)
    found += [one | {"date": one.get("dateSigned")} for one in unawarded if one.get("suppliers") or not found]
    standing = [one for one in found if text(one, "status") not in _UNDONE]
    # An award without an id cannot be merged, so each release that repeats it adds it again.
    return [one for place, one in enumerate(standing) if text(one, "id") or one not in standing[:place]]


def by_supplier(ocid: str, source: str, award: Json, parties: dict[str, Json]) -> list[Award]:
    value, currency = money(award, "value", "valueWithTax")
    day = moment(award, "date", "datePublished")
    suppliers = [party_of(supplier, parties) for supplier in each(award, "suppliers", "items.suppliers")]
    named = dict.fromkeys((text(one, "id", "identifier.id"), text(one, *NAMES)) for one in suppliers)
    return [
        Award(tender_id=ocid, source=source, supplier_id=id, supplier=name, date=day, value=value, currency=currency)
        for id, name in named or ([("", "")] if value is not None or day else [])
    ]
