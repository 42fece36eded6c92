"""Awards in the catalogue. Each hangs on the row of its procurement's latest version, and dies with that row."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import nan
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from tenderlens import moments
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER, CURRENCY, MAGNITUDE, PROCUREMENT, PUBLISHED, REGION, Catalogue
from tenderlens.indexer.columns import Appender, Blob, Sizes, mapped
from tenderlens.indexer.entry import fingerprint
from tenderlens.indexer.supplier_names import STEMS, Names, name_key, stems_of
from tenderlens.indexer.tallies import Tally, spans
from tenderlens.moments import ALWAYS, NEVER
from tenderlens.procurement import Version
from tenderlens.tender import Award

_ROW, _ID, _SOURCED_ID, _NAME, _DATE, _CURRENCY, _START, _END = range(8)
_AWARD = msgspec.msgpack.Decoder(Award)


def append(columns: Appender, versions: Sequence[Version]) -> None:
    """Called just before these versions get their rows."""
    facts, values, stems, blobs = [], [], [], []
    for row, version in enumerate(versions, columns.sizes.get("id", 0) // 8):
        for award in version.procurement.awards if version.superseded_at == NEVER else ():
            award = msgspec.structs.replace(award, currency=award.currency or version.tender.currency)
            blobs.append(msgspec.msgpack.encode(award))
            keys = award.supplier_id, award.supplier_id and _sourced(award), name_key(award.supplier)
            date = moments.start(award.date) if award.date else ALWAYS
            hashes = [fingerprint(key) if key else 0 for key in keys]
            facts.append((row, *hashes, date, fingerprint(award.currency)))
            values.append(nan if award.value is None else award.value)
            stems.append(stems_of(award.supplier))
    places = columns.append_each("awards", blobs)
    columns.append("wins", np.hstack([np.array(facts, np.int64).reshape(-1, _START), places]))
    columns.append("wins.value", np.array(values, np.float64))
    columns.append("wins.stems", np.array(stems, np.uint32))


class Supplier(Struct, frozen=True, gc=False):
    id: str
    name: str


class Awards:
    """The columns as committed. Opening them costs nothing; `wins` sorts them on first use."""

    def __init__(self, folder: Path, sizes: Sizes, catalogue: Catalogue) -> None:
        self._facts = facts = mapped(folder, sizes, "wins", np.int64).reshape(-1, _END + 1)
        self.rows, self.currencies = facts[:, _ROW], facts[:, _CURRENCY]
        self.values = mapped(folder, sizes, "wins.value", np.float64)
        self.stems = mapped(folder, sizes, "wins.stems", np.uint32).reshape(-1, STEMS)
        self._blob, self._catalogue = Blob(folder, sizes, "awards"), catalogue
        self._known = lru_cache(8)(lambda horizon: Wins(self, facts, self.known(horizon), catalogue))

    def award(self, place: int) -> Award:
        return _AWARD.decode(self._blob.read(*self._facts[place, _START:].tolist()))

    def of_row(self, row: int) -> range:
        return range(*self._sorted_rows.searchsorted([row, row + 1]).tolist())

    def known(self, horizon: int) -> Array:
        """The places of the live awards that were known by an instant, in the order of their rows."""
        return np.flatnonzero(self._catalogue.alive[self.rows] & (self.known_at <= horizon))

    def wins(self, horizon: int = NEVER) -> "Wins":
        return self._known(min(horizon, self._latest))

    @cached_property
    def known_at(self) -> Array:
        known: Array = np.maximum(self._facts[:, _DATE], self._catalogue.facts[self.rows, PUBLISHED])
        return known

    @cached_property
    def _sorted_rows(self) -> Array:
        return np.ascontiguousarray(self.rows)  # or each search would copy them

    @cached_property
    def _latest(self) -> int:
        return int(self.known_at.max(initial=0))


class Wins:
    """Who had won what by one moment. A win is a supplier and a procurement, however many lots it took.

    Suppliers are numbered. The arrays have an item for each win, by supplier and then from the oldest, so a supplier's
    wins are one slice whether they are three or thirty thousand.
    """

    def __init__(self, awards: Awards, facts: Array, known: Array, catalogue: Catalogue) -> None:
        self.awards, self._facts, self._catalogue = awards, facts, catalogue
        self.known = known = known[(facts[known, _ID] | facts[known, _NAME]) != 0]
        self._keys, self.winners = np.unique(_identities(facts[known]), return_inverse=True)
        """The supplier of each of the `known` awards."""
        _, firsts, win_of = np.unique(self.winners << 32 | awards.rows[known], return_index=True, return_inverse=True)
        counted = (awards.currencies[known] == awards.currencies[known[firsts]][win_of]) & (awards.values[known] > 0)
        values = np.bincount(win_of, np.where(counted, awards.values[known], 0))
        order = np.lexsort((awards.known_at[known[firsts]], self.winners[firsts]))
        firsts, self.values = firsts[order], values[order]
        """Each win's awards added up, in the currency of its first; 0 if unstated."""
        self.places, self.suppliers = known[firsts], self.winners[firsts]
        self.rows, self.dates = awards.rows[self.places], awards.known_at[self.places]
        self.starts = self.suppliers.searchsorted(np.arange(len(self._keys) + 1))
        self.counts = np.diff(self.starts)
        self.lasts = self.starts[1:] - 1
        """Each supplier's latest win."""
        self._by_row = np.argsort(self.rows, kind="stable")
        self._sorted_rows = self.rows[self._by_row]
        self.supplier = lru_cache(8_192)(self._supplier)

    def of(self, supplier: int) -> slice:
        return slice(*self.starts[supplier : supplier + 2].tolist())

    def at(self, rows: Array) -> tuple[Array, Array]:
        """The wins of these rows, and for each the place of its row among them."""
        places, owners = spans(self._sorted_rows, rows)
        return self._by_row[places], owners

    def find(self, id_or_name: str) -> int | None:
        """By id, or by any spelling of a name that only one supplier has."""
        if (supplier := _place_of(fingerprint(id_or_name), self._keys)) is not None:
            return supplier
        names, bearers = self._bearers
        place = _place_of(fingerprint(name_key(id_or_name)), names)
        return None if place is None else _place_of(bearers[place], self._keys)

    @cached_property
    def _bearers(self) -> tuple[Array, Array]:
        names, name_of = np.unique(self._facts[self.known, _NAME], return_inverse=True)
        return names, _sole_keys(len(names), name_of, self._keys[self.winners])

    @cached_property
    def with_buyer(self) -> Tally:
        return Tally(self.suppliers, self._catalogue.facts[self.rows, BUYER])

    @cached_property
    def roaming(self) -> Array:
        """For each supplier, from 0 to 1: the logarithm of the chance that its next win is from a new buyer."""
        chances = self.with_buyer.distinct(len(self.counts)) / (self.counts + 1)
        scaled: Array = (1 + np.log(chances) / 6).clip(0)
        return scaled

    @cached_property
    def recency(self) -> Array:
        """For each supplier, from 0 to 1. Counted in wins since its last, it suits a month's awards and a decade's."""
        since = len(self.dates) - np.sort(self.dates).searchsorted(self.dates[self.lasts], "right")
        scaled: Array = 1 - np.sqrt(since / max(len(self.dates), 1))
        return scaled

    @cached_property
    def in_region(self) -> Tally:
        return Tally(self.suppliers, self._catalogue.facts[self.rows, REGION])

    @cached_property
    def of_procurement(self) -> Tally:
        return Tally(self.suppliers, self._catalogue.facts[self.rows, PROCUREMENT])

    @cached_property
    def usual_size(self) -> tuple[Array, Array]:
        """For each supplier, the currency of its latest valued win, and the mean magnitude of its wins in that."""
        currencies, magnitudes = (self._catalogue.facts[self.rows, fact] for fact in (CURRENCY, MAGNITUDE))
        usual = np.zeros(len(self.counts), np.int64)
        usual[self.suppliers[currencies != 0]] = currencies[currencies != 0]
        counted = currencies == usual[self.suppliers]
        sums, counts = (np.bincount(self.suppliers, one, len(usual)) for one in (magnitudes * counted, counted))
        return usual, sums / np.maximum(counts, 1)

    @cached_property
    def names(self) -> Names:
        """Each in its latest spelling."""
        stems, named = np.zeros((len(self.counts), STEMS), np.uint32), self._facts[self.places, _NAME] != 0
        stems[self.suppliers[named]] = self.awards.stems[self.places[named]]
        return Names(stems)

    @cached_property
    def directory(self) -> list[str]:
        """Each supplier's name, as `name_key` writes it."""
        return [name_key(self._supplier(supplier).name) for supplier in range(len(self.counts))]

    def _supplier(self, supplier: int) -> Supplier:
        """Its name is the latest spelling."""
        places, key = self.places[self.of(supplier)], self._keys[supplier]
        named = places[self._facts[places, _NAME] != 0]
        latest = self.awards.award(named[-1] if len(named) else places[-1])
        id = latest.supplier_id
        if not id and key != fingerprint(id := name_key(latest.supplier)):
            own = self.known[self.winners == supplier]
            id = (identified := self.awards.award(own[self._facts[own, _ID] != 0][0])).supplier_id
            return Supplier(id if key == fingerprint(id) else _sourced(identified), latest.supplier)
        return Supplier(id if key == fingerprint(id) else _sourced(latest), latest.supplier or id)


