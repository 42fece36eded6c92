"""The index's own analyzers give the terms that `analyzers` gives."""

import json
import random
from itertools import islice

import pytest

from tenderlens.analyzers import Analyzer, split
from tenderlens.indexer.engines.analysis import MOST_RULES, analysis
from tenderlens.settings import Settings

SYNONYMS = (("zorb", "air conditioning"), ("bill of quantities", "BoQ"), ("véhicule", "auto"), ("parking", "car park"))
TEXTS = {
    "en": "Raking of leaves; shelves and buildings. IT support, and it is for us in the U.S. R&D news: 12 mice, "
    "KT-2031 gullys, frobnicators, zorbs, Air-Conditionings, bills of quantities, car parks, parking, plan_b, Straße, "
    f"{'x' * 45}s",
    "fr": "Maîtrise d'œuvre des ÉCOLES et des ecoles, travaux d'égouts, véhicules; ils ont été livrés avant l'été",
    "es": "INSTALACIÓN de aires acondicionados, los cuales fueron adquiridos; luces, lápices y Años según el cartel",
    "el": "Προμήθεια ειδών pour les écoles, Йошкар, cleaners",
}


def analysed(servers, site, language, text):
    body = {"field": f"text.{language}", "text": text}
    return [token["token"] for token in servers.cluster("POST", f"/{site.settings.namespace}/_analyze", body)["tokens"]]


def test_leaves_is_leaf_before_any_tender_has_it(servers, new_site):
    site = new_site().add("Catering")
    assert analysed(servers, site, "en", "the leaves")[0] == "leaf"


def test_the_same_terms_in_every_language(servers, new_site):
    site = new_site(synonyms=SYNONYMS, stop_words={"en": ("Support",)})
    site.add(*({"title": text, "language": language} for language, text in TEXTS.items()))
    analyzer = site.lens.snapshot().analyzer
    for language, text in TEXTS.items():
        found = analysed(servers, site, language if language in analyzer.languages else "other", text)
        assert sorted(found) == sorted(analyzer.searchable(split(text), language).split()), language


@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_the_same_terms_for_words_from_all_over_the_dictionary(servers, new_site, language):
    site, pick = new_site(), random.Random(0)
    analyzer = Analyzer(site.settings)
    forms = list(islice(analyzer.language(language).dictionary.forms(), 0, None, 50))
    words = [pick.choice([str.lower, str.upper, "{}s".format])(form) for form in pick.sample(forms, 2_000)]
    texts = [" ".join(words[first : first + 20]) for first in range(0, len(words), 20)]
    site.add(*({"title": text, "language": language} for text in texts))
    assert analysed(servers, site, language, " ".join(words)) == analyzer.searchable(words, language).split()


def test_another_program_can_search_the_alias(servers, new_site):
    site = new_site().add("Raking of leaves", "Leaf collection", "Catering")
    found = servers.cluster("POST", f"/{site.settings.namespace}/_search", {"query": {"match": {"text.en": "leaves"}}})
    assert {hit["_source"]["id"] for hit in found["hits"]["hits"]} == {"1", "2"}


def test_settings_stay_small_however_many_words_there_are(tmp_path):
    analyzer = Analyzer(Settings(home=tmp_path))
    words = list(islice(analyzer.language("es").dictionary.forms(), 2 * MOST_RULES))
    assert 500_000 < len(json.dumps(analysis(analyzer, {"es": words}))) < 2_000_000
