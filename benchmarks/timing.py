"""What the benchmarks of a whole installation share: timed requests and commands, and their statistics."""

import json
import os
import statistics
import subprocess
import sys
import time
from http.client import HTTPConnection, HTTPSConnection
from tempfile import TemporaryFile
from typing import NamedTuple
from urllib.parse import urlsplit

from tenderlens.settings import PREFIX
from tests.harness import COMMAND, environment


class FailedError(Exception):
    """What was to be timed did not succeed, so its time would mean nothing."""


class Request(NamedTuple):
    method: str
    path: str
    body: bytes | None = None
    headers: tuple[tuple[str, str], ...] = ()

    @classmethod
    def json(cls, method, path, body, headers=()):
        return cls(method, path, json.dumps(body).encode(), (("Content-Type", "application/json"), *headers))


class Timing(NamedTuple):
    milliseconds: float
    size: int = 0
    """Bytes: of an answer, or of a command's peak memory."""


class Client:
    """One kept-alive connection. httpx would cost as much as the quickest answers do."""

    def __init__(self, url):
        address = urlsplit(str(url))
        self._connection = (HTTPSConnection if address.scheme == "https" else HTTPConnection)(address.netloc)
        self._used = 0

    def timed(self, request):
        if time.monotonic() - self._used > 2:  # the server may have hung up
            self._connection.close()
            self._connection.connect()
        started = time.perf_counter()
        self._connection.request(request.method, request.path, request.body, dict(request.headers))
        body = (response := self._connection.getresponse()).read()
        taken, self._used = since(started), time.monotonic()
        if response.status >= 300 and (request.method, response.status) != ("POST", 303):
            raise FailedError(f"{request.method} {request.path[:200]} gave {response.status}: {body[:300]!r}")
        return Timing(taken, len(body))

    def close(self):
        self._connection.close()


def timed_command(settings, *arguments, program=COMMAND):
    """Linux counts this process's memory towards the command's peak, so that is only good for large commands."""
    with TemporaryFile("w+") as said:
        started = time.perf_counter()
        command = [program, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment(settings), stdout=subprocess.DEVNULL, stderr=said)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        taken = since(started)
        if process.returncode:
            said.seek(0)
            raise FailedError(f"`{' '.join(command[1:])[:200]}` failed: {said.read()[-500:].strip()}")
    return Timing(taken, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def since(started):
    return 1_000 * (time.perf_counter() - started)


def median(timings):
    return statistics.median(one.milliseconds for one in timings)


def p99(timings):
    """Of a hundred or fewer, the slowest."""
    return sorted(one.milliseconds for one in timings)[len(timings) * 99 // 100]


def forget_own_installation():
    """Benchmarks write and delete, and must not do so in the database or cluster that the user's variables name."""
    for variable in [name for name in os.environ if name.startswith(PREFIX)]:
        del os.environ[variable]