def _sourced(award: Award) -> str:
    return f"{award.source}:{award.supplier_id}"


def _identities(facts: Array) -> Array:
    """A key for each award's supplier: its id, or else the id that alone goes with its name, or else its name."""
    ids, sourced, names = facts[:, _ID], facts[:, _SOURCED_ID], facts[:, _NAME]
    # Two publishers may each have a supplier "17". The first keeps the id, and shares it only if the name agrees.
    _, firsts, id_of = np.unique(ids, return_index=True, return_inverse=True)
    keeps = sourced == sourced[firsts][id_of]
    agreeing = sourced[~keeps][np.isin((ids ^ names)[~keeps], (ids ^ names)[keeps])]
    keys: Array = np.where(keeps | np.isin(sourced, agreeing), ids, sourced)

    distinct, name_of = np.unique(names, return_inverse=True)
    sole = _sole_keys(len(distinct), name_of[ids != 0], keys[ids != 0])
    return np.where(ids != 0, keys, np.where(sole != 0, sole, distinct)[name_of])


def _sole_keys(count: int, groups: Array, keys: Array) -> Array:
    """For each of so many groups, the key that all its items have, or 0."""
    sole = np.zeros(count, np.int64)
    sole[groups] = keys
    sole[groups[sole[groups] != keys]] = 0
    return sole


def _place_of(key: int, ordered: Array) -> int | None:
    place = int(ordered.searchsorted(key))
    return place if place < len(ordered) and ordered[place] == key else None
