"""Workbooks and Parquet are read in a process of their own, under caps, into a temporary file.

Their libraries can abort over a damaged file, and can ask for gigabytes over a file of a few kilobytes.
"""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from tenderlens.errors import SourceError
from tenderlens.sources.files import File

MEMORY = 1_280 * 2**20
"""What the process may take, and `_MEMORY_A_BYTE` for each byte of the file. The largest `.xls` sheet fits."""
_MEMORY_A_BYTE = 50
_SCRIPT = Path(__file__).with_name("isolated_process.py")


class UnreadableError(SourceError):
    """The library has refused the file, or has run into a cap."""


class Part:
    """The rows of a sheet or a Parquet file, each under its number: its cells that are filled, by their column."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self.offsets: list[int] = []
        self.columns: set[Any] = set()
        self.height = 0

    def rows(self) -> Iterator[tuple[int, dict[Any, Any]]]:
        for offset in self.offsets:
            self._spool.seek(offset)
            yield from pickle.load(self._spool)[1]


@contextmanager
def parts(file: File, reader: str, what: str, memory: int = MEMORY) -> Iterator[dict[str, Part]]:
    """By name. `reader` is one of the script's, and `what` names the format in messages."""
    with TemporaryFile() as spool:
        if fault := _run(file, reader, memory, spool):
            raise UnreadableError(f"Cannot read {file.name} as {what}: {fault}.")
        found: dict[str, Part] = {}
        end, _ = spool.seek(0, os.SEEK_END), spool.seek(0)
        while (offset := spool.tell()) < end:
            name, rows = pickle.load(spool)
            part = found.setdefault(name, Part(spool))
            part.offsets.append(offset)
            part.columns.update(*(cells for _, cells in rows))
            part.height += len(rows)
        yield found


def _run(file: File, reader: str, memory: int, spool: IO[bytes]) -> str:
    """What went wrong, if anything did."""
    with TemporaryFile() as copy:
        with file.open() as stream:
            shutil.copyfileobj(stream, copy)  # these formats are read from their end, which a compressed stream lacks
        size, _ = file.path.stat().st_size, copy.seek(0)
        memory, seconds = memory + _MEMORY_A_BYTE * size, 30 + size // 20_000
        command = [sys.executable, "-P", str(_SCRIPT), reader, *map(str, (memory, seconds, file.largest_unpacked))]
        variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers would count towards the cap
        done = subprocess.run(command, stdin=copy, stdout=spool, stderr=subprocess.PIPE, env=variables)
    if os.fstat(spool.fileno()).st_size >= file.largest_unpacked:
        raise file.too_large()
    if done.returncode == 0:
        return ""
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] if done.returncode == 1 else ""
    return said or f"it is damaged, or needs over {memory >> 20:,} MB of memory or {seconds:,} s"
