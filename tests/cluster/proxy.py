"""Stands between tenderlens and a real cluster: to pose as Elasticsearch, to ask for TLS or a password, and to fail."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx

COMPATIBLE = re.compile(r"application/vnd\.elasticsearch\+([\w-]+); ?compatible-with=(\d+)")


class Request(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes


class Proxy(ThreadingHTTPServer):
    """`interfere` may answer a request in the cluster's place, with a status and a body, or raise `ConnectionError`."""

    def __init__(self, upstream, elasticsearch=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = httpx.Client(base_url=upstream, trust_env=False, timeout=120)
        self.elasticsearch, self.requests = elasticsearch, []
        self.interfere = lambda request: None
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def answer(self, request):
        self.requests.append(request)
        if interference := self.interfere(request):
            return interference
        if not self.elasticsearch:
            return self.forward(request)
        # As the real one: its own API or the one before, and the same in both headers.
        asked = [
            COMPATIBLE.match(request.headers[name]) for name in ("accept", "content-type") if name in request.headers
        ]
        versions = {match and int(match[2]) for match in asked}
        if len(versions) > 1 or not versions <= {None, self.elasticsearch, self.elasticsearch - 1}:
            return 400, {"error": {"type": "media_type_header_exception"}}
        if request.target == "/":
            return 200, {"version": {"number": f"{self.elasticsearch}.1.0"}, "tagline": "You Know, for Search"}
        return self.forward(request)

    def forward(self, request):
        kind = COMPATIBLE.sub(r"application/\1", request.headers.get("content-type", "application/json"))
        reply = self.upstream.request(
            request.method, request.target, content=request.body, headers={"content-type": kind}
        )
        return reply.status_code, reply.json()


class Handler(BaseHTTPRequestHandler):
    def relay(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        with suppress(ConnectionError):
            status, reply = self.server.answer(request)
            self.send_response(status)
            self.send_header("Content-Type", headers.get("accept", "application/json"))
            if self.server.elasticsearch:
                self.send_header("X-Elastic-Product", "Elasticsearch")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


def hang_up(_request):
    raise ConnectionError


@contextmanager
def proxying(upstream, **options):
    with Proxy(upstream, **options) as proxy, proxy.upstream:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
