"""Arrays in files that only grow. A manifest says how much of each is committed, so readers never see half a write."""

import mmap
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tenderlens.indexer.arrays import Array

Sizes = Mapping[str, int]
"""The committed bytes of each column."""


class Appender:
    def __init__(self, folder: Path, sizes: Sizes, stack: ExitStack) -> None:
        self.sizes = dict(sizes)
        self._folder, self._stack = folder, stack
        self._files: dict[str, BinaryIO] = {}

    def append(self, name: str, values: Array | bytes) -> None:
        if name not in self._files:
            file = self._files[name] = self._stack.enter_context((self._folder / name).open("ab"))
            file.truncate(self.sizes.setdefault(name, 0))  # what an interrupted write left behind
        self.sizes[name] += self._files[name].write(values if isinstance(values, bytes) else values.tobytes())

    def append_each(self, name: str, blobs: Sequence[bytes]) -> Array:
        """Where each starts and ends."""
        edges = np.cumsum([self.sizes.get(name, 0), *map(len, blobs)], dtype=np.int64)
        self.append(name, b"".join(blobs))
        return np.column_stack([edges[:-1], edges[1:]])

    def sync(self) -> None:
        for file in self._files.values():
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def appending(folder: Path, sizes: Sizes) -> Iterator[Appender]:
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        appender = Appender(folder, sizes, stack)
        yield appender
        appender.sync()


def mapped(folder: Path, sizes: Sizes, name: str, dtype: Any) -> Array:
    """Raises `OSError` or `ValueError` if the file is missing or cut short."""
    if not sizes.get(name):
        return np.zeros(0, dtype)
    with (folder / name).open("rb") as file:
        return np.frombuffer(mmap.mmap(file.fileno(), sizes[name], access=mmap.ACCESS_READ), dtype)


class Blob:
    """A column of bytes that is read, not mapped, so that text shown once does not stay in a worker's memory."""

    def __init__(self, folder: Path, sizes: Sizes, name: str) -> None:
        self._descriptor = -1
        if sizes.get(name):
            self._descriptor = os.open(folder / name, os.O_RDONLY)
            if os.fstat(self._descriptor).st_size < sizes[name]:
                raise ValueError(f"{folder / name} is cut short")

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self._descriptor, end - start, start)

    def __del__(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
