"""Every failure of the API as `application/problem+json` (RFC 9457)."""

from http import HTTPStatus

import msgspec
from flask import Flask, Response, current_app, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from tenderlens.api.operations import PREFIX
from tenderlens.errors import InvalidInputError, NotFoundError, SourceError, TenderlensError, TooOftenError

MEDIA_TYPE = "application/problem+json"
_STATUSES = {InvalidInputError: 400, SourceError: 400, NotFoundError: 404, TooOftenError: 429}


class Problem(msgspec.Struct):
    type: str
    title: str
    status: int
    detail: str


def problem_of(error: TenderlensError | HTTPException) -> Problem:
    if isinstance(error, RequestEntityTooLarge):
        status, detail = 413, f"The body is larger than {request.max_content_length} bytes."
    elif isinstance(error, HTTPException):
        status, detail = error.code or 500, error.description or ""
    else:
        status, detail = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503), str(error)
    return Problem("about:blank", HTTPStatus(status).phrase, status, detail)


def headers_of(error: TenderlensError | HTTPException) -> list[tuple[str, str]]:
    if isinstance(error, HTTPException):
        return [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if isinstance(error, TooOftenError):
        return [("Retry-After", str(error.seconds))]
    return [("Retry-After", "5")] if problem_of(error).status == 503 else []


def install(app: Flask) -> None:
    app.register_error_handler(TenderlensError, respond)
    app.register_error_handler(HTTPException, respond)


def respond(error: TenderlensError | HTTPException) -> Response:
    if isinstance(error, NotFoundError) and (whole := _tender_named_like_a_route()):
        return whole
    problem = problem_of(error)
    return Response(msgspec.json.encode(problem), problem.status, headers_of(error), content_type=MEDIA_TYPE)


def _tender_named_like_a_route() -> Response | None:
    """Servers decode `%2F` before routing, so the tender `a/similar` looks like a question about the tender `a`."""
    id = request.path.removeprefix(f"{PREFIX}/tenders/")
    if request.method != "GET" or id in (request.path, (request.view_args or {}).get("id")):
        return None
    try:
        found = current_app.view_functions["api_tenders.tender"](id=id)
    except TenderlensError:
        return None
    return current_app.make_response(found)  # type: ignore[arg-type]
