"""Writes. Each is one transaction and one numbered change."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from tenderlens.batches import batched
from tenderlens.procurement import link
from tenderlens.progress import Progress, silent
from tenderlens.store import tables
from tenderlens.store.database import Database
from tenderlens.store.releases import Processes
from tenderlens.store.staging import Origin, Staged, Staging, encode
from tenderlens.store.tables import tenders
from tenderlens.store.tenders import identify
from tenderlens.store.writing import Change
from tenderlens.tender import Award, Checkpoint, Complaint, Label, OpenList, Record, Rejected, Remark, Tender

T = TypeVar("T", Award, Complaint)
_BATCH = 1_000
_EXAMPLES = 20


class LoadReport(msgspec.Struct):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    repeated: int = 0
    """Rows whose id came again later in the same load."""
    closed: int = 0
    """Tenders that have left their publisher's list of open ones."""
    awards: int = 0
    complaints: int = 0
    missing: int = 0
    """Tenders that awards or complaints name and the store lacks. These are kept, and join them when they come."""
    labels: int = 0
    rejections: list[Rejected] = []
    """The first few; the store keeps them all."""
    remarks: list[Remark] = []
    """How the first few files were read."""

    def __add__(self, other: "LoadReport") -> "LoadReport":
        both = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        total = LoadReport(*(mine + theirs for mine, theirs in both))
        del total.rejections[_EXAMPLES:], total.remarks[_EXAMPLES:]
        return total


def load(database: Database, records: Iterable[Record], progress: Progress = silent) -> LoadReport:
    """Add or update everything in `records`, or nothing if reading or writing fails."""
    with closing(Staging()) as staged:
        staged.add(records)
        staged.adopt_strays()
        processes = Processes(staged, progress)
        with database.writing() as connection:
            change, counts = Change(connection), staged.counts
            report = LoadReport(repeated=counts[Tender], complaints=counts[Complaint], labels=counts[Label])
            for batch in batched(staged.tenders(), _BATCH):
                change.put_tenders(batch)
                report.repeated -= len(batch)
                progress("Storing", counts[Tender] - report.repeated, counts[Tender])
            staged.add(processes.store(change))
            for awards in _grouped(staged, Award):
                change.put_awards(awards)
            for complaints in _grouped(staged, Complaint):
                change.put_complaints(complaints)
            for origins in batched(staged.strays(), _BATCH) if counts[Award] or counts[Complaint] else ():
                report.missing += len(origins) - sum(bool(row.digest) for row in change.find(tenders, origins).values())
            report.awards = counts[Award] + processes.awards
            report.added, report.updated, report.unchanged = change.added, change.updated, change.unchanged
            for rows in batched(staged.records(Label), _BATCH):
                _put_labels(change, rows)
            _forget_rejections(change, staged)
            for rows in batched(staged.records(Rejected), _BATCH):
                _keep_aside(change, rows, report)
            _follow_notes(change, staged, report)
            change.finish()
    return report


def delete(database: Database, id: str) -> None:
    """Remove a tender with its awards, complaints and history."""
    with database.writing() as connection:
        row = identify(connection, id)
        change = Change(connection)
        change.touch([row])
        connection.execute(sa.update(tenders).where(tenders.c.number == row.number).values(digest=None, link=None))
        change.replace(tables.records, [(row.number,)], [])
        for table in (tables.awards, tables.complaints, tables.earlier, tables.releases):
            change.replace(table, [(row.source_id, row.source)], [])
        change.finish()


def _grouped(staged: Staging, kind: type[T]) -> Iterator[dict[Origin, list[T]]]:
    decode = msgspec.json.Decoder(kind).decode
    for groups in batched(staged.grouped(kind), _BATCH):
        yield {
            origin: [msgspec.structs.replace(decode(record), source=origin[1]) for record in group]
            for origin, group in groups
        }


def _put_labels(change: Change, records: list[bytes]) -> None:
    labels = (msgspec.json.decode(record, type=Label) for record in records)
    rows = {(label.code, label.scheme, label.language): label.text for label in labels}
    change.replace(tables.labels, list(rows), [(*key, text) for key, text in rows.items()])


def _forget_rejections(change: Change, staged: Staging) -> None:
    """Those of the tables that have just been read again, so that a mended row is no longer listed."""
    for origins in batched({note.origin for note in staged.notes if isinstance(note, Remark)}, _BATCH):
        change.connection.execute(sa.delete(tables.rejected).where(tables.rejected.c.origin.in_(origins)))


def _keep_aside(change: Change, records: list[bytes], report: LoadReport) -> None:
    rejects = {sha256(record).digest(): (record, msgspec.json.decode(record, type=Rejected)) for record in records}
    report.rejected += len(records)
    report.rejections += [reject for _, reject in rejects.values()][: _EXAMPLES - len(report.rejections)]
    rows = [(digest, reject.origin, reject.line, record) for digest, (record, reject) in rejects.items()]
    change.replace(tables.rejected, [row[:1] for row in rows], rows)


def _follow_notes(change: Change, staged: Staging, report: LoadReport) -> None:
    for note in staged.notes:
        match note:
            case Remark() if len(report.remarks) < _EXAMPLES:
                report.remarks.append(note)
            case Checkpoint():
                change.replace(tables.checkpoints, [(note.location,)], [(note.location, note.position)])
            case OpenList():
                report.closed += _close_unlisted(change, staged, note.source)


def _close_unlisted(change: Change, staged: Staging, source: str) -> int:
    """Close the tenders that were on the source's last list and are not on this one."""
    table, listed = tables.listed, staged.ids(source)
    before = set(change.connection.scalars(sa.select(table.c.source_id).where(table.c.source == source)))
    # A row that could not be read has not left the list.
    unread = "\n".join(msgspec.json.decode(record, type=Rejected).content for record in staged.records(Rejected))
    gone = [(id, source) for id in sorted(before - listed) if id not in unread]
    change.replace(table, gone, [(id, source) for id in listed - before])
    count = 0
    for origins in batched(gone, _BATCH):
        stored = change.stored(change.find(tenders, origins).values())
        still_open = {origin: tender for origin, tender in stored.items() if tender.status in ("open", None)}
        closed = {origin: msgspec.structs.replace(tender, status="closed") for origin, tender in still_open.items()}
        change.put_tenders([Staged(origin, link(tender), encode(tender), []) for origin, tender in closed.items()])
        count += len(closed)
    return count
