"""What mail, Atom and the calendar say of a tender. Publishers' and users' text is kept to one line of plain text."""

import re
from urllib.parse import quote

from tenderlens.results import Hit
from tenderlens.saved_searches import Alert, Watch

_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def name_of(watch: Watch) -> str:
    return one_line(watch.name or watch.parameters.get("q") or ("your feed" if watch.kind == "feed" else "your search"))


def link_to(tender: Hit, site: str) -> str:
    return f"{site}/tenders/{quote(tender.id, safe='')}"


def headline(alert: Alert) -> str:
    return one_line(f"Deadline changed: {alert.tender.title}" if alert.kind == "deadline" else alert.tender.title)


def details(tender: Hit, earlier_deadline: str | None = None) -> list[str]:
    lines = [f"Buyer: {tender.buyer}"] if tender.buyer else []
    lines += [f"Value: {tender.value:,.0f} {tender.currency}"] if tender.value is not None else []
    lines += [
        f"Deadline: {tender.deadline or 'not stated'}" + (f" (was {earlier_deadline})" if earlier_deadline else "")
    ]
    lines += [f"Why: {'; '.join(tender.reasons)}"] if tender.reasons else []
    return list(map(one_line, lines))
