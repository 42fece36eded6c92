"""Risk models and reviewers' verdicts, which the store keeps without looking inside them."""

from collections.abc import Sequence
from typing import Any

import msgspec
import sqlalchemy as sa

from tenderlens.batches import batched
from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.store.database import Database
from tenderlens.store.tables import records, risk_models, risk_promotions, verdicts
from tenderlens.tender import Tender

_BATCH = 1_000
_PROMOTED = sa.select(risk_promotions).order_by(risk_promotions.c.number.desc())


class RiskModels:
    """Promotions are a stack, with the model in production on top."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, id: str, card: bytes, model: bytes) -> None:
        with self._database.writing() as connection:
            if not connection.scalar(sa.select(risk_models.c.id).where(risk_models.c.id == id)):
                _append(connection, risk_models, id=id, card=card, model=model)

    def cards(self) -> list[bytes]:
        """The newest first."""
        with self._database.reading() as connection:
            return list(connection.scalars(sa.select(risk_models.c.card).order_by(risk_models.c.number.desc())))

    def card(self, id: str) -> bytes:
        return self._part(risk_models.c.card, id)

    def model(self, id: str) -> bytes:
        return self._part(risk_models.c.model, id)

    def in_production(self) -> str | None:
        with self._database.reading() as connection:
            top = connection.execute(_PROMOTED.limit(1)).first()
        return top.model if top else None

    def promote(self, id: str) -> None:
        self.card(id)
        with self._database.writing() as connection:
            top = connection.execute(_PROMOTED.limit(1)).first()
            if not top or top.model != id:
                _append(connection, risk_promotions, model=id)

    def roll_back(self) -> None:
        with self._database.writing() as connection:
            latest = connection.execute(_PROMOTED.limit(2)).all()
            if len(latest) < 2:
                raise InvalidInputError("There is no earlier production model to roll back to.")
            connection.execute(sa.delete(risk_promotions).where(risk_promotions.c.number == latest[0].number))

    def _part(self, column: sa.Column[bytes], id: str) -> bytes:
        with self._database.reading() as connection:
            found = None if "\0" in id else connection.scalar(sa.select(column).where(risk_models.c.id == id))
        if found is None:
            raise NotFoundError(f"No risk model has the id {id!r}. `tenderlens risk models` lists them.")
        return found


class Verdicts:
    """None is ever changed: a later verdict on a tender stands over the earlier ones."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, tender_id: str, record: bytes) -> None:
        with self._database.writing() as connection:
            _append(connection, verdicts, tender_id=tender_id, record=record)

    def newest(
        self, tender_ids: Sequence[str] | None, first: int = 0, limit: int | None = None
    ) -> tuple[int, list[bytes]]:
        """How many there are on these tenders, or on all, and some of them."""
        chosen = sa.true() if tender_ids is None else verdicts.c.tender_id.in_(tender_ids)
        query = sa.select(verdicts.c.record).where(chosen).order_by(verdicts.c.number.desc()).offset(first).limit(limit)
        with self._database.reading() as connection:
            total = connection.execute(sa.select(sa.func.count(verdicts.c.number)).where(chosen)).scalar_one()
            return total, list(connection.scalars(query))


def numbered(database: Database, numbers: Sequence[int]) -> dict[int, Tender]:
    """The present state of those of these tenders that still exist, under their publishers' ids."""
    with database.reading() as connection:
        return {
            number: msgspec.json.decode(record, type=Tender)
            for batch in batched(numbers, _BATCH)
            for number, record in connection.execute(sa.select(records).where(records.c.number.in_(batch)))
        }


def _append(connection: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Writers take turns, so the next number is free."""
    number = connection.execute(sa.select(sa.func.coalesce(sa.func.max(table.c.number), 0))).scalar_one() + 1
    connection.execute(sa.insert(table).values(number=number, **values))
