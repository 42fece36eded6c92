"""The application factory."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from flask import Flask, request

from tenderlens import api, portal
from tenderlens.api.meter import Meter
from tenderlens.api.operations import IdConverter
from tenderlens.api.shortcut import Shortcut
from tenderlens.counters import Counters
from tenderlens.service import Tenderlens


class _App(Flask):
    def log_exception(self, exc_info: Any) -> None:
        """Flask would log the address, which may hold a token."""
        self.logger.error("%s %s failed.", request.method, request.url_rule or "A request", exc_info=exc_info)


def create_app(
    lens: Tenderlens | None = None,
    is_loading: Callable[[], bool] = lambda: False,
    counters: Counters | None = None,
    *,
    final: bool = False,
) -> Flask:
    """Any WSGI server can run this, though only `tenderlens serve` retrains and refreshes in the background.

    `final` promises that no hooks will be added, which lets the busiest routes go without Flask's.
    """
    lens = lens or Tenderlens()
    app = _App("tenderlens", static_folder=None)
    app.config["IS_LOADING"] = is_loading
    app.url_map.converters["id"] = IdConverter
    app.url_map.merge_slashes = False
    api.install(app, lens)
    portal.install(app, lens)
    if final and not lens.settings.cors_origins:
        app.wsgi_app = Shortcut(app, lens, chain(*api.OPERATIONS))  # type: ignore[method-assign]
    meter = Meter(app, counters or Counters(1, lens.settings.home), lens.settings.log_requests)
    app.wsgi_app = app.config["METER"] = meter  # type: ignore[method-assign]
    return app
