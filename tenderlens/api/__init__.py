"""The HTTP API: parse, call the service, present."""

from flask import Flask

from tenderlens.api import alerts, description, health, metrics, problems, profiles, risk, suppliers, taxonomy, tenders
from tenderlens.api.operations import PREFIX
from tenderlens.service import Tenderlens

OPERATIONS = (
    health.operations,
    metrics.operations,
    tenders.operations,
    taxonomy.operations,
    risk.operations,
    suppliers.operations,
    profiles.operations,
    alerts.operations,
)


def install(app: Flask, lens: Tenderlens) -> None:
    for operations in OPERATIONS:
        app.register_blueprint(operations.blueprint(lens))
    app.register_blueprint(description.blueprint([one for operations in OPERATIONS for one in operations]))
    problems.install(app)
    if origins := lens.settings.cors_origins:
        from flask_cors import CORS

        # flask-cors takes any text with a "*" in it for a pattern, and compares the rest exactly.
        CORS(app, resources={f"{PREFIX}/*": {"origins": [origin.rstrip("/") for origin in origins]}}, max_age=3600)
