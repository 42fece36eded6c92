"""Files as bytes and as text, whatever they are compressed in."""

import bz2
import codecs
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO

from isal import igzip, isal_zlib

from tenderlens.errors import SourceError
from tenderlens.progress import Progress, silent

BLOCK = 2**18
LARGEST_EXPANSION = 1_000
"""How many times its own size a file may unpack to. Tenders shrink about twentyfold."""
LONGEST_ROW = 2**25
"""In characters: of a CSV row, a line of JSON, or one object in a JSON file."""
MOST_VALUES = 3_000_000
"""In one of those. Each takes some 100 bytes of memory, however few it takes in the file."""
TOO_LONG = f"over {LONGEST_ROW:,} characters or {MOST_VALUES:,} values"
_DAMAGE: tuple[Any, ...] = (OSError, EOFError, zlib.error, isal_zlib.error, lzma.LZMAError)
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE = 2**14
_REST_OF_LETTER = re.compile(rb"\A[\x80-\xbf]+")
_DATA_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz"),
}


class NoTendersError(SourceError):
    """A file is sound but holds nothing that we read. Among other files, it is reported and passed over."""


class File:
    def __init__(self, path: Path, name: str, encoding: str = "", progress: Progress = silent) -> None:
        self.path, self.stated_encoding, self.progress = path, encoding, progress
        # A file's name may hold bytes that are no text, which could be neither printed nor stored.
        self.name = name.encode(errors="surrogateescape").decode(errors="replace")

    @cached_property
    def largest_unpacked(self) -> int:
        return max(2**26, LARGEST_EXPANSION * self.path.stat().st_size)

    @cached_property
    def encoding(self) -> str:
        from charset_normalizer import from_bytes

        # With chunks of one byte, an encoding is judged by whether it fits, and not by how tidy the text looks.
        match = from_bytes(
            self._sample(), steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        if match is None:
            raise self._undecodable()
        return match.encoding

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, decompressed."""
        try:
            with _Watched(self) as raw:
                yield self._unpacked(self._unpacked(io.BufferedReader(raw, BLOCK)))  # a server may gzip a .gz again
        except _DAMAGE as error:
            raise self.damaged(error) from error

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        encoding = codecs.lookup(self.stated_encoding or self.encoding).name
        # Real Windows files hold the five bytes that cp1252 leaves unassigned.
        errors = "replace" if self.stated_encoding or encoding == "cp1252" else "strict"
        try:
            with self.open() as stream:
                text = io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, errors, newline="")
                text._CHUNK_SIZE = BLOCK // 4  # type: ignore[attr-defined]  # each chunk passes through Python
                yield text
        except UnicodeError as error:
            raise self._undecodable() from error

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            while line := text.readline(LONGEST_ROW + 1):
                if len(line) > MOST_VALUES and (len(line) > LONGEST_ROW or values_in(line) > MOST_VALUES):
                    raise SourceError(f"{self.name} has a line of {TOO_LONG}.")
                yield line

    def damaged(self, error: Exception) -> SourceError:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        return SourceError(f"Cannot read {self.name}: {cause}.")

    def too_large(self) -> SourceError:
        return SourceError(f"{self.name} unpacks to over {LARGEST_EXPANSION:,} times its size.")

    def _undecodable(self) -> SourceError:
        return SourceError(
            f"{self.name} is not all UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding, such as cp1252."
        )

    def _sample(self) -> bytes:
        """The first block that is not plain ASCII, since no other holds any evidence. It ends between letters."""
        with self.open() as stream:
            while (block := stream.read(_SAMPLE)) and block.isascii():
                pass
            block += b"".join(_REST_OF_LETTER.findall(stream.read(3)))
        return block + b" " * (len(block) % 2)  # UTF-16 comes in pairs of bytes

    def _unpacked(self, stream: Any) -> Any:
        for mark, opener in _COMPRESSIONS.items():
            if stream.peek(8).startswith(mark):
                return io.BufferedReader(_Bounded(opener(stream), self), BLOCK)
        return stream


def values_in(text: str) -> int:
    """At most, whether it is CSV or JSON."""
    return sum(map(text.count, ",;\t|[{"))


def is_data(name: str) -> bool:
    """Whether a file in a folder or archive is worth opening: no notes, hidden files or Excel's lock files."""
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not hidden and path.suffix.lower() in _DATA_SUFFIXES and path.stem.lower() not in ("readme", "license")


class _Watched(io.FileIO):
    """Reports how far reading has got, once past what a look at the file's head takes."""

    def __init__(self, file: File) -> None:
        super().__init__(file.path)
        self._progress, self._size = file.progress, file.path.stat().st_size
        self._step = f"Reading {PurePosixPath(file.name).name}"

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        if (done := self.tell()) > 2 * BLOCK:
            self._progress(self._step, done, self._size)
        return count


class _Bounded(io.RawIOBase):
    """A decompressed stream that ends in an error where no honest file would go on."""

    def __init__(self, stream: Any, file: File) -> None:
        self._stream, self._file = stream, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self.read(BLOCK):  # the end is found by reading to it
            pass
        return int(self._stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        if self._stream.tell() > self._file.largest_unpacked:
            raise self._file.too_large()
        return count
