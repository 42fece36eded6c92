"""One request for a page: who is asking, in which language, and the links that lead on from here."""

import secrets
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from flask import Response, current_app, request, url_for

from tenderlens import moments
from tenderlens.api.clients import client_address
from tenderlens.api.operations import preferred_languages
from tenderlens.errors import InvalidInputError, NotFoundError, UnavailableError
from tenderlens.portal.languages import LANGUAGES
from tenderlens.portal.rendering import environment
from tenderlens.requests import DEEPEST_RESULT, Request, TenderRequest, fields, parse
from tenderlens.results import T
from tenderlens.service import Tenderlens
from tenderlens.store import Key
from tenderlens.vendors import Profile

_COOKIE = "tenderlens_"
_LASTING = {"language": timedelta(days=365), "profile": timedelta(days=365)}
"""The other cookies go when the browser closes."""


class Visit:
    def __init__(self, lens: Tenderlens) -> None:
        self.lens = lens
        self._cookies: dict[str, str] = {}
        accepted = preferred_languages(request.headers.get("Accept-Language", ""))
        wanted = (request.args.get("lang"), self.cookie("language"), *accepted, "en")
        self.language = next(language for language in wanted if language and language in LANGUAGES)
        if self.language == wanted[0]:
            self.remember("language", self.language)
        chosen = self.language in wanted[:2]
        self.languages = (self.language, *accepted) if chosen or not accepted else accepted
        """For tenders, which come in more languages than the portal does."""

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response:
        return Response(environment(self.language).get_template(template).render(context), status)

    def parameters(self, kind: type[Request], *but: str) -> dict[str, list[str]]:
        """What the address says that the service understands. Links pick up others, such as `utm_source`."""
        known = fields(kind).keys() - {"cursor", "limit", "facets", *but}
        given = {name: list(filter(None, values)) for name, values in request.args.lists() if name in known}
        return {name: values for name, values in given.items() if values}

    def page_number(self, size: int) -> int:
        number = request.args.get("page", 1, int)
        if not 1 <= number <= DEEPEST_RESULT // size:
            raise InvalidInputError("There is no such page of results.")
        return number

    @cached_property
    def now(self) -> int:
        as_of = parse(TenderRequest, self.parameters(TenderRequest)).as_of
        return moments.start(as_of) if as_of else self.lens.now()

    def is_ready(self) -> bool:
        """Whether every source and model has caught up."""
        return not current_app.config["IS_LOADING"]() and self.lens.health().ready

    @property
    def currencies(self) -> list[str]:
        return sorted(filter(None, self.lens.snapshot().manifest.currencies))

    @property
    def site(self) -> str:
        """For addresses that are copied elsewhere."""
        return (self.lens.settings.public_url or request.url_root).rstrip("/")

    def link(self, page: str, /, **values: Any) -> str:
        """A look at the past stays in the past from page to page."""
        values.setdefault("as_of", request.args.get("as_of") or None)
        return url_for(f"portal.{page.replace('.', '_')}", **values)

    def query(self, **changes: Any) -> dict[str, Any]:
        """This address's parameters with some changed, or with `None` dropped, back on the first page."""
        given: dict[str, Any] = {name: list(filter(None, values)) for name, values in request.args.lists()}
        return {
            name: values
            for name, values in (given | dict.fromkeys(("page", "cursor", "lang")) | changes).items()
            if values
        }

    def here(self, **changes: Any) -> str:
        return self.at(self._path, **changes)

    def again(self, **changes: Any) -> str:
        """The same, but on the same page of results."""
        return self.here(page=request.args.get("page"), cursor=request.args.get("cursor"), **changes)

    def at(self, path: str, /, **changes: Any) -> str:
        """Another page with this one's parameters."""
        return f"{path}?{urlencode(self.query(**changes), doseq=True)}".removesuffix("?")

    def toggled(self, name: str, value: str) -> str:
        """This address with a filter's value added, or taken away if it is there."""
        values = request.args.getlist(name)
        return self.here(**{name: [one for one in values if one != value] if value in values else [*values, value]})

    def redirect(self, address: str) -> Response:
        return Response(status=303, headers={"Location": address})

    def back(self, otherwise: str) -> Response:
        """To where a form's `next` says, as long as that is on this site."""
        address = request.values.get("next", "")
        local = address.startswith("/") and address[1:2] not in ("/", "\\") and address.isprintable()
        return self.redirect(address if local else otherwise)

    @cached_property
    def key(self) -> Key | None:
        return self.lens.keys.find(secret) if (secret := self.cookie("key")) else None

    def may(self, scope: str) -> bool:
        return bool(self.key and self.key.allows(scope))

    @cached_property
    def profile(self) -> Profile | None:
        try:
            return self.lens.profiles.get(secret) if (secret := self.cookie("profile")) else None
        except NotFoundError:
            return None

    def secret(self) -> str:
        """Of the visitor's profile. One who has none is given a blank one."""
        if not self.profile:
            self.describe({})
        return self.cookie("profile")

    def describe(self, interests: Mapping[str, Any]) -> None:
        if self.profile:
            self.profile = self.lens.profiles.update(self.cookie("profile"), interests)
        else:
            self.profile = made = self.lens.profiles.create(interests, client_address(self.lens.settings))
            self.remember("profile", made.secret)

    @property
    def is_private(self) -> bool:
        return request.method == "POST" or bool(self.cookie("key") or self.cookie("profile"))

    def form_token(self) -> str:
        if not self.cookie("form"):
            self.remember("form", secrets.token_urlsafe(24))
        return self.cookie("form")

    def sent_own_form(self) -> bool:
        """Another site cannot read the token. A neighbouring port could plant one, but the browser tells on it."""
        token, sent = self.cookie("form"), request.form.get("token", "")
        own_origin = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        return bool(token) and own_origin and secrets.compare_digest(token.encode(), sent.encode())

    def cookie(self, name: str) -> str:
        return self._cookies.get(name, request.cookies.get(_COOKIE + name, ""))

    def remember(self, name: str, value: str) -> None:
        """A blank value forgets."""
        self._cookies[name] = value

    def send_cookies(self, response: Response) -> None:
        secure = self.site.startswith("https:") or request.headers.get("X-Forwarded-Proto") == "https"
        for name, value in self._cookies.items():
            age = _LASTING.get(name) if value else 0
            response.set_cookie(_COOKIE + name, value, age, secure=secure, httponly=True, samesite="Lax")

    @cached_property
    def _path(self) -> str:
        if not request.endpoint or request.endpoint == "portal.static":
            return url_for("portal.search_results")
        return url_for(request.endpoint, **request.view_args or {})


def if_ready(answer: Callable[[], T]) -> T | None:
    """A page goes without a part whose model is still being built, or whose engine is down."""
    try:
        return answer()
    except UnavailableError:
        return None
