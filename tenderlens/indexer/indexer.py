"""Follows the store's log into the live generation, and builds the next one beside it.

Any process may do either. Two locks in the home make them take turns, and die with their holder.
"""

import logging
import shutil
import time
import uuid
from contextlib import suppress

import msgspec
from filelock import FileLock, Timeout

from tenderlens.analyzers import Analyzer
from tenderlens.errors import UnavailableError
from tenderlens.indexer.catalogue import live_rows
from tenderlens.indexer.engines.base import MissingIndexError
from tenderlens.indexer.generation import DamagedIndexError, Generation
from tenderlens.indexer.manifest import FORMAT, Manifest, Recipe, manifest_path, read_manifest, write_manifest
from tenderlens.indexer.models import Models
from tenderlens.progress import Progress, silent
from tenderlens.settings import Settings
from tenderlens.store import Taxonomy, Tenders

_RETIRED_SECONDS = 10
"""How long a replaced generation stays, for the requests that are still reading it."""
_log = logging.getLogger(__name__)


class Indexer:
    def __init__(self, settings: Settings, tenders: Tenders) -> None:
        self._settings, self._tenders = settings, tenders
        self._folder = manifest_path(settings.home).parent
        self._following = FileLock(settings.home / "follow.lock")
        self._building = FileLock(settings.home / "build.lock")
        self._live: Generation | None = None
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
            with self._following:
                manifest = self.manifest()
                if not self._live or self._live.name != manifest.generation:
                    self._live = Generation(self._settings, manifest.generation, manifest.recipe)
                try:
                    write_manifest(self._settings.home, self._follow(self._live, manifest, progress))
                except (DamagedIndexError, MissingIndexError):
                    manifest = self._start_afresh()
                    write_manifest(
                        self._settings.home, self._follow(self._generation(manifest.generation), manifest, progress)
                    )

    def update(self, progress: Progress = silent) -> None:
        """Bring the index and the models up to date by the shortest way."""
        self.audit()
        with self._tenders.changes(self.manifest().position) as changes:
            pending = len(changes.numbers)
        if self.outgrown(pending):
            with self._building:
                if self.outgrown(pending if self.lag() else 0):  # unless whoever held the lock has done it
                    self.rebuild(progress)
        self.catch_up(progress)

    def rebuild(self, progress: Progress = silent) -> None:
        """Train and index everything anew. The live generation answers and takes writes until the swap."""
        from tenderlens.indexer.models.training import SAMPLE, train

        with self._building:
            self.sweep()
            with self._tenders.changes() as changes:
                sample = (procurement for batch in changes.batches(SAMPLE) for procurement in batch)
                analyzer, taxonomy = Analyzer(self._settings), Taxonomy(self._tenders.database)
                models, warnings = train(sample, self._settings, analyzer, taxonomy, progress)
                generation, manifest = self._create(models, warnings, analyzer.words_met())
                manifest = generation.apply(manifest, changes, progress)
            manifest = self._follow(generation, generation.seal(manifest, progress), progress)
            with self._following:
                write_manifest(self._settings.home, self._follow(generation, manifest, progress))
                (self._folder / "swapped").touch()
                generation.engine.publish()
        for warning in warnings:
            _log.warning(warning)

    def audit(self) -> None:
        """Notice a cluster that has lost the index or some of its tenders, as after a restore, and see to its alias."""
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
        """Give up a damaged generation. The next update starts from the store."""
        with self._following:
            if self.manifest().generation == generation:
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
                    self._generation(folder.name).engine.drop()
                    shutil.rmtree(folder, ignore_errors=True)

    def _usable(self) -> Manifest | None:
        manifest = read_manifest(self._settings.home)
        return manifest if manifest and manifest.origin == self._origin else None

    def _start_afresh(self) -> Manifest:
        generation, manifest = self._create(None, [], {})
        write_manifest(self._settings.home, manifest)
        generation.engine.publish()
        return manifest

    def _create(
        self, models: Models | None, warnings: list[str], words: dict[str, list[str]]
    ) -> tuple[Generation, Manifest]:
        generation = self._generation(uuid.uuid4().hex[:12])
        try:
            generation.create(models, words)
        except OSError as error:
            raise UnavailableError(f"Cannot write the index in {self._folder}: {error.strerror}.") from error
        return generation, Manifest(
            generation=generation.name, origin=self._origin, recipe=self._recipe, warnings=tuple(warnings)
        )

    def _follow(self, generation: Generation, manifest: Manifest, progress: Progress) -> Manifest:
        with self._tenders.changes(manifest.position) as changes:
            return generation.apply(manifest, changes, progress) if changes.position != manifest.position else manifest

    def _generation(self, name: str) -> Generation:
        return Generation(self._settings, name, self._recipe)
