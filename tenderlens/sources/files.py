"""Files as bytes and as text, whatever they are compressed or packed in."""

import bz2
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal, TextIO, TypeAlias

from isal import igzip, isal_zlib

from tenderlens.errors import SourceError
from tenderlens.progress import Progress, silent

Format: TypeAlias = Literal["zip", "tar", "workbook", "parquet", "xml", "json", "delimited"]

BLOCK = 2**18
LARGEST_EXPANSION = 1_000
"""How many times its own size a file may unpack to. Tenders shrink about twentyfold."""
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE: tuple[Any, ...] = (
    OSError,
    EOFError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
_DATA_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz"),
}


class NoTendersError(SourceError):
    """A file is sound but holds nothing that we read. Among other files, it is reported and passed over."""


class File:
    def __init__(self, path: Path, name: str, encoding: str = "", progress: Progress = silent) -> None:
        self.path, self.name = path, legible(name)
        self.stated_encoding, self.progress = encoding, progress
        self._encoding = encoding

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, decompressed."""
        try:
            with _Watched(self) as raw:
                yield self._unpacked(self._unpacked(io.BufferedReader(raw, BLOCK)))  # a server may gzip a .gz again
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise SourceError(f"Cannot read {self.name}: {cause}.") from error
        except UnicodeError as error:
            raise SourceError(
                f"{self.name} is not all {self._encoding} text. Name its encoding with --encoding, such as cp1252."
            ) from error

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        encoding = self.encoding()
        # Real Windows files hold the five bytes that cp1252 leaves unassigned.
        errors = "replace" if self.stated_encoding or encoding == "cp1252" else "strict"
        with self.open() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig" if self.is_utf8() else encoding, errors, newline="")
            text._CHUNK_SIZE = BLOCK  # type: ignore[attr-defined]
            yield text

    def encoding(self) -> str:
        """Judged on the first block that is not plain ASCII, since no other holds any evidence."""
        if not self._encoding:
            with self.open() as stream:
                while (block := stream.read(BLOCK)) and block.isascii() and b"\0" not in block[:4]:
                    pass
                block += b"" if b"\0" in block[:4] else stream.readline(BLOCK)
            self._encoding = _encoding_of(block) if block else "utf_8"
        return self._encoding

    def is_utf8(self) -> bool:
        return self.encoding().lower().replace("-", "").replace("_", "") in ("utf8", "utf8sig", "ascii")

    def format(self) -> Format:
        """By content, since downloads are often misnamed."""
        with self.open() as stream:
            head = stream.read(4096)
            if head.startswith((b"PK\3\4", b"PK\5\6")):
                names = zipfile.ZipFile(stream).namelist()
                return "workbook" if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & {*names} else "zip"
        if head.startswith(b"\xd0\xcf\x11\xe0"):
            return "workbook"
        if head.startswith(b"PAR1\x15"):
            return "parquet"
        if head[257:262] == b"ustar":
            return "tar"
        if head.startswith((b"%PDF", b"SQLite format")):
            advice = "Load it as sqlite:///PATH." if head.startswith(b"SQL") else "Load its data as a table instead."
            raise NoTendersError(f"{self.name} is a {head[:6].decode('latin-1').strip('%-1')} file. {advice}")
        first = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").replace(b"\0", b"")
        if not first:
            raise NoTendersError(f"{self.name} is empty.")
        if first.startswith((b"//", b"/*", b"```json")) or (first.startswith(b"```") and ".json" in self.name.lower()):
            raise SourceError(f"{self.name} is not valid JSON: it begins with a comment or a code fence. Remove that.")
        if first.startswith(b"[") and first[1:].lstrip()[:1].isalpha():
            return "delimited"  # a header like [id],[title]
        return "xml" if first.startswith(b"<") else "json" if first.startswith((b"{", b"[")) else "delimited"

    def members(self) -> Iterator["File"]:
        """The data files in an archive, each unpacked only for as long as it is read."""
        limit = self._largest_unpacked()
        with TemporaryDirectory(prefix="tenderlens-") as folder:
            path = Path(folder) / "member"
            for name, member in self._packed():
                with member, path.open("wb") as copy:
                    try:
                        while (block := member.read(BLOCK)) and copy.tell() <= limit:
                            copy.write(block)
                    except _DAMAGE as error:
                        raise SourceError(f"Cannot unpack {name} from {self.name}: {error}.") from error
                if block:
                    raise SourceError(f"{name} unpacks to over {LARGEST_EXPANSION:,} times the size of {self.name}.")
                yield File(path, f"{self.name}/{name}", self.stated_encoding)

    def _largest_unpacked(self) -> int:
        return max(2**26, LARGEST_EXPANSION * self.path.stat().st_size)

    def _unpacked(self, stream: Any) -> Any:
        magic = stream.peek(8)
        opener = next((opener for mark, opener in _COMPRESSIONS.items() if magic.startswith(mark)), None)
        return (
            io.BufferedReader(_Bounded(opener(stream), self._largest_unpacked(), self.name), BLOCK)
            if opener
            else stream
        )

    def _packed(self) -> Iterator[tuple[str, IO[bytes]]]:
        is_zip = self.format() == "zip"
        with self.open() as stream:
            if is_zip:
                archive = zipfile.ZipFile(stream)
                for name in sorted(filter(is_data, archive.namelist())):
                    try:
                        yield name, archive.open(name)
                    except (RuntimeError, NotImplementedError) as error:  # a password, or a rare compression
                        raise SourceError(f"Cannot unpack {name} from {self.name}. Unzip it first.") from error
                return
            with tarfile.open(fileobj=stream, mode="r|") as bundle:
                for entry in bundle:
                    if entry.isfile() and is_data(entry.name) and (member := bundle.extractfile(entry)):
                        yield entry.name, member


def legible(name: str) -> str:
    """A file's name may hold bytes that are no text, which could be neither printed nor stored."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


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

    def __init__(self, stream: Any, limit: int, name: str) -> None:
        self._stream, self._limit, self._name = stream, limit, name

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
        if self._stream.tell() > self._limit:
            raise SourceError(f"{self._name} unpacks to over {LARGEST_EXPANSION:,} times its size.")
        return count


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # No text is too messy, and what is valid UTF-8 is UTF-8. Latin-1 stands for its Windows superset.
    likely = {"utf_8": "utf_8", "cp1252": "cp1252", "latin_1": "cp1252"}
    if b"\0" in sample[:4] or sample.startswith((b"\xff\xfe", b"\xfe\xff")):
        likely = {name: name for name in ("utf_32", "utf_16", "utf_16_le", "utf_16_be")}
    matches = from_bytes(sample, steps=1, threshold=100, cp_isolation=list(likely), preemptive_behaviour=False)
    possible = {name for match in matches for name in match.could_be_from_charset}
    return next((reading for name, reading in likely.items() if name in possible), "utf_8")
