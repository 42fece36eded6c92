"""The data files in zip and tar archives."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from tenderlens.errors import SourceError
from tenderlens.sources.files import BLOCK, File, is_data

DEEPEST = 3
XLSX, ODS = "xl/workbook.xml", "content.xml"
WORKBOOKS = {XLSX, ODS, "xl/workbook.bin"}
"""The members by which a zip archive is known to be a workbook."""
_ENCRYPTED = 1
_HEADERS = (b"L", b"K", b"x", b"X", b"g")


class Unpacker:
    """Of one archive and the archives in it, which together may unpack to no more than one file may."""

    def __init__(self, outermost: File) -> None:
        self._outermost, self._room, self._depth = outermost, outermost.largest_unpacked, 0

    def members(self, archive: File, is_zip: bool) -> Iterator[File]:
        """Each is unpacked only for as long as it is read."""
        if self._depth == DEEPEST:
            raise SourceError(f"{archive.name} is inside {DEEPEST} other archives. Unpack it first.")
        self._depth += 1
        with TemporaryDirectory(prefix="tenderlens-") as folder, _opened(archive) as stream:
            for name, packed in _zipped(stream, archive.name) if is_zip else _tarred(stream):
                member = File(Path(folder) / "member", f"{archive.name}/{name}", archive.stated_encoding)
                member.largest_unpacked = self._outermost.largest_unpacked
                self._copy(packed, member)
                yield member
        self._depth -= 1

    def _copy(self, packed: IO[bytes], member: File) -> None:
        with packed, member.path.open("wb") as copy:
            while block := packed.read(BLOCK):
                self._room -= copy.write(block)
                if self._room < 0:
                    raise self._outermost.too_large()


class _Entry(tarfile.TarInfo):
    """`tarfile` holds a long name or an extended header whole, whatever size it claims."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:  # the hook that it offers to subclasses
        if self.size > BLOCK and self.type in _HEADERS:
            raise tarfile.ReadError("a header is too long")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def names(file: File) -> set[str]:
    """Of all that a zip archive holds; none for a file of another kind."""
    with _opened(file) as stream:
        return {*zipfile.ZipFile(stream).namelist()} if stream.read(2) == b"PK" else set()


@contextmanager
def _opened(archive: File) -> Iterator[IO[bytes]]:
    try:
        with archive.open() as stream:
            yield stream
    except (zipfile.BadZipFile, tarfile.TarError, NotImplementedError, ValueError) as error:
        raise archive.damaged(error) from error


def _zipped(stream: IO[bytes], whole: str) -> Iterator[tuple[str, IO[bytes]]]:
    archive = zipfile.ZipFile(stream)
    for name in sorted(filter(is_data, archive.namelist())):
        entry = archive.getinfo(name)
        # Other methods are rare, and `zipfile` unpacks them with no bound on memory.
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SourceError(f"{name} in {whole} has a password or a rare compression. Unzip it first.")
        yield name, archive.open(entry)


def _tarred(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Entry) as archive:
        for entry in archive:
            if entry.isfile() and is_data(entry.name) and (member := archive.extractfile(entry)):
                yield entry.name, member
