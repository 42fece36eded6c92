import email
import email.policy

from aiosmtpd.controller import Controller

from tests.harness import free_port


class Mailbox:
    """A real SMTP server on loopback."""

    def __init__(self):
        self.port, self.messages, self.refusals, self.server = free_port(), [], {}, None

    def start(self, **options):
        self.server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **options)
        self.server.start()

    def stop(self):
        if self.server:
            self.server.stop()
        self.server = None

    async def handle_DATA(self, server, session, envelope):
        [recipient] = envelope.rcpt_tos
        if recipient not in self.refusals:
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.refusals.get(recipient, "250 OK")

    def take(self):
        taken, self.messages = self.messages, []
        return taken
