"""What category codes mean, from the code lists that have been loaded."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from tenderlens.batches import batched
from tenderlens.store.database import Database
from tenderlens.store.tables import labels

_BATCH = 1_000
_OF_CODES = sa.select(labels).where(labels.c.code.in_(sa.bindparam("codes", expanding=True)))


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, codes: Iterable[str], languages: Sequence[str] = ()) -> dict[str, dict[str, str]]:
        """By code and then scheme: in the first of `languages` that a list has, else in English, else in any."""
        preferred = [*languages, "en", ""]
        with self._database.reading() as connection:
            rows = [
                row for some in batched(set(codes), _BATCH) for row in connection.execute(_OF_CODES, {"codes": some})
            ]
        rows.sort(key=lambda row: (preferred.index(row.language) if row.language in preferred else 99, row.language))
        found: dict[str, dict[str, str]] = {}
        for row in rows:
            found.setdefault(row.code, {}).setdefault(row.scheme, row.text)
        return found
