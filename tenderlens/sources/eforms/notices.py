"""A notice as a tender with its awards."""

from collections.abc import Iterator
from datetime import tzinfo

from tenderlens import codes, moments
from tenderlens.errors import InvalidInputError
from tenderlens.moments import Moment
from tenderlens.procurement import CHANGE_NOTICE
from tenderlens.sources import amounts, cells, dates, fields
from tenderlens.sources.amounts import UNSTATED, Money
from tenderlens.sources.eforms.tree import Element, parse
from tenderlens.sources.files import File
from tenderlens.sources.options import ReadOptions
from tenderlens.tender import Award, Category, Document, Lot, Record, Rejected, Status, Tender

_EXTENSION = "UBLExtensions/UBLExtension/ExtensionContent/EformsExtension"
_CHANGED = f"{_EXTENSION}/Changes/ChangedNoticeIdentifier"
_DEADLINES = ("TenderSubmissionDeadlinePeriod", "ParticipationRequestReceptionPeriod")


def records(file: File, options: ReadOptions) -> Iterator[Record]:
    root = parse(file)
    try:
        notice = _Notice(root, options)
        tender = notice.tender()
        awards = notice.awards(tender)
    except InvalidInputError as error:
        yield Rejected(file.name, 1, str(error), _text(root, "ID"))
    else:
        yield tender
        yield from awards


class _Notice:
    def __init__(self, root: Element, options: ReadOptions) -> None:
        self._root, self._source, self._zone = root, options.source, options.zone()
        self._language = _text(root, "NoticeLanguageCode")
        self._companies = _by_id(root, f"{_EXTENSION}/Organizations/Organization/Company", "PartyIdentification/ID")
        self._lots = [lot for lot in root.findall("ProcurementProjectLot") if not _text(lot, "ID").startswith("GLO")]
        self._results = root.findall(f"{_EXTENSION}/NoticeResult/LotResult")

    def tender(self) -> Tender:
        root, lots = self._root, tuple(map(self._lot, self._lots))
        projects = [project for owner in (root, *self._lots) for project in owner.findall("ProcurementProject")]
        buyer = self._companies.get(_text(root, "ContractingParty/Party/PartyIdentification/ID"))
        value, currency = self._value(lots)
        issued = _moment(root, "IssueDate", "IssueTime", self._zone)
        found: fields.Fields = {
            "id": _text(root, "ID"),
            "source": self._source,
            "reference": _text(root, "ProcurementProject/ID"),
            "procurement": _text(root, "ContractFolderID"),
            "texts": _texts(projects[0], self._language) if projects else None,
            "language": cells.language(self._language),
            "buyer": self._wording(buyer, "PartyName/Name"),
            "buyer_type": _text(root, "ContractingParty/ContractingPartyType/PartyTypeCode"),
            "regions": self._regions(projects, buyer),
            "method": _text(root, "TenderingProcess/ProcedureCode"),
            "notice_type": CHANGE_NOTICE if _text(root, _CHANGED) else _text(root, "NoticeTypeCode"),
            "categories": _categories(projects),
            "value": value,
            "currency": currency,
            "published": _moment(root, f"{_EXTENSION}/Publication/PublicationDate") or issued,
            "amended": issued,
            "deadline": max((lot.deadline for lot in lots if lot.deadline), key=moments.end, default=None),
            "status": self._status(),
            "bids": self._bids(),
            "url": self._url(),
            "lots": lots,
            "documents": self._documents(),
        }
        return fields.tender(fields.stated(found))

    def awards(self, tender: Tender) -> list[Award]:
        """One for each winning bid and each of its bidders, however many lot results point at that bid."""
        result = f"{_EXTENSION}/NoticeResult"
        bids, parties = _by_id(self._root, f"{result}/LotTender"), _by_id(self._root, f"{result}/TenderingParty")
        contracts = _by_id(self._root, f"{result}/SettledContract")
        signed = {id: contract for contract in contracts.values() for id in _all(contract, "LotTender/ID")}
        won = dict.fromkeys(signed)
        for lot in self._results:
            if _text(lot, "TenderResultCode") == "selec-w" and not signed.keys() & _all(lot, "LotTender/ID"):
                won |= dict.fromkeys(_all(lot, "LotTender/ID"))  # a lot with contracts may list losing bids too
        found = []
        for id in filter(bids.__contains__, won):
            value, currency = _money(bids[id], "LegalMonetaryTotal/PayableAmount")
            day = _moment(signed.get(id), "AwardDate") or _moment(signed.get(id), "IssueDate") or tender.published
            stated = {"source": self._source, "award_date": day, "award_value": value, "currency": currency}
            for bidder in _all(parties.get(_text(bids[id], "TenderingParty/ID")), "Tenderer/ID"):
                company = self._companies.get(bidder)
                named = {"supplier": self._wording(company, "PartyName/Name")}
                named["supplier_id"] = _text(company, "PartyLegalEntity/CompanyID")
                found.append(fields.award(stated | named, tender.id))
        return found

    def _lot(self, lot: Element) -> Lot:
        periods = (period for name in _DEADLINES for period in lot.findall(f"TenderingProcess/{name}"))
        return Lot(
            _text(lot, "ID"),
            self._wording(lot, "ProcurementProject/Name"),
            self._wording(lot, "ProcurementProject/Description"),
            _categories(lot.findall("ProcurementProject")),
            *_estimate(lot),
            deadline=_moment(next(periods, None), "EndDate", "EndTime", self._zone),
        )

    def _value(self, lots: tuple[Lot, ...]) -> Money:
        """The estimate; or, where the notice has none, what was awarded."""
        result = f"{_EXTENSION}/NoticeResult"
        return amounts.first_stated(
            _estimate(self._root),
            amounts.total([(lot.value, lot.currency) for lot in lots]),
            _money(self._root, f"{result}/TotalAmount", f"{result}/OverallMaximumFrameworkContractsAmount"),
        )

    def _status(self) -> Status | None:
        if _text(self._root, f"{_EXTENSION}/Changes/ChangeReason/ReasonCode") == "cancel":
            return "cancelled"
        outcomes = {_text(result, "TenderResultCode") for result in self._results}
        if self._root.tag != "ContractAwardNotice" or outcomes == {"open-nw"}:
            return None
        return "cancelled" if outcomes == {"clos-nw"} else "awarded"

    def _bids(self) -> int | None:
        """The most that any lot drew."""
        statistics = (one for result in self._results for one in result.findall("ReceivedSubmissionsStatistics"))
        counts = (_text(one, "StatisticsNumeric") for one in statistics if _text(one, "StatisticsCode") == "tenders")
        return cells.greatest_count(counts)

    def _regions(self, projects: list[Element], buyer: Element | None) -> tuple[str, ...]:
        addresses = [address for project in projects for address in project.findall("RealizedLocation/Address")]
        places = [_text(one, "CountrySubentityCode") or _text(one, "Country/IdentificationCode") for one in addresses]
        return tuple(
            dict.fromkeys(filter(None, places) if any(places) else _all(buyer, "PostalAddress/CountrySubentityCode"))
        )

    def _url(self) -> str:
        number = _text(self._root, f"{_EXTENSION}/Publication/NoticePublicationID").lstrip("0")
        return number and f"https://ted.europa.eu/en/notice/-/detail/{number}"

    def _documents(self) -> tuple[Document, ...]:
        path = "ProcurementProjectLot/TenderingTerms/CallForTendersDocumentReference/Attachment/ExternalReference/URI"
        return tuple(Document(url) for url in dict.fromkeys(_all(self._root, path)) if url.startswith("http"))

    def _wording(self, owner: Element | None, path: str) -> str:
        """In the notice's own language if it is there."""
        found = [] if owner is None else owner.findall(path)
        found.sort(key=lambda element: element.get("languageID") != self._language)
        return cells.text(found[0].text) if found else ""


