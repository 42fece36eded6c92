"""What tests share besides fixtures: an installation seen through HTTP, and a real server."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import msgspec

from tenderlens.service import Tenderlens
from tenderlens.settings import PREFIX
from tenderlens.web.app import create_app

COMMAND = str(Path(sys.executable).with_name("tenderlens"))


class Site:
    """An installation and a client of its API."""

    def __init__(self, settings):
        self.settings = settings
        self.lens = Tenderlens(settings)
        self.client = create_app(self.lens, final=True).test_client()

    def add(self, *tenders):
        """Each is a title or a body. Those with no id are numbered from "1", in order."""
        bodies = [{"title": tender} if isinstance(tender, str) else tender for tender in tenders]
        first = self.lens.tenders.count() + 1
        self.lens.upsert({"id": str(number)} | body for number, body in enumerate(bodies, first))
        return self

    def get(self, path, headers=None, **parameters):
        response = self.client.get(f"/api/v1{path}", query_string=parameters, headers=headers)
        assert response.status_code == 200, response.text
        return response.json

    def search(self, q="", **parameters):
        return ids(self.get("/search", q=q, **parameters))

    def similar(self, id, **parameters):
        return ids(self.get(f"/tenders/{quote(id, '')}/similar", **parameters))

    def pages(self, path, **parameters):
        """The results of every page."""
        page = self.get(path, **parameters)
        return page["results"] + (self.pages(path, **parameters | {"cursor": page["next"]}) if page["next"] else [])

    def key(self, scope):
        return {"Authorization": f"Bearer {self.lens.create_key(scope)}"}


def ids(page):
    return [result["id"] for result in page["results"]]


def environment(settings):
    """Variables under which a command uses these settings."""
    given = {name: value for name, value in msgspec.structs.asdict(settings).items() if value not in (None, "")}
    text = {
        name: msgspec.json.encode(value).decode() if isinstance(value, tuple | dict) else str(value)
        for name, value in given.items()
    }
    return os.environ | {f"{PREFIX}{name.upper()}": value for name, value in text.items()}


def run(settings, *arguments, check=True):
    done = subprocess.run([COMMAND, *map(str, arguments)], env=environment(settings), capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    """The condition's first true value. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.05)
    raise AssertionError("The condition never held.")


@contextmanager
def serving(settings, *arguments, ready=True):
    """A client of a real `tenderlens serve`, which is `client.process`."""
    port = free_port()
    command = [COMMAND, "serve", *map(str, arguments), "--port", str(port)]
    process = subprocess.Popen(command, env=environment(settings), stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
            client.process = process
            eventually(lambda: process.poll() is not None or client.get("/healthz").json().get("ready") or not ready)
            assert process.poll() is None, "The server has exited."
            yield client
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
