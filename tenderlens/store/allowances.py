"""Rate limits, counted in the store so that they hold across workers and nodes."""

from hashlib import sha256
from math import ceil

import sqlalchemy as sa
from msgspec import Struct

from tenderlens.errors import TooOftenError
from tenderlens.store.tables import allowances


class Allowance(Struct, frozen=True):
    what: str
    """Completes "At most 60 ..."."""
    most: int
    seconds: int


def spend(connection: sa.Connection, allowance: Allowance, holder: str, now: int) -> None:
    """Within the write that it limits, so that a refused or failed one costs nothing."""
    key = sha256(f"{allowance.what}\0{holder}".encode(errors="replace")).hexdigest()
    connection.execute(sa.delete(allowances).where(allowances.c.ends <= now))
    if (row := connection.execute(sa.select(allowances).where(allowances.c.key == key)).first()) is None:
        connection.execute(sa.insert(allowances).values(key=key, ends=now + allowance.seconds, used=1))
    elif row.used < allowance.most:
        connection.execute(sa.update(allowances).where(allowances.c.key == key).values(used=row.used + 1))
    else:
        wait = row.ends - now
        raise TooOftenError(f"At most {allowance.most:,} {allowance.what}. Try again in {ceil(wait / 60)} min.", wait)
