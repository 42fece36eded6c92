"""Saved tenders' deadlines as an iCalendar feed (RFC 5545)."""

from collections.abc import Mapping
from datetime import UTC, date, datetime

from icalendar import Calendar, Event

from tenderlens import moments
from tenderlens.alerts.wording import details, link_to, one_line
from tenderlens.results import Hit

_FIRST, _LAST = moments.start("0001-01-02"), moments.end("9999-12-31")


def calendar(profile: str, tenders: Mapping[int, Hit], site: str, now: int) -> bytes:
    """`tenders` are the latest versions, by the number that was saved: an amendment moves its event, and adds none."""
    feed = Calendar()
    for name, text in (("prodid", "-//tenderlens//EN"), ("version", "2.0"), ("x-wr-calname", "Tender deadlines")):
        feed.add(name, text)
    for number, tender in tenders.items():
        if not (due := tender.deadline):
            continue
        event = Event()
        event.add("uid", f"{number}.{profile}@tenderlens")
        event.add("dtstamp", _instant(now))
        event.add("dtstart", date.fromisoformat(due) if moments.is_bare(due) else _instant(moments.start(due)))
        event.add("summary", one_line(f"Deadline: {tender.title}"))
        event.add("description", "\n".join(details(tender)))
        event.add("url", link_to(tender, site))
        event.add("status", "CANCELLED" if tender.status == "cancelled" else "CONFIRMED")
        event.add("transp", "TRANSPARENT")
        feed.add_component(event)
    return bytes(feed.to_ical())


def _instant(seconds: int) -> datetime:
    """A deadline on the last day of the year 9999, which stands for "never", may lie beyond it in UTC."""
    return datetime.fromtimestamp(min(max(seconds, _FIRST), _LAST), UTC)
