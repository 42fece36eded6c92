"""Mail is written to the outbox in the transaction that decides on it, and delivered from there."""

import logging
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import sqlalchemy as sa

from tenderlens import moments
from tenderlens.alerts.mail import Letters
from tenderlens.alerts.smtp import MailServer, RefusedError
from tenderlens.errors import InvalidInputError, TenderlensError
from tenderlens.moments import DAY
from tenderlens.saved_searches import Alert, AlertReport
from tenderlens.store import outbox, searches
from tenderlens.store.allowances import Allowance, spend
from tenderlens.store.searches import StoredSearch

if TYPE_CHECKING:
    from tenderlens.service.lens import Tenderlens

LONGEST_DIGEST = 200
_TO_AN_ADDRESS = Allowance("requests a day to confirm one e-mail address", 5, DAY)
_FROM_A_CLIENT = Allowance("requests an hour to confirm, from one address", 20, 3_600)
_IN_ALL = Allowance("requests an hour to confirm, from everyone", 1_000, 3_600)
_AT_ONCE = 200
_log = logging.getLogger(__name__)


class Post:
    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._database, settings = lens, lens.database, lens.settings
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        # Never a request's Host header, which would let a stranger choose where the links in our mail lead.
        self.site = settings.public_url.rstrip("/") or f"http://{host}:{settings.port}"
        self._letters = Letters(settings.mail_from, self.site)

    def ask_to_confirm(self, connection: sa.Connection, search: StoredSearch, client: str) -> list[str]:
        """The letters to deliver."""
        if search.confirmed or not search.email:
            return []
        self._server()  # without one, the request is refused
        now = self._lens.now()
        spend(connection, _TO_AN_ADDRESS, re.sub(r"\+[^@]*|\.(?=.*@)", "", search.email.lower()), now)
        if client:
            spend(connection, _FROM_A_CLIENT, client, now)
            spend(connection, _IN_ALL, "", now)
        return [outbox.put(connection, search.id, search.email, self._letters.confirmation(search, now))]

    def deliver_now(self, letters: Sequence[str]) -> None:
        """What fails waits for the next run."""
        report = AlertReport()
        self._deliver(letters, report)
        for problem in report.problems:
            _log.warning("%s", problem)

    def deliver_all(self, report: AlertReport) -> None:
        """First what earlier runs left, and then a digest for each search that has alerts."""
        with self._database.reading() as connection:
            left = outbox.due(connection, self._lens.now())
        working = self._deliver(left, report)
        while (letters := self._write_digests()) is not None:
            working = working and self._deliver(letters, report)
        with self._database.reading() as connection:
            report.waiting = outbox.count(connection)

    def _server(self) -> MailServer:
        if not (settings := self._lens.settings).smtp_url:
            raise InvalidInputError("This site sends no e-mail, since `smtp_url` is not set. Atom feeds need none.")
        return MailServer(settings.smtp_url, settings.mail_from)

    def _write_digests(self) -> list[str] | None:
        """Some more letters; `None` once no search is left."""
        letters, now = [], self._lens.now()
        with self._database.writing() as connection:
            for search in (unmailed := searches.unmailed(connection, _AT_ONCE)):
                alerts = searches.alerts_of(connection, search.id, search.mailed, LONGEST_DIGEST)
                if timely := [alert for alert in alerts.values() if not _too_late(alert, now)]:
                    message = self._letters.digest(search, timely, now)
                    letters.append(outbox.put(connection, search.id, search.email, message))
                searches.change(connection, search.id, mailed=max(alerts))
        return letters if unmailed else None

    def _deliver(self, letters: Sequence[str], report: AlertReport) -> bool:
        """Whether the server could be used."""
        if not letters:
            return True
        try:
            with (server := self._server()).connected() as session:
                for id in letters:
                    with self._database.writing() as connection:
                        letter = outbox.take(connection, id, now := self._lens.now())
                    if not letter:
                        continue
                    retry_at: int | None = now
                    try:
                        server.send(session, letter.recipient, letter.message)
                        report.mailed, retry_at = report.mailed + 1, None
                    except RefusedError as refusal:
                        report.problems.append(str(refusal))
                        if refusal.lasting:  # an address that never worked is given up, and a subscriber's is not
                            retry_at = now + DAY if letter.confirmed else None
                    finally:
                        self._settle(id, retry_at)
        except TenderlensError as error:
            report.problems.append(str(error))
            return False
        return True

    def _settle(self, id: str, retry_at: int | None) -> None:
        with self._database.writing() as connection:
            outbox.remove(connection, id) if retry_at is None else outbox.postpone(connection, id, retry_at)


def _too_late(alert: Alert, now: int) -> bool:
    """Whether it offers a tender that has closed since it was found, as while an address awaited confirming."""
    tender = alert.tender
    return alert.kind == "new" and tender.status == "open" and moments.end(tender.deadline or "9999-01-01") < now
