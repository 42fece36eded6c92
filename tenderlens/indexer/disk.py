"""One message for a failed write, which NumPy, Tantivy and FAISS each report in a way of their own."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tenderlens.errors import TenderlensError, UnavailableError
from tenderlens.indexer.generation import DamagedIndexError

_FULL_BYTES = 2**16
_NATIVE = re.compile(r"os error (\d+)|Os \{ code: (\d+)|(?:read|write) error in|index writer was killed")


@contextmanager
def writing_in(home: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if cause := _cause(error, home):
            advice = "The store is unharmed, and the index will catch up with it."
            raise UnavailableError(f"Cannot write the index in {home}: {cause}. {advice}") from error
        raise


def _cause(error: Exception, home: Path) -> str:
    if isinstance(error, TenderlensError) and not isinstance(error, DamagedIndexError):
        return ""
    if shutil.disk_usage(home).free < _FULL_BYTES:
        return "the disk is full"
    if isinstance(error, OSError):
        return error.strerror or "a file could not be written whole"
    if isinstance(error, ValueError | RuntimeError) and (found := _NATIVE.search(str(error))):
        return os.strerror(int(found[found.lastindex])) if found.lastindex else "a file could not be written whole"
    return ""
