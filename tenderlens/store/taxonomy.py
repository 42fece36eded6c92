"""What people have made of the taxonomy, and what keeps topics' ids. Each is one small document."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from msgspec import Struct

from tenderlens.store.database import Database
from tenderlens.store.tables import taxonomy


class Keyword(Struct, frozen=True, omit_defaults=True):
    text: str
    """A word, `words in order` or `words + in + any + order`."""
    language: str
    count: int = 0
    score: float = 0
    misspellings: tuple[str, ...] = ()


class SectorList(Struct):
    name: str
    learned: list[Keyword] = []
    added: list[Keyword] = []
    removed: list[Keyword] = []


class Curation(Struct, eq=False):
    topic_names: dict[str, str] = {}
    sectors: list[SectorList] = []


class TopicOptions(Struct, frozen=True):
    """Whatever is not set is chosen from the data."""

    topics: int | None = None
    alpha: float | None = None
    symmetric: bool = False
    beta: float | None = None


class TopicMemory(Struct):
    """What one training hands on to the next."""

    options: TopicOptions = TopicOptions()
    known: dict[str, dict[str, float]] = {}
    """The likeliest terms of each topic by its id, retired ones included, since they may come back."""
    live: list[str] = []
    last_id: int = 0
    basis: str = ""
    """A digest of what the live topics were trained on."""
    seeds: list[dict[str, float]] = []
    """The topics that their training started from."""


Document = TypeVar("Document", Curation, TopicMemory)
_NAMES = {Curation: "curation", TopicMemory: "topics"}
_NAMED = taxonomy.c.name == sa.bindparam("document")
_REVISION = sa.select(taxonomy.c.revision).where(_NAMED)
_RECORD = sa.select(taxonomy.c.record).where(_NAMED)
_last_read: dict[type, tuple[str | None, Any]] = {}
"""Revisions are random, so one store's document is never taken for another's."""


class Taxonomy:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, kind: type[Document]) -> Document:
        """The same object for as long as the document is unchanged, so callers must leave it as it is."""
        with self._database.reading() as connection:
            revision = connection.scalar(_REVISION, {"document": _NAMES[kind]})
            if not (last := _last_read.get(kind)) or last[0] != revision:
                last = _last_read[kind] = revision, _decoded(connection, kind)
        document: Document = last[1]
        return document

    @contextmanager
    def editing(self, kind: type[Document]) -> Iterator[Document]:
        """A copy to change, which is saved unless the block raises."""
        with self._database.writing() as connection:
            yield (document := _decoded(connection, kind))
            row = {"name": _NAMES[kind], "revision": uuid.uuid4().hex, "record": msgspec.json.encode(document)}
            connection.execute(sa.delete(taxonomy).where(_NAMED), {"document": _NAMES[kind]})
            connection.execute(sa.insert(taxonomy), row)


def _decoded(connection: sa.Connection, kind: type[Document]) -> Document:
    return msgspec.json.decode(connection.scalar(_RECORD, {"document": _NAMES[kind]}) or b"{}", type=kind)
