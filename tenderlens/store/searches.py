"""Saved searches, what each has told, and its alerts."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec import Struct, structs

from tenderlens.batches import batched
from tenderlens.errors import NotFoundError
from tenderlens.saved_searches import Alert, Watch
from tenderlens.store import backends, tables
from tenderlens.store.tables import alerts, outbox, searches, told

UNSEEN = -1
"""The position of a search that has yet to take its first look."""
KEPT_ALERTS = 500
"""Of each search, besides any that wait for a digest."""
_KEYS = 5_000
_WATCH, _ALERT = msgspec.json.Decoder(Watch), msgspec.json.Decoder(Alert)


class StoredSearch(Struct, frozen=True):
    """The columns are described in `tables`."""

    id: str
    profile: str
    atom: str
    mail_token: str
    email: str
    confirmed: bool
    created: int
    position: int
    serial: int
    mailed: int
    watch: Watch


class News(Struct, frozen=True):
    """What one look found."""

    alerts: list[Alert]
    told: dict[int, str]
    """Tenders' numbers, with the deadlines now told."""


def create(connection: sa.Connection, profile: str, watch: Watch, now: int) -> StoredSearch:
    tokens = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    kept = structs.replace(watch, email="")
    confirmed = _is_confirmed(connection, profile, watch.email)
    search = StoredSearch(secrets.token_hex(8), profile, *tokens, watch.email, confirmed, now, UNSEEN, 0, 0, kept)
    values = structs.asdict(search)
    connection.execute(sa.insert(searches).values(record=msgspec.json.encode(values.pop("watch")), **values))
    return search


def of_profile(connection: sa.Connection, profile: str) -> list[StoredSearch]:
    return _select(connection, sa.select(searches).where(searches.c.profile == profile).order_by("created", "id"))


def with_token(connection: sa.Connection, column: str, token: str) -> StoredSearch:
    if found := _select(connection, sa.select(searches).where(searches.c[column] == token.replace("\0", " "))):
        return found[0]
    raise NotFoundError("This link is no longer in use: its search was deleted or unsubscribed from.")


def behind(connection: sa.Connection, position: int, after: str, limit: int) -> list[StoredSearch]:
    """The next so many, by id, that have not looked this far in the log."""
    query = sa.select(searches).where(searches.c.position < position, searches.c.id > after)
    return _select(connection, query.order_by("id").limit(limit))


def unmailed(connection: sa.Connection, limit: int) -> list[StoredSearch]:
    """Those with alerts for a digest, unless their last is still waiting."""
    waiting = sa.exists().where(outbox.c.search == searches.c.id)
    query = sa.select(searches).where(searches.c.confirmed, searches.c.mailed < searches.c.serial, ~waiting)
    return _select(connection, query.order_by("id").limit(limit))


def change(connection: sa.Connection, id: str, **values: Any) -> None:
    connection.execute(sa.update(searches).where(searches.c.id == id).values(**values))


def set_address(connection: sa.Connection, search: StoredSearch, email: str) -> StoredSearch:
    """The old address's links and waiting mail go with it. If that held a digest, the next begins at the beginning."""
    confirmed = _is_confirmed(connection, search.profile, email)
    values: dict[str, Any] = {"email": email, "confirmed": confirmed, "mail_token": secrets.token_urlsafe(24)}
    if connection.execute(sa.delete(outbox).where(outbox.c.search == search.id)).rowcount and search.confirmed:
        values["mailed"] = 0
    change(connection, search.id, **values)
    return structs.replace(search, **values)


def delete(connection: sa.Connection, ids: Collection[str]) -> None:
    for table in (told, alerts, outbox):
        connection.execute(sa.delete(table).where(table.c.search.in_(ids)))
    connection.execute(sa.delete(searches).where(searches.c.id.in_(ids)))


def changed_since(connection: sa.Connection, position: int) -> list[int]:
    return list(connection.scalars(sa.select(tables.tenders.c.number).where(tables.tenders.c.changed > position)))


def told_of(connection: sa.Connection, ids: Collection[str], numbers: Sequence[int]) -> dict[str, dict[int, str]]:
    """For each of these searches, the deadline that it told for any of these tenders."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for some in batched(numbers, _KEYS):
        query = sa.select(told).where(told.c.number.in_(some), told.c.search.between(min(ids), max(ids)))
        for search, number, deadline in connection.execute(query):
            found[search][number] = deadline
    return found


def record(connection: sa.Connection, looked: Sequence[StoredSearch], news: Mapping[str, News], position: int) -> int:
    """How many alerts were kept. A search that another process has meanwhile moved on, or deleted, is left alone."""
    query = sa.select(searches.c.id, searches.c.position).where(searches.c.id.in_(news))
    positions = {row.id: row.position for row in connection.execute(query)}
    fresh = [(one, news[one.id]) for one in looked if positions.get(one.id) == one.position]
    if not fresh:
        return 0
    moves = [{"key": one.id, "position": position, "serial": one.serial + len(new.alerts)} for one, new in fresh]
    connection.execute(sa.update(searches).where(searches.c.id == sa.bindparam("key")), moves)
    rows = [
        (one.id, serial, msgspec.json.encode(alert))
        for one, new in fresh
        for serial, alert in enumerate(new.alerts, one.serial + 1)
    ]
    if deadlines := [(one.id, number, deadline) for one, new in fresh for number, deadline in new.told.items()]:
        same = (told.c.search == sa.bindparam("key")) & (told.c.number == sa.bindparam("tender"))
        connection.execute(sa.delete(told).where(same), [{"key": id, "tender": number} for id, number, _ in deadlines])
        backends.insert(connection, told, deadlines)
    if rows:
        backends.insert(connection, alerts, rows)
    # This look's alerts all stay, however many, and so do those that a digest has yet to carry.
    stale = [
        {"key": one.id, "last": min(one.serial - KEPT_ALERTS, one.mailed if one.confirmed else one.serial)}
        for one, new in fresh
        if new.alerts and one.serial > KEPT_ALERTS
    ]
    if stale:
        old = (alerts.c.search == sa.bindparam("key")) & (alerts.c.serial <= sa.bindparam("last"))
        connection.execute(sa.delete(alerts).where(old), stale)
    return len(rows)


def alerts_of(connection: sa.Connection, id: str, after: int = 0, limit: int | None = None) -> dict[int, Alert]:
    """By serial, the earliest first."""
    query = sa.select(alerts.c.serial, alerts.c.record).where(alerts.c.search == id, alerts.c.serial > after)
    return {serial: _ALERT.decode(one) for serial, one in connection.execute(query.order_by("serial").limit(limit))}


def _is_confirmed(connection: sa.Connection, profile: str, email: str) -> bool:
    """A profile confirms an address once for all its searches."""
    return any(one.confirmed and one.email == email for one in of_profile(connection, profile))


def _select(connection: sa.Connection, query: sa.Select[Any]) -> list[StoredSearch]:
    rows = map(dict, connection.execute(query).mappings())
    return [StoredSearch(watch=_WATCH.decode(row.pop("record")), **row) for row in rows]
