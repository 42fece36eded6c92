"""A way past Flask's contexts and hooks for the busiest public reads, where those are a sixth of the time."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

import msgspec
from flask import Flask
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Rule

from tenderlens.api.meter import RULE
from tenderlens.api.operations import FAILURE, JSON_HEADERS, Call, Operation, languages_of
from tenderlens.service import Tenderlens


class Shortcut:
    """WSGI middleware. Whatever is out of the ordinary goes on to Flask, a handler's failure included."""

    def __init__(self, app: Flask, lens: Tenderlens, operations: Iterable[Operation]) -> None:
        self._flask, self._lens, self._routes = app.wsgi_app, lens, app.url_map.bind("")
        self._handlers = {one.rule: one.handler for one in operations if one.direct}

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        rule, path = self._route(environ)
        if rule and (handler := self._handlers.get(rule.rule)) and (parameters := _parameters(environ)) is not None:
            try:
                body = msgspec.json.encode(handler(Call(self._lens, parameters, languages_of(environ), None), **path))
            except Exception as error:
                environ[FAILURE] = error
            else:
                environ[RULE] = rule
                start_response("200 OK", [*JSON_HEADERS, ("Content-Length", str(len(body)))])
                return [body]
        return self._flask(environ, start_response)

    def _route(self, environ: dict[str, Any]) -> tuple[Rule | None, Any]:
        if environ["REQUEST_METHOD"] == "GET":
            with suppress(HTTPException, UnicodeError):
                return self._routes.match(environ["PATH_INFO"].encode("latin-1").decode(), return_rule=True)
        return None, {}


def _parameters(environ: dict[str, Any]) -> dict[str, list[str]] | None:
    """`None` unless they are well encoded and ask for JSON."""
    if not (query := environ.get("QUERY_STRING")):
        return {}
    try:
        parameters = parse_qs(query, keep_blank_values=True, errors="strict")
    except UnicodeError:
        return None
    return parameters if query.isascii() and "format" not in parameters else None
