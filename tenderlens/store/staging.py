"""A scratch file that takes a whole load before the store sees any of it.

So a slow download holds no lock, a source that fails halfway changes nothing, and memory stays level.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple, TypeAlias

import msgspec

from tenderlens.errors import UnavailableError
from tenderlens.procurement import link
from tenderlens.tender import Award, Checkpoint, Complaint, Label, OpenList, Record, Rejected, Release, Remark, Tender

Origin: TypeAlias = tuple[str, str]
"""The publisher's id for a tender, and its source."""

encode = msgspec.json.Encoder(order="deterministic").encode
_SETUP = """
PRAGMA page_size = 32768;
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32768;
CREATE TABLE staged (kind, id, source, link, record);
CREATE TABLE aside (record);
"""


class Staged(NamedTuple):
    origin: Origin
    link: str | None
    record: bytes
    before: list[bytes]
    """Rows of the same load that came earlier under this id."""


class Staging:
    def __init__(self) -> None:
        self.counts: Counter[type] = Counter()
        self.notes: list[Remark | OpenList | Checkpoint] = []
        """The few records that are about the load rather than in it."""
        self._scratch = sqlite3.connect("")  # a temporary file that goes with its connection
        self._scratch.executescript(_SETUP)

    def add(self, records: Iterable[Record]) -> None:
        with _space():
            self._scratch.executemany("INSERT INTO staged VALUES (?, ?, ?, ?, ?)", self._rows(records))
            self._scratch.execute("CREATE INDEX IF NOT EXISTS by_origin ON staged (kind, id, source)")

    def adopt_strays(self) -> None:
        """An award or complaint that names no source takes that of the one tender of this load with its id."""
        if self.counts[Award] or self.counts[Complaint]:
            owners = "FROM staged AS owner WHERE owner.kind IN ('Tender', 'Release') AND owner.id = staged.id"
            with _space():
                self._scratch.execute(
                    f"UPDATE staged SET source = (SELECT min(source) {owners}) "
                    "WHERE kind IN ('Award', 'Complaint') AND source = '' "
                    f"AND (SELECT min(source) = max(source) AND min(source) != '' {owners})"
                )

    def strays(self) -> Iterator[Origin]:
        """The tenders that awards and complaints of this load name, and that are not in it."""
        named = "SELECT id, source FROM staged WHERE kind IN ('Award', 'Complaint')"
        return iter(self._scratch.execute(f"{named} EXCEPT SELECT id, source FROM staged WHERE kind = 'Tender'"))

    def tenders(self) -> Iterator[Staged]:
        """In the order given. Rows that share an id come together, in the place of the last."""
        twice = "SELECT id, source, count(*) FROM staged WHERE kind = 'Tender' GROUP BY id, source HAVING count(*) > 1"
        to_come = {(id, source): count for id, source, count in self._scratch.execute(twice)}
        same = "SELECT record FROM staged WHERE kind = 'Tender' AND id = ? AND source = ? ORDER BY rowid"
        query = "SELECT id, source, link, record FROM staged NOT INDEXED WHERE kind = 'Tender' ORDER BY rowid"
        for id, source, key, record in self._scratch.execute(query) if self.counts[Tender] else ():
            if (origin := (id, source)) not in to_come:
                yield Staged(origin, key, record, [])
                continue
            to_come[origin] -= 1
            if not to_come[origin]:
                yield Staged(origin, key, record, [row[0] for row in self._scratch.execute(same, origin)][:-1])

    def ids(self, source: str) -> set[str]:
        query = "SELECT id FROM staged WHERE kind = 'Tender' AND source = ?"
        return {id for (id,) in self._scratch.execute(query, [source])}

    def grouped(self, kind: type[Record]) -> Iterator[tuple[Origin, list[bytes]]]:
        query = "SELECT id, source, record FROM staged WHERE kind = ? ORDER BY id, source, rowid"
        for origin, rows in groupby(self._scratch.execute(query, [kind.__name__]), key=lambda row: row[:2]):
            yield origin, [row[2] for row in rows]

    def records(self, kind: type[Record]) -> Iterator[bytes]:
        return (record for _, group in self.grouped(kind) for record in group)

    def set_aside(self, results: Iterable[bytes]) -> None:
        """Keep work done on the staged records until it can be stored."""
        with _space():
            self._scratch.executemany("INSERT INTO aside VALUES (?)", zip(results))

    def aside(self) -> Iterator[bytes]:
        return (record for (record,) in self._scratch.execute("SELECT record FROM aside ORDER BY rowid"))

    def close(self) -> None:
        self._scratch.close()

    def _rows(self, records: Iterable[Record]) -> Iterator[tuple[str, str, str, str | None, bytes]]:
        for record in records:
            kind = type(record)
            self.counts[kind] += 1
            if isinstance(record, Tender):
                yield "Tender", record.id, record.source, link(record), encode(record)
            elif isinstance(record, Award | Complaint):
                yield kind.__name__, record.tender_id, record.source, None, encode(record)
            elif isinstance(record, Release):
                yield "Release", record.ocid, record.source, None, msgspec.msgpack.encode(record)
            elif isinstance(record, Label):
                yield "Label", record.code, record.scheme, None, encode(record)
            elif isinstance(record, Rejected):
                yield "Rejected", record.origin, f"{record.line:012}", None, encode(record)
            else:
                self.notes.append(record)


@contextmanager
def _space() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise UnavailableError(f"Cannot write a temporary file: {error}. Free space or set TMPDIR.") from error
