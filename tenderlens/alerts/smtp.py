"""The server that takes our mail."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from tenderlens.errors import InvalidInputError, UnavailableError

_TIMEOUT_SECONDS = 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PORTS = {"smtp": 587, "smtps": 465}
_BAD_URL = (
    "`smtp_url` must look like smtp://user:password@host:587 or smtps://host:465. "
    "Write a password's /, ?, # and % as %2F, %3F, %23 and %25."
)


class RefusedError(UnavailableError):
    """The server is up, and will not take this one message."""

    def __init__(self, code: int, reply: bytes | str) -> None:
        said = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        super().__init__(f"The mail server refused a message: {code} {said}")
        self.lasting = code >= 500


class MailServer:
    def __init__(self, url: str, sender: str) -> None:
        try:
            parts = urlsplit(url)
            usual_port = _PORTS[parts.scheme]
            self._host, self._port = parts.hostname or "", parts.port or usual_port
        except (KeyError, ValueError):
            raise InvalidInputError(_BAD_URL) from None
        if not self._host or "@" in parts.path + parts.query + parts.fragment:
            raise InvalidInputError(_BAD_URL)
        self._starts_encrypted, self._sender = parts.scheme == "smtps", parseaddr(sender)[1]
        self._user, self._password = unquote(parts.username or ""), unquote(parts.password or "")
        if not (self._user + self._password + self._sender).isascii():  # which is all that smtplib sends
            raise InvalidInputError("The login in `smtp_url` and the address in `mail_from` must be ASCII.")

    @contextmanager
    def connected(self) -> Iterator[smtplib.SMTP]:
        """Mail leaves this machine only under TLS, with the server's certificate checked."""
        context = ssl.create_default_context()
        try:
            with closing(self._open(context)) as session:
                session.ehlo_or_helo_if_needed()
                if not self._starts_encrypted and self._host not in _LOOPBACK:
                    session.starttls(context=context)
                elif not self._starts_encrypted and self._user and session.has_extn("starttls"):
                    session.starttls()  # a local server may want this before a login, with a self-signed certificate
                if self._user:
                    session.login(self._user, self._password)
                yield session
                with suppress(OSError):
                    session.quit()
        except OSError as error:  # which smtplib's and ssl's errors are
            raise UnavailableError(f"The mail server at {self._host}:{self._port} cannot be used: {error}") from None

    def send(self, session: smtplib.SMTP, recipient: str, message: bytes) -> None:
        try:
            session.sendmail(self._sender, [recipient], message)
        except smtplib.SMTPRecipientsRefused as error:
            raise RefusedError(*error.recipients[recipient]) from None
        except smtplib.SMTPDataError as error:
            raise RefusedError(error.smtp_code, error.smtp_error) from None

    def _open(self, context: ssl.SSLContext) -> smtplib.SMTP:
        if self._starts_encrypted:
            return smtplib.SMTP_SSL(self._host, self._port, timeout=_TIMEOUT_SECONDS, context=context)
        return smtplib.SMTP(self._host, self._port, timeout=_TIMEOUT_SECONDS)
