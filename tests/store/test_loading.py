import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tenderlens import store
from tenderlens.errors import NotFoundError, SourceError
from tenderlens.store import tables
from tenderlens.tender import Award, Checkpoint, Complaint, OpenList, Rejected, Tender
from tests.harness import environment
from tests.sources.stores import Store

ROOF = Tender(id="T1", title="Roof")


def award(supplier, date="2031-05-01", value=None, **more):
    return Award(tender_id="T1", supplier=supplier, date=date, value=value, **more)


def changed_since(kept, position):
    with kept.reads.changes(position) as changes:
        return changes.numbers


def test_the_migrations_lead_to_the_schema(kept):
    with kept.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_loading_again_changes_nothing(kept):
    records = [ROOF, award("A"), award("A"), Complaint(tender_id="T1", filed="2031-04-01")]
    assert kept.put(*records).added == 1
    log, notices = kept.reads.log(), kept.notices()
    assert (kept.put(*records).unchanged, kept.reads.log(), kept.notices()) == (1, log, notices)


def test_the_last_row_of_an_id_counts(kept):
    report = kept.put(ROOF, replace(ROOF, title="Gutters"))
    assert (report.added, report.repeated, kept["T1"].title) == (1, 1, "Gutters")


def test_awards_replace_those_of_the_same_supplier_and_date(kept):
    kept.put(ROOF, award("A", value=1), award("A", value=2), award("B", value=3), award("A", "2031-06-01", 4))
    _, position = kept.reads.log()
    kept.put(award("A", value=5))
    assert kept.awards("T1") == [("A", "2031-05-01", 5), ("A", "2031-06-01", 4), ("B", "2031-05-01", 3)]
    assert changed_since(kept, position) == [1]


def test_complaints_replace_those_of_the_same_day_and_may_come_before_their_tender(kept):
    first, second = (Complaint(tender_id="T1", filed=day) for day in ("2031-04-01", "2031-04-02"))
    kept.put(first, second)
    kept.put(replace(first, verdict="upheld"))
    kept.put(ROOF)
    assert [one.verdict for one in kept.notices()["T1"].complaints] == ["upheld", None]


def test_sources_never_overwrite_each_other(kept):
    north, south = (Tender(id="T1", source=name, title=name) for name in ("north", "south"))
    kept.put(north, south, award("A", source="south"), Tender(id="south:T1", title="Lookalike"))
    assert kept.put(replace(south, title="Later")).updated == 1
    found = {tender.title: kept.awards(tender.id) for tender in kept.tenders()}
    assert found == {"north": [], "Later": [("A", "2031-05-01", None)], "Lookalike": []}


def test_a_failed_read_leaves_what_was_there(kept):
    def failing():
        yield from (Tender(id=f"T{number}", title="New") for number in range(3000))
        yield Checkpoint("feed", "page 2")
        raise SourceError("cut short")

    kept.put(ROOF)
    with pytest.raises(SourceError):
        store.load(kept.database, failing())
    assert (kept.tenders(), store.Refreshes(kept.database).position("feed")) == ([ROOF], "")


def test_a_load_stopped_while_writing_leaves_what_was_there(kept):
    def interrupt(step, done, total):
        if done > 1000:
            raise KeyboardInterrupt

    kept.put(ROOF)
    with pytest.raises(KeyboardInterrupt):
        store.load(kept.database, (Tender(id=f"T{number}", title="New") for number in range(3000)), interrupt)
    assert kept.tenders() == [ROOF]


def test_loads_at_once_all_land(kept):
    def load(part):
        return kept.put(*(Tender(id=f"T{number}", title="T") for number in range(part * 500, part * 500 + 1500)))

    with ThreadPoolExecutor(4) as pool:
        assert sum(report.added for report in pool.map(load, range(4))) == kept.reads.count() == 3000


def test_processes_that_start_together_on_an_empty_home_all_land(tmp_path, new_settings):
    script = (
        "import sys; from tenderlens import store, settings, tender;"
        "database = store.Database(settings.Settings.load());"
        "store.load(database, [tender.Tender(id=sys.argv[1], title='T')])"
    )
    shared = new_settings()
    started = [subprocess.Popen([sys.executable, "-c", script, str(n)], env=environment(shared)) for n in range(4)]
    assert [process.wait() for process in started] == [0] * 4
    assert Store(tmp_path, shared).reads.count() == 4


def test_delete_takes_everything_and_the_id_can_return(kept):
    kept.put(ROOF, award("A"))
    kept.put(replace(ROOF, title="Private"))
    store.delete(kept.database, "T1")
    with pytest.raises(NotFoundError):
        kept.reads.version("T1")
    with kept.database.reading() as connection:
        assert connection.execute(sa.select(tables.earlier)).all() == []
    assert (kept.put(ROOF).added, kept.awards("T1")) == (1, [])


def test_leaving_the_open_list_closes_only_what_was_on_it(kept):
    a, b, c, d = (Tender(id=f"id-{id}", source="p", title=id, status="open") for id in "abcd")
    kept.put(d, ROOF)
    kept.put(a, b, c, OpenList("p"))
    report = kept.put(a, Rejected("list", 3, "bad date", "id-c | soon"), OpenList("p"))
    assert (report.closed, [tender.id for tender in kept.tenders() if tender.status == "closed"]) == (1, ["id-b"])
    kept.put(a, b, OpenList("p"))
    assert [tender.id for tender in kept.tenders() if tender.status == "closed"] == ["id-c"]


@settings(max_examples=20)
@given(
    st.lists(st.lists(st.tuples(*map(st.sampled_from, (["1", "2", "x:1"], ["", "x"], "AB"))), max_size=5), max_size=4)
)
def test_any_loads_end_as_a_dictionary_would(tmp_path_factory, new_settings, loads):
    kept, expected = Store(tmp_path_factory.mktemp("any"), new_settings()), {}
    for rows in loads:
        kept.put(*(Tender(id=id, source=source, title=title) for id, source, title in rows))
        expected |= {(id, source): title for id, source, title in rows}
    assert {kept.reads.origin(tender.id): tender.title for tender in kept.tenders()} == expected
    kept.database.close()


def test_awards_without_a_source_join_their_tender_in_the_same_load_or_are_reported(kept):
    assert kept.put(replace(ROOF, source="north"), award("A")).missing == 0
    assert kept.put(award("B")).missing == 1
    assert kept.notices()["T1"].awards == (award("A", source="north"),)
