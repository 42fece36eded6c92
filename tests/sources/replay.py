"""A local server that stands in for a publisher."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from tenderlens.sources import web


class Reply(NamedTuple):
    body: bytes = b""
    status: int = 200
    headers: tuple = ()


def page(*ocids, next=None):
    releases = [{"ocid": ocid, "id": "1", "tag": ["tender"], "tender": {"title": "Fictional"}} for ocid in ocids]
    return Reply(json.dumps({"releases": releases, "links": {"next": next}}).encode())


class Replay(ThreadingHTTPServer):
    """Gives its `replies` in turn, and the last again and again. `HERE` in a body is its own address."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.asked, self.times, self.headers = [], [], [], []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        server.times.append(time.monotonic())
        server.headers.append(self.headers)
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        body = reply.body.replace(b"HERE/", f"{server.url}/".encode())
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | dict(reply.headers)).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def replay(monkeypatch):
    monkeypatch.setattr(web, "FAULT_WAITS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Replay() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
