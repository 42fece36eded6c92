"""What Prometheus scrapes."""

import shutil
from collections.abc import Iterator
from itertools import accumulate
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from flask import Response, current_app

from tenderlens.api.health import health
from tenderlens.api.meter import BOUNDS, Meter
from tenderlens.api.operations import Call, Operations

if TYPE_CHECKING:
    from prometheus_client import Metric

operations = Operations("metrics", prefix="")


@operations.route("GET", "/metrics", scope="metrics", media="text/plain")
def metrics(call: Call) -> Response:
    """Requests by route and the state of the index, for Prometheus. Any worker answers for all."""
    from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    collector: Any = SimpleNamespace(collect=lambda: [*_requests(current_app.config["METER"]), *_state(call)])
    return Response(generate_latest(collector), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _requests(meter: Meter) -> "list[Metric]":
    from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily

    labels = ["method", "route"]
    counts = CounterMetricFamily("tenderlens_requests", "Requests answered.", labels=[*labels, "status"])
    times = HistogramMetricFamily("tenderlens_request_seconds", "Time until an answer began.", labels=labels)
    for tally in meter.tallies():
        for status, count in tally.statuses.items():
            counts.add_metric([tally.method, tally.route, status], count)
        buckets = zip([*map(str, BOUNDS), "+Inf"], accumulate(tally.buckets), strict=True)
        times.add_metric([tally.method, tally.route], list(buckets), tally.seconds)
    return [counts, times]


def _state(call: Call) -> "Iterator[Metric]":
    from prometheus_client.core import GaugeMetricFamily

    lens, found = call.lens, health(call)
    for name, meaning, value in (
        ("searchable_tenders", "Tenders that keyword search covers.", found.searchable),
        ("ready", "Whether every source and model has caught up.", found.ready),
        ("warnings", "Warnings that /healthz shows.", len(found.warnings)),
        ("index_lag_writes", "Writes that the index has yet to apply.", lens.indexer.lag()),
        ("failing_sources", "Sources whose latest refresh failed.", sum(bool(r.error) for r in lens.refreshes.all())),
        ("home_free_bytes", "Free space on the home's disk.", shutil.disk_usage(lens.settings.home).free),
    ):
        yield GaugeMetricFamily(f"tenderlens_{name}", meaning, value)
