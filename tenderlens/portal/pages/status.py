"""What is loaded, and how loading goes. Paths, addresses, errors and rejected rows are only for holders of a key."""

from flask import Response

from tenderlens.portal import phrases
from tenderlens.portal.visit import Visit, if_ready
from tenderlens.service.activity import Bulletin
from tenderlens.sources import locations

_REJECTED_SHOWN = 100


def status(visit: Visit) -> Response:
    lens, trusted = visit.lens, visit.may("write")
    ready, health = visit.is_ready(), lens.health()
    found = if_ready(lambda: lens.search(limit=1, facets=["status", "language", "source"]))
    facets = (found and found.facets) or {}
    sources = {one.value for one in facets.get("source", ())}
    return visit.render(
        "status.html",
        health=health,
        ready=ready,
        activity=None if ready else Bulletin(lens.settings.home).latest(),
        public_steps=phrases.FIXED,  # the others name files
        facets=facets,
        newest=found.results[0].published if found and found.results else None,
        trusted=trusted,
        refreshes=[
            (one.location if trusted else _public_name(one.location, sources), one) for one in lens.refreshes.all()
        ],
        rejected_count=lens.tenders.rejected_count(),
        rejected=lens.tenders.rejected(_REJECTED_SHOWN) if trusted else [],
    )


def _public_name(identity: str, sources: set[str]) -> str:
    """A publisher's name, or the one that its tenders carry. No other part of an address is public."""
    if locations.kind(location := identity.partition(" as ")[0]) == "publisher":
        return location
    return next((name for name in sources if identity.endswith(f" as {name}")), "")
