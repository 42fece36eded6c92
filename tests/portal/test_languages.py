import re

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.frontend import parse_mapping_cfg
from babel.messages.pofile import read_po

from tenderlens.portal.languages import CATALOGUES
from tenderlens.portal.phrases import Phrases
from tests.portal.reading import link, read, text


@pytest.fixture(scope="module")
def messages():
    with (CATALOGUES / "babel.cfg").open() as mapping:
        return {found[2] for found in extract_from_dir(CATALOGUES.parent, *parse_mapping_cfg(mapping))}


@pytest.mark.parametrize("language", ["fr", "es"])
def test_every_message_is_translated_with_its_placeholders(messages, language):
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        catalogue = [message for message in read_po(file) if message.id]
    assert {message.id for message in catalogue} == messages
    for message in catalogue:
        pairs = zip(message.id, message.string, strict=True) if message.pluralizable else [(message.id, message.string)]
        for source, translated in pairs:
            assert translated and not message.fuzzy, source
            assert sorted(re.findall(r"%\(\w+\)s|%.?", source)) == sorted(re.findall(r"%\(\w+\)s|%.?", translated))


def test_the_browsers_language_serves_until_another_is_chosen(visitor):
    french = {"Accept-Language": "de, fr-CA;q=0.8"}
    page = read(visitor, "/?q=roof&page=2", headers=french)
    assert page.get("lang") == "fr"
    assert "modèle de langage" in text(page)
    assert link(page, "Español") == "/?q=roof&page=2&lang=es"
    read(visitor, link(page, "Español"), headers=french)
    assert read(visitor, "/status", headers=french).get("lang") == "es"
    assert read(visitor, "/?lang=../xx").get("lang") == "es"


def test_reasons_amounts_and_dates_are_in_the_readers_language(site):
    site.add(*({"title": "Lift maintenance", "value": 171000, "currency": "GBP", "buyer": one} for one in "AB"), "Food")
    site.add({"title": "Lift repair", "deadline": "2099-08-17"})
    said = text(read(site, "/tenders/1", lang="fr"))
    assert all(part in said for part in ("171 000 GBP", "En commun : ", "Clôture le 17 août 2099"))


@pytest.mark.parametrize("language", ["fr", "es"])
def test_what_the_service_says_is_translated(staffed, language):
    """Fails when the service's wording moves on and the portal's list of phrases does not."""
    lens, phrases = staffed.lens, Phrases(language)
    interests = {
        "supplier": "S-SLATE",
        "description": "We grit roads",
        "keywords": ["lift"],
        "categories": ["72000000"],
    }
    secret = lens.profiles.create(interests).secret
    lens.profiles.react(secret, "T-375", "save")
    lists = [lens.similar("T-375"), lens.search("roof snow"), lens.suppliers.invite("T-375")]
    lists += [lens.profiles.feed(secret, status="all", limit=100), lens.profiles.feed(secret, ranker="propensity")]
    said = {reason for found in lists for hit in found.results for reason in hit.reasons}
    for risk in (lens.risk.of(f"T-{number}") for number in range(5, 400, 20)):
        said |= {*(one.text for one in risk.factors), *(flag.detail for flag in risk.red_flags), *risk.warnings}
    said |= {text for chart in lens.risk.models.charts() for text in (chart.title, chart.caption)} - {"Calibration"}
    english = re.compile(r"\b(?:the|of|to|is|you|your|earlier|same|won|than|with)\b")
    translated = {text: re.sub("«.*»", "", phrases.sentences(text)) for text in said}
    assert {text for text in said if translated[text] == text or english.search(translated[text])} == set()


def test_figures_in_a_phrase_take_the_readers_punctuation_and_names_stay():
    said = "Region (short): 1,847 of 1,851 earlier tenders drew a complaint, 12 upheld so far"
    assert Phrases("en").translate(said) == said
    assert Phrases("es").translate(said) == (
        "Región (short): 1.847 de 1.851 licitaciones anteriores recibieron una impugnación, 12 con lugar hasta ahora"
    )
