"""What is loaded, and how loading goes. Paths, addresses, errors and rejected rows are only for holders of a key."""

from flask import Response

from tenderlens.portal import phrases
from tenderlens.portal.visit import Visit
from tenderlens.service.activity import Bulletin
from tenderlens.sources import locations

_REJECTED_SHOWN = 100


def status(visit: Visit) -> Response:
    lens, trusted = visit.lens, visit.may("write")
    ready, health = visit.is_ready(), lens.health()
    newest = lens.search(limit=1, facets=["status", "language", "source"])
    refreshes = lens.refreshes.all()
    return visit.render(
        "status.html",
        health=health,
        ready=ready,
        activity=None if ready else Bulletin(lens.settings.home).latest(),
        public_steps=phrases.FIXED,  # the others name files
        facets=newest.facets,
        newest=newest.results[0].published if newest.results else None,
        trusted=trusted,
        refreshes=[(one.location if trusted else _public_name(one.location), one) for one in refreshes],
        rejected_count=lens.tenders.rejected_count(),
        rejected=lens.tenders.rejected(_REJECTED_SHOWN) if trusted else [],
    )


def _public_name(identity: str) -> str:
    """The name that its tenders carry, if it has one."""
    location, _, name = identity.partition(" as ")
    return location if locations.kind(location) == "publisher" else name
