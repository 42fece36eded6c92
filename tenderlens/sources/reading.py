"""From what a user names to its records."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from tenderlens.errors import SourceError
from tenderlens.progress import Progress, silent
from tenderlens.sources import headings, locations
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.publisher import publishers
from tenderlens.sources.reader import Reader
from tenderlens.tender import Record

EXAMPLE = Path(__file__).parent.parent / "example"


def read(location: str, options: ReadOptions, progress: Progress = silent) -> Iterator[Record]:
    """`location` is a file, a folder, a URL, a database's URL, a publisher's name or `example`."""
    check(location, options)
    kind = locations.kind(location)
    if kind in ("publisher", "url"):
        from tenderlens.sources import remote

        yield from (remote.from_url if kind == "url" else remote.from_publisher)(location, options, progress)
        return
    reader = Reader(options, progress)
    if kind == "database":
        from tenderlens.sources import sql

        for table in sql.tables(location, options.queries):
            yield from reader.table(table)
    else:
        yield from reader.path(_path(location), location)
    reader.check_mapping()


def check(location: str, options: ReadOptions) -> None:
    """Refuse at once what cannot be a source, or a field."""
    headings.check_fields(options.columns)
    if locations.kind(location) != "path":
        return
    if not location or not _path(location).exists():
        close = get_close_matches(location.lower(), publishers(), 1, 0.75)
        raise SourceError(f"{location} does not exist." + (f" Did you mean the publisher {close[0]}?" if close else ""))
    if not _path(location).is_dir() and not _path(location).is_file():
        raise SourceError(f"{location} is a pipe or a device, which cannot be read twice. Save it to a file first.")


def _path(location: str) -> Path:
    return EXAMPLE if location == "example" else Path(location).expanduser()
