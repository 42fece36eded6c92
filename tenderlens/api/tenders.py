"""Searching, reading and writing tenders."""

from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from tenderlens.api.operations import Call, Operations
from tenderlens.errors import InvalidInputError
from tenderlens.requests import SearchRequest, SimilarRequest, SuggestRequest, TenderRequest
from tenderlens.results import Completion, Hit, Page
from tenderlens.service import TenderView
from tenderlens.store import LoadReport

MOST_TENDERS = 10_000
_EXAMPLE = {
    "title": "Roof repairs",
    "description": "Replace the membrane on a flat roof.",
    "buyer": "Alderwick Council",
}
TenderBody: TypeAlias = Annotated[
    dict[str, Any], Meta(description="A tender's fields. It needs a `title` or a `description`.", examples=[_EXAMPLE])
]
operations = Operations("tenders")


@operations.route("GET", "/search", Page[Hit], parameters=SearchRequest, direct=True)
def search(call: Call) -> Page[Hit]:
    """Search by words, phrases or a reference. With no query, the newest tenders."""
    return call.lens.search("", call.languages, **call.parameters)


@operations.route("GET", "/suggest", Page[Completion], parameters=SuggestRequest, direct=True)
def suggest(call: Call) -> Page[Completion]:
    """Completions for a search bar."""
    return call.lens.suggest(**call.parameters)


@operations.route("GET", "/tenders/{id}", TenderView, parameters=TenderRequest, direct=True)
def tender(call: Call, id: str) -> TenderView:
    """One tender, with its keywords, topics, awards and versions."""
    return call.lens.tender(id, call.languages, **call.parameters)


@operations.route("GET", "/tenders/{id}/similar", Page[Hit], parameters=SimilarRequest, direct=True)
def similar(call: Call, id: str) -> Page[Hit]:
    """The tenders most like this one, each with the reasons why."""
    return call.lens.similar(id, call.languages, **call.parameters)


@operations.route("POST", "/drafts/similar", Page[Hit], parameters=SimilarRequest, body=TenderBody)
def similar_to_draft(call: Call) -> Page[Hit]:
    """The tenders most like one that is not stored."""
    return call.lens.similar(call.body, call.languages, **call.parameters)


@operations.route("PUT", "/tenders/{id}", TenderView, body=TenderBody, scope="write", statuses=(200, 201))
def put(call: Call, id: str) -> tuple[TenderView, int]:
    """Add or replace a tender. Searches see it within a second."""
    if str(call.body.get("id") or id) != id:
        raise InvalidInputError("The body's `id` differs from the address's.")
    added = call.lens.upsert([call.body | {"id": id}]).added
    return call.lens.tender(call.lens.tenders.id_of(id.strip(), call.body.get("source"))), 201 if added else 200


@operations.route(
    "POST", "/tenders", LoadReport, body=Annotated[list[TenderBody], Meta(max_length=MOST_TENDERS)], scope="write"
)
def put_many(call: Call) -> LoadReport:
    """Add or replace several tenders: all of them, or none if one is wrong."""
    return call.lens.upsert(call.body)


@operations.route("DELETE", "/tenders/{id}", scope="write", statuses=(204,))
def delete(call: Call, id: str) -> None:
    """Remove a tender with its awards and complaints."""
    call.lens.delete(id)
