"""`serve`: Granian's workers answer requests, while this process loads sources and keeps the index up to date."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_bool
from functools import partial
from typing import Any

from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import Server

from tenderlens import logs
from tenderlens.counters import Counters
from tenderlens.errors import TenderlensError, UnavailableError
from tenderlens.settings import Settings

_MOST_WORKERS = 8
_THREADS, _WAITING_THREADS = 2, 8
"""For each worker: with everything in process, and where requests wait for another server."""
_LOG_AS_WE_DO = {"handlers": {}, "loggers": {"_granian": {"propagate": True}}}
_log = logging.getLogger(__name__)


def serve(settings: Settings, announce: Callable[[str], None], start_up: Callable[[], None]) -> None:
    """Returns when the server is told to stop. `start_up` runs meanwhile, and its failure stops the server."""
    from tenderlens import store
    from tenderlens.service.following import Follower

    family, *_, address = _resolved(settings)
    logs.configure(settings)
    follower = Follower(settings, store.Tenders(store.Database(settings)))
    loading = multiprocessing.get_context("spawn").RawValue(c_bool, True)
    workers = settings.workers or min(os.cpu_count() or 1, _MOST_WORKERS)
    counters = Counters(workers, settings.home)
    failures: list[BaseException] = []

    def start() -> None:
        try:
            start_up()
            loading.value = False
        except Exception as error:
            failures.append(error)
            os.kill(os.getpid(), signal.SIGTERM)

    def announce_when_listening() -> None:
        while not _listens(family, address):  # the workers bind the port, once they have imported the application
            time.sleep(0.02)
        announce(f"http://{f'[{address[0]}]' if family == socket.AF_INET6 else address[0]}:{settings.port}")

    def started() -> None:
        follower.start()
        for task in (start, announce_when_listening):
            threading.Thread(target=task, daemon=True).start()

    server = Server(
        "tenderlens",
        address=address[0],
        port=settings.port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        workers=workers,
        blocking_threads=_WAITING_THREADS if settings.search_url or settings.database_url else _THREADS,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig=_LOG_AS_WE_DO,
        respawn_failed_workers=True,
        workers_kill_timeout=10,
    )
    server.on_startup(started)
    try:
        server.serve(target_loader=partial(_worker_app, settings, loading, counters), wrap_loader=False)
    finally:
        follower.stop()
    if failures:
        raise failures[0]
    _log.info("Stopped.")


def _resolved(settings: Settings) -> tuple[Any, ...]:
    """Granian's workers share their port, so a second server would silently get half of the first one's requests."""
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
        socket.create_server(found[4][:2], family=found[0]).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UnavailableError(
            f"Cannot listen on {settings.host}:{settings.port}: {cause}. Try --port or --host."
        ) from None
    return found


def _listens(family: int, address: Any) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


def _worker_app(settings: Settings, loading: c_bool, counters: Counters) -> Callable[..., Any]:
    # A request's arrays are tiny, and every core has a worker already.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    import gc

    from tenderlens.service import Tenderlens, children
    from tenderlens.web.app import create_app

    children.settle(settings)
    lens = Tenderlens(settings, followed=True)
    app = create_app(lens, lambda: loading.value, counters, final=True)
    gc.freeze()  # or each full collection walks all of the imported code
    with suppress(TenderlensError):  # requests will say so
        lens.snapshot()  # not frozen, or its files would stay open for good
    return app
