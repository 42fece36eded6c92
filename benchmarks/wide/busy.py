"""Search latency while commands work on the same home."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import corpus
from benchmarks.timing import FailedError, Timing, timed_command
from benchmarks.wide.cases import ROUTES
from benchmarks.wide.rounds import asking

PAUSE, IDLE_SECONDS = 0.01, 4
"""Searches are spaced out, when idle too, so that they leave the cores to the work as light traffic would."""


def searches_during(stage):
    """By job: its timing, and those of the searches meanwhile."""
    more = corpus.newcomers(stage.material.usable, len(stage.material.tenders) // 20, "busy")
    corpus.save(folder := stage.scratch / "more", "tenders", more)
    jobs = {
        "nothing": _idle,
        "`export`": lambda: timed_command(stage.settings, "export"),
        "`backup`": lambda: timed_command(stage.settings, "backup", stage.scratch / "whole.zip"),
        "`reindex`, which retrains": lambda: timed_command(stage.settings, "reindex"),
        "`load` of 5% more": lambda: timed_command(stage.settings, "load", folder),
    }
    for number in range(200):
        _search(stage, "warming")(number)
    return {name: _meanwhile(stage, _search(stage, name), job) for name, job in jobs.items()}


def _search(stage, seed):
    return asking(stage, stage.client, ROUTES["Search"][0].request, seed)


def _idle():
    time.sleep(IDLE_SECONDS)
    return Timing(1_000.0 * IDLE_SECONDS)


def _meanwhile(stage, search, job):
    stage.settle()
    timings = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job)
        try:
            while not (running.done() and timings):
                timings.append(search(len(timings)))
                time.sleep(PAUSE)
            return running.result(), timings
        except FailedError as failure:
            return failure
