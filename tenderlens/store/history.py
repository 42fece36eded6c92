"""What a tender said before: the states of one id through its amendments."""

import msgspec
import sqlalchemy as sa

from tenderlens.batches import batched
from tenderlens.procurement import Procurement
from tenderlens.store import tables
from tenderlens.store.database import Database
from tenderlens.store.releases import unpacked
from tenderlens.store.tables import tenders
from tenderlens.tender import Tender

_BATCH = 1_000


def _kept(table: sa.Table) -> sa.Select[int, str, str, bytes]:
    same = (table.c.source_id == tenders.c.source_id) & (table.c.source == tenders.c.source)
    found = sa.select(tenders.c.number, tenders.c.source_id, tenders.c.source, table.c.records).join(table, same)
    return found.where(tenders.c.number.in_(sa.bindparam("numbers", expanding=True)))


_EARLIER, _RELEASES = _kept(tables.earlier), _kept(tables.releases)


def earlier_states(database: Database, procurements: list[Procurement]) -> dict[int, list[Tender]]:
    """By tender number, oldest first and without the present state. Most tenders have none."""
    present = {notice.number: notice.tender for procurement in procurements for notice in procurement.notices}
    found: dict[int, list[Tender]] = {}
    with database.reading() as connection:
        for numbers in batched(present, _BATCH):
            batch = {"numbers": numbers}
            for number, ocid, source, packed in connection.execute(_RELEASES, batch):
                if len(releases := unpacked(packed)) > 1:
                    from tenderlens.sources import ocds

                    states = ocds.history(ocid, source, [msgspec.json.decode(release) for release in releases])
                    found[number] = states[:-1]
            for number, _, _, records in connection.execute(_EARLIER, batch):
                found[number] = found.get(number, []) + msgspec.json.decode(records, type=list[Tender])
    return found
