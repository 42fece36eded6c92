"""Signing in with a key. It stays in a cookie that scripts cannot read, and is checked on every visit."""

from flask import Response, request

from tenderlens.portal.visit import Visit


def sign_in(visit: Visit) -> Response:
    after = request.values.get("next", "")
    if request.method != "POST":
        return visit.render("sign_in.html", scope="", next=after)
    secret = request.form.get("key", "").strip()
    if not (key := visit.lens.keys.find(secret)):
        return visit.render("sign_in.html", 403, scope="", next=after, refused=True)
    visit.remember("key", secret)
    return visit.back(visit.link("status.status" if key.allows("write") else "search.results"))


def sign_out(visit: Visit) -> Response:
    visit.remember("key", "")
    return visit.redirect(visit.link("search.results"))
