"""Writes. Each is one transaction and one numbered change."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from tenderlens.batches import batched
from tenderlens.progress import Progress, silent
from tenderlens.store import tables
from tenderlens.store.database import Database
from tenderlens.store.staging import Origin, Staging
from tenderlens.store.tables import tenders
from tenderlens.store.tenders import identify
from tenderlens.tender import Award, Complaint, Record, Rejected, Tender

_BATCH = 1_000
_EXAMPLES = 20
Attachment = TypeVar("Attachment", bound=Award | Complaint)


class LoadReport(msgspec.Struct):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    repeated: int = 0
    """Rows whose id came again later in the same load."""
    awards: int = 0
    complaints: int = 0
    rejections: list[Rejected] = []
    """The first few; the store keeps them all."""


def load(database: Database, records: Iterable[Record], progress: Progress = silent) -> LoadReport:
    """Add or update everything in `records`, or nothing if reading or writing fails."""
    with closing(Staging(records)) as staged, database.writing() as connection:
        change = _Change(connection)
        report = LoadReport(awards=staged.count(Award), complaints=staged.count(Complaint))
        rows, stored = staged.count(Tender), 0
        for batch in batched(staged.tenders(), _BATCH):
            change.put_tenders(batch, report)
            stored += len(batch)
            progress("Storing", stored, rows)
        report.repeated = rows - stored
        for groups in batched(staged.grouped(Award), _BATCH):
            change.attach(tables.awards, Award, groups, lambda award: (award.supplier_id or award.supplier, award.date))
        for groups in batched(staged.grouped(Complaint), _BATCH):
            change.attach(tables.complaints, Complaint, groups, lambda complaint: complaint.filed)
        for rejects in batched((row for _, group in staged.grouped(Rejected) for row in group), _BATCH):
            _keep_aside(connection, rejects, report)
        change.finish()
    return report


def delete(database: Database, id: str) -> None:
    """Remove a tender with its awards and complaints."""
    with database.writing() as connection:
        row = identify(connection, id)
        change = _Change(connection)
        change.touch([row])
        connection.execute(sa.update(tenders).where(tenders.c.number == row.number).values(digest=None, link=None))
        connection.execute(sa.delete(tables.records).where(tables.records.c.number == row.number))
        for table in (tables.awards, tables.complaints):
            connection.execute(sa.delete(table).where(table.c.source_id == row.source_id, table.c.source == row.source))
        change.finish()


class _Change:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._position = connection.execute(sa.select(tables.log.c.position)).scalar_one() + 1
        self._last_number = connection.scalar(sa.select(sa.func.max(tenders.c.number))) or 0

    def put_tenders(self, batch: list[tuple[Origin, str | None, bytes]], report: LoadReport) -> None:
        known = self._find(tenders, [origin for origin, _, _ in batch])
        ids = self._free_ids([origin for origin, _, _ in batch if origin not in known])
        added: list[dict[str, Any]] = []
        updated: list[dict[str, Any]] = []
        replaced, records = [], []
        for origin, link, record in batch:
            digest, before = sha256(record).digest()[:16], known.get(origin)
            if before is None:
                number = self._last_number = self._last_number + 1
                identity = {"number": number, "id": ids[origin], "source_id": origin[0], "source": origin[1]}
                added.append(identity | {"link": link, "digest": digest, "changed": self._position})
            elif before.digest != digest:
                number = before.number
                updated.append({"at": number, "link": link, "digest": digest})
                replaced.append(before)
            else:
                continue
            records.append({"number": number, "record": record})
        revived = sum(row.digest is None for row in replaced)
        report.added += len(added) + revived
        report.updated += len(updated) - revived
        report.unchanged += len(batch) - len(records)

        self.touch(replaced, {row["link"] for row in added + updated})
        self._replace(tables.records, [(row.number,) for row in replaced], records)
        if added:
            self._connection.execute(sa.insert(tenders), added)
        if updated:
            self._connection.execute(sa.update(tenders).where(tenders.c.number == sa.bindparam("at")), updated)

    def attach(
        self,
        table: sa.Table,
        kind: type[Attachment],
        groups: list[tuple[Origin, list[bytes]]],
        key: Callable[[Attachment], object],
    ) -> None:
        """Replace the stored awards or complaints that share a `key` with a new one, and keep the others."""
        stored = self._find(table, [origin for origin, _ in groups])
        decode_one, decode_list = msgspec.json.Decoder(kind).decode, msgspec.json.Decoder(list[kind]).decode  # type: ignore[valid-type]
        rows = {}
        for origin, group in groups:
            old: list[Attachment] = decode_list(stored[origin].records) if origin in stored else []
            new = [decode_one(record) for record in group]
            replaced = set(map(key, new))
            merged = sorted([*(item for item in old if key(item) not in replaced), *new], key=lambda x: str(key(x)))
            if merged != old:
                rows[origin] = {"source_id": origin[0], "source": origin[1], "records": msgspec.json.encode(merged)}
        self._replace(table, [origin for origin in rows if origin in stored], list(rows.values()))
        self.touch(list(self._find(tenders, list(rows)).values()))

    def touch(self, rows: Sequence[sa.Row[Any]], links: Iterable[str | None] = ()) -> None:
        """Log a change to these tenders and to all that are, were or will be linked with them."""
        links = {link for link in (*links, *(row.link for row in rows)) if link}
        # `+ 0` keeps the planner on the narrow index, away from the one on `changed`.
        stale = sa.update(tenders).where(tenders.c.changed + 0 != self._position).values(changed=self._position)
        if rows:
            self._connection.execute(stale.where(tenders.c.number.in_([row.number for row in rows])))
        if links:
            self._connection.execute(stale.where(tenders.c.link.in_(links)))

    def finish(self) -> None:
        """The log moves on only if a tender changed."""
        changed = sa.exists().where(tenders.c.changed == self._position)
        self._connection.execute(sa.update(tables.log).where(changed).values(position=self._position))

    def _find(self, table: sa.Table, origins: list[Origin]) -> dict[Origin, sa.Row[Any]]:
        wanted = set(origins)
        rows = self._connection.execute(sa.select(table).where(table.c.source_id.in_([id for id, _ in origins])))
        return {origin: row for row in rows if (origin := (row.source_id, row.source)) in wanted}

    def _replace(self, table: sa.Table, stale: Sequence[tuple[Any, ...]], rows: list[dict[str, Any]]) -> None:
        if stale:
            names = [f"old_{column.name}" for column in table.primary_key]
            same = (column == sa.bindparam(name) for column, name in zip(table.primary_key, names, strict=True))
            self._connection.execute(
                sa.delete(table).where(*same), [dict(zip(names, key, strict=True)) for key in stale]
            )
        if rows:
            self._connection.execute(sa.insert(table), rows)

    def _free_ids(self, origins: list[Origin]) -> dict[Origin, str]:
        """The publisher's own id where no other source has it, else that id behind the source's name."""
        chosen: dict[Origin, str] = {}
        wanted = {origin: origin[0] for origin in origins}
        while wanted:
            taken = set(self._connection.scalars(sa.select(tenders.c.id).where(tenders.c.id.in_(wanted.values()))))
            taken.update(chosen.values())
            for origin, id in list(wanted.items()):
                if id in taken:
                    wanted[origin] = f"{origin[1] or 'local'}:{id}"
                else:
                    chosen[origin] = wanted.pop(origin)
                    taken.add(id)
        return chosen


def _keep_aside(connection: sa.Connection, records: list[bytes], report: LoadReport) -> None:
    rejects = {sha256(record).digest(): (record, msgspec.json.decode(record, type=Rejected)) for record in records}
    report.rejected += len(records)
    report.rejections += [reject for _, reject in rejects.values()][: _EXAMPLES - len(report.rejections)]
    connection.execute(sa.delete(tables.rejected).where(tables.rejected.c.digest.in_(rejects)))
    rows = [
        {"digest": digest, "origin": reject.origin, "line": reject.line, "record": record}
        for digest, (record, reject) in rejects.items()
    ]
    connection.execute(sa.insert(tables.rejected), rows)
