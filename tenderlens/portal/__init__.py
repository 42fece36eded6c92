"""The pages that people see."""

from flask import Blueprint, Flask, Response, render_template, request
from markupsafe import Markup

from tenderlens.analyzers import clean
from tenderlens.api.operations import preferred_languages
from tenderlens.api.problems import problem_of
from tenderlens.errors import TenderlensError
from tenderlens.service import Tenderlens

_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def install(app: Flask, lens: Tenderlens) -> None:
    pages = Blueprint("portal", __name__, "static", "/static", "templates")
    pages.add_app_template_filter(clean)
    pages.add_app_template_filter(Markup, "snippet")  # the highlighter has escaped it

    def languages() -> tuple[str, ...]:
        return preferred_languages(request.headers.get("Accept-Language", ""))

    @pages.get("/")
    def search() -> str:
        q = request.args.get("q", "")
        return render_template("search.html", q=q, page=lens.search(q, languages(), cursor=request.args.get("cursor")))

    @pages.get("/tenders/<id:id>")
    def tender(id: str) -> str:
        return render_template("tender.html", tender=lens.tender(id, languages()), page=lens.similar(id, languages()))

    @pages.errorhandler(TenderlensError)
    def failure(error: TenderlensError) -> tuple[str, int]:
        problem = problem_of(error)
        return render_template("problem.html", problem=problem), problem.status

    @pages.after_request
    def restrict(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY
        return response

    app.register_blueprint(pages)
