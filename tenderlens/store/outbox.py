"""Mail that is written and not yet delivered. A message leaves only once a server has accepted it."""

import secrets

import sqlalchemy as sa
from msgspec import Struct

from tenderlens.store.tables import outbox, searches

LEASE_SECONDS = 600
"""How long a message is one sender's. After that its sender is taken to have died."""


class Letter(Struct, frozen=True):
    id: str
    recipient: str
    message: bytes
    confirmed: bool


def put(connection: sa.Connection, search: str, recipient: str, message: bytes) -> str:
    id = secrets.token_hex(12)
    connection.execute(sa.insert(outbox).values(id=id, search=search, recipient=recipient, due=0, message=message))
    return id


def due(connection: sa.Connection, now: int) -> list[str]:
    return list(connection.scalars(sa.select(outbox.c.id).where(outbox.c.due <= now).order_by(outbox.c.due, "id")))


def take(connection: sa.Connection, id: str, now: int) -> Letter | None:
    """`None` if it has been withdrawn, or another sender has it."""
    query = sa.select(outbox, searches.c.confirmed).join_from(outbox, searches, searches.c.id == outbox.c.search)
    if (row := connection.execute(query.where(outbox.c.id == id, outbox.c.due <= now)).first()) is None:
        return None
    postpone(connection, id, now + LEASE_SECONDS)
    return Letter(id, row.recipient, row.message, row.confirmed)


def postpone(connection: sa.Connection, id: str, until: int) -> None:
    connection.execute(sa.update(outbox).where(outbox.c.id == id).values(due=until))


def remove(connection: sa.Connection, id: str) -> None:
    connection.execute(sa.delete(outbox).where(outbox.c.id == id))


def withdraw(connection: sa.Connection, search: str) -> None:
    connection.execute(sa.delete(outbox).where(outbox.c.search == search))


def count(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(outbox)).scalar_one()
