"""Downloads that are whole or fail, from services that must not be hurried."""

import time
from collections import deque
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from pathlib import Path

import httpx

from tenderlens.errors import SourceError
from tenderlens.progress import Progress
from tenderlens.sources.locations import shown
from tenderlens.sources.publisher import Publisher

LARGEST_DOWNLOAD = 2**35
LONGEST_WAIT = 1_800
"""A service that asks for more patience than this, in seconds, is left until the next refresh."""
FAULT_WAITS = (0.5, 2.0, 5.0)
THROTTLE_WAITS = (10.0, 30.0, 60.0, 120.0, 120.0, 120.0)
"""Between attempts, unless `Retry-After` says otherwise."""


class RefusedError(SourceError):
    """The service answered with an error that asking again will not mend."""

    def __init__(self, url: str, reply: httpx.Response, body: str) -> None:
        super().__init__(f"{shown(url)} answered {reply.status_code} {reply.reason_phrase}.")
        self.body = body


class _PassingError(Exception):
    def __init__(self, cause: str, wait: float | None = None, throttled: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.throttled = wait, throttled


class Downloader:
    def __init__(self, publisher: Publisher, progress: Progress) -> None:
        self._publisher, self._progress = publisher, progress
        # Only gzip, and kept as it comes: its checksum then shows a reply that is cut short.
        headers = {"User-Agent": f"tenderlens/{version('tenderlens')}", "Accept-Encoding": "gzip"}
        self._client = httpx.Client(headers=headers, follow_redirects=True, timeout=httpx.Timeout(120, connect=20))
        self._sent: deque[float] = deque(maxlen=publisher.rate[0] if publisher.rate else 0)

    def save(self, url: str, path: Path, etag: str = "") -> str | None:
        """Download to `path` and give the reply's ETag; or `None`, if `etag` is still current."""
        faults, throttles = iter(FAULT_WAITS), iter(THROTTLE_WAITS)
        while True:
            try:
                return self._attempt(url, path, etag)
            except _PassingError as error:
                usual = next(throttles if error.throttled else faults, None)
                if usual is None or (wait := usual if error.wait is None else error.wait) > LONGEST_WAIT:
                    raise SourceError(f"Cannot download {shown(url)}: {error}. Try again later.") from error
                self._wait(wait)

    def close(self) -> None:
        self._client.close()

    def _attempt(self, url: str, path: Path, etag: str) -> str | None:
        if self._publisher.rate and len(self._sent) == self._sent.maxlen:
            self._wait(self._sent[0] + self._publisher.rate[1] - time.monotonic())
        try:
            with self._client.stream("GET", url, headers={"If-None-Match": etag} if etag else {}) as reply:
                self._sent.append(time.monotonic())
                if etag and reply.status_code == httpx.codes.NOT_MODIFIED:
                    return None
                self._check(url, reply)
                self._write(url, reply, path)
                return str(reply.headers.get("ETag", ""))
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
            raise SourceError(f"Cannot download {shown(url)}: {error}") from error
        except httpx.HTTPError as error:
            cut_short = isinstance(error, httpx.RemoteProtocolError | httpx.ReadError)
            raise _PassingError("the reply was cut short" if cut_short else str(error) or "it timed out") from error

    def _check(self, url: str, reply: httpx.Response) -> None:
        status, asked = reply.status_code, _retry_after(reply)
        cause = f"it answered {status} {reply.reason_phrase}" + (f", asking for {asked:.0f} s" if asked else "")
        if status == httpx.codes.FORBIDDEN and self._publisher.forbidden_wait is not None:
            raise _PassingError(cause, self._publisher.forbidden_wait if asked is None else asked, throttled=True)
        if status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS) or reply.is_server_error:
            raise _PassingError(cause, asked, throttled=asked is not None or status == httpx.codes.TOO_MANY_REQUESTS)
        if status != httpx.codes.OK:
            raise RefusedError(url, reply, next(reply.iter_text(), ""))

    def _write(self, url: str, reply: httpx.Response, path: Path) -> None:
        length = reply.headers.get("Content-Length", "")
        with path.open("wb") as file:
            for block in reply.iter_raw():
                file.write(block)
                if file.tell() > LARGEST_DOWNLOAD:
                    raise SourceError(f"{shown(url)} is over {LARGEST_DOWNLOAD >> 30} GB. Download it first.")
                self._progress("Downloading", file.tell(), int(length) if length.isdecimal() else None)
            if not file.tell():
                raise _PassingError("the reply was empty")

    def _wait(self, seconds: float) -> None:
        """A second at a time, so that whoever is watching can see the wait and can end it."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._progress("Waiting for the publisher", round(seconds - left), round(seconds))
            time.sleep(min(left, 1))


def _retry_after(reply: httpx.Response) -> float | None:
    asked = reply.headers.get("Retry-After", "").strip()
    try:
        return float(asked) if asked.isdecimal() else (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None
