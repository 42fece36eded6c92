"""What happens around every page: the check of forms, failures as pages, and the headers."""

from collections.abc import Callable, Mapping

from flask import Response, g, request
from werkzeug.exceptions import Forbidden, HTTPException

from tenderlens.api.clients import PRIVATE
from tenderlens.api.operations import LARGEST_ANONYMOUS_BODY
from tenderlens.api.problems import headers_of, problem_of
from tenderlens.errors import TenderlensError
from tenderlens.portal.visit import Visit
from tenderlens.service import Tenderlens

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def answer(lens: Tenderlens, page: Callable[..., Response], path: Mapping[str, str]) -> Response:
    g.visit = visit = Visit(lens)
    try:
        if request.method == "POST":
            request.max_content_length = request.max_form_memory_size = LARGEST_ANONYMOUS_BODY
            if not (_holds_token() or visit.sent_own_form()):
                raise Forbidden("This form has expired or came from another site. Reload its page and resend it.")
        response = page(visit, **path)
    except (TenderlensError, HTTPException) as error:
        response = _problem(visit, error)
    return _finished(visit, response)


def answer_failure(lens: Tenderlens, error: HTTPException) -> Response:
    """For an address that has no page, or a page that broke."""
    g.visit = visit = Visit(lens)
    return _finished(visit, _problem(visit, error))


def _problem(visit: Visit, error: TenderlensError | HTTPException) -> Response:
    problem = problem_of(error)
    if problem.status >= 500:
        visit.key = None  # the store that would check it may be what has failed
    stock = isinstance(error, HTTPException) and error.description == type(error).description
    response = visit.render("problem.html", problem.status, problem=problem, detail="" if stock else problem.detail)
    response.headers.update(headers_of(error))
    return response


def _finished(visit: Visit, response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers["Cache-Control"] = "no-store" if visit.is_private else "private, no-cache"
    if _holds_token():
        response.headers.update(PRIVATE)
    response.vary.update(["Accept-Language", "Cookie"])
    visit.send_cookies(response)
    return response


def _holds_token() -> bool:
    """Whether the address is itself a secret, which no other site knows and none may learn."""
    return "token" in (request.view_args or ())
