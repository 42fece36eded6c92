"""The OpenAPI document, and Swagger UI to browse it, served from here."""

import inspect
import re
from collections.abc import Sequence
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import msgspec
from flask import Blueprint, Response, send_from_directory

from tenderlens.api import lists
from tenderlens.api.operations import PREFIX, Operation
from tenderlens.api.problems import MEDIA_TYPE, Problem

_PROFILES = f"{PREFIX}/profiles"
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"


def blueprint(operations: Sequence[Operation]) -> Blueprint:
    pages = Blueprint("api_description", __name__, "static", "/docs/own", url_prefix=PREFIX)
    encoded = cache(lambda: msgspec.json.encode(document(operations)))

    @pages.get("/openapi.json")
    def openapi() -> Response:
        return Response(encoded(), content_type="application/json")

    @pages.get("/docs")
    def docs() -> Response:
        response = pages.send_static_file("docs.html")
        response.headers["Content-Security-Policy"] = _POLICY
        return response

    @pages.get("/docs/swagger/<name>")
    def swagger(name: str) -> Response:
        return send_from_directory(str(files("flask_swagger_ui") / "dist"), name)

    return pages


def document(operations: Sequence[Operation]) -> dict[str, Any]:
    kinds = [Problem, *(kind for one in operations for kind in (one.result, one.body, one.parameters) if kind)]
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")

    def schema(kind: Any) -> dict[str, Any]:
        return schemas[kinds.index(kind)]

    paths: dict[str, dict[str, Any]] = {}
    for one in operations:
        in_path = re.findall(r"{(\w+)}", one.path)
        parameters = [{"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in in_path]
        if one.parameters:
            named = components[schema(one.parameters)["$ref"].rpartition("/")[2]]["properties"]
            parameters += [_query_parameter(name, field) for name, field in named.items()]
        parameters += [_query_parameter("format", lists.FORMAT)] if lists.is_list(one.result) else []
        content = {"application/json": {"schema": schema(one.result)}} if one.result else {}
        content |= {media: {} for media in ("text/csv" if lists.is_list(one.result) else one.media,) if media}
        success = {"content": content} if content else {}
        failure = {"content": {MEDIA_TYPE: {"schema": schema(Problem)}}}
        responses = dict.fromkeys(one.statuses, success) | dict.fromkeys(_failures(one), failure)
        described = paths.setdefault(one.path, {})[one.method.lower()] = {
            "operationId": one.handler.__name__,
            "tags": [one.handler.__module__.rpartition(".")[2]],
            "summary": inspect.getdoc(one.handler),
            "parameters": parameters,
            "responses": {
                str(code): {"description": HTTPStatus(code).phrase} | body for code, body in responses.items()
            },
        }
        if one.body:
            described["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema(one.body)}}}
        if one.path.startswith(f"{_PROFILES}/"):
            described |= {"security": [{"key": []}], "description": "Needs the profile's secret in place of a key."}
        if one.scope:
            described |= {
                "security": [{"key": [one.scope]}],
                "description": f"Needs a key with the scope `{one.scope}`.",
            }
    return {
        "openapi": "3.1.0",
        "info": {"title": "tenderlens", "version": version("tenderlens")},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _failures(operation: Operation) -> list[int]:
    possible = {
        401: operation.scope or operation.path.startswith(f"{_PROFILES}/"),
        403: operation.scope,
        413: operation.body,
        429: operation.path.startswith(_PROFILES) and operation.method != "GET",
    }
    return sorted([400, 404, 503, *(status for status, applies in possible.items() if applies)])


def _query_parameter(name: str, field: dict[str, Any]) -> dict[str, Any]:
    """A query string has no null: a parameter is simply left out."""
    stated = next(option for option in field.get("anyOf", [field]) if option.get("type") != "null")
    schema = {key: value for key, value in stated.items() if key != "description" and value not in ("", (), [])}
    return {"name": name, "in": "query", "description": stated.get("description", ""), "schema": schema}
