"""The result of a query on any database that SQLAlchemy reaches, as a table."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa

from tenderlens.errors import SourceError
from tenderlens.sources.locations import shown
from tenderlens.sources.table import Row, Table

USUAL_TABLES = ("tenders", "awards", "complaints")


def tables(location: str, queries: tuple[str, ...]) -> Iterator[Table]:
    """A table for each query; without any, those of `USUAL_TABLES` that exist. Nothing is ever committed."""
    name = shown(location)
    with _explained(name), ExitStack() as stack:
        engine = sa.create_engine(_url(location), poolclass=sa.NullPool)
        stack.callback(engine.dispose)
        connection = stack.enter_context(engine.connect())
        if engine.name == "postgresql":  # one snapshot, so that awards agree with their tenders
            connection.execution_options(postgresql_readonly=True, isolation_level="REPEATABLE READ")
        elif engine.name == "sqlite":
            connection.exec_driver_sql("PRAGMA query_only = ON")
        if not queries:
            queries = tuple(f"SELECT * FROM {one}" for one in USUAL_TABLES if sa.inspect(connection).has_table(one))
        if not queries:
            raise SourceError(f"{name} has no table named tenders. Say what to read with --query 'SELECT ...'.")
        for number, query in enumerate(queries, 1):
            yield _table(connection, query, f"{name}, query {number}")


def _table(connection: sa.Connection, query: str, name: str) -> Table:
    def run() -> sa.CursorResult[tuple[object, ...]]:
        # Straight to the driver, and without parameters, so that : and % in the query stay as they are.
        return connection.exec_driver_sql(query, execution_options={"yield_per": 1_000, "no_parameters": True})

    waiting = [run()]

    def rows() -> Iterator[Row]:
        with _explained(name), waiting.pop() if waiting else run() as result:
            yield from enumerate(result, 1)

    return Table(name, list(waiting[0].keys()), rows)


def _url(location: str) -> sa.URL:
    url = sa.make_url(location)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():  # connecting would create it
        raise SourceError(f"{url.database} does not exist.")
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except sa.exc.NoSuchModuleError as error:
        raise SourceError(f"{name} is neither a web address nor a database that SQLAlchemy knows.") from error
    except ImportError as error:
        raise SourceError(f"Reading {name} needs the driver {error.name}. Install it with pip.") from error
    except (sa.exc.SQLAlchemyError, ValueError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
        raise SourceError(f"Cannot read {name}: {cause}") from error
