import time
import uuid

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tenderlens import store
from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.settings import Settings
from tenderlens.store import tables
from tenderlens.tender import Tender


@pytest.fixture
def database(servers, tmp_path):
    database = store.Database(Settings(home=tmp_path, **servers.settings()))
    yield database
    database.close()


def test_the_migrations_lead_to_the_tables(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_reader_keeps_its_view_while_another_writes(database):
    with store.Tenders(database).changes() as changes:
        store.load(database, [Tender(id="1", title="Catering")])
        assert list(store.Changes(changes._connection, 0).numbers) == []
    assert store.Tenders(database).count() == 1


def test_connections_that_the_server_closed_are_replaced(servers, tmp_path):
    name = uuid.uuid4().hex
    url = sa.make_url(servers.database_url).update_query_dict({"application_name": name}).render_as_string(False)
    tenders = store.Tenders(store.Database(Settings(home=tmp_path, **servers.settings() | {"database_url": url})))
    ending = f"SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity WHERE application_name = '{name}'"
    assert servers.sql(ending) == 1
    assert tenders.count() == 0


def test_a_value_that_it_cannot_hold_is_bad_input_and_nothing_is_kept(database):
    endless = "".join(uuid.uuid4().hex for _ in range(300))
    for id in ("a\0b", endless):
        with pytest.raises(InvalidInputError, match="cannot hold"):
            store.load(database, [Tender(id="fine", title="Catering"), Tender(id=id, title="Catering")])
    assert store.Tenders(database).count() == 0


def test_a_wrong_password_is_named_and_not_shown(servers, tmp_path):
    url = sa.make_url(servers.database_url).set(password="hunter2").render_as_string(False)
    with pytest.raises(UnavailableError, match="password authentication failed") as refusal:
        store.Database(Settings(home=tmp_path, database_url=url))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["hunter2", "mysql://me:hunter2@host/db", "postgresql://me:x@hunter2@127.0.0.1/db"])
def test_a_bad_address_is_refused_without_being_shown(tmp_path, url):
    with pytest.raises(InvalidInputError, match="database_url") as refusal:
        store.Database(Settings(home=tmp_path, database_url=url))
    assert "hunter2" not in str(refusal.value)


@pytest.fixture
def user(servers):
    """The settings of a user with no rights, who is named as the namespace."""
    given = servers.settings()
    name = given["namespace"]
    servers.sql(f"CREATE ROLE {name} LOGIN PASSWORD '{name}'")
    url = sa.make_url(servers.database_url).set(username=name, password=name).render_as_string(False)
    yield given | {"database_url": url}
    servers.sql(f"DROP OWNED BY {name}; DROP ROLE {name}")


def test_a_user_needs_only_a_schema_of_its_own(servers, new_site, user):
    with pytest.raises(UnavailableError, match="permission denied"):
        new_site(**user)
    servers.sql(f"CREATE SCHEMA AUTHORIZATION {user['namespace']}")
    assert new_site(**user).add("Catering").search("catering") == ["1"]


def test_a_servers_limit_on_idle_transactions_does_not_end_a_rebuild(servers, new_site, user):
    name = user["namespace"]
    servers.sql(f"CREATE SCHEMA AUTHORIZATION {name}; ALTER ROLE {name} SET idle_in_transaction_session_timeout = 300")
    site = new_site(**user).add("Catering")
    site.lens.indexer.rebuild(lambda step, *_: time.sleep(0.6 * (step == "Indexing")))
    assert site.search("catering") == ["1"]


def test_searches_go_on_while_the_store_is_out_of_reach(servers, new_site, user):
    name = user["namespace"]
    servers.sql(f"CREATE SCHEMA AUTHORIZATION {name}")
    site = new_site(**user).add("Lift repairs", "Lift maintenance")
    assert site.search("repairs")[0] == "1"
    servers.sql(f"ALTER ROLE {name} NOLOGIN")
    servers.sql(f"SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity WHERE usename = '{name}'")
    assert (site.search("repairs")[0], site.similar("1")) == ("1", ["2"])
    assert [site.client.get(path).status_code for path in ("/api/v1/tenders/1", "/healthz")] == [503, 503]
    servers.sql(f"ALTER ROLE {name} LOGIN")
    assert site.get("/tenders/1")["title"] == "Lift repairs"


@pytest.mark.parametrize("namespace", ['a"b', "Upper", "a b", "a*", "pg_a", "a\n", "x" * 64])
def test_a_namespace_is_a_plain_name(tmp_path, namespace):
    with pytest.raises(InvalidInputError, match="namespace"):
        Settings.load(home=tmp_path, namespace=namespace)
