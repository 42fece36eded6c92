"""A contracting process, merged, as a tender with its awards."""

from collections import deque
from contextlib import suppress

from tenderlens import codes, moments
from tenderlens.errors import InvalidInputError
from tenderlens.moments import Moment
from tenderlens.sources import amounts, cells, fields
from tenderlens.sources.amounts import Money
from tenderlens.sources.headings import TRANSLATED
from tenderlens.sources.ocds import merging
from tenderlens.sources.ocds.awards import by_supplier, standing_awards
from tenderlens.sources.ocds.loose import NAMES, Json, each, moment, money, party_of, text, words
from tenderlens.tender import Award, Category, Document, Lot, Status, Tender

_ITEMS = ("tender.items", "awards.items", "contracts.items")
_DOCUMENTS = ("tender.documents", "awards.documents", "contracts.documents", "planning.documents")


def latest(ocid: str, source: str, releases: list[Json]) -> tuple[Tender, list[Award]]:
    """Raises `InvalidInputError` if the releases add up to no tender, as when none has any text."""
    if len(releases) == 1:
        return _read(ocid, source, releases[0], releases)
    releases = merging.in_order(releases)
    return _read(ocid, source, deque(merging.states(releases), maxlen=1)[0], releases)


def history(ocid: str, source: str, releases: list[Json]) -> list[Tender]:
    """The tender as it stood after each release."""
    releases = merging.in_order(releases)
    found = []
    for count, state in enumerate(merging.states(releases), 1):
        with suppress(InvalidInputError):
            found.append(_read(ocid, source, state, releases[:count])[0])
    return found


def _read(ocid: str, source: str, state: Json, releases: list[Json]) -> tuple[Tender, list[Award]]:
    tender = next(iter(each(state, "tender")), {})
    parties = {text(party, "id"): party for party in each(state, "parties")}
    buyer = _buyer(state, parties)
    lots = tuple(map(_lot, each(tender, "lots")))
    won = standing_awards(state)
    awards = [award for one in won for award in by_supplier(ocid, source, one, parties)]
    value, currency = money(tender, "value")
    if not any("value" in one for release in releases for one in each(release, "tender")):
        value, currency = _other_value(state, lots, won)
    deadlines = [lot.deadline for lot in lots if lot.deadline]
    reference = text(tender, "tenderID", "id")
    found: fields.Fields = {
        "id": ocid,
        "source": source,
        "reference": "" if reference == ocid else reference,
        "procurement": ocid,
        **_texts(state, tender),
        "language": cells.language(text(state, "language")),
        "buyer": text(buyer, *NAMES),
        "buyer_type": next((text(one, "description", "id") for one in each(buyer, "details.classifications")), ""),
        "regions": _regions(state, buyer),
        "method": text(tender, "procurementMethod", "procurementMethodDetails"),
        "notice_type": next(iter(words(releases[-1], "tag")), ""),
        "categories": _categories(tender, "items", "lots") or _categories(state, *_ITEMS),
        "value": value,
        "currency": currency,
        "published": _published(tender, releases),
        "amended": merging.dated(releases[-1]),
        "deadline": moment(tender, "tenderPeriod.endDate", "expressionOfInterestDeadline")
        or max(deadlines, key=moments.end, default=None),
        "status": _status(tender, releases[-1], awards),
        "bids": _bids(state, tender),
        "items": len(each(tender, "items")) or None,
        "url": _url(state),
        "lots": lots,
        "documents": _documents(state),
    }
    fields.gather_texts(found)
    return fields.tender(fields.stated(found)), awards


def _texts(state: Json, tender: Json) -> dict[str, str]:
    """Many publishers put their text on the contract or the items, and none on the tender."""
    for part in (tender, *each(state, "contracts", "awards", "tender.lots", *_ITEMS, "planning.budget")):
        names = (name for name in part if name in ("title", "description") or TRANSLATED.fullmatch(name))
        if found := {name: written for name in names if (written := text(part, name))}:
            break
    if not found or text(state, "name"):
        labels = (category.label for category in _categories(state, *_ITEMS))
        return {
            "title": text(state, "name", "planning.budget.project", "planning.rationale") or next(labels, "")
        } | found
    if part is not tender and not any(name.startswith("title") for name in found):
        return {name.replace("description", "title"): written for name, written in found.items()}
    return found


