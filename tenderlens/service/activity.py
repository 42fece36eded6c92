"""The step that a server's background work has reached, left in the home for its workers to show."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

_FILE = "activity.json"
_SECONDS = 0.5


class Activity(msgspec.Struct, frozen=True):
    step: str
    done: int
    total: int | None


class Bulletin:
    """A `Progress` that other processes can read. It is only news, so a failure to write it stops nothing."""

    def __init__(self, home: Path) -> None:
        self._path = home / _FILE
        self._step, self._posted_at = "", 0.0

    def __call__(self, step: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if step != self._step or done == total or now - self._posted_at > _SECONDS:
            self._step, self._posted_at = step, now
            with suppress(OSError):
                self._path.write_bytes(msgspec.json.encode(Activity(step, done, total)))

    def latest(self) -> Activity | None:
        """`None` between steps, and for the instant in which one is being written."""
        try:
            found = msgspec.json.decode(self._path.read_bytes(), type=Activity)
        except (OSError, msgspec.DecodeError):
            return None
        return found if found.done != found.total else None
