"""Loading as a user meets it: from Python, the command line and a running server."""

import json
import queue
from datetime import datetime, timedelta

import msgspec
import pytest
from click.testing import CliRunner

from tenderlens import store
from tenderlens.cli import tenderlens
from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.procurement import Change
from tenderlens.service import Tenderlens
from tenderlens.service.loading import Loader, keep_loaded
from tenderlens.settings import Settings
from tenderlens.sources import ReadOptions
from tests.harness import environment, eventually, serving
from tests.sources.replay import Reply, page
from tests.sources.stores import FIXTURES

OPEN_LIST = (FIXTURES / "canadabuys.csv").read_bytes()
AMENDED_LIST = OPEN_LIST[: OPEN_LIST.index(b"Foghorn")].replace(
    b"2031-02-03T14:00:00,", b"2031-02-10T14:00:00,2031-01-20"
)
NOW = datetime.fromisoformat("2031-07-01T12:00:00Z")


@pytest.fixture
def lens(new_settings):
    with Tenderlens(new_settings(semantic_model="none")) as opened:
        yield opened


@pytest.fixture
def run(lens):
    def invoke(*arguments, home=lens.settings.home):
        words = [*map(str, arguments), "--home", str(home)]
        settings = lens.settings if home == lens.settings.home else Settings(home=home, semantic_model="none")
        return CliRunner().invoke(tenderlens, words, env=environment(settings))

    return invoke


def loader(kept, **settings):
    return Loader(Settings(home=kept.folder / "home", **settings), kept.database)


