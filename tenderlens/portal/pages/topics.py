"""Topics: a map and a tree of them all, and a page for each."""

from flask import Response, request

from tenderlens.portal import listing
from tenderlens.portal.pages.keys import needs_key
from tenderlens.portal.treemap import Tile, tiles
from tenderlens.portal.visit import Visit
from tenderlens.requests import Listing

_WIDTH, _SHORTEST, _AREA_A_TOPIC = 1_184, 360, 11_500
_TENDERS = 10


def overview(visit: Visit) -> Response:
    found = visit.lens.topics.all()
    topics = {topic.id: topic for topic in found.results}
    # Areas follow the roots of the sizes, or the smaller topics would have no room for their names.
    areas = {id: (topic.size + 1) ** 0.5 for id, topic in topics.items()}
    whole = Tile(0, 0, _WIDTH, max(_SHORTEST, len(topics) * _AREA_A_TOPIC // _WIDTH))
    regions = tiles([sum(areas[id] for id in group.topics) for group in found.groups], whole)
    laid_out = {
        id: tile
        for group, region in zip(found.groups, regions, strict=True)
        for id, tile in zip(group.topics, tiles([areas[id] for id in group.topics], region.inset(2)), strict=True)
    }
    return visit.render("topics.html", topics=topics, groups=found.groups, tiles=laid_out, whole=whole)


def topic(visit: Visit, id: str) -> Response:
    topics, number = visit.lens.topics, visit.page_number(_TENDERS)
    found = topics.get(id, visit.languages)
    asked = visit.parameters(Listing) | listing.window(number, _TENDERS)
    return visit.render(
        "topic.html",
        topic=found,
        siblings=[one for one in topics.all().results if one.group == found.group and one.id != id],
        results=listing.numbered(topics.tenders(id, visit.languages, **asked), number, _TENDERS),
    )


@needs_key("write")
def rename(visit: Visit, id: str) -> Response:
    visit.lens.topics.rename(id, request.form.get("name", ""))
    return visit.redirect(visit.link("topics.topic", id=id))
