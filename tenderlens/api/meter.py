"""Counts, times and logs requests. Only a route's pattern is ever kept, since an address may hold a token."""

import logging
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any, NamedTuple

from flask import Flask

from tenderlens.counters import Counters

BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)
"""Of the histogram's buckets, in seconds."""
RULE = "tenderlens.rule"
"""Where in its environ a request that Flask never saw has its route."""
UNROUTED = ("other", "other")
_STATUSES = ("200", "201", "204", "303", "304", "400", "401", "403", "404", "405", "413", "429", "500", "503", "other")
# A route's columns: one for each bucket and one for the rest, the sum of seconds, then one for each status.
_SECONDS = len(BOUNDS) + 1
_COLUMNS = {status: column for column, status in enumerate(_STATUSES, _SECONDS + 1)}
_OTHER = _COLUMNS["other"]
_WIDTH = _OTHER + 1
_log = logging.getLogger("tenderlens.requests")


class Tally(NamedTuple):
    """One route's requests since the server started."""

    method: str
    route: str
    buckets: list[float]
    seconds: float
    statuses: dict[str, float]


class Meter:
    """WSGI middleware, to go around an application that has all its routes."""

    def __init__(self, app: Flask, counters: Counters, logged: bool) -> None:
        self._inner, self._logged = app.wsgi_app, logged
        self._counters, self._row = counters, counters.own_row()
        routes = {(method, rule.rule) for rule in app.url_map.iter_rules() for method in rule.methods or ()}
        counted = sorted(route for route in routes if route[0] not in ("HEAD", "OPTIONS"))
        self._starts = {route: place * _WIDTH for place, route in enumerate([UNROUTED, *counted])}
        assert len(self._starts) * _WIDTH <= len(self._row)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        began = perf_counter()

        def start(status: str, *rest: Any) -> Any:
            seconds = perf_counter() - began
            rule = environ.get(RULE) or getattr(environ.get("werkzeug.request"), "url_rule", None)
            route = (environ["REQUEST_METHOD"], rule.rule) if rule is not None else UNROUTED
            row, first = self._row, self._starts.get(route, 0)
            # Python switches threads only at a call or a loop, and so never within one of these additions.
            bucket, column = first + bisect_left(BOUNDS, seconds), first + _COLUMNS.get(status[:3], _OTHER)
            row[bucket] += 1
            row[column] += 1
            row[first + _SECONDS] += seconds
            if self._logged:
                fields = {"method": route[0], "route": route[1], "status": int(status[:3])}
                _log.info("Answered", extra={"fields": fields | {"milliseconds": round(seconds * 1_000, 2)}})
            return start_response(status, *rest)

        return self._inner(environ, start)

    def tallies(self) -> Iterator[Tally]:
        """Of all workers together, for the routes that have been asked for."""
        totals = self._counters.totals(len(self._starts) * _WIDTH)
        for route, first in self._starts.items():
            own = totals[first : first + _WIDTH]
            if statuses := {status: own[column] for status, column in _COLUMNS.items() if own[column]}:
                yield Tally(*route, own[:_SECONDS], own[_SECONDS], statuses)