def test_load_shows_its_mapping_and_what_it_rejected(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("No,Why,Closes\n1,Leaking roof,03/04/2031 12:00\n2,Gate,soon\n")
    options = ["--map", "id=No", "--map", "title=Why", "--dates", "day-first", "--timezone", "Europe/Paris"]
    result = run("load", path, *options, "--format", "json")
    assert (json.loads(result.stdout)["added"], result.exit_code) == (1, 0)
    assert "deadline=Closes, id=No, title=Why" in result.stderr
    assert "line 3: Closes 'soon' is not a date" in result.stderr
    assert json.loads(run("export").stdout)[0]["deadline"] == "2031-04-03T12:00:00+02:00"
    assert json.loads(run("rejected", "--format", "json").stdout)[0]["content"] == "2 | Gate | soon"


def test_a_load_in_which_no_row_can_be_read_fails(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("title,value\nRoof,lots\n")
    assert "No row could be read" in str(run("load", path).exception)


def test_files_are_stored_together_or_not_at_all(kept, tmp_path):
    (broken := tmp_path / "broken.json").write_text('[{"title": "Ro')
    with pytest.raises(SourceError):
        loader(kept).load([str(FIXTURES / "tenders.csv"), str(broken)], ReadOptions())
    assert not kept.tenders()


@pytest.mark.parametrize("options", [{"queries": ("SELECT 1",)}, {"since": NOW}])
def test_an_option_that_applies_to_no_source_is_refused(kept, options):
    with pytest.raises(InvalidInputError, match=r"--query|--since"):
        loader(kept).load([str(FIXTURES / "tenders.csv")], ReadOptions(**options))


@pytest.mark.parametrize("format_", ["json", "csv"])
def test_an_export_loads_back_whole(lens, run, tmp_path, format_):
    awkward = {"id": "-1", "title": "=SUM(A1)", "regions": ["Isle, North", "South"], "value": 1.234}
    lens.upsert([awkward | {"categories": [{"code": "Roads; bridges"}], "extra": {"a": {"b": 1.5}}}])
    lens.load(FIXTURES)
    lens.load(FIXTURES / "sam-gov.csv", source="copy")
    (path := tmp_path / f"export.{format_}").write_bytes(run("export", "--format", format_).stdout_bytes)
    assert run("load", path, home=tmp_path / "copy").exit_code == 0
    before, after = json.loads(run("export").stdout), json.loads(run("export", home=tmp_path / "copy").stdout)
    for tender in (*before, *after):
        del tender["versions"], tender["keywords"], tender["topics"]
    assert after == before
    assert lens.load(path).added == 0


def test_a_tender_shows_what_each_version_changed(lens):
    lens.load(FIXTURES / "ocds.json")
    _, extended, awarded = lens.tender("ocds-fict-1").versions
    assert (extended.published, awarded.notice_type) == ("2031-03-20T09:00:00+00:00", "award")
    assert extended.changes == [Change("deadline", "2031-04-01T12:00:00+01:00", "2031-04-15T12:00:00+01:00")]
    assert len(lens.tender("ocds-fict-1", as_of="2031-03-10").versions) == 1


def test_a_code_list_labels_tenders_and_facets_in_the_readers_language(lens, tmp_path):
    (path := tmp_path / "cpv.csv").write_text("code,en,fr\n45261900,Roof repair,Réparation de toits\n", "utf-8")
    lens.load(FIXTURES / "tenders.csv", path)
    assert [lens.tender("F-1", languages).category_label for languages in ([], ["fr"])] == [
        "Roof repair",
        "Réparation de toits",
    ]
    [facet] = lens.search("roof", ["fr"], facets="category").facets["category"]
    assert (facet.value, facet.label) == ("45261900", "Réparation de toits")


def test_a_publisher_resumes_after_its_last_whole_window(kept, replay):
    load = loader(kept, mirrors={"austender": replay.url}).load
    replay.replies = [page("a"), page("b", next="?cursor=2"), Reply(status=404), page("b", "c")]
    with pytest.raises(SourceError, match=r"404.*1 tenders were stored first"):
        load(["austender"], ReadOptions(since=NOW - timedelta(days=10), until=NOW))
    [failed] = store.Refreshes(kept.database).all()
    assert (list(kept.notices()), failed.succeeded, "404" in failed.error) == (["a"], None, True)
    assert load(["austender"], ReadOptions(until=NOW)).added == 2
    assert replay.asked[-1] == "/2031-06-28T10:00:00Z/2031-07-01T12:00:00Z"
    [mended] = store.Refreshes(kept.database).all()
    assert (mended.error, mended.added, mended.succeeded) == ("", 2, mended.attempted)


def test_an_api_resumes_at_the_page_that_failed_and_keeps_its_key_quiet(kept, replay):
    url = f"{replay.url}/?api_key=hunter2"
    replay.replies = [page("a", next="?page=2"), Reply(status=404), page("b")]
    with pytest.raises(SourceError):
        loader(kept).load([url], ReadOptions())
    loader(kept).load([url], ReadOptions())
    assert (replay.asked[1:], list(kept.notices())) == (["/?page=2"] * 2, ["a", "b"])
    assert b"hunter2" not in msgspec.json.encode(store.Refreshes(kept.database).all())


def test_refreshing_outlasts_a_failure(kept, replay):
    replay.replies = [Reply(status=404), Reply(OPEN_LIST), Reply(AMENDED_LIST)]
    settings = Settings(home=kept.folder / "home", mirrors={"canadabuys": replay.url}, refresh_minutes=0.001)
    reports = queue.Queue()
    [refresher] = keep_loaded(settings, ["canadabuys"], ReadOptions(), lambda _, report: reports.put(report))
    first, second = reports.get(timeout=20), reports.get(timeout=20)
    refresher.stopping.set()
    refresher.join()
    assert (first.added, second.updated, second.closed) == (3, 1, 1)


def test_serve_with_a_publishers_name_runs_a_live_portal(replay, new_settings):
    replay.replies = [Reply(OPEN_LIST), Reply(AMENDED_LIST)]
    settings = new_settings(mirrors={"canadabuys": replay.url}, refresh_minutes=0.01, semantic_model="none", workers=1)
    with serving(settings, "canadabuys", ready=False) as client:

        def found(**parameters):
            return [hit["id"] for hit in client.get("/api/v1/search", params=parameters).json().get("results", [])]

        eventually(lambda: "cb-3" in found(status="closed", as_of="2031-06-10"))
        assert found(q="déneigement") == ["cb-1"]
        [moved] = client.get("/api/v1/tenders/cb-1").json()["versions"][-1]["changes"]
        assert moved == {
            "field": "deadline",
            "before": "2031-02-03T14:00:00-05:00",
            "after": "2031-02-10T14:00:00-05:00",
        }
