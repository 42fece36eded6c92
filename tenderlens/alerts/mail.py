"""Digests and requests to confirm, and the SMTP server that takes them."""

import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from email import policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from tenderlens.alerts.wording import details, headline, link_to, name_of
from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.saved_searches import Alert
from tenderlens.store.searches import StoredSearch

_TIMEOUT_SECONDS = 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Folding would turn a long unsubscribe link into encoded words, which mail programs do not follow.
_UNFOLDED = policy.SMTP.clone(cte_type="7bit", max_line_length=998)


class RefusedError(UnavailableError):
    """The server is up, and will not take this one message."""

    def __init__(self, code: int, reply: bytes | str) -> None:
        said = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        super().__init__(f"The mail server refused a message: {code} {said}")
        self.lasting = code >= 500


class Mailer:
    def __init__(self, smtp_url: str, sender: str, site: str) -> None:
        self._sender, self._address, self._site = sender, parseaddr(sender)[1], site
        try:
            self._server = server = urlsplit(smtp_url)
            self._port = server.port or (465 if server.scheme == "smtps" else 587)
        except ValueError:
            self._server = server = urlsplit("")
        if server.scheme not in ("smtp", "smtps") or not server.hostname:
            raise InvalidInputError("`smtp_url` must look like smtp://user:password@host:587 or smtps://host:465.")

    def confirmation(self, search: StoredSearch, now: int) -> bytes:
        """It holds none of the requester's words, so that it cannot carry them to a stranger."""
        text = (
            f"Someone asked {self._site} to send tender alerts to this address.\n\n"
            f"If that was you, confirm it here:\n{self._link(search, 'confirm')}\n\n"
            "If not, do nothing, and no alerts will be sent.\n"
        )
        return self._message(search, "Confirm your tender alerts", text, now).as_bytes()

    def digest(self, search: StoredSearch, alerts: Sequence[Alert], now: int) -> bytes:
        new = sum(alert.kind == "new" for alert in alerts)
        counts = {"new tender": new, "changed deadline": len(alerts) - new}
        news = " and ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
        entries = [
            [headline(alert), *details(alert.tender, alert.earlier_deadline), link_to(alert.tender, self._site)]
            for alert in alerts
        ]
        leave = self._link(search, "unsubscribe")
        text = "\n\n".join([*("\n  ".join(entry) for entry in entries), f"Unsubscribe: {leave}\n"])
        name = name_of(search.watch)[:80].replace("=?", "= ?")  # or it would be decoded, line breaks and all
        message = self._message(search, f"{news} for {name}", text, now)
        message["List-Unsubscribe"] = f"<{leave}>"
        message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
        return message.as_bytes()

    @contextmanager
    def connected(self) -> Iterator[smtplib.SMTP]:
        """Mail leaves this machine only under TLS, with the server's certificate checked."""
        server, host = self._server, self._server.hostname or ""
        try:
            if server.scheme == "smtps":
                context = ssl.create_default_context()
                session: smtplib.SMTP = smtplib.SMTP_SSL(host, self._port, timeout=_TIMEOUT_SECONDS, context=context)
            else:
                session = smtplib.SMTP(host, self._port, timeout=_TIMEOUT_SECONDS)
            try:
                if server.scheme == "smtp" and host not in _LOOPBACK:
                    session.starttls(context=ssl.create_default_context())
                if server.username:
                    session.login(unquote(server.username), unquote(server.password or ""))
                yield session
                with suppress(OSError):
                    session.quit()
            finally:
                session.close()
        except OSError as error:  # which smtplib's and ssl's errors are
            raise UnavailableError(f"The mail server at {host}:{self._port} cannot be used: {error}") from None

    def send(self, session: smtplib.SMTP, recipient: str, message: bytes) -> None:
        try:
            session.sendmail(self._address, [recipient], message)
        except smtplib.SMTPRecipientsRefused as error:
            raise RefusedError(*error.recipients[recipient]) from None
        except smtplib.SMTPDataError as error:
            raise RefusedError(error.smtp_code, error.smtp_error) from None

    def _link(self, search: StoredSearch, action: str) -> str:
        return f"{self._site}/api/v1/subscriptions/{search.mail_token}/{action}"

    def _message(self, search: StoredSearch, subject: str, text: str, now: int) -> EmailMessage:
        message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
        message.set_content(text)
        message.policy = _UNFOLDED
        message["From"], message["To"], message["Subject"] = self._sender, search.email, subject
        message["Date"] = formatdate(now, usegmt=True)
        message["Message-ID"] = make_msgid(domain=self._address.rpartition("@")[2])
        message["Auto-Submitted"] = "auto-generated"
        return message
