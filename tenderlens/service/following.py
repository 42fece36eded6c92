"""What a server does in the background: apply each write to the index, and retrain when enough has changed."""

import logging
import multiprocessing
import os
import threading
import time
from multiprocessing.process import BaseProcess

from tenderlens import store
from tenderlens.errors import TenderlensError
from tenderlens.indexer.indexer import Indexer
from tenderlens.service.activity import Bulletin
from tenderlens.settings import Settings

_TICK = 0.1
_QUIET_SECONDS, _PATIENCE_SECONDS = 2, 120
"""Retraining waits for a pause in the writes, but not for ever."""
_RETRY_SECONDS = 60
_SWEEP_TICKS = 100
_log = logging.getLogger(__name__)


class Follower(threading.Thread):
    def __init__(self, settings: Settings, tenders: store.Tenders) -> None:
        super().__init__(name="follower", daemon=True)
        self._settings, self._indexer = settings, Indexer(settings, tenders)
        self._stopping = threading.Event()
        self._training: BaseProcess | None = None
        self._written_at = self._fresh_at = self._failed_at = -float("inf")
        self._indexer.manifest()

    def run(self) -> None:
        ticks, trouble = 0, ""
        while not self._stopping.wait(1 if trouble else _TICK):
            try:
                self._step()
                if (ticks := ticks + 1) % _SWEEP_TICKS == 0:
                    self._indexer.audit()
                    self._indexer.sweep()
                trouble = ""
            except Exception as error:  # the log keeps every write, so whatever went wrong is tried again
                if trouble != (trouble := str(error) or repr(error)):
                    _log.error("Indexing is held up: %s", trouble, exc_info=not isinstance(error, TenderlensError))

    def stop(self) -> None:
        self._stopping.set()
        if self._training:
            self._training.terminate()

    def _step(self) -> None:
        if self._indexer.lag():
            self._indexer.catch_up()
            self._written_at = time.monotonic()
        now = time.monotonic()
        if self._training:
            if self._training.is_alive():
                return
            self._failed_at = now if self._training.exitcode else self._failed_at
            self._training, self._fresh_at = None, now
        if not self._indexer.outgrown():
            self._fresh_at = now
        elif now - self._failed_at > _RETRY_SECONDS and (
            now - self._written_at > _QUIET_SECONDS or now - self._fresh_at > _PATIENCE_SECONDS
        ):
            # In a process of its own, so that the training libraries and their memory go with it.
            self._training = multiprocessing.get_context("spawn").Process(target=_retrain, args=[self._settings])
            self._training.start()


def _retrain(settings: Settings) -> None:
    os.nice(10)
    try:
        Indexer(settings, store.Tenders(store.Database(settings))).update(Bulletin(settings.home))
    except TenderlensError as error:
        raise SystemExit(f"Retraining failed, and will be tried again: {error}") from None
    except KeyboardInterrupt:
        pass
