"""The pages that people see. A page's code is imported on its first visit, so a worker that serves only the API pays
nothing for the portal.
"""

from collections.abc import Callable
from urllib.parse import quote

from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import HTTPException
from werkzeug.utils import import_string

from tenderlens.api import problems
from tenderlens.api.operations import IdConverter
from tenderlens.service import Tenderlens

GET, POST, BOTH = ["GET"], ["POST"], ["GET", "POST"]
ROUTES = [
    ("/", GET, "search.results"),
    ("/search.csv", GET, "search.download"),
    ("/tenders/<whole:id>", GET, "tenders.tender"),
    ("/topics", GET, "topics.overview"),
    ("/topics/<id>", GET, "topics.topic"),
    ("/topics/<id>", POST, "topics.rename"),
    ("/sectors", GET, "sectors.overview"),
    ("/sectors", POST, "sectors.edit"),
    ("/sectors/<whole:id>", GET, "sectors.sector"),
    ("/feed", GET, "feed.feed"),
    ("/feed/saved", GET, "feed.saved"),
    ("/feed/<any(feed, saved):which>.csv", GET, "feed.download"),
    ("/feed/feedback", POST, "feed.react"),
    ("/feed/following", GET, "following.searches"),
    ("/feed/following", POST, "following.follow"),
    ("/feed/following/<id>", POST, "following.change"),
    ("/feed/profile", BOTH, "profile.edit"),
    ("/feed/profile.json", GET, "profile.export"),
    ("/feed/restore", POST, "profile.restore"),
    ("/feed/leave", POST, "profile.leave"),
    ("/api/v1/subscriptions/<token>/confirm", BOTH, "subscriptions.confirm"),
    ("/api/v1/subscriptions/<token>/unsubscribe", BOTH, "subscriptions.unsubscribe"),
    ("/buyers", BOTH, "buyers.draft"),
    ("/suppliers", GET, "suppliers.directory"),
    ("/suppliers/<whole:id>", GET, "suppliers.supplier"),
    ("/review", GET, "review.queue"),
    ("/review/tenders/<whole:id>", BOTH, "review.tender"),
    ("/review/verdicts", GET, "review.verdicts"),
    ("/review/model", GET, "review.model"),
    ("/status", GET, "status.status"),
    ("/sign-in", BOTH, "keys.sign_in"),
    ("/sign-out", POST, "keys.sign_out"),
    ("/widgets", GET, "widgets.guide"),
    ("/widgets/search", GET, "widgets.search"),
    ("/widgets/similar", GET, "widgets.similar"),
]
"""Each address, its methods, and its function under `pages`."""


class WholeIdConverter(IdConverter):
    def to_url(self, value: str) -> str:
        return quote(value, safe="")  # a browser would resolve the dots in `a/../b`


def install(app: Flask, lens: Tenderlens) -> None:
    app.url_map.converters["whole"] = WholeIdConverter
    pages = Blueprint("portal", __name__, "static")
    for rule, methods, name in ROUTES:
        pages.add_url_rule(rule, name.replace(".", "_"), _view(lens, name), methods=methods)

    @pages.get("/widgets.js")
    def widgets() -> Response:
        return pages.send_static_file("widgets.js")

    @pages.after_request
    def keep_versioned(response: Response) -> Response:
        if request.endpoint == "portal.static" and "v" in request.args:
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response

    def failure(error: HTTPException) -> Response:
        if request.path.startswith(("/api/", "/healthz", "/metrics")):
            return problems.respond(error)
        from tenderlens.portal.answering import answer_failure

        return answer_failure(lens, error)

    app.register_blueprint(pages)
    for status in (404, 405, 500):
        app.register_error_handler(status, failure)


def _view(lens: Tenderlens, name: str) -> Callable[..., Response]:
    def respond(**path: str) -> Response:
        from tenderlens.portal.answering import answer

        return answer(lens, import_string(f"{__name__}.pages.{name}"), path)

    return respond
