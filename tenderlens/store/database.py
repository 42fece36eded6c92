"""Connections, transactions and migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from tenderlens.errors import TenderlensError, UnavailableError
from tenderlens.settings import Settings

_MIGRATIONS = Path(__file__).parent / "migrations"
_WRITER_WAIT_SECONDS = 600


class Database:
    def __init__(self, settings: Settings) -> None:
        self._path = settings.home / "store.sqlite"
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": _WRITER_WAIT_SECONDS},
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure)
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Switching to WAL ignores the busy timeout, so processes that start together take turns.
            with FileLock(settings.home / "store.lock"):
                self._migrate()
        except OSError as error:
            raise UnavailableError(f"Cannot use {settings.home} as the home: {error.strerror}.") from error

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A consistent view that no writer blocks."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """The one write transaction. Writers take turns, so changes are committed in the order of their numbers."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except sa.exc.DatabaseError as error:
            if isinstance(error, sa.exc.IntegrityError | sa.exc.ProgrammingError):
                raise
            raise UnavailableError(f"The store at {self._path} cannot be used: {error.orig}.") from error

    def _migrate(self) -> None:
        """Alembic is slow to import, so it is left alone when the schema is current."""
        known = sorted(path.name.partition("_")[0] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.reading() as connection:
            stamped = sa.inspect(connection).has_table("alembic_version")
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if stamped else None
        if current == known[-1]:
            return
        if current is not None and current not in known:
            raise TenderlensError(f"The store has format {current}, from a newer tenderlens. Upgrade to open it.")
        from alembic import command, config

        with self.writing() as connection:
            options = config.Config(attributes={"connection": connection})
            options.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(options, "head")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `_transaction` says when and how one begins
    connection.execute("PRAGMA page_size = 32768")  # for a new store; long notices are written in fewer calls
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # an acknowledged write survives a power cut
    connection.execute("PRAGMA journal_size_limit = 16777216")
