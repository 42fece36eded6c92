"""Every request that is timed, by table. `Draw` fills the blanks, and a table's first row is its yardstick."""

from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from benchmarks.timing import Request
from benchmarks.wide.material import GIANT
from tenderlens.api.operations import PREFIX

_FORM = "benchmark"


class Case(NamedTuple):
    method: str
    path: str
    body: Any = None

    def __str__(self):
        body = urlencode(self.body, safe="{}") if isinstance(self.body, dict) else self.body or ""
        return f"`{self.method} {self.path.removeprefix(PREFIX)}`" + (body and f" with `{body}`")

    def request(self, draw):
        path, body = draw.filled(self.path, lambda text: quote(text, "")), draw.filled(self.body or {})
        if self.path.startswith((PREFIX, "/metrics")):
            headers = (("Authorization", f"Bearer {draw.secret if '{profile}' in self.path else draw.key}"),)
            if self.body:
                return Request.json(self.method, path, body, headers)
            return Request(self.method, path, None, headers)
        cookies = {"form": _FORM}
        if path.startswith("/feed"):
            cookies["profile"] = draw.secret
        elif path.startswith("/review") or (self.method == "POST" and path != "/buyers"):
            cookies["key"] = draw.key
        headers = (("Cookie", "; ".join(f"tenderlens_{name}={value}" for name, value in cookies.items())),)
        if self.method == "GET":
            return Request("GET", path, None, headers)
        headers += (("Content-Type", "application/x-www-form-urlencoded"),)
        return Request("POST", path, urlencode(body | {"token": _FORM}).encode(), headers)


def api(path, body=None, method=None):
    return Case(method or ("POST" if body else "GET"), PREFIX + path, body)


def page(path, form=None):
    return Case("GET" if form is None else "POST", path, form)


def _varied(path, *parameters):
    return [api(f"{path}{'&' if '?' in path else '?'}{more}" if more else path) for more in parameters]


_FILTERS = (
    "buyer={buyer}",
    "not_buyer={buyer}",
    "category={division}",
    "topic={topic}",
    "sector={sector}",
    "published_from={earlier}&published_to={day}",
    "value_min={value}&currency={currency}",
    "status=open&as_of={day}",
    "region={region}&method={method}&category={division}&published_from={earlier}",
    "fold=false",
    "limit=100",
)
_ALL_FACETS = "facets=buyer,region,method,language,source,category,topic,currency,status,sector"
_SORTS = ("sort=-published", "sort=deadline", "sort=-value&currency={currency}")
_QUERIES = ("{title}", "{long_query}", "%22{phrase}%22", "{common}+-{word}", "{typo}", "{reference}")

