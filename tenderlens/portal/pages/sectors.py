"""Sectors: keyword lists that anyone can read, and a key with the scope `write` can edit."""

from flask import Response, request

from tenderlens.errors import NotFoundError
from tenderlens.portal import listing
from tenderlens.portal.pages.keys import needs_key
from tenderlens.portal.visit import Visit


def overview(visit: Visit) -> Response:
    text = request.args.get("text", "").strip()
    matches = visit.lens.sectors.classify(text) if text else None
    return visit.render("sectors.html", sectors=visit.lens.sectors.all().results, text=text, matches=matches)


def sector(visit: Visit, id: str) -> Response:
    keywords = visit.lens.sectors.keywords(id, removed=visit.may("write"))
    name = keywords[0].sector if keywords else id
    found = listing.open_first(visit.lens, visit.languages, {"sector": id}, size=5)
    for hit in found.hits:
        hit.reasons = _reasons(visit, hit.id, name)
    return visit.render("sector.html", name=name, keywords=keywords, results=found)


@needs_key("write")
def edit(visit: Visit) -> Response:
    sectors, name = visit.lens.sectors, " ".join(request.form.get("sector", "").split())
    if "delete" in request.form:
        sectors.delete(name)
        return visit.redirect(visit.link("sectors.overview"))
    if "remove" in request.form:
        sectors.remove(name, request.form["remove"])
    else:
        sectors.add(name, request.form.get("add", ""))
    return visit.redirect(visit.link("sectors.sector", id=name))


def _reasons(visit: Visit, id: str, sector: str) -> list[str]:
    """The keywords that brought a tender in, so that an editor sees which one to remove."""
    try:
        matches = visit.lens.sectors.classify(visit.lens.tenders.version(id).tender)
    except NotFoundError:  # deleted a moment ago
        return []
    return [f"shares: {', '.join(one.keywords[:5])}" for one in matches if one.sector == sector]
