import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.portal import prose
from tests.portal.reading import link, listed, read, text


@pytest.mark.parametrize("id", ["a/../b", "/lead", "what?#%41", "é 1", "a/similar"])
def test_any_id_has_a_page(site, id):
    site.add({"id": id, "title": "Catering"})
    (address,) = read(site, "/").xpath("//a[@data-tender]/@href")
    assert address.count("/") == 2
    assert text(read(site, address).find(".//h1")) == "Catering"


def test_amendments_say_what_changed(site):
    notice = {"title": "Lift maintenance", "buyer": "Alderwick", "reference": "L-1"}
    site.add(
        notice | {"published": "2031-05-01", "deadline": "2031-06-01"},
        notice | {"published": "2031-05-10", "deadline": "2031-06-12T18:00-07:00"},
    )
    latest = read(site, link(read(site, "/tenders/1"), "Read the latest version"))
    assert "Deadline 1 Jun 2031 → 12 Jun 2031, 18:00 UTC−07:00" in text(latest)


def test_similar_tenders_say_why_and_when_they_are_filed_elsewhere(site):
    codes = ["50750000", "50700000", "79000000"]
    site.add(
        *({"title": "Lift maintenance", "buyer": code, "category": code, "category_scheme": "CPV"} for code in codes),
        "Catering",
    )
    hits = {listed(hit)[place]: text(hit) for place, hit in enumerate(read(site, "/tenders/1").find_class("hit"))}
    assert "Shares" in hits["2"]
    assert [id for id, said in hits.items() if "From another category" in said] == ["3"]


def test_markup_shows_as_text_and_only_web_addresses_are_links(site):
    site.add(
        {
            "title": "Pipes <b>of</b> <50 mm",
            "buyer": "<i>Alderwick</i>",
            "description": "Fill in <insert date>. See javascript:void(0) and https://tenders.example/a?b=1&c=2",
            "url": "javascript:void(0)",
            "documents": [{"url": " JavaScript:void(0)", "title": "Plan"}, {"url": "https://tenders.example/plan"}],
            "note": "<u>kept</u>",
        }
    )
    for address in ("/tenders/1", "/?q=pipes", "/widgets/search?q=pipes"):
        page = read(site, address)
        assert "Pipes <b>of</b> <50 mm" in text(page)
        assert "<i>Alderwick</i>" in text(page)
        assert not page.xpath("//b | //i | //u")
        assert all(href.startswith(("/", "#", "https://tenders.example/")) for href in page.xpath("//a/@href"))
    page = read(site, "/tenders/1")
    assert "<insert date>" in text(page)
    assert "https://tenders.example/a?b=1&c=2" in page.xpath("//a/@href")


@given(st.lists(st.sampled_from(["Bidders must reply. ", "No. 4 ", "\n\n", "\n", "word " * 60]), max_size=80))
def test_breaking_and_folding_a_text_loses_no_word(pieces):
    opening, rest = prose.folded(prose.paragraphs("".join(pieces)))
    assert " ".join(opening + rest).split() == "".join(pieces).split()


def test_a_wall_of_text_is_broken_between_sentences():
    parts = prose.paragraphs("The contractor shall mow St. Mary's lawns. " * 60)
    assert len(parts) > 4
    assert all(part.endswith("lawns.") for part in parts)
