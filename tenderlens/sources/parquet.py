"""Parquet, a batch of rows at a time."""

import io
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arro3.io import read_parquet

from tenderlens.errors import SourceError
from tenderlens.sources.files import File

_MAGIC = b"PAR1"


def objects(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row under its number. Columns may be nested, as in JSON."""
    with TemporaryDirectory(prefix="tenderlens-") as folder:
        path = Path(folder) / "table.parquet"
        with file.open() as stream, path.open("w+b") as copy:
            shutil.copyfileobj(stream, copy)  # Parquet is read from its end, which a compressed stream is slow to reach
            copy.seek(-len(_MAGIC), io.SEEK_END)
            if copy.read() != _MAGIC:
                raise SourceError(f"Cannot read {file.name} as Parquet: it is cut short.")
        yield from enumerate(_rows(str(path), file.name), 1)


def _rows(path: str, name: str) -> Iterator[dict[str, Any]]:
    try:
        for batch in read_parquet(path):
            names = batch.schema.names
            for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield dict(zip(names, cells, strict=True))
    except (GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the library meets damage with a Rust panic, which has no class to import
        raise SourceError(f"Cannot read {name} as Parquet: {error}.") from error
