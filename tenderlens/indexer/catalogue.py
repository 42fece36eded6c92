"""One row for each indexed tender: its card, what it is filtered by, and its vectors.

A changed tender gets a new row and its old one is marked dead, until the next generation starts afresh.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from itertools import chain
from math import log10, nan
from pathlib import Path

import msgspec
import numpy as np

from tenderlens.clauses import MEASURES, TAGS, AllOf, Among, AnyOf, Between, Clause, Has, Mentions, Not, Tag
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.columns import Appender, Blob, Sizes, mapped
from tenderlens.indexer.entry import Card, Entry, fingerprint, key
from tenderlens.indexer.models import Models, Vectors
from tenderlens.moments import NEVER
from tenderlens.tender import Tender

# Read together for every candidate, so kept together.
NUMBER, PROCUREMENT, TWIN, PUBLISHED, BUYER, REGION, CURRENCY, MAGNITUDE = range(8)
_CARD_START, _CARD_END, _TEXT_START, _TEXT_END = range(8, _FACTS := 12)
TRAITS = slice(BUYER, MAGNITUDE + 1)
MAGNITUDES_A_DECADE = 100
_CARD = msgspec.msgpack.Decoder(Card)
_hashed = lru_cache(65_536)(fingerprint)


def traits(tender: Tender) -> tuple[int, int, int, int]:
    """Buyer, region, currency and the value's magnitude, in a form that is quick to compare; 0 where unstated."""
    valued = tender.value is not None and tender.value >= 1
    return (
        _hashed(key(tender.buyer)) if tender.buyer else 0,
        _hashed(key(tender.regions[0])) if tender.regions else 0,
        _hashed(tender.currency) if valued else 0,
        round(log10(tender.value) * MAGNITUDES_A_DECADE) if valued and tender.value else 0,
    )


def append(columns: Appender, entries: Sequence[Entry], vectors: Vectors | None) -> None:
    rows = np.arange(len(entries), dtype=np.int32) + columns.sizes.get("id", 0) // 8
    cards = columns.append_each("cards", [msgspec.msgpack.encode(entry.card) for entry in entries])
    texts = columns.append_each("texts", [entry.text.encode(errors="replace") for entry in entries])
    facts = [
        (entry.number, entry.procurement, entry.twin, entry.measures.get("published", 0), *traits(entry.tender))
        for entry in entries
    ]
    columns.append("facts", np.hstack([np.array(facts, np.int64), cards, texts]))
    columns.append("id", np.array([fingerprint(entry.tender.id) for entry in entries], np.int64))
    columns.append("number", np.array([entry.number for entry in entries], np.int64))
    for measure in MEASURES:
        columns.append(measure, np.array([entry.measures.get(measure, nan) for entry in entries], np.float64))
    for tag in TAGS:
        keys = [entry.tags[tag] for entry in entries]
        columns.append(f"{tag}.rows", rows.repeat(list(map(len, keys))))
        columns.append(f"{tag}.keys", np.fromiter(map(_hashed, chain.from_iterable(keys)), np.int64))
    if vectors:
        for name in Vectors.__struct_fields__:
            columns.append(name, getattr(vectors, name))


def live_rows(sizes: Sizes) -> int:
    """`Catalogue.count`, without opening anything."""
    return (sizes.get("id", 0) - sizes.get("dead", 0)) // 8


