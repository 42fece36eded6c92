"""Does some work on an installation, and is killed on reaching a given line of the store or the indexer."""

import multiprocessing
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import tenderlens
from tenderlens.service import Tenderlens

_ROOT = Path(tenderlens.__file__).parent
_WRITERS = tuple(
    str(_ROOT / name)
    for name in (
        *("store/database", "store/loading", "store/writing", "store/taxonomy"),
        *("indexer/indexer", "indexer/generation", "indexer/manifest", "indexer/columns", "indexer/models/storage"),
        *("indexer/engines/embedded", "indexer/engines/cluster"),
    )
)


def attempt(settings, calls, fatal=None):
    """Makes `calls` of `Tenderlens`. Returns how many were acknowledged, and the lines reached, or `None` if killed.

    A line is its function, its file, its number, and how often it had been reached before.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "tenderlens.indexer.models.training", "sklearn.linear_model"])
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=[settings, calls, fatal, theirs])
    process.start()
    theirs.close()
    told = []
    try:
        while True:
            told.append(ours.recv())
    except EOFError:
        process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return told.count("done"), None if process.exitcode else told[-1]


def _work(settings, calls, fatal, pipe):
    lens, reached, counts = Tenderlens(settings), [], Counter()

    def trace(frame, event, _):
        code = frame.f_code
        if event == "line" and counts[place := (code.co_name, code.co_filename, frame.f_lineno)] < 2:
            if (line := (*place, counts[place])) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            counts[place] += 1
            reached.append(line)
        return trace if code.co_filename.startswith(_WRITERS) else None

    sys.settrace(trace)
    for name, *arguments in calls:
        getattr(lens, name)(*arguments)
        pipe.send("done")
    sys.settrace(None)
    pipe.send(reached)
