"""What the widgets show on other sites: fragments of HTML, translated and formatted as the portal's own pages are."""

from collections.abc import Callable
from functools import wraps

from flask import Response, request
from flask_cors import cross_origin

from tenderlens.api.problems import problem_of
from tenderlens.errors import TenderlensError
from tenderlens.portal import listing
from tenderlens.portal.pages.tenders import filed_elsewhere
from tenderlens.portal.visit import Visit
from tenderlens.requests import Ranked, SearchRequest, SimilarRequest, parse

_SHOWN = 5


def _embeddable(page: Callable[[Visit], Response]) -> Callable[[Visit], Response]:
    """For the sites that may call the API. A failure is a fragment too, or the browser would hide its cause."""

    @wraps(page)
    def embedded(visit: Visit) -> Response:
        def respond() -> Response:
            try:
                return page(visit)
            except TenderlensError as error:
                return visit.render("widgets/failure.html", problem_of(error).status, detail=str(error))

        origins = [origin.rstrip("/") for origin in visit.lens.settings.cors_origins]
        response: Response = cross_origin(origins=origins)(respond)()
        return response

    return embedded


@_embeddable
def search(visit: Visit) -> Response:
    parameters = visit.parameters(SearchRequest)
    found = listing.open_first(visit.lens, visit.languages, parameters, 1, _limit()) if "q" in parameters else None
    return visit.render("widgets/search.html", results=found, parameters=parameters)


@_embeddable
def similar(visit: Visit) -> Response:
    id = request.args.get("tender", "")
    found = visit.lens.similar(id, visit.languages, limit=_limit(), **visit.parameters(SimilarRequest)).results
    return visit.render("widgets/similar.html", hits=found, elsewhere=filed_elsewhere(visit.lens.tender(id), found))


def guide(visit: Visit) -> Response:
    newest = visit.lens.search(limit=1).results
    return visit.render("widgets/guide.html", tender=newest[0] if newest else None)


def _limit() -> int:
    return parse(Ranked, {"limit": request.args.get("limit") or _SHOWN}).limit
