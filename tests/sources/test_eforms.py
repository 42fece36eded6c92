import pytest

from tenderlens.errors import SourceError
from tenderlens.procurement import Change, changes
from tenderlens.tender import Translation
from tests.sources.stores import FIXTURES

NOTICE = (FIXTURES / "eforms-notice.xml").read_text("utf-8")


def change_notice(reason):
    block = (
        "<efac:Changes><efbc:ChangedNoticeIdentifier>notice-1-01</efbc:ChangedNoticeIdentifier>"
        f"<efac:ChangeReason><cbc:ReasonCode>{reason}</cbc:ReasonCode></efac:ChangeReason></efac:Changes>"
    )
    return NOTICE.replace(">notice-1<", ">notice-3<").replace("<efac:Organizations>", block + "<efac:Organizations>")


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_a_contract_notice_with_lots_and_languages(kept, encoding):
    kept.load_text(NOTICE.replace("UTF-8", encoding).encode(encoding), "notice.xml")
    tender = kept["notice-1"]
    assert (tender.title, tender.language, tender.buyer) == ("Entretien des parcs", "fr", "Commune de Valfictif")
    assert tender.translations == (Translation("en", "Upkeep of the parks"),)
    assert [(lot.title, lot.value) for lot in tender.lots] == [("Tonte", 60000), ("Élagage", 40000)]
    assert (tender.value, tender.currency, tender.deadline) == (100000, "EUR", "2031-04-17T12:00:00+02:00")
    assert (tender.categories[0].code, tender.regions) == ("77310000", ("FRD22",))


def test_three_lot_results_for_one_contract_are_one_award_and_the_loser_has_none(kept):
    kept.load(FIXTURES / "eforms-award.xml")
    kept.load(FIXTURES / "eforms-notice.xml")
    assert kept.awards("notice-2") == [("Jardins Fictifs", "2031-05-20", 90000)]
    [procurement] = kept.reads.procurements()
    latest = procurement.versions()[-1].tender
    assert (latest.status, latest.bids, len(latest.lots)) == ("awarded", 2, 2)


def test_a_change_notice_follows_its_original_even_if_loaded_first(kept):
    kept.load_text(change_notice("update-add").replace("2031-04-17", "2031-04-24"), "change.xml")
    kept.load(FIXTURES / "eforms-notice.xml")
    [procurement] = kept.reads.procurements()
    moved = Change("deadline", "2031-04-17T12:00:00+02:00", "2031-04-24T12:00:00+02:00")
    assert moved in changes(*(version.tender for version in procurement.versions()))


def test_a_change_notice_can_cancel(kept):
    kept.load_text(change_notice("cancel"), "change.xml")
    assert kept["notice-3"].status == "cancelled"


def test_unrelated_notices_that_share_a_folder_id_stay_apart(kept):
    other = NOTICE.replace("notice-1", "other").replace("Commune de Valfictif", "Hôpital Imaginaire")
    kept.load_text(other.replace("Entretien des parcs", "Seringues"), "other.xml")
    kept.load(FIXTURES / "eforms-notice.xml")
    assert len(list(kept.reads.procurements())) == 2


def test_entities_are_not_resolved_and_nothing_is_fetched(kept, replay, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    doctype = (
        f'<!DOCTYPE ContractNotice SYSTEM "{replay.url}/dtd" '
        f'[<!ENTITY a SYSTEM "{secret.as_uri()}"><!ENTITY b SYSTEM "{replay.url}/entity">]>'
    )
    with pytest.raises(SourceError, match="DOCTYPE"):
        kept.load_text(NOTICE.replace("<!-- Fictional. -->", doctype).replace("Tonte", "&a;&b;"), "notice.xml")
    assert replay.asked == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<TED_EXPORT/>", "older TED format"),
        ("<BusinessRegistrationInformationNotice/>", "business registration, which is no tender"),
        ("<rss/>", "<rss>, not an eForms notice"),
        (NOTICE[:-40], "cut short"),
    ],
    ids=["TED", "registration", "other", "cut"],
)
def test_other_xml_is_named(kept, content, message):
    with pytest.raises(SourceError, match=message):
        kept.load_text(content, "notice.xml")
