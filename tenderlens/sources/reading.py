"""From what a user names to its records."""

from collections.abc import Iterator
from pathlib import Path

from tenderlens.errors import SourceError
from tenderlens.progress import Progress, silent
from tenderlens.sources.formats import Reader
from tenderlens.sources.options import ReadOptions
from tenderlens.tender import Record

EXAMPLE = Path(__file__).parent.parent / "example"


def read(location: str, options: ReadOptions, progress: Progress = silent) -> Iterator[Record]:
    path = EXAMPLE if location == "example" else Path(location).expanduser()
    if not path.exists():
        raise SourceError(f"{location} does not exist.")
    reader = Reader(options, progress)
    yield from reader.path(path, location)
    reader.check_mapping()
