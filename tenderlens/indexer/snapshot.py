"""What searches read: the live generation as it was committed at one moment."""

import gc
import os
import threading
from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

from tenderlens.clauses import EVERYTHING, Clause
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import TWIN
from tenderlens.indexer.engines import Matches
from tenderlens.indexer.generation import DamagedIndexError, Generation
from tenderlens.indexer.manifest import ROWS, Manifest, manifest_path, read_manifest
from tenderlens.indexer.models import Probe
from tenderlens.indexer.neighbours import Selection
from tenderlens.indexer.spaces import SpaceName
from tenderlens.indexer.wins import Awards
from tenderlens.settings import Settings
from tenderlens.store.taxonomy import Curation, Taxonomy

T = TypeVar("T")
_MARGIN = 1.2
_MOST_REPLACED = 8
"""A replaced snapshot's caches refer back to it, so its dozens of open files wait for a rare full collection."""


class Snapshot:
    def __init__(self, generation: Generation, manifest: Manifest, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self.generation, self.manifest = generation, manifest
        self.analyzer, self.engine, self.models = generation.analyzer, generation.engine, generation.models
        self.catalogue = rows = generation.catalogue(manifest)
        self.awards = Awards(generation.folder / ROWS, manifest.sizes, rows)
        self.spaces = generation.neighbours
        self.languages = manifest.languages or ("",)
        self.engine.refresh()
        self.selection = lru_cache(32)(lambda clause: Selection(rows.alive & rows.passing(clause)))
        self._kept: dict[object, Any] = {}

    def curation(self) -> Curation:
        """Sector lists and topics' own names as they are now, since edits need no reindexing. This asks the store."""
        return self._taxonomy.read(Curation)

    def kept(self, make: Callable[["Snapshot"], T]) -> T:
        """What `make` gives, made once for this snapshot."""
        if make not in self._kept:
            self._kept[make] = make(self)
        kept: T = self._kept[make]
        return kept

    def scored(self, matches: Matches) -> dict[int, float]:
        """The engine's scores by row, the best first."""
        found = dict(zip(self.catalogue.rows(matches.numbers).tolist(), matches.scores, strict=True))
        found.pop(-1, None)
        return found

    def best(self, ask: Callable[[Clause, int], Matches], clause: Clause, fewest: int, most: int) -> dict[int, float]:
        """`scored` for the best that meet the clause: no fewer than `fewest` if there are so many.

        Any filter doubles an engine's work on optional terms, so one that most tenders pass is applied afterwards.
        """
        selection = self.selection(clause)
        if selection.count * most >= _MARGIN * fewest * self.catalogue.count:
            matches = ask(EVERYTHING, most)
            rows, alive = self.catalogue.rows(matches.numbers), selection.allowed
            passing = (alive.take(rows) & (rows >= 0)).tolist() if len(alive) else ()
            found = dict(compress(zip(rows.tolist(), matches.scores, strict=True), passing))
            if len(found) >= fewest or len(rows) < most:
                return found
        return self.scored(ask(clause, most))

    def nearest(
        self, space: SpaceName, probe: Probe, clause: Clause, count: int, effort: float = 1, fold: bool = False
    ) -> Array:
        """About the nearest rows that meet the clause. More `effort` misses fewer. With `fold`, few are twins."""
        assert self.catalogue.vectors
        selection = self.selection(clause)
        if fold:
            selection = selection.thinned(self.catalogue.facts[:, TWIN])
        return self.spaces[space].nearest(probe, self.catalogue.vectors, selection, count, effort)


class Snapshots:
    """Follows the manifest, at the cost of one `stat` a request."""

    def __init__(self, settings: Settings, taxonomy: Taxonomy) -> None:
        self._settings, self._taxonomy = settings, taxonomy
        self._path = str(manifest_path(settings.home))
        self._latest: tuple[object, Snapshot] | None = None
        self._opening, self._opened = threading.Lock(), 0

    def current(self) -> Snapshot:
        try:
            stat = os.stat(self._path)  # noqa: PTH116
            stamp = stat.st_ino, stat.st_mtime_ns, stat.st_size
            if (latest := self._latest) and latest[0] == stamp:
                return latest[1]
            with self._opening:
                if not self._latest or self._latest[0] != stamp:
                    self._latest = stamp, self._open()
                return self._latest[1]
        except FileNotFoundError as error:
            raise DamagedIndexError("") from error

    def _open(self) -> Snapshot:
        self._opened += 1
        if self._opened % _MOST_REPLACED == 0:
            gc.collect()
        if (manifest := read_manifest(self._settings.home)) is None:
            raise DamagedIndexError("")
        if not self._latest or (generation := self._latest[1].generation).name != manifest.generation:
            generation = Generation(self._settings, manifest.generation, manifest.recipe)
        with generation.opening():
            return Snapshot(generation, manifest, self._taxonomy)
