import pytest

from tenderlens.sources import columns, headings
from tenderlens.sources.layout import layouts
from tenderlens.sources.options import ReadOptions
from tenderlens.store.labels import Labels
from tenderlens.tender import Category, Translation
from tests.sources.stores import FIXTURES


@pytest.mark.parametrize("layout", layouts(), ids=lambda layout: layout.name)
def test_a_layout_is_known_by_its_signature_and_names_real_fields(layout):
    assert columns.recognise(layout.signature, ReadOptions()).layout == layout
    headings.check_fields(layout.columns)


def test_canadabuys(kept):
    kept.load(FIXTURES / "canadabuys.csv")
    snow, buoys, _ = kept.tenders()
    assert (snow.source, snow.title, snow.description) == (
        "canadabuys",
        "Snow removal & sanding",
        "Clearing of the station's yard.",
    )
    assert snow.translations == (Translation("fr", "Déneigement et sablage", "Déblaiement de la cour."),)
    assert snow.categories[1] == Category("47131500", "UNSPSC", "Sand, salt and grit")
    assert (snow.regions, len(snow.documents)) == (("Quebec (except NCR)", "Yukon"), 2)
    assert (snow.deadline, buoys.deadline) == ("2031-02-03T14:00:00-05:00", "2031-07-07T14:00:00-04:00")
    assert (buoys.title, buoys.language, buoys.categories) == (
        "Bouées de chenal",
        "fr",
        (Category("N2050", "GSIN", "Buoys"),),
    )


def test_buyandsell_joins_a_row_for_each_language(kept):
    assert kept.load(FIXTURES / "buyandsell.csv").added == 2
    coats = kept["PW-31-1"]
    assert (coats.title, coats.translations[0].title) == ("Winter coats", "Manteaux d'hiver")
    assert coats.categories[1] == Category("N8415", "GSIN", "Clothing, Special Purpose")
    assert (coats.deadline, kept["PW-31-2"].status) == ("2031-02-03T14:00:00-06:00", "closed")


def test_sam_csv(kept):
    assert kept.load(FIXTURES / "sam-gov.csv").awards == 1
    roof, signs = kept.tenders()
    assert (roof.description, roof.status, roof.deadline) == (
        "The ranger’s roof – cedar.",
        "open",
        "2031-05-08T15:00:00-04:00",
    )
    assert (signs.status, kept.awards("s2")) == ("awarded", [("Fictional Signs LLC", "2031-04-21", 34000)])


def test_sam_json(kept):
    kept.load(FIXTURES / "sam-gov.json")
    canoes = kept["j1"]
    assert (canoes.buyer, canoes.description, canoes.regions) == ("U.S. FICTIONAL RIVERS AGENCY", "", ("CO",))
    assert (canoes.categories[0].code, kept.awards("j2")) == ("336612", [("Fictional Oars Inc", "2031-02-01", 430)])


def test_contracts_finder(kept):
    kept.load(FIXTURES / "contracts-finder.csv")
    advice, paint = kept.tenders()
    assert (advice.id, advice.reference, advice.value, paint.value) == ("001-20310929", "001", 90000, 8000)
    assert (advice.deadline, paint.deadline) == ("2031-06-01T12:00:00+01:00", "2031-11-03")
    assert kept.awards(advice.id) == [("Quill & Co", "2031-09-02", 90000), ("Inkwell LLP", "2031-09-02", 90000)]


def test_a_layout_that_a_spreadsheet_has_respelt(kept):
    content = (FIXTURES / "contracts-finder.csv").read_text("utf-8")
    kept.load_text(content.replace("01/06/2031", "6/1/2031").replace("03/11/2031", "11/23/2031"))
    assert kept.tenders()[0].deadline == "2031-06-01T12:00:00+01:00"


def test_code_lists(kept):
    kept.load_text("code,en,fr\n3000000-1,Farm products,Produits agricoles\n45000000,Works,\n", "cpv.csv")
    report = kept.load_text("code,title\n11,Farming\n", "list.csv", codes="naics")
    assert (report.labels, kept.tenders()) == (1, [])
    assert Labels(kept.database).of(["03000000", "45000000", "11", "99"], ["fr"]) == {
        "03000000": {"CPV": "Produits agricoles"},
        "45000000": {"CPV": "Works"},
        "11": {"NAICS": "Farming"},
    }
