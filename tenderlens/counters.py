"""Numbers that a server's workers add to, in memory that they share.

Prometheus's own client does this with locks and mapped files: several times the cost, and a crash on a full disk.
"""

import multiprocessing
import os
from ctypes import c_double, c_long
from pathlib import Path

from filelock import FileLock

_COLUMNS = 8_192


class Counters:
    """Each worker has a row to itself, so counting takes no lock. Made before the workers, and handed to them."""

    def __init__(self, workers: int, home: Path) -> None:
        context, self._lock = multiprocessing.get_context("spawn"), home / "counters.lock"
        rows = 2 * workers  # a worker's successor may start before it ends
        self._owners, self._values = context.RawArray(c_long, rows), context.RawArray(c_double, rows * _COLUMNS)

    def own_row(self) -> "memoryview[float]":
        """A worker that replaces another counts on in its row, so no total ever falls."""
        with FileLock(self._lock):
            row = next(row for row, owner in enumerate(self._owners) if not _is_running(owner))
            self._owners[row] = os.getpid()
        return self._all()[row * _COLUMNS : (row + 1) * _COLUMNS]

    def totals(self, columns: int) -> list[float]:
        values = self._all()
        return [sum(values[column::_COLUMNS]) for column in range(columns)]

    def _all(self) -> "memoryview[float]":
        return memoryview(self._values).cast("B").cast("d")


def _is_running(pid: int) -> bool:
    if not pid:
        return False
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
