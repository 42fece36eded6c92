"""A backup is a zip of a SQLite store and the settings file, whichever database it came from.

So one that an older release made is brought up to date by the same migrations as any other store.
"""

import os
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec import Struct

from tenderlens import store
from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.settings import FILE, Settings
from tenderlens.store import copying
from tenderlens.store.backends import SQLITE_FILE

if TYPE_CHECKING:
    from tenderlens.service import Tenderlens

SET_ASIDE = "tenderlens.restored.toml"


class Restored(Struct, frozen=True):
    rows: dict[str, int]
    settings: Path | None
    """Where the backup's settings file was put, if it had one."""


class Backups:
    """`lens.backups`."""

    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._home = lens, lens.settings.home

    def save(self, path: Path | str) -> dict[str, int]:
        """The store at one moment, while others write. An earlier backup at `path` stays until this one is whole."""
        path = Path(path)
        if path.exists() and not _is_backup(path):
            raise InvalidInputError(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
        with _scratch(path.parent) as folder:
            with closing(store.Database(Settings(home=folder))) as copy:
                rows = copying.copy(self._lens.database, copy, self._lens.progress)
            self._lens.progress("Compressing", 0, None)
            (draft := folder / "draft").touch(0o600)  # it holds e-mail addresses, and perhaps passwords
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as pack:
                    pack.write(folder / SQLITE_FILE, SQLITE_FILE)
                    if (self._home / FILE).exists():
                        pack.write(self._home / FILE, FILE)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        return rows

    def restore(self, path: Path | str) -> Restored:
        """Into an empty store, all or nothing. The indexes are left to a `Tenderlens` with the restored settings."""
        copying.check_empty(self._lens.database)
        with Path(path).open("rb") as file, _scratch(self._home) as folder:
            self._lens.progress("Unpacking", 0, None)
            try:
                with zipfile.ZipFile(file) as pack:
                    pack.extractall(folder, [SQLITE_FILE, *{FILE}.intersection(pack.namelist())])
            except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError) as error:
                raise InvalidInputError(f"{path} is damaged, or is not a backup. Nothing was restored.") from error
            with closing(store.Database(Settings(home=folder))) as saved:
                rows = copying.copy(saved, self._lens.database, self._lens.progress)
            return Restored(rows, self._place(folder / FILE) if (folder / FILE).exists() else None)

    def _place(self, saved: Path) -> Path:
        """Settings that name a server would turn the new home against the old one's database, index or readers."""
        names_servers = {"database_url", "search_url", "smtp_url"} & tomllib.loads(saved.read_text("utf-8-sig")).keys()
        saved.chmod(0o600)
        return saved.replace(self._home / (SET_ASIDE if names_servers or (self._home / FILE).exists() else FILE))


def _is_backup(path: Path) -> bool:
    return path.is_file() and zipfile.is_zipfile(path) and (zipfile.Path(path) / SQLITE_FILE).exists()


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """On the disk that the result goes to, since the usual place for temporary files is often small."""
    try:
        with TemporaryDirectory(prefix=".tenderlens-", dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise UnavailableError(f"Cannot write in {parent.absolute()}: {error.strerror}.") from error
