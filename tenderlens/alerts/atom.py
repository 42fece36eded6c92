"""A saved search's alerts as an Atom feed (RFC 4287)."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from tenderlens import moments
from tenderlens.alerts.wording import details, headline, link_to, name_of
from tenderlens.saved_searches import Alert
from tenderlens.store.searches import StoredSearch


def atom(search: StoredSearch, alerts: Mapping[int, Alert], site: str, path: str) -> bytes:
    """An entry's id never changes, so a reader shows each alert once."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    id = f"urn:tenderlens:search:{search.id}"
    updated = max((alert.found for alert in alerts.values()), default=moments.at(search.created))
    _describe(feed, id=id, title=f"Tenders for {name_of(search.watch)}", updated=updated)
    _describe(SubElement(feed, "author"), name="tenderlens")
    SubElement(feed, "link", rel="self", href=site + path)
    for serial, alert in reversed(list(alerts.items())):
        entry, summary = SubElement(feed, "entry"), "\n".join(details(alert.tender, alert.earlier_deadline))
        _describe(entry, id=f"{id}:{serial}", title=headline(alert), updated=alert.found, summary=summary)
        SubElement(entry, "link", href=link_to(alert.tender, site))
    written: bytes = tostring(feed, "utf-8", xml_declaration=True)
    return written


def _describe(element: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(element, name).text = text
