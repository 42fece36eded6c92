"""The probe for load balancers and start-up scripts."""

from flask import current_app

from tenderlens.api.operations import Call, Operations
from tenderlens.service import Health

operations = Operations("health", prefix="")


@operations.route("GET", "/healthz", Health)
def health(call: Call) -> Health:
    """How many notices keyword search covers, and whether every source and model has caught up."""
    loading = current_app.config["IS_LOADING"]()  # asked first, so that a load that ends meanwhile is not missed
    found = call.lens.health()
    found.ready = found.ready and not loading
    return found
