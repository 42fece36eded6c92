"""What each process that a server starts does first."""

import multiprocessing
import os
import threading

from tenderlens import logs
from tenderlens.settings import Settings


def settle(settings: Settings) -> None:
    """Log as the server does, and end when it ends, even by `kill -9`.

    A worker left behind would hold the port against a restart, and answer from an index that nobody updates.
    """
    logs.configure(settings)
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=follow, name="orphan-watch", daemon=True).start()
