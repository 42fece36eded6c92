"""Each route is declared once: from that come its Flask view, its key check and its part of the OpenAPI document."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Response, request
from werkzeug.datastructures import LanguageAccept, WWWAuthenticate
from werkzeug.exceptions import Forbidden, RequestEntityTooLarge, Unauthorized
from werkzeug.http import parse_accept_header
from werkzeug.routing import BaseConverter

from tenderlens.api import lists
from tenderlens.errors import InvalidInputError
from tenderlens.requests import Request, parse
from tenderlens.service import Tenderlens

PREFIX = "/api/v1"
LARGEST_BODY, LARGEST_ANONYMOUS_BODY = 32 * 2**20, 2**20
DEEPEST_BODY = 32
JSON_HEADERS = [
    ("Content-Type", "application/json"),
    ("X-Content-Type-Options", "nosniff"),
    ("Vary", "Accept-Language"),
]
FAILURE = "tenderlens.failure"
"""Where in a request's environ the shortcut leaves what a handler raised, so that it is not run again."""
Handler = TypeVar("Handler", bound=Callable[..., Any])


class IdConverter(BaseConverter):
    """Publishers' ids hold slashes, spaces and worse."""

    regex = r"(?s:.+?)"
    part_isolating = False
    weight = 200


class Call(msgspec.Struct):
    """What a handler is given, besides the parts of its path."""

    lens: Tenderlens
    parameters: dict[str, list[str]]
    languages: tuple[str, ...]
    body: Any


class Operation(msgspec.Struct, frozen=True):
    method: str
    path: str
    handler: Callable[..., Any]
    """Its docstring describes it. It returns a `result`, or that and a status, or a `Response`."""
    result: Any
    parameters: type[Request] | None
    """What the handler checks `Call.parameters` against. With `None`, any parameter is refused."""
    body: Any
    scope: str
    statuses: tuple[int, ...]
    media: str
    """The type of what it answers with, if that is not JSON."""
    direct: bool
    """Whether it is a public GET whose handler returns a `result` and needs nothing but its `Call`."""

    @property
    def rule(self) -> str:
        return self.path.replace("{", "<id:").replace("}", ">")

    def view(self, lens: Tenderlens) -> Callable[..., Response]:
        def respond(**path: str) -> Response:
            current = request._get_current_object()  # type: ignore[attr-defined]
            if failure := current.environ.pop(FAILURE, None):
                raise failure
            if self.scope:
                require_key(lens, self.scope)
            parameters = dict(current.args.lists()) if current.query_string else {}
            csv = "format" in parameters and lists.is_list(self.result) and lists.wants_csv(parameters.pop("format"))
            if not self.parameters:
                parse(Request, parameters)
            languages = languages_of(current.environ)
            answer = self.handler(Call(lens, parameters, languages, self._body() if self.body else None), **path)
            if isinstance(answer, Response):
                return answer
            if csv:
                return lists.as_csv(answer, self.result)
            result, status = answer if isinstance(answer, tuple) else (answer, self.statuses[0])
            # Passed through as a list, it is sent in one piece. Anything else, Granian streams.
            body = msgspec.json.encode(result) if self.result else b""
            return Response(body, status, JSON_HEADERS, direct_passthrough=True)

        return respond

    def _body(self) -> Any:
        request.max_content_length = largest = LARGEST_BODY if self.scope else LARGEST_ANONYMOUS_BODY
        if len(sent := request.get_data()) == largest and request.content_length is None:
            raise RequestEntityTooLarge  # Werkzeug silently cuts short a body of no stated length
        try:
            body = msgspec.json.decode(sent.removeprefix(b"\xef\xbb\xbf"), type=self.body)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InvalidInputError(f"Bad body: {error}.") from None
        except RecursionError:
            body = None
        if body is None or _deeper_than(DEEPEST_BODY, body):
            raise InvalidInputError(f"Bad body: it is nested more than {DEEPEST_BODY} deep.")
        return body


class Operations:
    """One module's routes."""

    def __init__(self, name: str, prefix: str = PREFIX) -> None:
        self._name, self._prefix = name, prefix
        self._declared: list[Operation] = []

    def __iter__(self) -> Iterator[Operation]:
        return iter(self._declared)

    def route(
        self,
        method: str,
        path: str,
        result: Any = None,
        *,
        parameters: type[Request] | None = None,
        body: Any = None,
        scope: str = "",
        statuses: tuple[int, ...] = (200,),
        media: str = "",
        direct: bool = False,
    ) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self._declared.append(
                Operation(
                    method, self._prefix + path, handler, result, parameters, body, scope, statuses, media, direct
                )
            )
            return handler

        return declare

    def blueprint(self, lens: Tenderlens) -> Blueprint:
        blueprint = Blueprint(f"api_{self._name}", __name__)
        for one in self._declared:
            blueprint.add_url_rule(one.rule, one.handler.__name__, one.view(lens), methods=[one.method])
        return blueprint


def require_key(lens: Tenderlens, scope: str) -> None:
    given = request.authorization
    if not given or given.type != "bearer" or not (key := lens.keys.find(given.token or "")):
        advice = f"Send a key as `Authorization: Bearer KEY`. `tenderlens keys create --scope {scope}` makes one."
        raise Unauthorized(advice, www_authenticate=WWWAuthenticate("bearer"))
    if not key.allows(scope):
        raise Forbidden(f"This needs a key with the scope `{scope}`, and yours has `{key.scope}`.")


def languages_of(environ: dict[str, Any]) -> tuple[str, ...]:
    return preferred_languages(environ.get("HTTP_ACCEPT_LANGUAGE", ""))


@lru_cache(256)
def preferred_languages(header: str) -> tuple[str, ...]:
    return tuple(tag[:2].lower() for tag, quality in parse_accept_header(header, LanguageAccept) if quality)


def _deeper_than(depth: int, value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < 0 or any(_deeper_than(depth - 1, item) for item in items if isinstance(item, dict | list))
