"""Signing in with a key. It stays in a cookie that scripts cannot read, and is checked on every visit."""

from collections.abc import Callable
from functools import wraps

from flask import Response, request

from tenderlens.portal.visit import Visit


def needs_key(scope: str) -> Callable[[Callable[..., Response]], Callable[..., Response]]:
    def guard(page: Callable[..., Response]) -> Callable[..., Response]:
        @wraps(page)
        def guarded(visit: Visit, **path: str) -> Response:
            if visit.may(scope):
                return page(visit, **path)
            after = request.form.get("next", "") if request.method == "POST" else visit.here()
            return visit.render("sign_in.html", 403, scope=scope, next=after)

        return guarded

    return guard


def sign_in(visit: Visit) -> Response:
    after = request.values.get("next", "")
    if request.method != "POST":
        return visit.render("sign_in.html", scope="", next=after)
    secret = request.form.get("key", "").strip()
    if not (key := visit.lens.keys.find(secret)):
        return visit.render("sign_in.html", 403, scope="", next=after, refused=True)
    visit.remember("key", secret)
    return visit.back(visit.link("review.queue" if key.allows("review") else "status.status"))


def sign_out(visit: Visit) -> Response:
    visit.remember("key", "")
    return visit.redirect(visit.link("search.results"))
