"""Parquet, a batch of rows at a time.

Its library can abort the process over a damaged file, so it runs in one of its own: `parquet_process.py`.
"""

import io
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tenderlens.errors import SourceError
from tenderlens.sources.files import File

_MAGIC = b"PAR1"
_PROCESS = Path(__file__).with_name("parquet_process.py")


def objects(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row under its number. Columns may be nested, as in JSON."""
    with TemporaryDirectory(prefix="tenderlens-") as folder:
        path = Path(folder) / "table.parquet"
        with file.open() as stream, path.open("w+b") as copy:
            shutil.copyfileobj(stream, copy)  # Parquet is read from its end, which a compressed stream is slow to reach
            copy.seek(-len(_MAGIC), io.SEEK_END)
            if copy.read() != _MAGIC:
                raise SourceError(f"Cannot read {file.name} as Parquet: it is cut short.")
        yield from enumerate(_rows(path, file.name), 1)


def _rows(path: Path, name: str) -> Iterator[dict[str, Any]]:
    command = [sys.executable, "-P", str(_PROCESS), str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        assert reader.stdout
        try:
            while isinstance(message := pickle.load(reader.stdout), tuple):
                names, columns = message
                yield from (dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True))
        except (EOFError, pickle.UnpicklingError):
            message = "it is damaged"
        finally:
            reader.kill()
    if message is not None:
        raise SourceError(f"Cannot read {name} as Parquet: {message}.")