class Catalogue:
    """The rows committed at one moment. The first `sealed` were there when the generation was built."""

    def __init__(
        self,
        folder: Path,
        sizes: Sizes,
        sealed: int,
        models: Models | None,
        ask_engine: Callable[[Mentions], list[int]],
    ) -> None:
        self.sealed = sealed
        self._mentioning = lru_cache(32)(lambda clause: np.array(ask_engine(clause), np.int64))
        self.facts = mapped(folder, sizes, "facts", np.int64).reshape(-1, _FACTS)
        self._numbers, self._ids, self._ids_sorted, self._id_order = (
            mapped(folder, sizes, name, np.int64) for name in ("number", "id", "id.sorted", "id.order")
        )
        self._cards, self._texts = mapped(folder, sizes, "cards", np.uint8).data, Blob(folder, sizes, "texts")
        self._measures = {measure: mapped(folder, sizes, measure, np.float64) for measure in MEASURES}
        tags = {
            tag: (mapped(folder, sizes, f"{tag}.rows", np.int32), mapped(folder, sizes, f"{tag}.keys", np.int64))
            for tag in TAGS
        }
        self._has = lru_cache(16)(partial(_tagged, tags, len(self.facts)))  # nearly every filter asks about `state`
        self.alive = np.ones(len(self.facts), bool)
        self.alive[mapped(folder, sizes, "dead", np.int64)] = False
        self.count = int(np.count_nonzero(self.alive))
        self.vectors: Vectors | None = None
        if models:
            self.vectors = Vectors(
                mapped(folder, sizes, "slots", np.int32).reshape(len(self.facts), models.width),
                mapped(folder, sizes, "weights", np.uint16).reshape(len(self.facts), models.width),
                mapped(folder, sizes, "meaning", np.int8).reshape(len(self.facts), models.dimensions),
            )

    def seal(self, columns: Appender) -> None:
        order = np.argsort(self._ids)
        columns.append("id.order", order.astype(np.int64))
        columns.append("id.sorted", self._ids[order])

    def rows(self, numbers: Sequence[int] | Array) -> Array:
        """-1 for a number that has no row yet or any more, since an engine can be a moment ahead."""
        return self._row_of.take(numbers, mode="clip") if len(numbers) else np.zeros(0, np.int32)

    def row_of_id(self, id: str) -> int | None:
        wanted = fingerprint(id)
        place = self._ids_sorted.searchsorted(wanted)
        rows = [self._id_order[place]] if place < self.sealed and self._ids_sorted[place] == wanted else []
        if len(self._ids) > self.sealed:
            rows += (np.flatnonzero(self._ids[self.sealed :] == wanted) + self.sealed).tolist()
        return next((int(row) for row in rows if self.alive[row]), None)

    def card(self, facts: list[int]) -> Card:
        return _CARD.decode(self._cards[facts[_CARD_START] : facts[_CARD_END]])

    def text(self, facts: list[int]) -> str:
        return self._texts.read(facts[_TEXT_START], facts[_TEXT_END]).decode()

    def twins(self, twin_keys: Array) -> list[int]:
        """How many procurements have each key."""
        ordered = self._twin_keys
        counts: list[int] = (ordered.searchsorted(twin_keys, "right") - ordered.searchsorted(twin_keys)).tolist()
        return counts

    def passing(self, clause: Clause) -> Array:
        """Which rows meet a clause, dead ones included."""
        match clause:
            case Has():
                return self._has(clause)
            case Between(measure, low, high):
                values = self._measures[measure]
                bounds = ([] if low is None else [values >= low]) + ([] if high is None else [values <= high])
                return reduce(np.logical_and, bounds)
            case Among(numbers):
                return np.isin(self._numbers, numbers)
            case Mentions():
                return np.isin(self._numbers, self._mentioning(clause))
            case Not(excluded):
                return ~self.passing(excluded)
            case AllOf(clauses):
                return reduce(np.logical_and, map(self.passing, clauses), np.ones_like(self.alive))
            case AnyOf(clauses):
                return reduce(np.logical_or, map(self.passing, clauses), np.zeros_like(self.alive))

    @cached_property
    def _row_of(self) -> Array:
        rows = np.flatnonzero(self.alive)
        row_of = np.full(self._numbers.max(initial=0) + 2, -1, np.int32)  # the last place stands for all beyond
        row_of[self._numbers[rows]] = rows
        return row_of

    @cached_property
    def _twin_keys(self) -> Array:
        return np.sort(self.facts[:, TWIN][self.alive & (self._measures["superseded_at"] == NEVER)])


def _tagged(tags: Mapping[Tag, tuple[Array, Array]], count: int, clause: Has) -> Array:
    rows, keys = tags[clause.tag]
    found = np.zeros(count, bool)
    found[rows[np.isin(keys, np.array([_hashed(one) for one in clause.keys], np.int64))]] = True
    found.setflags(write=False)
    return found
