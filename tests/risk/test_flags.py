import json

import pytest

from tenderlens.risk.flags import Suppliers
from tenderlens.risk.ledger import Ledger
from tenderlens.tender import Award, Category, Tender
from tests.harness import Site
from tests.risk.histories import keep, on


def states(risk):
    return {flag.code: flag.state for flag in risk.red_flags}


@pytest.mark.parametrize(
    ("fields", "code", "state"),
    [
        ({"published": "2031-06-01", "deadline": "2031-06-15"}, "R003", "raised"),
        ({"published": "2031-06-01T18:00:00", "deadline": "2031-06-16"}, "R003", "clear"),
        ({"published": "2031-06-01T18:00:00Z", "deadline": "2031-06-16T18:00:00+01:00"}, "R003", "raised"),
        ({"published": "2031-06-01"}, "R003", "not_computable"),
        ({"method": "open"}, "R018", "not_computable"),
        ({"method": "Open Tender", "bids": 1}, "R018", "raised"),
        ({"method": "Licitación Menor", "bids": 1}, "R018", "raised"),
        ({"method": "RestrictedOJEU", "bids": 1}, "R018", "raised"),
        ({"method": "Open, single-stage", "bids": 1}, "R018", "raised"),
        ({"method": "SingleTenderActionNonOJEU", "bids": 1}, "R018", "clear"),
        ({"method": "NON_COMPETITIVE", "bids": 1}, "R018", "clear"),
        ({"method": "open", "bids": 0}, "R018", "clear"),
        ({"method": "Non-competitive", "bids": 1}, "R018", "clear"),
        ({"method": "Type 7", "bids": 1}, "R018", "not_computable"),
        ({"method": "open", "bids": 1, "status": "cancelled"}, "R018", "not_computable"),
        ({}, "R048", "not_computable"),
    ],
)
def test_a_flag_is_raised_clear_or_not_computable(trained, fields, code, state):
    assert states(trained.lens.risk.of({"title": "Roof"} | fields))[code] == state


@pytest.mark.parametrize(("classes", "state"), [(6, "raised"), (1, "clear")])
def test_a_supplier_of_everything_stands_out(site, classes, state):
    records = []
    for supplier, wins, spread in [("wide", 20, classes), ("new", 19, 9), *((name, 20, 1) for name in "abcd")]:
        for win in range(wins):
            category = Category(f"{30 + win % spread}000000", "CPV")
            records.append(Tender(id=f"{supplier}{win}", title="Goods", categories=(category,), published=on(win)))
            records.append(Award(tender_id=f"{supplier}{win}", supplier_id=supplier, supplier=f"{supplier} Ltd"))
    risk = keep(site, records)
    assert [states(risk.of(id))["R048"] for id in ("wide0", "a0", "new0")] == [state, "clear", "not_computable"]
    assert risk.of("wide0").red_flags[2].detail.startswith(f"wide Ltd has won in {classes} classes")


def cardinal(shared_data, name, site, folder, without=()):
    """Loads Cardinal's input, with the title that a tender must have, and returns what it expects."""
    path = shared_data / "formats" / "cardinal" / name
    releases = [json.loads(line) for line in path.with_name(f"{name}.jsonl").read_text().splitlines()]
    releases = [release for release in releases if release["ocid"] not in without]
    titled = [release | {"tender": release.get("tender", {}) | {"title": "Goods"}} for release in releases]
    (folder / "releases.jsonl").write_text("\n".join(map(json.dumps, titled)))
    site.lens.load(folder / "releases.jsonl")
    (expected,) = json.loads(path.with_name(f"{name}.expected").read_text()).values()
    return set(expected)


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("R003", {}),
        ("R003-threshold-10", {"default": 10}),
        ("R003-procurement_method_details-x-5-y-10", {"x": 5, "y": 10}),
        ("R003-procurement_methods-open+selective", {"default": 0, "open": 15, "selective": 15}),
        ("R018", {}),
    ],
)
def test_flags_agree_with_cardinal(shared_data, new_settings, tmp_path, name, days):
    site = Site(new_settings(semantic_model="none", submission_days=days))
    with site.lens as lens:
        expected = cardinal(shared_data, name, site, tmp_path)
        assert {one.id for one in lens.export() if states(lens.risk.of(one.id))[name[:4]] == "raised"} == expected


@pytest.mark.embedded
def test_heterogeneous_suppliers_agree_with_cardinal(shared_data, site, tmp_path):
    counted_here = ("pending award", "invalid award")  # the one difference, which docs/risk.md explains
    expected = cardinal(shared_data, "R048-minimum_contracting_processes-1", site, tmp_path, counted_here)
    suppliers = Suppliers(Ledger(site.lens.database).cases(), fewest_wins=1)
    assert set(filter(suppliers.stands_out, suppliers.classes)) == expected
