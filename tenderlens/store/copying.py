"""One store's rows into another. It goes by the schema, so a new table needs nothing here."""

import sqlalchemy as sa

from tenderlens.errors import InvalidInputError
from tenderlens.progress import Progress, silent
from tenderlens.store import backends, tables
from tenderlens.store.database import Database

_BATCH = 500


def copy(source: Database, target: Database, progress: Progress = silent) -> dict[str, int]:
    """All that `source` holds at one moment, or nothing. Returns the rows of each table.

    The target keeps its own name in the log, so that no index of the source is ever taken for one of the target.
    """
    counts = dict.fromkeys((table.name for table in _contents()), 0)
    with target.writing() as writer, source.reading() as reader:
        _check_empty(writer)
        writer.execute(sa.update(tables.log).values(position=reader.scalar(sa.select(tables.log.c.position))))
        for done, table in enumerate(_contents()):
            progress("Copying", done, len(counts))
            for rows in reader.execute(sa.select(table).execution_options(yield_per=_BATCH)).partitions():
                backends.insert(writer, table, [tuple(row) for row in rows])
                counts[table.name] += len(rows)
        progress("Copying", len(counts), len(counts))
    return counts


def check_empty(database: Database) -> None:
    with database.reading() as connection:
        _check_empty(connection)


def _check_empty(connection: sa.Connection) -> None:
    if used := [table.name for table in _contents() if connection.scalar(sa.select(sa.exists().select_from(table)))]:
        raise InvalidInputError(
            f"The store is not empty: it holds {', '.join(used)}. Restore into a new home, or on PostgreSQL a new "
            "namespace."
        )


def _contents() -> list[sa.Table]:
    return [table for table in tables.metadata.sorted_tables if table is not tables.log]