ROUTES = {
    "Search": [
        *_varied("/search?q={words}", "", *_FILTERS, "facets=buyer,category", _ALL_FACETS, *_SORTS),
        *(api(f"/search?q={query}") for query in _QUERIES),
        *_varied("/search?q={common}", "", _ALL_FACETS, _SORTS[0], "cursor={after_1000}", "limit=100&format=csv"),
        *_varied("/search", "", "buyer={buyer}", _ALL_FACETS, _SORTS[2], "cursor={after_9900}", "same_as={id}"),
        *_varied("/suggest?q={prefix}", "", "buyer={buyer}"),
        api("/suggest?q={common}+{prefix}"),
    ],
    "Recommendations": [
        *_varied("/tenders/{id}/similar", "", *_FILTERS, "cursor={after_90}"),
        *(api(f"/tenders/{{id}}/similar?ranker={name}") for name in ("mlt", "tfidf", "lda", "topics", "semantic")),
        *_varied("/tenders/{id}/categories", "", "digits=6"),
        *_varied("/tenders/{id}/suppliers", "", "new_to_buyer=true", "as_of={day}"),
        api("/tenders/{id}/prices"),
        api("/tenders/{id}/risk"),
        *_varied("/suppliers/{supplier}/feed?status=all", "", "ranker=propensity", "category={division}"),
        api("/suppliers/{supplier}/feed?status=all&cursor={feed_after_100}"),
        api("/suppliers/{supplier}/feed?as_of={day}"),
        api(f"/suppliers/{GIANT}/feed?status=all"),
        *_varied("/profiles/{profile}/feed?status=all", "", "ranker=propensity"),
    ],
    "Drafts": [
        api(f"/drafts/{advice}", draft)
        for draft in ("{draft}", "{long_draft}")
        for advice in ("similar", "categories", "suppliers", "prices", "risk")
    ],
    "Other routes": [
        *_varied("/tenders/{id}", "", "as_of={day}"),
        api("/topics"),
        api("/topics/{topic}"),
        *_varied("/topics/{topic}/tenders", "", "buyer={buyer}", "cursor={after_1000}"),
        *_varied("/miscoded", "", "buyer={buyer}"),
        api("/sectors"),
        api("/sectors/{sector}/keywords"),
        *(api("/sectors/classify", {"text": text}) for text in ("{title}", "{long_text}")),
        *_varied("/suppliers", "", "q={supplier_name}", "cursor={after_1000}"),
        api("/suppliers/{supplier}"),
        api(f"/suppliers/{GIANT}"),
        *(api(f"/profiles/{{profile}}{part}") for part in ("", "/export", "/saved", "/feedback", "/searches")),
        api("/alerts/{atom}"),
        api("/calendars/{calendar}"),
        *_varied("/review-queue", "", "date={day}", "date={day}&balance=value_band"),
        *map(api, ("/verdicts", "/risk-model", "/risk-model/charts")),
        *map(api, ("/openapi.json", "/docs", "/docs/own/docs.js", "/docs/swagger/swagger-ui.css")),
        *map(page, ("/healthz", "/metrics")),
    ],
}
PAGES = {
    "Pages": [
        *(page(f"/?q={{words}}{more}") for more in ("", "&buyer={buyer}", "&sort=-published", "&lang=fr")),
        *map(page, ("/", "/?page=400", "/?q={common}", "/?q={common}&page=50", "/search.csv?q={common}")),
        *map(page, ("/tenders/{id}", "/tenders/{id}?similar=open")),
        *map(page, ("/topics", "/topics/{topic}", "/sectors", "/sectors?text={title}", "/sectors/{sector}")),
        *map(page, ("/feed?status=all", "/feed/feed.csv?status=all", "/feed/saved", "/feed/saved.csv")),
        *map(page, ("/feed/following", "/feed/profile", "/feed/profile.json")),
        *map(page, ("/buyers", "/buyers?tender={id}")),
        page("/buyers", {"title": "{title}"}),
        page("/buyers", {"title": "{title}", "description": "{long_text}"}),
        *map(page, ("/suppliers", "/suppliers?q={supplier_name}", "/suppliers/{supplier}")),
        *map(page, ("/review?date={day}", "/review/tenders/{id}", "/review/verdicts", "/review/model")),
        *map(page, ("/status", "/sign-in", "/static/base.css")),
        *map(page, ("/widgets", "/widgets.js", "/widgets/search?q={words}", "/widgets/similar?tender={id}")),
    ]
}
WRITES = {
    "Writes": [
        api("/tenders/{new_id}", "{draft}", "PUT"),
        api("/tenders/{new_id}", "{long_draft}", "PUT"),
        api("/tenders", "{new_100}"),
        api("/tenders/{spare_tender}", method="DELETE"),
        api("/tenders/{id}/verdicts", {"verdict": "no_concern"}),
        api("/topics/{topic}", {"name": "{words}"}, "PATCH"),
        api("/sectors/learn", "{labelled_1000}"),
        api("/sectors/{spare_sector}/keywords/{common}+works", method="PUT"),
        api("/sectors/{spare_sector}/keywords/{common}", method="DELETE"),
        api("/sectors/{spare_sector}", method="DELETE"),
        api("/profiles", {"description": "{title}"}),
        api("/profiles/{profile}", {"supplier": "{supplier}"}, "PUT"),
        api("/profiles/{profile}", method="DELETE"),
        api("/profiles/{profile}/feedback", {"tender": "{id}", "action": "save"}),
        api("/profiles/{profile}/searches", {"kind": "feed"}),
        api("/profiles/{profile}/searches/{search}", {"email": ""}, "PATCH"),
        api("/profiles/{profile}/searches/{search}", method="DELETE"),
        *(
            api(f"/subscriptions/{{new_subscription}}/{action}", method=method)
            for action in ("confirm", "unsubscribe")
            for method in ("GET", "POST")
        ),
        page("/topics/{topic}", {"name": "{words}"}),
        page("/sectors", {"sector": "{spare_sector}", "add": "{common} works"}),
        page("/feed/feedback", {"tender": "{id}", "action": "dismiss"}),
        page("/feed/following?q={words}", {}),
        page("/feed/following/{search}", {"delete": "1"}),
        page("/feed/profile", {"keywords": "{words}"}),
        page("/feed/restore", {"secret": "{secret}"}),
        page("/feed/leave", {"delete": "1"}),
        page("/review/tenders/{id}", {"verdict": "escalated"}),
        page("/sign-in", {"key": "{key}"}),
        page("/sign-out", {}),
    ]
}


def untimed_routes(app):
    """Those of the application, API and portal alike, that no case asks for."""
    routes, asked = app.url_map.bind(""), set()
    for cases in (ROUTES | PAGES | WRITES).values():
        for case in cases:
            rule, _ = routes.match(case.path.partition("?")[0], case.method, return_rule=True)
            asked.add(f"{case.method} {rule}")
    every = {f"{method} {rule}" for rule in app.url_map.iter_rules() for method in rule.methods - {"HEAD", "OPTIONS"}}
    return sorted(every - asked)
