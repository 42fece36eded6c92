"""`format=csv`, which every route that answers with a ranked list takes."""

from typing import Any, get_args, get_origin
from urllib.parse import urlencode

import msgspec
from flask import Response, request

from tenderlens.errors import InvalidInputError
from tenderlens.results import Page
from tenderlens.spreadsheet import csv_lines

FORMAT = {"description": "CSV has its next page in a `Link` header.", "enum": ["json", "csv"], "default": "json"}
"""The parameter's schema."""


def is_list(result: Any) -> bool:
    return get_origin(result) is Page


def wants_csv(given: list[str]) -> bool:
    if given not in ([""], ["json"], ["csv"]):
        raise InvalidInputError("Bad `format`: choose json or csv.")
    return given == ["csv"]


def as_csv(page: Page[Any], result: Any) -> Response:
    """With a byte order mark, without which Excel misreads accents."""
    lines = csv_lines(msgspec.to_builtins(page.results), get_args(result)[0].__struct_fields__)
    headers = {"X-Content-Type-Options": "nosniff", "Vary": "Accept-Language"}
    if page.next:
        query = request.args.to_dict(flat=False) | {"cursor": [page.next]}
        headers["Link"] = f'<?{urlencode(query, doseq=True)}>; rel="next"'
    return Response("".join(lines).encode("utf-8-sig"), headers=headers, mimetype="text/csv")
