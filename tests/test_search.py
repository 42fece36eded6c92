import unicodedata
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import Site, ids

OTHERS = ["Catering for schools", "Supply of laptops", "Legal advice", "Minibus hire", "Dental chairs"]


@pytest.mark.parametrize("q", ["leaf", "leaves", "LEAVES"])
def test_lemmas_find_each_other(site, q):
    assert set(site.add("Raking of leaves", "Leaf collection", *OTHERS).search(q)) == {"1", "2"}


def test_accents_case_and_ligatures_fold_also_after_a_restart(site):
    site.add("Maîtrise d'œuvre, école", "Instalación de aires acondicionados", *OTHERS[1:])
    for opened in (site, Site(site.settings)):
        for q in ("maitrise oeuvre", "ÉCOLES", "ECOLES", unicodedata.normalize("NFD", "école"), '"maitrise d\'oeuvre"'):
            assert opened.search(q)[:1] == ["1"], q
        assert opened.search("INSTALACIONES aire")[:1] == ["2"]


def test_references(site):
    references = ["KT-2031-0417", "KT-2031-0418", "ZP-2031-0009", "KT-20310"]
    site.add(*({"title": title, "reference": reference} for title, reference in zip(OTHERS, references, strict=False)))
    assert site.search("KT-2031-0417") == site.search("kt 2031 0417") == site.search("KT/2031/0417") == ["1"]
    assert set(site.search("kt-2031")) == {"1", "2"}
    assert site.search("KT-2031-9999") == []


def test_an_id_is_found_and_ranks_above_those_that_cite_it(site):
    site.add({"title": "Follows on from CN4411", "id": "a"}, {"title": "Catering", "id": "CN4411"})
    assert site.search("cn4411") == ["CN4411", "a"]


def test_words_are_corrected_and_numbers_never(site):
    site.add("Resurfacing of route 4827", "Resurfacing of route 4821", *OTHERS)
    page = site.get("/search", q="resurfacng 4821")
    assert ids(page)[0] == "2"
    assert page["corrected"] == "resurfacing 4821"
    assert "<mark>Resurfacing</mark>" in page["results"][0]["snippet"]
    assert site.search("4822") == []


@pytest.mark.parametrize("q", ["cateirng", "acterign", "katering", "atering", "caterring"])
def test_kinds_of_slip(site, q):
    expected = [] if q == "acterign" else ["1"]  # a slip in the first letter is only forgiven alone
    assert site.add(*OTHERS).search(q)[:1] == expected


def test_a_real_word_is_not_corrected_to_another(site):
    assert "corrected" not in site.add("Winter coats", *OTHERS).get("/search", q="boats")


def test_quotes_mean_these_words(site):
    site.add(
        "Parking services",
        "Park service vehicles",
        "Services for parking",
        {"title": "Parking", "description": "Services"},
    )
    assert site.search('"parking services"') == site.search("“Parking Services”") == ["1"]


def test_minus_excludes_from_related_hits_too(site):
    site.add("Office cleaning", "Window cleaning", "Cleaning of windows and gutters", "Janitorial work on windows")
    assert site.search("cleaning -window") == ["1"]
    assert "2" not in site.search('cleaning -"window cleaning"')
    assert site.search("-window") == ["1"]
    assert site.search("window-cleaning")[0] == "2"


@pytest.mark.parametrize("q", ["IT", "IT support", "it support", "I.T. support"])
def test_acronyms_survive(site, q):
    site.add({"title": "Housing support", "description": "It is support. It helps."}, "IT support", *OTHERS)
    assert site.search(q)[0] == "2"


def test_a_notice_with_every_word_comes_first(site):
    filler = " ".join(f"clause{number} applies" for number in range(400))
    bridges = ({"title": f"Bridge {number}", "buyer": f"Buyer {number}"} for number in range(60))
    site.add(
        {"title": "Annual programme", "description": f"{filler} bridge {filler} inspection"}, *bridges, *OTHERS * 20
    )
    assert site.search("bridge inspection")[0] == "1"


