"""What each process that a server starts does first."""

import multiprocessing
import os
import signal
import threading

from tenderlens import logs
from tenderlens.settings import Settings


def settle(settings: Settings) -> None:
    """Log as the server does, and end when it ends, even by `kill -9`.

    A worker left behind would hold the port against a restart, and answer from an index that nobody updates.
    """
    logs.configure(settings)
    leave_ctrl_c_to_the_server()
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=follow, name="orphan-watch", daemon=True).start()


def leave_ctrl_c_to_the_server() -> None:
    """For this thread and whatever it starts. A worker that gets both Ctrl-C and the server's SIGTERM heeds neither."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
