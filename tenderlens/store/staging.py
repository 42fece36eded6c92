"""A scratch file that takes a whole load before the store sees any of it.

So a slow download holds no lock, a source that fails halfway changes nothing, and memory stays level.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

import msgspec

from tenderlens.errors import UnavailableError
from tenderlens.procurement import link
from tenderlens.tender import Award, Complaint, Record, Rejected, Tender

Origin: TypeAlias = tuple[str, str]
"""The publisher's id for a tender, and its source."""


class Staging:
    def __init__(self, records: Iterable[Record]) -> None:
        self._scratch = sqlite3.connect("")  # a temporary file that goes with its connection
        self._scratch.executescript("PRAGMA journal_mode = OFF; CREATE TABLE staged (kind, id, source, link, record)")
        try:
            self._scratch.executemany("INSERT INTO staged VALUES (?, ?, ?, ?, ?)", map(_row, records))
            self._scratch.execute("CREATE INDEX by_origin ON staged (kind, id, source)")
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"Cannot write a temporary file: {error}. Free space or set TMPDIR.") from error

    def count(self, kind: type[Record]) -> int:
        return int(self._scratch.execute("SELECT count(*) FROM staged WHERE kind = ?", [kind.__name__]).fetchone()[0])

    def tenders(self) -> Iterator[tuple[Origin, str | None, bytes]]:
        """Each tender's link and JSON, in the order given. Of rows that share an id, the last counts."""
        last = "SELECT max(rowid) FROM staged WHERE kind = 'Tender' GROUP BY id, source"
        query = f"SELECT id, source, link, record FROM staged WHERE rowid IN ({last}) ORDER BY rowid"
        return (((id, source), link, record) for id, source, link, record in self._scratch.execute(query))

    def grouped(self, kind: type[Record]) -> Iterator[tuple[Origin, list[bytes]]]:
        query = "SELECT id, source, record FROM staged WHERE kind = ? ORDER BY id, source, rowid"
        for origin, rows in groupby(self._scratch.execute(query, [kind.__name__]), key=lambda row: row[:2]):
            yield origin, [row[2] for row in rows]

    def close(self) -> None:
        self._scratch.close()


def _row(record: Record) -> tuple[str, str, str, str | None, bytes]:
    kind, json = type(record).__name__, msgspec.json.encode(record, order="deterministic")
    match record:
        case Tender():
            return kind, record.id, record.source, link(record), json
        case Award() | Complaint():
            return kind, record.tender_id, record.source, None, json
        case Rejected():
            return kind, f"{record.line:012}", record.origin, None, json
