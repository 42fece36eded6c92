"""TLS and logging in, against a real server with a certificate from an authority of the test's own."""

import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from tenderlens.alerts import smtp
from tenderlens.errors import InvalidInputError, UnavailableError
from tests.vendors.mailbox import Mailbox

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
LOGIN = "me%40example.org:p%2Fss%3A%23"


@pytest.fixture
def remote(monkeypatch):
    """Has loopback treated as another machine is."""
    monkeypatch.setattr(smtp, "_LOOPBACK", ())


@pytest.fixture
def start(request, tmp_path, monkeypatch):
    """Starts a server that wants a login. `mailbox.logins` has each one tried."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    mailbox = Mailbox()
    mailbox.logins = []
    request.addfinalizer(mailbox.stop)

    def check(server, session, envelope, mechanism, given):
        mailbox.logins.append(given)
        return AuthResult(success=tuple(given) == (b"me@example.org", b"p/ss:#"), handled=False)

    def start(scheme, name="127.0.0.1", known=True):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (trusted if known else trustme.CA()).issue_cert(name).configure_cert(context)
        options = {
            "smtp": {"tls_context": context, "require_starttls": True},
            "smtps": {"ssl_context": context, "auth_require_tls": False},
            "plain": {"auth_require_tls": False},
        }
        mailbox.start(authenticator=check, auth_required=True, **options[scheme])
        return mailbox

    return start


def deliver(mailbox, scheme, login=LOGIN):
    server = smtp.MailServer(f"{scheme}://{login}@127.0.0.1:{mailbox.port}", "Tenders <alerts@example.org>")
    with server.connected() as session:
        server.send(session, "vendor@example.org", b"Subject: Roofs\r\n\r\nOne new tender.\r\n")
    return [message["Subject"] for message in mailbox.take()]


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_goes_under_tls_with_a_login(start, remote, scheme):
    assert deliver(start(scheme), scheme) == ["Roofs"]


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
@pytest.mark.parametrize("certificate", [{"known": False}, {"name": "other.example"}])
def test_a_wrong_certificate_gets_no_password(start, remote, scheme, certificate):
    with pytest.raises(UnavailableError, match="certificate"):
        deliver(mailbox := start(scheme, **certificate), scheme)
    assert not mailbox.logins


def test_a_server_without_tls_gets_no_password(start, remote):
    with pytest.raises(UnavailableError, match="STARTTLS"):
        deliver(mailbox := start("plain"), "smtp")
    assert not mailbox.logins


@pytest.mark.parametrize("offered", ["plain", "smtp"])
def test_a_local_server_takes_a_login_with_its_own_certificate_or_none(start, offered):
    assert deliver(start(offered, "mail.example", known=False), "smtp") == ["Roofs"]


def test_a_wrong_password_is_told_and_not_repeated(start, remote):
    with pytest.raises(UnavailableError, match="535") as caught:
        deliver(start("smtp"), "smtp", "me:hunter2")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    ["mail.example", "smtp://", "smtp://me:hunter2/x@host", "smtp://me:25#hunter2@host", "smtp://me:hunter2é@host"],
)
def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(InvalidInputError, match="smtp_url") as caught:
        smtp.MailServer(url, "alerts@example.org")
    assert "hunter2" not in str(caught.value)
