"""What a server does in the background: apply each write to the index, and retrain when enough has changed."""

import logging
import multiprocessing
import os
import threading
import time
from multiprocessing.process import BaseProcess

from tenderlens import store
from tenderlens.batches import collect_rarely
from tenderlens.errors import TenderlensError
from tenderlens.indexer.indexer import Indexer
from tenderlens.service import children
from tenderlens.service.activity import Bulletin
from tenderlens.settings import Settings

_TICK = 0.1
_QUIET_SECONDS, _PATIENCE_SECONDS = 2, 120
"""Retraining waits for a pause in the writes, but not for ever."""
_RETRY_SECONDS = 60
_CHECK_TICKS, _SWEEP_TICKS = 20, 100
_SCRUB_SECONDS = 86_400
_FINISHING_SECONDS = 5
_log = logging.getLogger(__name__)


class Follower(threading.Thread):
    def __init__(self, settings: Settings, tenders: store.Tenders) -> None:
        super().__init__(name="follower", daemon=True)
        self._settings, self._indexer = settings, Indexer(settings, tenders)
        self._stopping, self._starting = threading.Event(), threading.Lock()
        self._training: BaseProcess | None = None
        self._written_at = self._fresh_at = self._failed_at = -float("inf")
        self._indexer.check()

    def run(self) -> None:
        threading.Thread(target=self._scrub, name="scrubber", daemon=True).start()
        ticks, trouble = 0, ""
        while not self._stopping.wait(1 if trouble else _TICK):
            try:
                try:
                    self._step()
                finally:  # on a full disk, no step succeeds until the sweep has made room
                    self._tidy(0 if trouble else (ticks := ticks + 1))
                if trouble:
                    _log.info("Indexing has resumed.")
                trouble = ""
            except Exception as error:  # the log keeps every write, so whatever went wrong is tried again
                if trouble != (trouble := str(error) or repr(error)):
                    _report("Indexing is held up", error)

    def stop(self) -> None:
        """Training is abandoned, and a write to the index gets a moment to finish. Neither can be left half done."""
        with self._starting:
            self._stopping.set()
        if training := self._training:
            training.kill()
            training.join()
        if self.is_alive():
            self.join(_FINISHING_SECONDS)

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
            self._train()

    def _tidy(self, ticks: int) -> None:
        if ticks % _SWEEP_TICKS == 0:
            self._indexer.sweep()
            self._indexer.audit()
        elif ticks % _CHECK_TICKS == 0:
            self._indexer.check()

    def _train(self) -> None:
        """In a process of its own, so that the training libraries and their memory go with it."""
        with self._starting:
            if not self._stopping.is_set():
                training = multiprocessing.get_context("spawn").Process(target=_retrain, args=[self._settings])
                children.leave_ctrl_c_to_the_server()  # from its first instant
                training.start()
                self._training = training

    def _scrub(self) -> None:
        while not self._stopping.is_set():
            try:
                self._indexer.scrub()
            except Exception as error:
                _report("The index could not be checked", error)
            self._stopping.wait(_SCRUB_SECONDS)


def _retrain(settings: Settings) -> None:
    children.settle(settings)
    collect_rarely()
    os.nice(10)  # so it must leave the following to the server, which would otherwise wait for it
    began = time.monotonic()
    try:
        Indexer(settings, store.Tenders(store.Database(settings))).retrain(Bulletin(settings.home))
    except Exception as error:
        _report("Retraining failed, and will be tried again", error)
        raise SystemExit(1) from None
    _log.info("The models are up to date.", extra={"fields": {"seconds": round(time.monotonic() - began, 1)}})


def _report(what: str, error: Exception) -> None:
    _log.error("%s: %s", what, error, exc_info=None if isinstance(error, TenderlensError) else error)
