"""Topics, category suggestions and sectors."""

from typing import Annotated

from msgspec import Meta, Struct

from tenderlens.api.operations import Call, Operations
from tenderlens.api.tenders import TenderBody
from tenderlens.recommend.categories import Suggestion
from tenderlens.recommend.miscoded import Miscoded
from tenderlens.requests import Listing
from tenderlens.results import Hit, Page
from tenderlens.service.sectors import LearnReport, Sector
from tenderlens.sources.labelled import Labelled
from tenderlens.taxonomy.requests import (
    CategoriesRequest,
    ClassifyRequest,
    KeywordsRequest,
    LearnRequest,
    TopicsRequest,
)
from tenderlens.taxonomy.sectors import SectorKeyword, SectorMatch
from tenderlens.taxonomy.topics import TopicDetail, TopicList

MOST_ENTRIES = 50_000
operations = Operations("taxonomy")


class TopicName(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(description="Empty, to go back to the name made from the topic's words.")]


class Text(Struct, forbid_unknown_fields=True):
    text: str


@operations.route("GET", "/topics", TopicList, parameters=TopicsRequest)
def topics(call: Call) -> TopicList:
    """The topics, the largest first, and the groups that they form."""
    return call.lens.topics.all(**call.parameters)


@operations.route("GET", "/topics/{id}", TopicDetail)
def topic(call: Call, id: str) -> TopicDetail:
    """One topic, with its strongest tenders and the official categories most frequent in it."""
    return call.lens.topics.get(id, call.languages)


@operations.route("GET", "/topics/{id}/tenders", Page[Hit], parameters=Listing)
def topic_tenders(call: Call, id: str) -> Page[Hit]:
    """A topic's tenders, the most typical first."""
    return call.lens.topics.tenders(id, call.languages, **call.parameters)


@operations.route("PATCH", "/topics/{id}", TopicDetail, body=TopicName, scope="write")
def rename_topic(call: Call, id: str) -> TopicDetail:
    """Give a topic your own name, which it keeps through retraining."""
    call.lens.topics.rename(id, call.body.name)
    return call.lens.topics.get(id, call.languages)


@operations.route("GET", "/tenders/{id}/categories", Page[Suggestion], parameters=CategoriesRequest)
def categories(call: Call, id: str) -> Page[Suggestion]:
    """The likeliest official codes for a tender, judged without its own."""
    return call.lens.categories.suggest(id, call.languages, **call.parameters)


@operations.route("POST", "/drafts/categories", Page[Suggestion], parameters=CategoriesRequest, body=TenderBody)
def draft_categories(call: Call) -> Page[Suggestion]:
    """The likeliest official codes for a tender that is not stored."""
    return call.lens.categories.suggest(call.body, call.languages, **call.parameters)


@operations.route("GET", "/miscoded", Page[Miscoded], parameters=Listing)
def miscoded(call: Call) -> Page[Miscoded]:
    """Tenders that are probably filed under the wrong category, the surest first."""
    return call.lens.categories.miscoded(call.languages, **call.parameters)


@operations.route("GET", "/sectors", Page[Sector])
def sectors(call: Call) -> Page[Sector]:
    """The sectors, each with its size and keywords."""
    return call.lens.sectors.all()


@operations.route("GET", "/sectors/{id}/keywords", list[SectorKeyword], parameters=KeywordsRequest)
def sector_keywords(call: Call, id: str) -> list[SectorKeyword]:
    """A sector's keywords, with their counts, scores and origins."""
    return call.lens.sectors.keywords(id, **call.parameters)


@operations.route("POST", "/sectors/classify", list[SectorMatch], parameters=ClassifyRequest, body=Text)
def classify(call: Call) -> list[SectorMatch]:
    """A text's sectors, with the keywords that matched."""
    return call.lens.sectors.classify(call.body.text, **call.parameters)


@operations.route(
    "POST",
    "/sectors/learn",
    LearnReport,
    parameters=LearnRequest,
    body=Annotated[list[Labelled], Meta(max_length=MOST_ENTRIES)],
    scope="write",
)
def learn_sectors(call: Call) -> LearnReport:
    """Learn keyword lists from labelled texts, in place of those learned before. Additions and removals stay."""
    return call.lens.sectors.learn(call.body, **call.parameters)


@operations.route("PUT", "/sectors/{id}/keywords/{keyword}", scope="write", statuses=(204,))
def add_keyword(call: Call, id: str, keyword: str) -> None:
    """Add a keyword, and make the sector if it is new."""
    call.lens.sectors.add(id, keyword)


@operations.route("DELETE", "/sectors/{id}/keywords/{keyword}", scope="write", statuses=(204,))
def remove_keyword(call: Call, id: str, keyword: str) -> None:
    """Remove a keyword. Relearning does not bring it back."""
    call.lens.sectors.remove(id, keyword)


@operations.route("DELETE", "/sectors/{id}", scope="write", statuses=(204,))
def delete_sector(call: Call, id: str) -> None:
    """Delete a sector, with its additions and removals."""
    call.lens.sectors.delete(id)
