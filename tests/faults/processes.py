"""The processes of a server that a test started."""

from contextlib import suppress

import psutil


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def spawned(server):
    """Its workers and any that is training, the oldest first."""
    found = []
    for child in sorted(server.children(), key=lambda child: child.pid):
        with suppress(psutil.Error):
            found += [child] if "--multiprocessing-fork" in child.cmdline() else []
    return found
