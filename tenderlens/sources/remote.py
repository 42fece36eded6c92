"""URLs and publishers. A `Checkpoint` follows each part that can be stored by itself."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin, urlsplit
from zoneinfo import ZoneInfo

from msgspec import structs

from tenderlens.errors import SourceError
from tenderlens.progress import Progress
from tenderlens.sources import json_files, locations
from tenderlens.sources.files import File
from tenderlens.sources.formats import format_of
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.publisher import Publisher, publishers
from tenderlens.sources.reader import Reader
from tenderlens.sources.web import Downloader, RefusedError
from tenderlens.tender import Checkpoint, OpenList, Record, Rejected, Remark

FIRST_SPAN = timedelta(days=30)
"""How far back the first load of a publisher goes."""
OVERLAP = timedelta(hours=2)
"""Read again at each refresh, for notices that were published late or by a slower clock."""


def from_url(url: str, options: ReadOptions, progress: Progress) -> Iterator[Record]:
    """One file, or the pages of an API that links each to the next."""
    identity = locations.identity(url, options.source)
    with _session(Publisher(address=url), options, progress) as session:
        try:
            yield from session.pages(options.position or url, identity, may_be_empty=bool(options.position))
        except RefusedError:
            if not options.position or session.pages_read:
                raise
            yield from session.pages(url, identity)  # the cursor has expired
        session.reader.check_mapping()
    # Which end new releases join cannot be known, so once all pages are in, the next load starts from the first.
    yield Checkpoint(identity, "")


def from_publisher(name: str, options: ReadOptions, progress: Progress) -> Iterator[Record]:
    publisher, identity = publishers()[name], locations.identity(name, options.source)
    address = options.mirrors.get(name, publisher.address)
    usual = {"source": name, "timezone": publisher.timezone, "encoding": publisher.encoding}
    options = structs.replace(options, **{key: getattr(options, key) or value for key, value in usual.items()})
    with _session(publisher, options, progress) as session:
        if not publisher.window:
            yield from session.open_list(address, identity)
            return
        until = (options.until or datetime.now(UTC)).replace(microsecond=0)
        resumed = datetime.fromisoformat(options.position) - OVERLAP if options.position else until - FIRST_SPAN
        first = start = (options.since or resumed).astimezone(UTC)
        while start < until:
            end = min(start + timedelta(hours=publisher.window_hours), until)
            ends = [when.astimezone(ZoneInfo(publisher.timezone)).strftime(publisher.clock) for when in (start, end)]
            try:
                yield from session.pages(address + publisher.window.format(start=ends[0], end=ends[1]), None, True)
            except RefusedError as error:
                if not publisher.nothing_found or publisher.nothing_found not in error.body:
                    raise
            yield Checkpoint(identity, end.isoformat())
            progress(f"Catching up with {name}", *(int((when - first).total_seconds()) for when in (end, until)))
            start = end


class _Session:
    def __init__(self, downloader: Downloader, path: Path, options: ReadOptions, progress: Progress) -> None:
        self._downloader, self._path, self._options, self._progress = downloader, path, options, progress
        self.reader = Reader(options, progress, downloaded=True)
        self.pages_read = 0

    def open_list(self, url: str, identity: str) -> Iterator[Record]:
        etag = self._downloader.save(url, self._path, self._options.position)
        if etag is None:
            yield Remark(identity, "not changed since the last load")
            return
        yield from self._records(self._file(url))
        self.reader.check_mapping()
        yield from (OpenList(self._options.source), Checkpoint(identity, etag))

    def pages(self, first: str, identity: str | None, may_be_empty: bool = False) -> Iterator[Record]:
        """With an `identity`, reading can resume at any page."""
        url, seen = first, {first}
        while True:
            self._downloader.save(url, self._path)
            self.pages_read += 1
            file = self._file(url)
            is_json = format_of(file) == "json"
            if not (is_json and (may_be_empty or url != first) and json_files.is_empty_package(file)):
                yield from self._records(file)
            link = json_files.next_page(file) if is_json else None
            if not link or not isinstance(link, str) or (url := _following(first, url, link)) in seen:
                return
            seen.add(url)
            if identity:
                yield Checkpoint(identity, url)

    def _file(self, url: str) -> File:
        return File(self._path, locations.shown(url), self._options.encoding, self._progress)

    def _records(self, file: File) -> Iterator[Record]:
        causes: list[str] = []
        found = False
        for record in self.reader.file(file):
            if isinstance(record, Rejected):
                causes = causes or [f" The first row was rejected: {record.cause}."]
            elif not isinstance(record, Remark):
                found = True
            yield record
        if not found:
            raise SourceError(f"{file.name} answered without any tenders, which is taken for a fault.{''.join(causes)}")


@contextmanager
def _session(publisher: Publisher, options: ReadOptions, progress: Progress) -> Iterator[_Session]:
    with TemporaryDirectory(prefix="tenderlens-") as folder, closing(Downloader(publisher, progress)) as downloader:
        yield _Session(downloader, Path(folder) / "reply", options, progress)


def _following(first: str, current: str, link: str) -> str:
    """The next page, which a reply may not send us to another server for."""
    try:
        url, here = urlsplit(urljoin(current, link)), urlsplit(first)
        elsewhere = (url.hostname, url.port) != (here.hostname, here.port)
    except ValueError:
        elsewhere = True
    if elsewhere:
        raise SourceError(
            f"{locations.shown(current)} says its next page is on another server: {locations.shown(link)}"
        )
    # Services leave the + of an offset or a cursor unescaped, and would then read it as a space.
    query = re.sub(r"(?<=\d\d:\d\d)\+" if "+" in here.query else r"\+", "%2B", url.query)
    return url._replace(scheme=max(url.scheme, here.scheme, key=len), netloc=here.netloc, query=query).geturl()