@pytest.mark.parametrize(
    ("q", "title"),
    [
        ("supply / fit", "Supply and fit doors"),
        ("BUILT IN OVENS", "Built-in ovens"),
        ('lot 2: pipes (12"', 'Lot 2: pipes (12")'),
        ("children's [meals", "Children's meals"),
        ("title:ovens OR NOT *", "Title ovens"),
        ("to be or not", "To be or not to be"),
        ("thé", "Thé et café"),
    ],
)
def test_syntax_is_searched_as_text(site, q, title):
    assert site.add(title, "Legal advice").search(q)[:1] == ["1"]


@given(st.text(max_size=80) | st.text(' "-“:*()\\/roof é1\0', max_size=30))
def test_any_query_is_answered(example, q):
    for hit in example.get("/search", q=q)["results"]:
        assert "<" not in hit["snippet"].replace("<mark>", "").replace("</mark>", "")
    example.get("/suggest", q=q)


def test_meaning_finds_what_keywords_miss_but_nonsense_finds_nothing(site):
    site.add("Office cleaning", *OTHERS)
    assert site.search("vrblk qqzont") == []
    assert [(hit["id"], hit["reasons"]) for hit in site.get("/search", q="janitor")["results"]] == [
        ("1", ["close in meaning"])
    ]


def test_a_bilingual_notice_is_one_hit_in_the_readers_language(site):
    french = {"language": "fr", "title": "Déneigement"}
    site.add({"title": "Snow removal", "language": "en", "translations": [french]}, *OTHERS)
    assert site.search("déneigement") == site.search("snow removal") == ["1"]
    for header, title in [
        ("fr-CA,en;q=0.5", "Déneigement"),
        ("de,en;q=0.9,fr;q=0.1", "Snow removal"),
        ("", "Snow removal"),
    ]:
        assert site.get("/search", {"Accept-Language": header}, q="snow")["results"][0]["title"] == title
        assert site.get("/tenders/1", {"Accept-Language": header})["title"] == title


@pytest.mark.parametrize("count", [35, 260])
@pytest.mark.parametrize("sort", ["relevance", "-published", "value"])
def test_equal_scores_page_without_overlap_on_every_worker(site, count, sort):
    site.add(*({"title": "Paint", "buyer": f"Buyer {number}"} for number in range(count)))
    found = [hit["id"] for hit in site.pages("/search", q="paint", sort=sort)]
    assert sorted(found, key=int) == [str(number + 1) for number in range(count)]
    assert [hit["id"] for hit in Site(site.settings).pages("/search", q="paint", sort=sort, limit=100)] == found


def test_scores_never_rise_down_a_long_list(example):
    scores = [hit["score"] for hit in example.pages("/search", q="fictional", limit=100, fold="false")]
    assert len(scores) > 200
    assert scores == sorted(scores, reverse=True)


def test_sharing_one_word_counts_only_where_meaning_does_not_fill_the_page(site):
    def reasons():
        return {hit["id"]: hit["reasons"] for hit in site.get("/search", q="bridge inspection", limit=50)["results"]}

    site.add("Bridge inspection", "Dental bridge, crown and denture laboratory", "School meals", "Office paper")
    assert reasons()["2"] == ["has some of your words"]
    kinds = product(["Viaduct", "Overpass", "Culvert", "Footbridge"], ["inspection", "survey", "assessment"])
    site.add(*map(" ".join, kinds), *(f"Catering for ward {letter * 3}" for letter in "abcdefghijkl")).lens.reindex()
    found = reasons()
    assert len(found) >= 10
    assert {reason for (reason,) in found.values()} == {"has all your words", "close in meaning"}