def _buyer(state: Json, parties: dict[str, Json]) -> Json:
    by_role = (
        party for role in ("buyer", "procuringEntity") for party in parties.values() if role in words(party, "roles")
    )
    named = (party_of(one, parties) for one in (*each(state, "buyer", "tender.procuringEntity"), *by_role))
    return next((party for party in named if text(party, *NAMES)), {"name": text(state, "buyer")})


def _regions(state: Json, buyer: Json) -> tuple[str, ...]:
    owners = ("tender", "tender.lots", *_ITEMS)
    paths = (f"{owner}.{name}" for owner in owners for name in ("deliveryAddress", "deliveryAddresses"))
    places = [text(address, "region") for address in each(state, *paths)]
    return tuple(dict.fromkeys(filter(None, places if any(places) else [text(buyer, "address.region")])))


def _categories(owner: Json, *parts: str) -> tuple[Category, ...]:
    holders = [owner, *each(owner, *parts)]
    found = [
        one for name in ("classification", "additionalClassifications") for part in holders for one in each(part, name)
    ]
    return codes.distinct(Category(text(one, "id"), text(one, "scheme"), text(one, "description")) for one in found)


def _lot(lot: Json) -> Lot:
    value, currency = money(lot, "value")
    deadline = moment(lot, "tenderPeriod.endDate")
    return Lot(
        text(lot, "id"), text(lot, "title"), text(lot, "description"), _categories(lot), value, currency, deadline
    )


def _other_value(state: Json, lots: tuple[Lot, ...], won: list[Json]) -> Money:
    return amounts.first_stated(
        amounts.total([(lot.value, lot.currency) for lot in lots]),
        money(state, "tender.maxValue", "tender.minValue", "tender.budget.value", "planning.budget.amount"),
        amounts.total([money(award, "value") for award in won]),
    )


def _published(tender: Json, releases: list[Json]) -> Moment | None:
    """The earliest sign of it, since a release is often dated long after, by when it was exported."""
    announced = next((release for release in releases if "tender" in words(release, "tag")), releases[0])
    signs = (moment(tender, "datePublished"), moment(tender, "tenderPeriod.startDate"), merging.dated(announced))
    return min(filter(None, signs), key=moments.start, default=None)


def _status(tender: Json, release: Json, awards: list[Award]) -> Status | None:
    status, tags = cells.status(text(tender, "status")), words(release, "tag")
    if "tenderCancellation" in tags:
        return "cancelled"
    if status == "cancelled" or not (status == "awarded" or {"award", "contract"} & {*tags}):
        return status
    today = merging.dated(release) or ""
    if any(award.date and award.date[:10] <= today[:10] for award in awards):
        return None  # a dated award says by itself from when the tender is awarded
    return "awarded" if awards else "closed"


def _bids(state: Json, tender: Json) -> int | None:
    """For a tender in lots, the most that any lot drew."""
    statistics = [one for one in each(state, "bids.statistics") if text(one, "measure") == "bids"]
    overall = [one for one in statistics if not one.get("relatedLot")] or statistics
    for stated in ([text(one, "value") for one in overall], [text(tender, "numberOfTenderers", "numberOfBids")]):
        if (count := cells.greatest_count(stated)) is not None:
            return count
    return len(each(state, "bids.details") or each(tender, "tenderers")) or None


def _documents(state: Json) -> tuple[Document, ...]:
    listed = each(state, *_DOCUMENTS)
    titles = {text(one, "url"): text(one, "title", "description", "documentType") for one in listed}
    return tuple(Document(url, title) for url, title in titles.items() if url.startswith(("http://", "https://")))


def _url(state: Json) -> str:
    notices = each(state, *_DOCUMENTS)
    pages = (text(one, "url") for one in notices if text(one, "documentType").endswith("Notice"))
    return next((url for url in (text(state, "tender.url"), *pages) if url.startswith(("http://", "https://"))), "")
