"""Digests and requests to confirm, as mail."""

from collections.abc import Sequence
from email import policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

from tenderlens.alerts.wording import details, headline, link_to, name_of
from tenderlens.saved_searches import Alert
from tenderlens.store.searches import StoredSearch

# Folding would turn a long unsubscribe link into encoded words, which mail programs do not follow.
_UNFOLDED = policy.SMTP.clone(cte_type="7bit", max_line_length=998)


class Letters:
    """Writes the messages. `site` is where their links lead."""

    def __init__(self, sender: str, site: str) -> None:
        self._sender, self._site = sender, site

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

    def _link(self, search: StoredSearch, action: str) -> str:
        return f"{self._site}/api/v1/subscriptions/{search.mail_token}/{action}"

    def _message(self, search: StoredSearch, subject: str, text: str, now: int) -> EmailMessage:
        message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
        message.set_content(text)
        message.policy = _UNFOLDED
        message["From"], message["To"], message["Subject"] = self._sender, search.email, subject
        message["Date"] = formatdate(now, usegmt=True)
        message["Message-ID"] = make_msgid(domain=parseaddr(self._sender)[1].rpartition("@")[2])
        message["Auto-Submitted"] = "auto-generated"
        return message
