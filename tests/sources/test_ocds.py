import json
import tracemalloc
from itertools import permutations

import pytest

from tenderlens.procurement import Change, changes
from tenderlens.sources import json_files
from tenderlens.store.history import earlier_states
from tenderlens.tender import Category, Document, Lot, Translation
from tests.sources.stores import FIXTURES

PACKAGE = json.loads((FIXTURES / "ocds.json").read_text("utf-8"))
RELEASES = PACKAGE["releases"]
OCID = "ocds-fict-1"
WON = [("Span Ltd", "2031-05-01T00:00:00+00:00", 110000)]


def later(id="9", date="2031-06-01T00:00:00Z", **content):
    return {"ocid": OCID, "id": id, "date": date, "tag": ["tenderUpdate"], **content}


def load(kept, *releases, **options):
    return kept.load_text(json.dumps({"releases": releases}), "releases.json", **options)


def test_releases_make_one_tender(kept):
    assert kept.load(FIXTURES / "ocds.json").added == 1
    tender = kept[OCID]
    assert (tender.title, tender.buyer, tender.language) == ("Footbridge repairs", "Kestrel Town Council", "en")
    assert (tender.published, tender.deadline) == ("2031-03-01T09:00:00+00:00", "2031-04-15T12:00:00+01:00")
    assert (tender.value, tender.currency, tender.bids, tender.regions) == (120000, "GBP", 4, ("North",))
    assert tender.categories == (Category("45221113", "CPV", "Footbridges"),)
    assert tender.translations == (Translation("fr", "Réparation de la passerelle"),)
    assert tender.lots == (Lot("L1", "Decking", value=80000, currency="GBP"), Lot("L2", "Rails"))
    assert (tender.documents, kept.awards(OCID)) == ((Document("https://example.org/500", "Notice"),), WON)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(PACKAGE, indent=1),
        json.dumps(RELEASES),
        json.dumps([PACKAGE, PACKAGE]),
        "\n".join(map(json.dumps, RELEASES)),
        "\n".join(json.dumps({"releases": [release]}) for release in RELEASES),
        "\n".join(json.dumps(release, indent=1) for release in RELEASES),
        json.dumps({"records": [{"ocid": OCID, "releases": RELEASES}]}),
        json.dumps({"ocid": OCID, "releases": RELEASES}),
    ],
    ids=["package", "array", "packages", "lines", "package lines", "concatenated", "record package", "record"],
)
def test_every_packaging_gives_the_same_tender(kept, monkeypatch, content, streamed):
    kept.load(FIXTURES / "ocds.json")
    if streamed:
        monkeypatch.setattr(json_files, "HELD_WHOLE", 1200)
    other = kept.load_text(content, "other.json", source="other")
    assert (other.added, other.rejected) == (1, 0)
    first, second = kept.tenders()
    assert (changes(first, second), kept.awards(second.id)) == ([], WON)


def test_any_order_across_loads(kept):
    kept.load(FIXTURES / "ocds.json")
    for number, order in enumerate(permutations(RELEASES)):
        for release in order:
            load(kept, release, source=f"s{number}")
        id = f"s{number}:{OCID}"
        assert (changes(kept[OCID], kept[id]), kept[id].published, kept.awards(id)) == ([], kept[OCID].published, WON)


def test_loading_any_part_again_changes_nothing(kept):
    load(kept, *RELEASES)
    position = kept.reads.log()
    assert (load(kept, RELEASES[0]).unchanged, load(kept, *RELEASES).unchanged, kept.reads.log()) == (1, 1, position)


@pytest.mark.parametrize("value", [None, {"amount": None}])
def test_null_removes_and_silence_keeps(kept, value):
    load(kept, *RELEASES, later(tender={"value": value}))
    assert (kept[OCID].value, kept[OCID].title) == (None, "Footbridge repairs")


def test_a_tie_of_id_and_date_has_one_result(kept):
    one, other = later(tender={"title": "A"}), later(tender={"title": "B"})
    load(kept, one, other, source="x")
    load(kept, other, one, source="y")
    assert [tender.title for tender in kept.tenders()] == ["B", "B"]


def test_releases_are_ordered_by_instant_not_by_text(kept):
    early, late = "2031-06-01T10:00:00+09:00", "2031-06-01T02:00:00.5Z"
    load(kept, later("3", early, tender={"title": "A"}), later("2", "2031-06-01T02:00:00Z", tender={"title": "B"}))
    load(kept, later("1", late, tender={"title": "C"}))
    assert kept[OCID].title == "C"


def test_two_awards_with_one_id_are_both_kept(kept):
    awards = [{"id": "1", "suppliers": [{"name": name}]} for name in ("A", "B")]
    load(kept, RELEASES[0], later(awards=awards), later("10", awards=awards))
    assert [supplier for supplier, *_ in kept.awards(OCID)] == ["A", "B"]


def test_a_cancelled_award_goes(kept):
    load(kept, *RELEASES)
    load(kept, later(awards=[{"id": "A1", "status": "cancelled"}]))
    assert kept.awards(OCID) == []


def test_a_field_that_changes_its_type_takes_the_later_one(kept):
    load(kept, *RELEASES, later(awards={"id": "A2", "suppliers": {"name": "Arch Ltd"}}, contracts=None))
    assert kept.awards(OCID) == [("Arch Ltd", None, None)]


def test_bad_releases_are_reported_and_the_rest_load(kept):
    undated = later(tender={"title": "A", "tenderPeriod": {"endDate": "soon"}}) | {"ocid": "bad"}
    report = load(kept, *RELEASES, {"id": "1", "tag": ["tender"]}, undated, {"ocid": "r", "releases": [{"url": "x"}]})
    causes = ["the ocid is missing", "tenderPeriod.endDate 'soon' is not a date", "the record only links"]
    assert report.added == 1
    assert [(one.line, one.cause[: len(cause)]) for one, cause in zip(report.rejections, causes, strict=True)] == list(
        zip((4, 5, 6), causes, strict=True)
    )


def test_history_shows_the_deadline_moved(kept):
    load(kept, *RELEASES)
    [(first, amended)] = earlier_states(kept.database, list(kept.reads.procurements())).values()
    assert changes(first, amended) == [Change("deadline", "2031-04-01T12:00:00+01:00", "2031-04-15T12:00:00+01:00")]


def test_a_closing_time_without_a_zone_takes_the_publishers(kept):
    load(
        kept, later(tender={"title": "A", "tenderPeriod": {"endDate": "2031-07-01T12:00:00"}}), timezone="Europe/London"
    )
    assert kept[OCID].deadline == "2031-07-01T12:00:00+01:00"


def test_releases_at_opposite_ends_of_a_long_file_merge_in_level_memory(kept, monkeypatch):
    monkeypatch.setattr(json_files, "HELD_WHOLE", 10_000)
    peaks = []
    for count in (600, 2_400):
        between = (later(tender={"title": "T", "description": "x" * 2_000}) | {"ocid": f"n{n}"} for n in range(count))
        path = kept.folder / "long.json"
        path.write_text(json.dumps({"releases": [RELEASES[1], *between, RELEASES[0]]}))
        tracemalloc.start()
        kept.load(path, source=str(count))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (kept[OCID].title, kept[OCID].deadline) == ("Footbridge repairs", "2031-04-15T12:00:00+01:00")
    assert peaks[1] < 2 * peaks[0]
