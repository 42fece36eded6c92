"""Sources into the store: files once, and URLs, publishers and databases again and again."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

from msgspec import structs

from tenderlens import moments, sources, store
from tenderlens.errors import InvalidInputError, SourceError, TenderlensError
from tenderlens.progress import Progress, silent
from tenderlens.service.activity import Bulletin
from tenderlens.settings import Settings
from tenderlens.sources import ReadOptions, locations
from tenderlens.store import LoadReport
from tenderlens.tender import Checkpoint, Record

RETRY_SECONDS = 300
"""How soon a source that failed is tried again, unless its usual turn comes sooner."""
_log = logging.getLogger(__name__)


class Loader:
    def __init__(self, settings: Settings, database: store.Database, progress: Progress = silent) -> None:
        self._settings, self._database, self._progress = settings, database, progress
        self._refreshes = store.Refreshes(database)

    def load(self, given: Sequence[str], options: ReadOptions) -> LoadReport:
        """Files are stored together or not at all; then each of the others by itself."""
        files, live = _split(given, options)
        report = self.files(files, options) if files else LoadReport()
        return sum((self.refresh(location, options) for location in live), report)

    def files(self, paths: Sequence[str], options: ReadOptions) -> LoadReport:
        records = chain.from_iterable(sources.read(path, options, self._progress) for path in paths)
        return store.load(self._database, records, self._progress)

    def refresh(self, location: str, options: ReadOptions) -> LoadReport:
        """Read on from where the last load stopped, and note how it went. Parts stored before a failure stay."""
        identity, started, report = locations.identity(location, options.source), datetime.now(UTC), LoadReport()
        options = structs.replace(
            options,
            position=self._refreshes.position(identity),
            until=options.until or started,
            mirrors={**self._settings.mirrors, **options.mirrors},
        )

        def note(error: str = "") -> None:
            when, counts = moments.moment(started), (report.added, report.updated, report.closed, report.rejected)
            self._refreshes.record(store.Refresh(identity, when, None if error else when, error, *counts))

        try:
            for instalment in _instalments(sources.read(location, options, self._progress)):
                report += store.load(self._database, instalment, self._progress)
        except Exception as error:
            with suppress(TenderlensError):  # the store itself may be what failed
                note(str(error) if isinstance(error, TenderlensError) else f"An unexpected {type(error).__name__}.")
            if isinstance(error, SourceError) and (stored := report.added + report.updated):
                raise SourceError(f"{error} {stored:,} tenders were stored first; the next load resumes.") from error
            raise
        note()
        return report


class Refresher(threading.Thread):
    """Keeps one source current. Each has a thread, so that one publisher's throttling holds up no other."""

    def __init__(
        self,
        loader: Loader,
        location: str,
        options: ReadOptions,
        told: Callable[[str, LoadReport], None],
        seconds: float,
    ) -> None:
        """With `seconds` of 0, the source is read until that succeeds once."""
        super().__init__(name="refresher", daemon=True)
        self._loader, self._location, self._options = loader, location, options
        self._told, self._seconds = told, seconds
        self.tried, self.stopping = threading.Event(), threading.Event()

    def run(self) -> None:
        while True:
            succeeded = self._refresh()
            self.tried.set()
            wait = self._seconds if succeeded else min(self._seconds or RETRY_SECONDS, RETRY_SECONDS)
            if not wait or self.stopping.wait(wait):
                return

    def _refresh(self) -> bool:
        name = locations.shown(self._location)
        try:
            report = self._loader.refresh(self._location, self._options)
        except Exception as error:  # what is stored goes on being served
            _log.error("%s will be tried again: %s", name, error, exc_info=not isinstance(error, TenderlensError))
            return False
        self._options = structs.replace(self._options, since=None)
        if not self.tried.is_set() or report.added or report.updated or report.closed:
            self._told(name, report)
        return True


def keep_loaded(
    settings: Settings, given: Sequence[str], options: ReadOptions, told: Callable[[str, LoadReport], None]
) -> list[Refresher]:
    """Returns once every source has been tried. Only a file's failure is raised, since no retry would mend it."""
    files, live = _split(given, options)
    loader = Loader(settings, store.Database(settings), Bulletin(settings.home))
    if files:
        told(", ".join(files), loader.files(files, options))
    refreshers = [Refresher(loader, location, options, told, settings.refresh_minutes * 60) for location in live]
    for refresher in refreshers:
        refresher.start()
    for refresher in refreshers:
        refresher.tried.wait()
    return refreshers


def _split(given: Sequence[str], options: ReadOptions) -> tuple[list[str], list[str]]:
    """The files and folders, which must exist; and the sources that change."""
    for location in given:
        sources.check(location, options)
    kinds = {*map(locations.kind, given)}
    if options.queries and "database" not in kinds:
        raise InvalidInputError("--query needs a database's URL as the source, such as postgresql://user@host/name.")
    if options.since and "publisher" not in kinds:
        raise InvalidInputError("--since is for a publisher's name, such as find-a-tender.")
    files = [location for location in given if locations.kind(location) == "path"]
    return files, [location for location in dict.fromkeys(given) if location not in files]


def _instalments(records: Iterable[Record]) -> Iterator[Iterator[Record]]:
    """Each runs up to a checkpoint, so the two are stored in one transaction."""
    remaining = iter(records)

    def up_to_checkpoint(first: Record) -> Iterator[Record]:
        for record in chain([first], remaining):
            yield record
            if isinstance(record, Checkpoint):
                return

    return map(up_to_checkpoint, remaining)
