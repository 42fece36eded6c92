"""How each source stands: where reading it resumes, and how its last load went."""

import msgspec
import sqlalchemy as sa

from tenderlens.moments import Moment
from tenderlens.store import tables
from tenderlens.store.database import Database


class Refresh(msgspec.Struct, frozen=True):
    location: str
    """Without any password or key."""
    attempted: Moment
    succeeded: Moment | None = None
    error: str = ""
    """Why the last attempt failed; blank if it did not."""
    added: int = 0
    updated: int = 0
    closed: int = 0
    rejected: int = 0


class Refreshes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Refresh]:
        query = sa.select(tables.refreshes.c.record).order_by(tables.refreshes.c.location)
        with self._database.reading() as connection:
            return [msgspec.json.decode(record, type=Refresh) for record in connection.scalars(query)]

    def record(self, refresh: Refresh) -> None:
        """A failure keeps the time of the last success."""
        table = tables.refreshes
        this = table.c.location == refresh.location
        with self._database.writing() as connection:
            if not refresh.succeeded and (last := connection.scalar(sa.select(table.c.record).where(this))):
                refresh = msgspec.structs.replace(refresh, succeeded=msgspec.json.decode(last, type=Refresh).succeeded)
            connection.execute(sa.delete(table).where(this))
            connection.execute(sa.insert(table).values(location=refresh.location, record=msgspec.json.encode(refresh)))

    def position(self, location: str) -> str:
        """From the last `Checkpoint` that was stored for this source."""
        query = sa.select(tables.checkpoints.c.position).where(tables.checkpoints.c.location == location)
        with self._database.reading() as connection:
            return connection.scalar(query) or ""