def test_a_word_is_found_though_it_runs_into_a_number(site):
    site.add("FY31TOTEMS installation", "Lot 2: 20bedded ward", *OTHERS)
    for q, id in [("totem", "1"), ("bedded ward", "2"), ("fy31totems", "1")]:
        first = site.get("/search", q=q)["results"][0]
        assert (first["id"], first["reasons"][0] in ("has all your words", "has the exact words")) == (id, True)


def test_snippets_show_the_match_and_escape_the_rest(site):
    description = "<p>Preamble here.</p>" * 30 + "<p>Pipes under 5 &lt; x &amp; <b>roofs</b> <insert date></p>"
    site.add(
        {"title": "Works <img src=x onerror=alert(1)>", "description": description}, "A <b onclick=x>roof</b> & <wall>"
    )
    snippets = {hit["id"]: hit["snippet"] for hit in site.get("/search", q="roof")["results"]}
    assert snippets["1"].startswith("… ")
    assert "5 &lt; x &amp; <mark>roofs</mark>" in snippets["1"]
    assert snippets["2"].startswith("A <mark>roof</mark> &amp;")


def test_synonyms_apply_both_ways_and_to_phrases(new_settings):
    site = Site(new_settings(synonyms=(("zorb", "air conditioning"),), semantic_model="none"))
    site.add("Zorbs for the library", "Air conditioning repairs", "Air quality", "Conditioning of soil")
    assert set(site.search("zorb")) == set(site.search("air conditioning")[:2]) == {"1", "2"}
    assert site.similar("1")[0] == "2"


def test_more_languages_are_a_setting(new_settings):
    site = Site(new_settings(languages=("en", "de"), stop_words={"de": ("der", "von")}, semantic_model="none"))
    site.add("Sanierung der Häuser von Musterdorf", "Lieferung von Papier")
    assert site.search("Haus") == site.search("von haus") == ["1"]
    assert site.search(language="de") != []


def test_versions_and_twins_take_one_place_and_can_be_listed(site):
    notice = {"buyer": "Alderwick", "reference": "A-17", "title": "Road salt storage barn", "description": "A barn."}
    site.add(
        notice | {"published": "2020-01-01", "value": 1},
        notice | {"published": "2020-02-01", "value": 2, "description": ""},
        *({"title": f"Road salt, depot {number}", "buyer": "Alderwick"} for number in range(50)),
        {"id": "other", "title": "Road salt, depot 1", "buyer": "Brackenmoor"},
    )
    page = site.get("/search", q="road salt")
    assert (page["total"], page["next"]) == (3, None)
    assert sorted(hit["folded"] for hit in page["results"]) == [0, 1, 49]
    assert site.search("barn")[0] == "2"
    assert site.search("barn", as_of="2020-01-15")[0] == "1"
    assert site.search("salt depot 37")[0] == "40"
    assert set(site.search(same_as="2")) == {"1", "2"}
    assert site.get("/search", same_as="7")["total"] == 50
    assert site.get("/search", q="salt", fold="false")["total"] == 53


def test_twins_may_differ_in_small_words_but_not_in_their_subject(site):
    work = "Plough the runway, aprons, taxiways, hangars, gates, ramps and perimeter tracks of the airfield. "
    descriptions = [work * 2, f"{work * 2} Thanks.", "Shovel the steps of the library."]
    site.add(*({"title": "Snow removal", "buyer": "Alderwick", "description": text} for text in descriptions))
    assert set(site.search(same_as="1")) == {"1", "2"}


def test_completions(example):
    def completions(q, **filters):
        return ids(example.get("/suggest", q=q, **filters))

    assert {"roof", "roof repairs"} <= set(completions("roo"))
    assert completions("flat roof re")[0] == "flat roof replacement"
    assert completions("DENEIG")[0] == "déneigement"
    assert "déneigement des routes" in completions("déneigement")
    assert completions("maintenence")[0] == "maintenance"
    assert completions("roo", language="fr") == completions("") == []
