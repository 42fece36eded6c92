"""From what a user names to its records."""

import csv
import gzip
import io
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.progress import Progress, silent
from tenderlens.sources.rows import award_from, complaint_from, tender_from
from tenderlens.tender import Record, Rejected

EXAMPLE = Path(__file__).parent.parent / "example"


class ReadOptions(Struct, frozen=True, kw_only=True):
    source: str = ""


def read(location: str, options: ReadOptions, progress: Progress = silent) -> Iterator[Record]:
    path = EXAMPLE if location == "example" else Path(location)
    if not path.exists():
        raise SourceError(f"{location} does not exist.")
    for file in sorted(path.glob("*.csv*")) if path.is_dir() else [path]:
        yield from _table(file, options, progress)


def _table(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Record]:
    csv.field_size_limit(2**24)
    with path.open("rb") as raw:
        rows = csv.DictReader(
            io.TextIOWrapper(gzip.GzipFile(fileobj=raw) if path.suffix == ".gz" else raw, "utf-8-sig", newline="")
        )
        header, size = rows.fieldnames or (), path.stat().st_size
        build = complaint_from if "filed" in header else award_from if "tender_id" in header else tender_from
        for count, row in enumerate(rows):
            try:
                yield build(row | {"source": options.source} if options.source else row)
            except InvalidInputError as error:
                yield Rejected(str(path), rows.line_num, str(error), str(row))
            if count % 1000 == 0:
                progress(f"Reading {path.name}", raw.tell(), size)
