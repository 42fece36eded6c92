"""A generation: a keyword index, a catalogue, and the models and FAISS indexes that go with them, in one folder."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from tenderlens.analyzers import Analyzer
from tenderlens.batches import batched
from tenderlens.errors import UnavailableError
from tenderlens.indexer import catalogue, wins
from tenderlens.indexer.catalogue import Catalogue
from tenderlens.indexer.columns import Appender, appending
from tenderlens.indexer.engines import open_engine
from tenderlens.indexer.entry import Entry, Gist, entry
from tenderlens.indexer.manifest import ROWS, Manifest, Recipe, generation_path
from tenderlens.indexer.models import Models, Probe, storage
from tenderlens.indexer.spaces import Space, SpaceName, fit_spaces
from tenderlens.procurement import Version
from tenderlens.progress import Progress
from tenderlens.settings import Settings
from tenderlens.store import Changes

if TYPE_CHECKING:
    from tenderlens.indexer.neighbours import Neighbours

_BATCH = 100
"""Few enough that their words stay in the processor's cache from one step to the next."""
_GIST = 24
"""Words."""
_SPACE_SAMPLE = 15_000
_TOPIC_SHARE = 0.25
"""A tender is filed under its main topic and any other with this share."""


class DamagedIndexError(UnavailableError):
    def __init__(self, generation: str) -> None:
        super().__init__("The index is missing or damaged, and is being rebuilt from the store.")
        self.generation = generation


class Generation:
    """Methods that write return the manifest that commits what they wrote."""

    def __init__(self, settings: Settings, name: str, recipe: Recipe) -> None:
        self.name = name
        self.analyzer = Analyzer(structs.replace(settings, **structs.asdict(recipe)))
        self.folder = generation_path(settings.home, name)
        self.engine = open_engine(settings, self.analyzer, self.folder)

    def create(self, models: Models | None, words: Mapping[str, Iterable[str]]) -> None:
        self.folder.mkdir(parents=True)
        self.engine.create(words)
        if models:
            storage.save(models, self.folder / "models")

    @contextmanager
    def opening(self) -> Iterator[None]:
        """NumPy, msgspec, Tantivy and FAISS each have their own way to say that a file is missing or damaged."""
        try:
            yield
        except (FileNotFoundError, ValueError, RuntimeError) as error:
            raise DamagedIndexError(self.name) from error

    @cached_property
    def models(self) -> Models | None:
        return storage.load(Models, self.folder / "models") if (self.folder / "models").exists() else None

    def catalogue(self, manifest: Manifest) -> Catalogue:
        if manifest.sealed and not self.models:
            raise FileNotFoundError(self.folder / "models")
        return Catalogue(self.folder / ROWS, manifest.sizes, manifest.sealed, self.models, self.engine.numbers)

    @cached_property
    def neighbours(self) -> "dict[SpaceName, Neighbours]":
        if not self.models:
            return {}
        from tenderlens.indexer.neighbours import Neighbours  # FAISS is large, and only searches need it

        spaces = storage.load(dict[SpaceName, Space], self.folder / "spaces")
        return {name: Neighbours(space, self.folder / "spaces" / f"{name}.faiss") for name, space in spaces.items()}

    def apply(self, manifest: Manifest, changes: Changes, progress: Progress) -> Manifest:
        languages, currencies = set(manifest.languages), set(manifest.currencies)
        with self.opening():
            rows = self.catalogue(manifest).rows(changes.numbers)
            self.engine.refresh()

        def entries(columns: Appender) -> Iterator[Entry]:
            done = 0
            versions = (version for some in changes.batches() for one in some for version in one.versions())
            for some in batched(versions, _BATCH):
                batch = self._catalogued(some, columns)
                languages.update(passage.language for one in batch for passage in one.passages)
                currencies.update(one.tender.currency for one in batch if one.tender.value is not None)
                yield from batch
                done += len(batch)
                progress("Indexing", done, len(changes.numbers))

        with appending(self.folder / ROWS, manifest.sizes) as columns:
            columns.append("dead", rows[rows >= 0].astype(np.int64))
            # Even a tender without a row may be in the engine, if a crash came between its commit and the manifest's.
            stale = changes.numbers if manifest.position else None
            self.engine.write(stale, entries(columns), lasting=bool(self.models) and not manifest.trained)
        return structs.replace(
            manifest,
            position=changes.position,
            sizes=columns.sizes,
            changes=manifest.changes + len(changes.numbers),
            languages=tuple(sorted(languages)),
            currencies=tuple(sorted(currencies)),
        )

    def seal(self, manifest: Manifest, progress: Progress) -> Manifest:
        """Build the FAISS indexes over the rows so far."""
        from tenderlens.indexer import neighbours

        rows = self.catalogue(manifest)
        if self.models and rows.vectors:
            spaces = fit_spaces(
                self.models, rows.vectors.take(np.arange(0, rows.count, 1 + rows.count // _SPACE_SAMPLE))
            )
            storage.save(spaces, self.folder / "spaces")
            for done, (name, space) in enumerate(spaces.items()):
                progress("Indexing vectors", done, len(spaces))
                neighbours.build(space, rows.vectors, self.folder / "spaces" / f"{name}.faiss")
            storage.sync(self.folder / "spaces")
        with appending(self.folder / ROWS, manifest.sizes) as columns:
            rows.seal(columns)
        return structs.replace(manifest, sizes=columns.sizes, trained=True, sealed=rows.count, changes=0)

    def _catalogued(self, versions: list[Version], columns: Appender) -> list[Entry]:
        models, read = self.models, [(one.tender, self.analyzer.passages(one.tender)) for one in versions]
        vectors = models.encode(read, self.analyzer) if models else None
        batch = [
            entry(version, passages, _gist(models, vectors.probe(row)) if models and vectors else Gist())
            for row, (version, (_, passages)) in enumerate(zip(versions, read, strict=True))
        ]
        wins.append(columns, versions)
        catalogue.append(columns, batch, vectors)
        return batch


def _gist(models: Models, probe: Probe) -> Gist:
    shares = models.mixture(probe)
    filed = [topic for rank, topic in enumerate(shares) if not rank or shares[topic] >= _TOPIC_SHARE]
    topics = {models.topics.ids[topic]: models.topics.names[topic] for topic in filed}
    return Gist(models.keywords(probe, _GIST), topics, models.category(probe))
