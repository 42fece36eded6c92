"""All that differs between SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import sqlalchemy as sa

from tenderlens.errors import InvalidInputError
from tenderlens.settings import Settings

SQLITE_FILE = "store.sqlite"
_READER_WAIT_SECONDS = 60
"""SQLite makes a reader wait only while it recovers from a crash."""
_CONNECTION = {"connect_timeout": "5", "tcp_user_timeout": "30000", "application_name": "tenderlens"}
"""Unless the URL says otherwise."""
_BY_KEY = ("enable_seqscan = off", "jit = off", "max_parallel_workers_per_gather = 0")
"""A table that is being loaded has no statistics yet, and the planner would read all of it for each batch of keys."""
_PATIENT = "idle_in_transaction_session_timeout = 0"
"""A rebuild holds its view of the store while it trains, for longer than many servers allow."""
_DENIED, _TOO_LARGE, _LOCKED = "42501", "54000", "55P03"


class Backend(NamedTuple):
    engine: sa.Engine
    place: str
    """For messages, so without a password."""
    begin_reading: str
    begin_writing: Callable[[sa.Connection, int], None]
    """Waits for its turn for so many milliseconds."""
    schema: str | None = None


def sqlite(settings: Settings) -> Backend:
    path = str(settings.home / SQLITE_FILE)
    url = sa.URL.create("sqlite", database=path)
    engine = sa.create_engine(
        url, connect_args={"timeout": _READER_WAIT_SECONDS}, max_overflow=-1, hide_parameters=True
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return Backend(engine, path, "BEGIN", _begin_writing_sqlite)


def postgresql(settings: Settings) -> Backend:
    """Nothing outlasts a transaction, neither a setting nor a prepared statement, as a connection pooler needs."""
    url = _postgresql_url(settings.database_url)
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg", query=_CONNECTION | dict(url.query)),
        connect_args={"prepare_threshold": None, "client_encoding": "utf8"},
        isolation_level="AUTOCOMMIT",  # the driver begins nothing by itself
        max_overflow=-1,
        pool_pre_ping=True,
        hide_parameters=True,
    )
    local = "; ".join(f"SET LOCAL {one}" for one in (f'search_path = "{settings.namespace}"', _PATIENT, *_BY_KEY))
    turn = f"SELECT pg_advisory_xact_lock({crc32(f'tenderlens {settings.namespace}'.encode())})"

    def begin_writing(connection: sa.Connection, wait: int) -> None:
        begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
        connection.exec_driver_sql(f"{begin}; {local}; SET LOCAL lock_timeout = {wait}; {turn}")

    return Backend(
        engine,
        url.set(query={}).render_as_string(hide_password=True),
        f"BEGIN ISOLATION LEVEL REPEATABLE READ; {local}",
        begin_writing,
        settings.namespace,
    )


def insert(connection: sa.Connection, table: sa.Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Rows that hold every column in the table's order go straight to the driver, which is several times faster."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(str(sa.insert(table).compile(connection)), list(rows))
        return
    import psycopg

    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    statement = f'COPY "{table.name}" ({columns}) FROM STDIN'
    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:
        raise sa.exc.DBAPIError.instance(statement, None, error, psycopg.Error) from error


def is_denial(error: sa.exc.DatabaseError) -> bool:
    return getattr(error.orig, "sqlstate", None) == _DENIED


def is_busy(error: sa.exc.DatabaseError) -> bool:
    name = getattr(error.orig, "sqlite_errorname", "")
    return name.startswith("SQLITE_BUSY") or getattr(error.orig, "sqlstate", None) == _LOCKED


def advice(error: sa.exc.DatabaseError) -> str:
    """SQLite's own words for these say nothing of the cure."""
    name = getattr(error.orig, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return " Put a backup into a new home with `tenderlens restore`."
    return " Check whether its disk is full." if name.startswith("SQLITE_IOERR") else ""


def is_bad_value(error: sa.exc.DatabaseError) -> bool:
    """Such as text with a NUL, or a key too long for an index."""
    return isinstance(error, sa.exc.DataError) or getattr(error.orig, "sqlstate", None) == _TOO_LARGE


def _postgresql_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # An `@` in the host is the rest of a password, which an error about that host would show.
    if not url or url.get_backend_name() not in ("postgresql", "postgres") or "@" in (url.host or ""):
        raise InvalidInputError(
            "`database_url` must look like postgresql://user:password@host:5432/database, with any @ in the password "
            "written as %40."
        )
    return url


def _begin_writing_sqlite(connection: sa.Connection, wait: int) -> None:
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {wait}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READER_WAIT_SECONDS * 1_000}")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `Database` says when and how a transaction begins
    connection.execute("PRAGMA page_size = 32768")  # for a new store; long notices are written in fewer calls
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # an acknowledged write survives a power cut
    connection.execute("PRAGMA journal_size_limit = 16777216")
