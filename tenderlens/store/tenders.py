"""Reads. Tenders come out as procurements, so that every reader sees the same versions and awards."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import sqlalchemy as sa

from tenderlens.batches import batched
from tenderlens.errors import NotFoundError
from tenderlens.procurement import Procurement, Stored, Version, procurements
from tenderlens.store import tables
from tenderlens.store.database import Database
from tenderlens.store.tables import tenders
from tenderlens.tender import Award, Complaint, Rejected, Tender

_BATCH = 1_000
_TENDER = msgspec.json.Decoder(Tender)
_AWARDS = msgspec.json.Decoder(tuple[Award, ...])
_COMPLAINTS = msgspec.json.Decoder(tuple[Complaint, ...])
_LIVE = tenders.c.digest.is_not(None)


def _same_tender(table: sa.Table) -> sa.ColumnElement[bool]:
    return (table.c.source_id == tenders.c.source_id) & (table.c.source == tenders.c.source)


_WHOLE = (
    sa.select(tenders.c.number, tenders.c.id, tenders.c.link, tables.records.c.record)
    .add_columns(tables.awards.c.records.label("awards"), tables.complaints.c.records.label("complaints"))
    .join_from(tenders, tables.records, tables.records.c.number == tenders.c.number)
    .outerjoin(tables.awards, _same_tender(tables.awards))
    .outerjoin(tables.complaints, _same_tender(tables.complaints))
)
_NUMBERED = _WHOLE.where(tenders.c.number.in_(sa.bindparam("numbers", expanding=True)))
_LINKED = _WHOLE.where(tenders.c.link == sa.bindparam("link"))
_BY_ID = sa.select(tenders).where(tenders.c.id == sa.bindparam("id"), _LIVE)


class Changes:
    """All that changed after a position in the log, as one consistent view."""

    def __init__(self, connection: sa.Connection, after: int) -> None:
        self._connection = connection
        self.position: int = connection.execute(sa.select(tables.log.c.position)).scalar_one()
        self.numbers: list[int] = []
        """Every tender that changed, the deleted ones too."""
        # A change to one version is logged for all that share its link, so each group here is whole.
        self._groups: dict[str | int, list[int]] = defaultdict(list)
        query = sa.select(tenders.c.number, tenders.c.link).where(tenders.c.changed > after)
        for number, link in sorted(map(tuple, connection.execute(query))):
            self.numbers.append(number)
            self._groups[link or number].append(number)

    def batches(self, at_most: int | None = None) -> Iterator[list[Procurement]]:
        """The procurements as they now stand, in the order loaded; or an even sample of about `at_most` tenders."""
        groups = list(self._groups.values())
        if at_most and len(self.numbers) > at_most:
            step = len(self.numbers) / at_most
            groups = [groups[int(place * step)] for place in range(int(len(groups) / step))]
        batch: list[int] = []
        for place, group in enumerate(groups, 1):
            batch += group
            if len(batch) >= _BATCH or place == len(groups):
                found = (self._connection.execute(_NUMBERED, {"numbers": part}) for part in batched(batch, _BATCH))
                yield _procurements([row for rows in found for row in rows.all()])
                batch = []


class Tenders:
    def __init__(self, database: Database) -> None:
        self.database = database

    def log(self) -> tuple[str, int]:
        """Which store this is, and the number of its latest change."""
        with self.database.reading() as connection:
            store, position = connection.execute(sa.select(tables.log)).one()
        return store, position

    def count(self) -> int:
        with self.database.reading() as connection:
            return connection.execute(sa.select(sa.func.count()).where(_LIVE)).scalar_one()

    @contextmanager
    def changes(self, after: int = 0) -> Iterator[Changes]:
        with self.database.reading() as connection:
            yield Changes(connection, after)

    def procurements(self) -> Iterator[Procurement]:
        """Everything stored, streamed."""
        with self.changes() as changes:
            for batch in changes.batches():
                yield from batch

    def version(self, id: str) -> Version:
        with self.database.reading() as connection:
            row = identify(connection, id)
            rows = connection.execute(_LINKED if row.link else _NUMBERED, {"link": row.link, "numbers": [row.number]})
            found = _procurements(rows.all())
        return next(version for one in found for version in one.versions() if version.number == row.number)

    def origin(self, id: str) -> tuple[str, str]:
        """The publisher's id for a stored tender, and its source."""
        with self.database.reading() as connection:
            row = identify(connection, id)
        return row.source_id, row.source

    def id_of(self, published: str, source: str | None) -> str:
        """The id that a source's tender is stored under, which differs if another source had it first."""
        query = sa.select(tenders.c.id).where(tenders.c.source_id == published, tenders.c.source == source, _LIVE)
        with self.database.reading() as connection:
            return connection.scalar(query) or published

    def rejected_count(self) -> int:
        with self.database.reading() as connection:
            return connection.execute(sa.select(sa.func.count()).select_from(tables.rejected)).scalar_one()

    def rejected(self, limit: int | None = None) -> list[Rejected]:
        table = tables.rejected
        with self.database.reading() as connection:
            records = connection.scalars(sa.select(table.c.record).order_by(table.c.origin, table.c.line).limit(limit))
            return [msgspec.json.decode(record, type=Rejected) for record in records]


def identify(connection: sa.Connection, id: str) -> sa.Row[Any]:
    """The row of `tenders` that has this id and is not deleted."""
    if "\0" in id or (row := connection.execute(_BY_ID, {"id": id}).first()) is None:
        raise NotFoundError(f"No tender has the id {id!r}.")
    return row


def _procurements(rows: Sequence[sa.Row[Any]]) -> list[Procurement]:
    linked: dict[str | None, list[Stored]] = defaultdict(list)
    for row in rows:
        linked[row.link].append(_stored(row))
    found: list[Procurement] = []
    for link, notices in linked.items():
        found += procurements(notices) if link and len(notices) > 1 else [Procurement([one]) for one in notices]
    return sorted(found, key=lambda procurement: procurement.number)


def _stored(row: Sequence[Any]) -> Stored:
    number, id, _, record, awards, complaints = row
    if (tender := _TENDER.decode(record)).id != id:
        tender = msgspec.structs.replace(tender, id=id)
    return Stored(number, tender, _AWARDS.decode(awards or b"[]"), _COMPLAINTS.decode(complaints or b"[]"))
