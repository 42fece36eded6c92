"""Connections, transactions and migrations, on SQLite or PostgreSQL."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from tenderlens.errors import InvalidInputError, TenderlensError, UnavailableError
from tenderlens.settings import Settings
from tenderlens.store import backends

_MIGRATIONS = Path(__file__).parent / "migrations"
_PATIENT_MS, _BRIEF_MS, _GLANCE_MS = 600_000, 2_000, 5
_BUSY_SECONDS = 10
"""For how long after one brief wait has failed the next only glance, so that a queue of them holds up no thread."""


class Database:
    def __init__(self, settings: Settings, *, patient: bool = True) -> None:
        """Unless `patient`, a write that finds a long one in progress fails soon, with `UnavailableError`."""
        self._patient, self._busy_until = True, 0.0
        self._backend = backends.postgresql(settings) if settings.database_url else backends.sqlite(settings)
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite's switch to WAL ignores the busy timeout, so processes that start together take turns.
            with FileLock(settings.home / "store.lock"):
                self._migrate()
        except OSError as error:
            raise UnavailableError(f"Cannot use {settings.home} as the home: {error.strerror}.") from error
        self._patient = patient

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A consistent view that no writer blocks."""
        return self._transaction(lambda connection: connection.exec_driver_sql(self._backend.begin_reading))

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """The one write transaction. Writers take turns, so changes are committed in the order of their numbers."""
        return self._transaction(self._take_turn)

    def close(self) -> None:
        self._backend.engine.dispose()

    def _take_turn(self, connection: sa.Connection) -> None:
        brief = _GLANCE_MS if time.monotonic() < self._busy_until else _BRIEF_MS
        self._backend.begin_writing(connection, _PATIENT_MS if self._patient else brief)
        self._busy_until = 0

    @contextmanager
    def _transaction(self, begin: Callable[[sa.Connection], object]) -> Iterator[sa.Connection]:
        try:
            with self._backend.engine.begin() as connection:
                begin(connection)
                yield connection
        except sa.exc.DatabaseError as error:
            if isinstance(error, sa.exc.IntegrityError | sa.exc.ProgrammingError) and not backends.is_denial(error):
                raise
            if backends.is_busy(error):
                self._busy_until = time.monotonic() + _BUSY_SECONDS
                raise UnavailableError("The store is busy with a long write, such as a load. Try again.") from error
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            if backends.is_bad_value(error):
                raise InvalidInputError(f"The store cannot hold this value: {cause}.") from error
            place, advice = self._backend.place, backends.advice(error)
            raise UnavailableError(f"The store at {place} cannot be used: {cause}.{advice}") from error

    def _migrate(self) -> None:
        """Alembic is slow to import, so it is left alone when the schema is current."""
        known = sorted(path.name.partition("_")[0] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.reading() as connection:
            stamped = sa.inspect(connection).has_table("alembic_version", self._backend.schema)
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if stamped else None
        if current == known[-1]:
            return
        if current is not None and current not in known:
            raise TenderlensError(f"The store has format {current}, from a newer tenderlens. Upgrade to open it.")
        from alembic import command, config

        with self.writing() as connection:
            # Asked first, since a user who was given a schema may have no right to create one.
            if (schema := self._backend.schema) and not sa.inspect(connection).has_schema(schema):
                connection.execute(sa.schema.CreateSchema(schema))
            options = config.Config(attributes={"connection": connection})
            options.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(options, "head")
