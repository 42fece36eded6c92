"""Checksums of a generation's files, since most damage inside one raises no error and only makes answers wrong.

Tantivy ends each of its files with a checksum. The manifest holds those of the rest, which never change once they are
committed, except that columns grow.
"""

import errno
from collections.abc import Iterator
from pathlib import Path

import msgspec
from isal.isal_zlib import crc32

from tenderlens.indexer.manifest import KEYWORDS, ROWS, Manifest

_SEGMENT_FILES = ("fast", "fieldnorm", "idx", "pos", "store", "term")
_BLOCK = 2**20


class _Deletes(msgspec.Struct):
    opstamp: int


class _Segment(msgspec.Struct):
    segment_id: str
    deletes: _Deletes | None = None


class _Meta(msgspec.Struct):
    segments: list[_Segment]


class _Footer(msgspec.Struct):
    crc: int


def summed(folder: Path, manifest: Manifest) -> Manifest:
    """The manifest with its checksums brought up to date. Only new bytes are read."""
    lengths = {f"{ROWS}/{name}": size for name, size in manifest.sizes.items()}
    if not manifest.sums:  # a generation's first commit, before which its other files were written
        parts = (part for part in folder.iterdir() if part.name not in (KEYWORDS, ROWS))
        files = (file for part in parts for file in (part, *part.rglob("*")) if file.is_file())
        lengths |= {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}
    sums = dict(manifest.sums)
    for name, length in lengths.items():
        if length > (before := sums.get(name, (0, 0)))[0]:
            sums[name] = length, _sum(folder / name, length, *before)
    return msgspec.structs.replace(manifest, sums=sums)


def damaged_file(folder: Path, manifest: Manifest, embedded: bool, sound_at: int = 0) -> Path | None:
    """The first that is missing, cut short or altered.

    A file that nothing has touched since `sound_at`, in nanoseconds, is not read. That is quick at any size, and finds
    all but a failing disk's damage.
    """
    path = folder
    try:
        for name, (length, expected) in manifest.sums.items():
            stat = (path := folder / name).stat()
            if stat.st_size < length or (stat.st_mtime_ns > sound_at and _sum(path, length) != expected):
                return path
        for path in _segment_files(path := folder / KEYWORDS) if embedded else ():  # noqa: B020
            stat = path.stat()
            if not stat.st_size or (stat.st_mtime_ns > sound_at and not _matches_its_footer(path, stat.st_size)):
                return path
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return path
    except OSError as error:
        if error.errno != errno.EIO:  # such as too many open files, which says nothing of this one
            raise
        return path
    return None


def _segment_files(folder: Path) -> Iterator[Path]:
    for segment in msgspec.json.decode((folder / "meta.json").read_bytes(), type=_Meta).segments:
        endings = [*_SEGMENT_FILES, *([f"{segment.deletes.opstamp}.del"] if segment.deletes else [])]
        yield from (folder / f"{segment.segment_id.replace('-', '')}.{ending}" for ending in endings)


def _matches_its_footer(path: Path, size: int) -> bool:
    """The footer is JSON, and after it come its length and a magic number, of four bytes each."""
    with path.open("rb") as file:
        file.seek(max(size - 1_024, 0))
        tail = file.read()
    length = int.from_bytes(tail[-8:-4], "little") + 8
    return msgspec.json.decode(tail[-length:-8], type=_Footer).crc == _sum(path, size - length)


def _sum(path: Path, length: int, done: int = 0, so_far: int = 0) -> int:
    with path.open("rb", buffering=0) as file:
        file.seek(done)
        while done < length and (block := file.read(min(_BLOCK, length - done))):
            done, so_far = done + len(block), crc32(block, so_far)
    return so_far
