"""A server's log: one JSON object or one line of text for each event, with secrets taken out."""

import logging
import os
import re
import sys
from datetime import UTC, datetime
from urllib.parse import unquote

import msgspec

from tenderlens.settings import Settings

_HIDDEN = "***"
_IN_URL = r"://[^/\s:@]*:([^\s/]+)@"
_SECRET = re.compile(
    rf"\b(tlp?_[\w-]{{20,}})|(?i:\b(?:bearer|apikey) ([\w.~+/=-]{{16,}}))|{_IN_URL}"
    r"|(?i:[?&][\w-]*(?:key|token|secret|password|signature)=([^&\s\"']+))"
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Formatter(logging.Formatter):
    """An event's `extra={"fields": {...}}` become members of its object, or `name=value` after its text."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._as_json = settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())
        in_urls = re.findall(_IN_URL, f"{settings.database_url} {settings.search_url} {settings.smtp_url}")
        known = {settings.search_api_key, settings.search_password, os.environ.get("PGPASSWORD", "")}
        self._secrets = sorted(filter(None, {*known, *in_urls, *map(unquote, in_urls)}), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        message, fields = self._redacted(record.getMessage()), getattr(record, "fields", {})
        trace = self._redacted(self.formatException(record.exc_info)) if record.exc_info else ""
        if not self._as_json:
            line = " ".join([message, *(f"{name}={value}" for name, value in fields.items())])
            return f"{_CONTROL.sub(' ', line)}\n{trace}".rstrip()
        event = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": message,
        }
        return msgspec.json.encode(event | fields | ({"traceback": trace} if trace else {})).decode()

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, _HIDDEN)
        text = _SECRET.sub(lambda found: found[0].replace(found[found.lastindex or 0], _HIDDEN), text)
        return text.encode(errors="replace").decode()


def configure(settings: Settings) -> None:
    """For each of a server's processes. Libraries' warnings go the same way."""
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(settings))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("tenderlens").setLevel(logging.INFO)
    logging.captureWarnings(True)
