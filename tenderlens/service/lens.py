"""Opens an installation's parts from its settings, and reads the clock for them."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct

from tenderlens import moments, sources, store
from tenderlens.clauses import CODE_FACETS
from tenderlens.errors import InvalidInputError, NotFoundError, UnavailableError
from tenderlens.indexer.engines.base import EngineDownError
from tenderlens.indexer.generation import DamagedIndexError
from tenderlens.indexer.indexer import Indexer
from tenderlens.indexer.snapshot import Snapshot, Snapshots
from tenderlens.progress import Progress, silent
from tenderlens.recommend.search import search
from tenderlens.recommend.similar import Seed, draft_seed, similar, stored_seed
from tenderlens.recommend.suggest import suggest
from tenderlens.requests import SearchRequest, SimilarRequest, SuggestRequest, TenderRequest, parse
from tenderlens.results import Completion, Hit, Page
from tenderlens.service.background import Background, label_facet
from tenderlens.service.loading import Loader
from tenderlens.service.views import TenderView, view_of
from tenderlens.settings import Settings
from tenderlens.tender import Record

if TYPE_CHECKING:
    from tenderlens.service.alerts import Alerts
    from tenderlens.service.backups import Backups
    from tenderlens.service.categories import CategoryService
    from tenderlens.service.profiles import Profiles
    from tenderlens.service.risk import RiskService
    from tenderlens.service.sectors import SectorService
    from tenderlens.service.topics import TopicService
    from tenderlens.service.vendors import Suppliers

Body = Mapping[str, Any]


class Health(Struct):
    searchable: int
    ready: bool
    warnings: tuple[str, ...]


class Tenderlens:
    """Parameters have the names and meanings that they have in the API. `languages` are the reader's, for titles.

    With `followed`, another process keeps the index up to date, as under `serve`. Otherwise each write does so itself.
    A followed write also waits only briefly for another, since it holds a thread that searches need.
    """

    def __init__(
        self, home: Settings | Path | str | None = None, *, followed: bool = False, progress: Progress = silent
    ) -> None:
        self.settings = home if isinstance(home, Settings) else Settings.load(home=home and Path(home))
        self.progress = progress
        self.database = store.Database(self.settings, patient=not followed)
        self.tenders = store.Tenders(self.database)
        self.keys = store.Keys(self.database)
        self.refreshes = store.Refreshes(self.database)
        self.indexer = Indexer(self.settings, self.tenders)
        self._followed, self._checked = followed, False
        self._snapshots = Snapshots(self.settings, store.Taxonomy(self.database))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @cached_property
    def risk(self) -> "RiskService":
        from tenderlens.service.risk import RiskService

        return RiskService(self)

    @cached_property
    def suppliers(self) -> "Suppliers":
        from tenderlens.service.vendors import Suppliers

        return Suppliers(self)

    @cached_property
    def profiles(self) -> "Profiles":
        from tenderlens.service.profiles import Profiles

        return Profiles(self)

    @cached_property
    def alerts(self) -> "Alerts":
        from tenderlens.service.alerts import Alerts

        return Alerts(self)

    @cached_property
    def topics(self) -> "TopicService":
        from tenderlens.service.topics import TopicService

        return TopicService(self)

    @cached_property
    def categories(self) -> "CategoryService":
        from tenderlens.service.categories import CategoryService

        return CategoryService(self)

    @cached_property
    def sectors(self) -> "SectorService":
        from tenderlens.service.sectors import SectorService

        return SectorService(self)

    @cached_property
    def backups(self) -> "Backups":
        from tenderlens.service.backups import Backups

        return Backups(self)

    def search(self, q: str = "", languages: Sequence[str] = (), /, **parameters: Any) -> Page[Hit]:
        page = search(parse(SearchRequest, {"q": q} | parameters), self.snapshot(), self.now(), languages)
        if page.facets:
            label_facet(self.database, [one for name in CODE_FACETS for one in page.facets.get(name, ())], languages)
        return page

    def suggest(self, q: str = "", /, **parameters: Any) -> Page[Completion]:
        return suggest(parse(SuggestRequest, {"q": q} | parameters), self.snapshot(), self.now())

    def similar(self, tender: str | Body, languages: Sequence[str] = (), /, **parameters: Any) -> Page[Hit]:
        """`tender` is a stored tender's id, or a draft."""
        request, snapshot = parse(SimilarRequest, parameters), self.snapshot()
        return similar(self.seed(tender, snapshot), request, snapshot, self.now(), languages)

    def tender(self, id: str, languages: Sequence[str] = (), /, **parameters: Any) -> TenderView:
        as_of = parse(TenderRequest, parameters).as_of
        version = self.tenders.version(id)
        background = Background(self.database, [version.procurement], languages)
        return view_of(version, background, self._latest(), self.now(), as_of, languages)

    def export(self) -> Iterator[TenderView]:
        snapshot, now = self.snapshot(), self.now()
        with self.tenders.changes() as everything:
            for batch in everything.batches():
                background = Background(self.database, batch)
                yield from (view_of(version, background, snapshot, now) for one in batch for version in one.versions())

    def load(self, *locations: str | Path, **options: Any) -> store.LoadReport:
        """Returns when every index and model is up to date. The options are those of `sources.ReadOptions`."""
        loader = Loader(self.settings, self.database, self.progress)
        report = loader.load([str(location) for location in locations], sources.ReadOptions(**options))
        if not self._followed:
            self.indexer.update(self.progress)
        return report

    def upsert(self, tenders: Iterable[Body]) -> store.LoadReport:
        """All or none. Without a `source`, an id means the stored tender that has it, whatever that came from."""
        records: list[Record] = []
        for place, body in enumerate(bodies := list(tenders), 1):
            try:
                records += sources.records_from(self._as_published(body))
            except InvalidInputError as error:
                raise InvalidInputError(f"Tender {place}: {error}" if bodies[1:] else str(error)) from None
        report = store.load(self.database, records)
        self._written()
        return report

    def delete(self, id: str) -> None:
        store.delete(self.database, id)
        self._written()

    def reindex(self) -> None:
        """Rebuild everything that is derived from the store."""
        self.indexer.rebuild(self.progress)

    def create_key(self, scope: str, name: str = "") -> str:
        return self.keys.create(scope, name, moments.moment(datetime.fromtimestamp(self.now(), UTC)))

    def health(self) -> Health:
        snapshot = self._latest()
        ready = not self.indexer.lag() and not self.indexer.outgrown()
        try:
            snapshot.engine.count()
        except UnavailableError as error:  # the node stays in service, to take writes and give tenders by id
            return Health(0, False, (*snapshot.manifest.warnings, str(error)))
        return Health(snapshot.catalogue.count, ready, snapshot.manifest.warnings)

    def now(self) -> int:
        return int(time.time())

    def snapshot(self) -> Snapshot:
        """For answers that come from the index."""
        if (snapshot := self._latest()).manifest.hollow:
            if self._followed:
                raise DamagedIndexError(snapshot.manifest.generation)
            self.indexer.recover(self.progress)
            return self._latest()
        return snapshot

    def _latest(self) -> Snapshot:
        """For answers that come from the store, which the index only adds to."""
        if not self._checked:  # another process may have written, or crashed, since the index was last used
            with suppress(EngineDownError):  # whatever needs the engine will say so
                self.indexer.manifest() if self._followed else self.indexer.recover(self.progress)
                self._checked = True
        try:
            return self._snapshots.current()
        except DamagedIndexError as damage:
            self.indexer.discard(damage.generation)
            if self._followed:
                raise
            self.indexer.update(self.progress)
            return self._snapshots.current()

    def seed(self, tender: str | Body, snapshot: Snapshot) -> Seed:
        if not isinstance(tender, str):
            return draft_seed(sources.tender_from(tender), snapshot)
        if (row := snapshot.catalogue.row_of_id(tender)) is not None:
            return stored_seed(row, snapshot)
        return draft_seed(self.tenders.version(tender).tender, snapshot)  # stored a moment ago, or not at all

    def _as_published(self, body: Body) -> Body:
        try:
            id, source = self.tenders.origin(str(body["id"]))
        except (KeyError, NotFoundError):
            return body
        return {**body, "id": id, "source": source} if body.get("source") in (None, "", source) else body

    def _written(self) -> None:
        if self._followed:
            return
        if self.indexer.manifest().sealed:
            self.indexer.catch_up(self.progress)
        if not self.indexer.manifest().sealed:  # there never were models, or they have just been found damaged
            self.indexer.update(self.progress)
