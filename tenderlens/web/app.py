"""The application factory."""

from collections.abc import Callable

from flask import Flask

from tenderlens import api, portal
from tenderlens.api.operations import IdConverter
from tenderlens.service import Tenderlens


def create_app(lens: Tenderlens | None = None, is_loading: Callable[[], bool] = lambda: False) -> Flask:
    """Any WSGI server can run this, though only `tenderlens serve` retrains and refreshes in the background."""
    lens = lens or Tenderlens()
    app = Flask("tenderlens", static_folder=None)
    app.config["IS_LOADING"] = is_loading
    app.url_map.converters["id"] = IdConverter
    app.url_map.merge_slashes = False
    api.install(app, lens)
    portal.install(app, lens)
    return app
