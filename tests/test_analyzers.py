import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.analyzers import Analyzer, clean, fold, split
from tenderlens.errors import InvalidInputError
from tenderlens.settings import Settings

analyzer = Analyzer(Settings())


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("en", "The raking of leaves and shelves", "rake leaf shelf"),
        ("en", "R&D in the U.S. for IT, if it fits", "rd us it fit"),
        ("en", "Dumpsters, lot KT-2031/b", "dumpster lot kt 2031 b"),
        ("fr", "Les TRAVAUX d’ECOLES et d'écoles", "travail ecole ecole"),
        ("es", "Luces y aires de los HOSPITALES", "luz aire hospital"),
        ("pl", "Łódź leaves", "lodz leaves"),
    ],
)
def test_terms(language, text, terms):
    assert analyzer.terms(split(clean(text)), language) == terms.split()


def test_an_ambiguous_form_keeps_both_readings():
    assert analyzer.searchable(["leaves"], "en").split() == ["leaf", "leave"]


@pytest.mark.parametrize(
    ("text", "language"),
    [("Supply of office chairs", "en"), ("DENEIGEMENT DES ROUTES", "fr"), ("Compra de sillas", "es"), ("4821", "en")],
)
def test_detection(text, language):
    assert analyzer.detect(text) == language


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<p>Roof</p><p>repairs<script>alert(1)</script></p>", "Roof repairs"),
        ("caf&eacute; R&copy soft\u00adware", "café R copy software"),
        ("pipes <50 mm and <insert size>", "pipes 50 mm and insert size"),
    ],
)
def test_cleaning(text, words):
    assert split(clean(text)) == words.split()


def test_an_unknown_language_is_named():
    with pytest.raises(InvalidInputError, match="'xx'"):
        Analyzer(Settings(languages=("xx",))).terms(["word"], "xx")


@given(st.text(st.characters(codec="utf-8", exclude_characters=".&")))
def test_the_quick_split_is_the_plain_one(text):
    assert split(text) == re.findall(r"[^\W_]+", text)


@given(st.text("abceinosuéèêçñœÉŒ ", max_size=30), st.sampled_from(["fr", "es"]))
def test_terms_ignore_case_accents_and_composition(text, language):
    spellings = text, text.upper(), fold(text), unicodedata.normalize("NFD", text)
    assert len({tuple(analyzer.terms(split(clean(one)), language)) for one in spellings}) == 1