def _all(owner: Element | None, path: str) -> list[str]:
    found = (cells.text(element.text) for element in (() if owner is None else owner.iterfind(path)))
    return [text for text in found if text and text != "unpublished"]


def _text(owner: Element | None, path: str) -> str:
    return next(iter(_all(owner, path)), "")


def _by_id(root: Element, path: str, id: str = "ID") -> dict[str, Element]:
    return {_text(element, id): element for element in root.iterfind(path)}


def _texts(project: Element, main_language: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for field, name in (("title", "Name"), ("description", "Description")):
        for element in project.iterfind(name):
            if written := cells.text(element.text):
                found.setdefault(cells.language(element.get("languageID") or main_language), {})[field] = written
    return found


def _categories(projects: list[Element]) -> tuple[Category, ...]:
    paths = [f"{kind}CommodityClassification/ItemClassificationCode" for kind in ("Main", "Additional")]
    found = (code for project in projects for path in paths for code in project.iterfind(path))
    return codes.distinct(Category(cells.text(code.text), code.get("listName") or "CPV") for code in found)


def _estimate(owner: Element) -> Money:
    total = "ProcurementProject/RequestedTenderTotal"
    return _money(owner, f"{total}/EstimatedOverallContractAmount", f"{total}/{_EXTENSION}/FrameworkMaximumAmount")


def _money(owner: Element, *paths: str) -> Money:
    for element in (element for path in paths for element in owner.iterfind(path)):
        value, _ = cells.parsed(element.tag, amounts.amount, element.text, lambda _: "point")
        if value is not None and value >= 0:  # -1 stands for an amount that is withheld
            return value, amounts.currency(element.get("currencyID"))
    return UNSTATED


def _moment(owner: Element | None, date: str, time: str = "", zone: tzinfo | None = None) -> Moment | None:
    """The date and the time each carry the offset."""
    day, clock = _text(owner, date), time and _text(owner, time)
    if day and clock:
        day = f"{day[:10]}T{clock}" + ("" if any(sign in clock for sign in "Z+-") else day[10:])
    return cells.parsed(date, dates.moment, day, None, zone)
