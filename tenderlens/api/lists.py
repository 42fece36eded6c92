"""`format=csv`, which every route that answers with a ranked list takes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import urlencode

import msgspec
from flask import Response, request

from tenderlens.errors import InvalidInputError
from tenderlens.spreadsheet import csv_lines

FORMAT = {"description": "CSV has its next page in a `Link` header.", "enum": ["json", "csv"], "default": "json"}
"""The parameter's schema."""


@cache
def columns(result: Any) -> tuple[str, ...]:
    """The fields of the `results` in an answer of this type. One that is no list has none."""
    fields = getattr(msgspec.inspect.type_info(result), "fields", ())
    listed: Any = next((field.type for field in fields if field.name == "results"), None)
    return tuple(field.name for field in listed.item_type.fields) if listed else ()


def is_list(result: Any) -> bool:
    return bool(columns(result))


def wants_csv(given: list[str]) -> bool:
    if given not in ([""], ["json"], ["csv"]):
        raise InvalidInputError("Bad `format`: choose json or csv.")
    return given == ["csv"]


def as_csv(page: Any, result: Any) -> Response:
    headers = {"X-Content-Type-Options": "nosniff", "Vary": "Accept-Language"}
    if page.next:
        query = request.args.to_dict(flat=False) | {"cursor": [page.next]}
        headers["Link"] = f'<?{urlencode(query, doseq=True)}>; rel="next"'
    return spreadsheet(page.results, columns(result), headers)


def spreadsheet(rows: list[Any], names: Sequence[str], headers: Mapping[str, str]) -> Response:
    """With a byte order mark, without which Excel misreads accents."""
    text = "".join(csv_lines(msgspec.to_builtins(rows), names))
    return Response(text.encode("utf-8-sig"), headers=headers, mimetype="text/csv")
