import os
import uuid

import pytest
import sqlalchemy as sa

from tenderlens.errors import SourceError

SETUP = """
CREATE TABLE notices (no integer, objet text, montant numeric(12, 3), due date, seen text);
INSERT INTO notices VALUES (1, '100% wool: blankets', 1.234, '2031-04-03', '03/04/2031'),
    (2, NULL, NULL, NULL, '25/04/2031');
CREATE TABLE awards (id integer, tender_id integer, supplier text, date date);
INSERT INTO awards VALUES (77, 1, 'Fleece Ltd', '2031-05-01');
CREATE TABLE complaints (tender_id integer, filed date, upheld boolean);
INSERT INTO complaints VALUES (1, '2031-04-10', true)
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        yield _filled(sa.make_url(f"sqlite:///{tmp_path}/theirs.db"))
        return
    if not (server := os.environ.get("TEST_DATABASE_URL")):
        pytest.skip("TEST_DATABASE_URL names no PostgreSQL server")
    name, server = f"source_{uuid.uuid4().hex}", sa.make_url(server).set(drivername="postgresql+psycopg")
    with sa.create_engine(server, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield _filled(server.set(database=name)).replace("+psycopg", "")
        connection.exec_driver_sql(f"DROP DATABASE {name}")


def _filled(url):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        for statement in SETUP.split(";"):
            connection.execute(sa.text(statement))
    return url.render_as_string(hide_password=False)


def test_queries_give_tenders_awards_and_complaints(kept, url):
    tenders = "SELECT no AS id, objet, montant, due AS deadline, seen AS published FROM notices WHERE seen LIKE '%/%'"
    report = kept.load(url, queries=(tenders, "SELECT * FROM awards", "SELECT * FROM complaints"))
    [notice] = kept.notices().values()
    tender = notice.tender
    assert (tender.title, tender.value, tender.deadline, tender.published) == (
        "100% wool: blankets",
        1.234,
        *["2031-04-03"] * 2,
    )
    assert (kept.awards("1"), notice.complaints[0].verdict) == ([("Fleece Ltd", "2031-05-01", None)], "upheld")
    assert [one.line for one in report.rejections] == [2]


def test_without_a_query_the_usual_tables_are_read(kept, url):
    report = kept.load(url)
    assert (report.awards, report.complaints) == (1, 1)


def test_a_query_cannot_write(kept, url):
    with pytest.raises(SourceError):
        kept.load(url, queries=("DELETE FROM awards RETURNING *",))
    assert kept.load(url).awards == 1


def test_a_failure_names_the_cause_and_not_the_password(kept, url):
    with pytest.raises(SourceError, match="nowhere"):
        kept.load(url, queries=("SELECT * FROM nowhere",))
    with pytest.raises(SourceError, match=r"nosuch://me:\*\*\*@"):
        kept.load("nosuch://me:hunter2@/db")
