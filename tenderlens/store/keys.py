"""API keys. Only their hashes are stored; being random and long, they need no salt or slow hash."""

import secrets
from hashlib import sha256

import sqlalchemy as sa
from msgspec import Struct

from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.moments import Moment
from tenderlens.scopes import SCOPES
from tenderlens.store.database import Database
from tenderlens.store.tables import keys


class Key(Struct, frozen=True):
    id: str
    scope: str
    name: str
    created: Moment

    def allows(self, scope: str) -> bool:
        return scope in SCOPES[self.scope]


_SHOWN = sa.select(keys.c.id, keys.c.scope, keys.c.name, keys.c.created)


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, scope: str, name: str, now: Moment) -> str:
        """The new key, which cannot be shown again."""
        if scope not in SCOPES:
            raise InvalidInputError(f"{scope!r} is not a scope. Choose from: {', '.join(SCOPES)}.")
        id = secrets.token_hex(4)
        secret = f"tl_{id}_{secrets.token_urlsafe(32)}"
        with self._database.writing() as connection:
            connection.execute(
                sa.insert(keys).values(id=id, digest=digest(secret), scope=scope, name=name, created=now)
            )
        return secret

    def find(self, secret: str) -> Key | None:
        with self._database.reading() as connection:
            row = connection.execute(_SHOWN.where(keys.c.digest == digest(secret))).first()
        return Key(*row) if row else None

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [Key(*row) for row in connection.execute(_SHOWN.order_by(keys.c.created, keys.c.id))]

    def revoke(self, id_or_key: str) -> None:
        with self._database.writing() as connection:
            chosen = (keys.c.id == id_or_key) | (keys.c.digest == digest(id_or_key))
            if not connection.execute(sa.delete(keys).where(chosen)).rowcount:
                raise NotFoundError("There is no such key. `tenderlens keys list` shows their ids.")


def digest(secret: str) -> bytes:
    return sha256(secret.encode(errors="replace")).digest()
