"""One numbered change to the store, within the write transaction."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from tenderlens import procurement
from tenderlens.store import backends, tables
from tenderlens.store.staging import Origin, Staged, encode
from tenderlens.store.tables import tenders
from tenderlens.tender import Award, Complaint, Tender

T = TypeVar("T", bound=Award | Complaint)

KEPT_STATES = 50
"""How many earlier states of one tender are kept for its history."""
_TENDER = msgspec.json.Decoder(Tender)
_TENDERS = msgspec.json.Decoder(list[Tender])
_AWARDS, _COMPLAINTS = msgspec.json.Decoder(list[Award]), msgspec.json.Decoder(list[Complaint])


class Change:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.added = self.updated = self.unchanged = 0
        self._position = connection.execute(sa.select(tables.log.c.position)).scalar_one() + 1
        self._last_number = connection.scalar(sa.select(sa.func.max(tenders.c.number))) or 0
        self._was_empty = not self._last_number

    def put_tenders(self, batch: list[Staged], with_history: bool = True) -> None:
        # A tender's id is the publisher's unless that was taken, and rows are never removed. So a free id is a new one.
        taken = set(self.connection.scalars(_TAKEN, {"ids": [one.origin[0] for one in batch]}))
        known = self.find(tenders, (one.origin for one in batch if one.origin[0] in taken)) if taken else {}
        ids = self._free_ids([one.origin for one in batch if one.origin not in known], taken)
        digests = [_digest(one.record) for one in batch]
        contested = [
            one
            for one, digest in zip(batch, digests, strict=True)
            if one.before or (one.origin in known and known[one.origin].digest not in (digest, None))
        ]
        settled = self._settle(contested, known) if contested and with_history else {}
        added: list[tuple[Any, ...]] = []
        updated: list[dict[str, Any]] = []
        replaced, records = [], []
        for (origin, link, record, _), digest in zip(batch, digests, strict=True):
            if origin in settled:
                link, record = procurement.link(settled[origin]), encode(settled[origin])
                digest = _digest(record)
            if (before := known.get(origin)) is None:
                number = self._last_number = self._last_number + 1
                added.append((number, ids[origin], origin[1], origin[0], link, self._position, digest))
            elif before.digest != digest:
                number = before.number
                updated.append({"at": number, "link": link, "digest": digest})
                replaced.append(before)
            else:
                continue
            records.append((number, record))
        revived = sum(row.digest is None for row in replaced)
        self.added += len(added) + revived
        self.updated += len(updated) - revived
        self.unchanged += len(batch) - len(records)
        if not self._was_empty:
            self.touch(replaced, {*(row[4] for row in added), *(row["link"] for row in updated)})
        self.replace(tables.records, [(row.number,) for row in replaced], records)
        self.replace(tenders, [], added)
        if updated:
            self.connection.execute(sa.update(tenders).where(tenders.c.number == sa.bindparam("at")), updated)

    def put_awards(self, groups: Mapping[Origin, list[Award]], withdrawn: Mapping[Origin, list[Award]] = {}) -> None:
        self._attach(tables.awards, _AWARDS, groups, withdrawn, lambda one: (one.supplier_id or one.supplier, one.date))

    def put_complaints(self, groups: Mapping[Origin, list[Complaint]]) -> None:
        self._attach(tables.complaints, _COMPLAINTS, groups, {}, lambda complaint: complaint.filed)

    def stored(self, rows: Iterable[sa.Row[Any]]) -> dict[Origin, Tender]:
        """The tenders of these rows of `tenders`, less the deleted."""
        origins = {row.number: (row.source_id, row.source) for row in rows}
        found = self.connection.execute(sa.select(tables.records).where(tables.records.c.number.in_(origins)))
        return {origins[number]: _TENDER.decode(record) for number, record in found}

    def touch(self, rows: Sequence[sa.Row[Any]], links: Iterable[str | None] = ()) -> None:
        """Log a change to these tenders and to all that are, were or will be linked with them."""
        links = {link for link in (*links, *(row.link for row in rows)) if link}
        # `+ 0` keeps the planner on the narrow index, away from the one on `changed`.
        stale = sa.update(tenders).where(tenders.c.changed + 0 != self._position).values(changed=self._position)
        if rows:
            self.connection.execute(stale.where(tenders.c.number.in_([row.number for row in rows])))
        if links:
            self.connection.execute(stale.where(tenders.c.link.in_(links)))

    def finish(self) -> None:
        """The log moves on only if a tender changed."""
        changed = sa.exists().where(tenders.c.changed == self._position)
        self.connection.execute(sa.update(tables.log).where(changed).values(position=self._position))

    def find(self, table: sa.Table, origins: Iterable[Origin]) -> dict[Origin, sa.Row[Any]]:
        wanted = set(origins)
        rows = self.connection.execute(sa.select(table).where(table.c.source_id.in_([id for id, _ in wanted])))
        return {origin: row for row in rows if (origin := (row.source_id, row.source)) in wanted}

    def replace(self, table: sa.Table, stale: Sequence[tuple[Any, ...]], rows: Sequence[tuple[Any, ...]]) -> None:
        """Delete by primary key, then insert rows that hold every column in the table's order."""
        if stale:
            names = [f"old_{column.name}" for column in table.primary_key]
            same = (column == sa.bindparam(name) for column, name in zip(table.primary_key, names, strict=True))
            self.connection.execute(
                sa.delete(table).where(*same), [dict(zip(names, key, strict=True)) for key in stale]
            )
        if rows:
            backends.insert(self.connection, table, rows)

    def _settle(self, contested: list[Staged], known: Mapping[Origin, sa.Row[Any]]) -> dict[Origin, Tender]:
        """Which state of each tender stands. Those that it displaces go into its history."""
        stored = self.stored(known[one.origin] for one in contested if one.origin in known)
        kept = self.find(tables.earlier, (one.origin for one in contested))
        settled, rows = {}, []
        for origin, _, record, before in contested:
            history = _TENDERS.decode(kept[origin].records) if origin in kept else []
            states = [*history, *([stored[origin]] if origin in stored else [])]
            *earlier, settled[origin] = procurement.revised(states, [*map(_TENDER.decode, (*before, record))])
            if earlier != history:
                rows.append((*origin, encode(earlier[-KEPT_STATES:])))
        self.replace(tables.earlier, [row[:2] for row in rows], rows)
        return settled

    def _attach(
        self,
        table: sa.Table,
        decoder: msgspec.json.Decoder[list[T]],
        groups: Mapping[Origin, list[T]],
        withdrawn: Mapping[Origin, list[T]],
        key: Callable[[T], object],
    ) -> None:
        """Replace the stored awards or complaints that share a `key` with a new or withdrawn one; keep the others."""
        stored = self.find(table, groups)
        changed: dict[Origin, bytes] = {}
        for origin, new in groups.items():
            old = decoder.decode(stored[origin].records) if origin in stored else []
            merged = _replacing(old, new, withdrawn.get(origin, []), key) if old or len(new) > 1 else new
            if merged != old:
                changed[origin] = encode(merged)
        self.replace(table, list(changed.keys() & stored), [(*origin, records) for origin, records in changed.items()])
        if not self._was_empty:
            self.touch(list(self.find(tenders, changed).values()))

    def _free_ids(self, origins: list[Origin], taken: set[str]) -> dict[Origin, str]:
        """The publisher's own id where no other source has it, else that id behind the source's name."""
        chosen: dict[Origin, str] = {}
        wanted = {origin: origin[0] for origin in origins}
        while wanted:
            for origin, id in list(wanted.items()):
                if id in taken:
                    wanted[origin] = procurement.prefixed_id(id, origin[1])
                else:
                    chosen[origin] = wanted.pop(origin)
                    taken.add(id)
            if wanted:
                taken.update(self.connection.scalars(_TAKEN, {"ids": list(wanted.values())}))
        return chosen


_TAKEN = sa.select(tenders.c.id).where(tenders.c.id.in_(sa.bindparam("ids", expanding=True)))


def _replacing(old: list[T], new: list[T], withdrawn: list[T], key: Callable[[T], object]) -> list[T]:
    replaced = set(map(key, (*new, *withdrawn)))
    return sorted([*(one for one in old if key(one) not in replaced), *new], key=lambda one: str(key(one)))


def _digest(record: bytes) -> bytes:
    return sha256(record).digest()[:16]
