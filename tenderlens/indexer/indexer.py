"""Follows the store's log into the live generation, and builds the next one beside it.

Any process may do either. Two locks in the home make them take turns, and die with their holder.
"""

import logging
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from tenderlens.analyzers import Analyzer
from tenderlens.errors import UnavailableError
from tenderlens.indexer import integrity
from tenderlens.indexer.catalogue import live_rows
from tenderlens.indexer.disk import writing_in
from tenderlens.indexer.engines.base import MissingIndexError
from tenderlens.indexer.generation import DamagedIndexError, Generation
from tenderlens.indexer.manifest import (
    FORMAT,
    Manifest,
    Recipe,
    generation_path,
    manifest_path,
    read_manifest,
    write_manifest,
)
from tenderlens.progress import Progress, silent
from tenderlens.settings import Settings
from tenderlens.store import Taxonomy, Tenders

_RETIRED_SECONDS = 10
"""How long a replaced generation stays, for the requests that are still reading it."""
_CLOCK_TICK_NS = 50_000_000
"""Files are stamped by a coarser clock than ours."""
_log = logging.getLogger(__name__)


class Indexer:
    def __init__(self, settings: Settings, tenders: Tenders) -> None:
        self._settings, self._tenders = settings, tenders
        self._folder = manifest_path(settings.home).parent
        self._following = FileLock(settings.home / "follow.lock")
        self._building = FileLock(settings.home / "build.lock")
        self._live: Generation | None = None
        self._checked_at = 0
        store, _ = tenders.log()
        self._origin = f"{FORMAT} {store}" + (f" cluster {settings.namespace}" if settings.search_url else "")
        self._recipe = msgspec.convert(settings, Recipe, from_attributes=True)

    def manifest(self) -> Manifest:
        """The live one. If there is none that fits the store, an empty generation takes its place."""
        if manifest := self._usable():
            return manifest
        with self._following:
            return self._usable() or self._start_afresh()

    def lag(self) -> int:
        """How many writes the index has yet to apply."""
        applied = self.manifest().position
        return self._tenders.log()[1] - applied

    def outgrown(self, more: int = 0) -> bool:
        """Whether it is time for new models, after so many `more` changes. Changed rows are searched one by one."""
        manifest = self.manifest()
        allowance = min(manifest.sealed // 10, max(20_000, manifest.sealed // 50))
        return manifest.changes + more > allowance or manifest.recipe != self._recipe

    def catch_up(self, progress: Progress = silent) -> None:
        """Make every write so far searchable, with the models as they are."""
        if self.lag():
            with self._following, writing_in(self._settings.home):
                self.check()
                manifest = self.manifest()
                if not self._live or self._live.name != manifest.generation:
                    self._live = Generation(self._settings, manifest.generation, manifest.recipe)
                try:
                    self._commit(self._follow(self._live, manifest, progress))
                except (DamagedIndexError, MissingIndexError):
                    manifest = self._start_afresh()
                    self._commit(self._follow(self._generation(manifest.generation), manifest, progress))

    def recover(self, progress: Progress = silent) -> None:
        """Make good whatever befell the index while nobody followed. A lost one gets its models back too."""
        self.check()
        if self.manifest().hollow:
            with suppress(Timeout), self._building.acquire(blocking=False):  # unless another is at it
                self.update(progress)
        self.catch_up(progress)

    def update(self, progress: Progress = silent) -> None:
        """Bring the index and the models up to date by the shortest way."""
        self.audit()
        self.retrain(progress)
        self.catch_up(progress)

    def retrain(self, progress: Progress = silent) -> None:
        """Rebuild, if the models are outgrown or the writes still to be applied will make them so."""
        with self._tenders.changes(self.manifest().position) as changes:
            pending = len(changes.numbers)
        if self.outgrown(pending):
            with self._building:
                if self.outgrown(pending if self.lag() else 0):  # unless whoever held the lock has done it
                    self.rebuild(progress)

    def rebuild(self, progress: Progress = silent) -> None:
        """Train and index everything anew. The live generation answers and takes writes until the swap."""
        from tenderlens.indexer.models.training import SAMPLE, train

        with self._building:
            self.sweep()
            with self._new_generation() as generation:
                with self._tenders.changes() as changes:
                    sample = (procurement for batch in changes.batches(SAMPLE) for procurement in batch)
                    analyzer, taxonomy = Analyzer(self._settings), Taxonomy(self._tenders.database)
                    models, warnings = train(sample, self._settings, analyzer, taxonomy, progress)
                    generation.create(models, analyzer.words_met())
                    manifest = generation.apply(self._first_manifest(generation, warnings), changes, progress)
                manifest = integrity.summed(generation.folder, generation.seal(manifest, progress))
                _ = generation.neighbours  # FAISS does not report a failure to write a file's end
                manifest = self._follow(generation, manifest, progress)
                with self._following:
                    self._swap(generation, self._follow(generation, manifest, progress))
        for warning in warnings:
            _log.warning(warning)

    def check(self, thorough: bool = False) -> None:
        """Give up the live generation if it is damaged, or ahead of a store that was put back to an earlier state.

        Unless `thorough`, only files that were touched since the last commit are read, and a writer is not waited for.
        """
        with suppress(Timeout), self._following.acquire(blocking=thorough):
            manifest, began = self.manifest(), time.time_ns() - _CLOCK_TICK_NS
            sound_at = 0 if thorough else max(manifest_path(self._settings.home).stat().st_mtime_ns, self._checked_at)
            if damaged := self._damaged_file(manifest, sound_at):
                _log.warning("%s is missing or damaged. Rebuilding the index from the store.", damaged)
                self._start_afresh()
            elif self.lag() < 0:
                _log.warning("The store is older than its index. Rebuilding the index.")
                self._start_afresh()
            self._checked_at = began

    def scrub(self) -> None:
        """Read every file, to find a failing disk's damage. Writes go on, and may make a sound file look missing."""
        if self._damaged_file(self.manifest()):
            self.check(thorough=True)

    def audit(self) -> None:
        """Check the files. Notice a cluster that has lost the index or some of its tenders, and see to its alias."""
        self.check()
        if not self._settings.search_url:
            return
        with self._following:
            manifest = self.manifest()
            engine = self._generation(manifest.generation).engine
            try:
                held = engine.count()
            except MissingIndexError:
                self._start_afresh()
                return
            engine.publish()
            if held != live_rows(manifest.sizes) and not self.lag() and not self.outgrown():
                _log.warning("The cluster's index holds %d of %d tenders. Rebuilding.", held, live_rows(manifest.sizes))
                write_manifest(self._settings.home, msgspec.structs.replace(manifest, changes=manifest.sealed + 1))

    def discard(self, generation: str) -> None:
        """Give up a generation that cannot be opened, unless it is being written. The next update starts afresh."""
        with suppress(Timeout), self._following.acquire(blocking=False):
            if self.manifest().generation == generation:
                _log.warning("The index cannot be opened. Rebuilding it from the store.")
                self._start_afresh()

    def sweep(self) -> None:
        """Remove replaced generations and what interrupted builds left."""
        swapped = self._folder / "swapped"
        if swapped.exists() and time.time() - swapped.stat().st_mtime < _RETIRED_SECONDS:
            return
        with suppress(Timeout), self._building.acquire(blocking=False), self._following.acquire(blocking=False):
            live = self.manifest().generation
            for folder in self._folder.glob("*/"):
                if folder.is_dir() and folder.name != live:
                    self._remove(folder.name)

    def _usable(self) -> Manifest | None:
        manifest = read_manifest(self._settings.home)
        return manifest if manifest and manifest.origin == self._origin else None

    def _damaged_file(self, manifest: Manifest, sound_at: int = 0) -> Path | None:
        folder = generation_path(self._settings.home, manifest.generation)
        return integrity.damaged_file(folder, manifest, not self._settings.search_url, sound_at)

    def _start_afresh(self) -> Manifest:
        with self._new_generation() as generation:
            generation.create(None, {})
            hollow = self._tenders.log()[1] > 0
            return self._swap(generation, msgspec.structs.replace(self._first_manifest(generation), hollow=hollow))

    @contextmanager
    def _new_generation(self) -> Iterator[Generation]:
        """One that fails is removed at once, since it may be what fills the disk."""
        generation = self._generation(uuid.uuid4().hex[:12])
        try:
            with writing_in(self._settings.home):
                yield generation
        except BaseException:
            if not (live := self._usable()) or live.generation != generation.name:
                with suppress(UnavailableError):  # an index on a cluster that is down stays named for the sweep
                    self._remove(generation.name)
            raise

    def _first_manifest(self, generation: Generation, warnings: Sequence[str] = ()) -> Manifest:
        return Manifest(generation=generation.name, origin=self._origin, recipe=self._recipe, warnings=tuple(warnings))

    def _swap(self, generation: Generation, manifest: Manifest) -> Manifest:
        (self._folder / "swapped").touch()
        manifest = self._commit(manifest)
        generation.engine.publish()
        return manifest

    def _commit(self, manifest: Manifest) -> Manifest:
        manifest = integrity.summed(generation_path(self._settings.home, manifest.generation), manifest)
        manifest = msgspec.structs.replace(manifest, hollow=manifest.hollow and not manifest.position)
        write_manifest(self._settings.home, manifest)
        return manifest

    def _remove(self, generation: str) -> None:
        if (folder := generation_path(self._settings.home, generation)).exists():
            self._generation(generation).engine.drop()
            shutil.rmtree(folder, ignore_errors=True)

    def _follow(self, generation: Generation, manifest: Manifest, progress: Progress) -> Manifest:
        with self._tenders.changes(manifest.position) as changes:
            return generation.apply(manifest, changes, progress) if changes.position != manifest.position else manifest

    def _generation(self, name: str) -> Generation:
        return Generation(self._settings, name, self._recipe)
