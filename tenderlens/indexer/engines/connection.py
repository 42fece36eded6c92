"""Requests to Elasticsearch, through the official client, and to OpenSearch, through that client's transport."""

import logging
import ssl
import time
from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import SplitResult, unquote, urlencode, urlsplit

import msgspec
from elastic_transport import ConnectionTimeout, NodeConfig, TlsError, TransportError
from elasticsearch import ApiError, Elasticsearch

from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.indexer.engines.base import EngineDownError, MissingIndexError
from tenderlens.settings import Settings

READ_SECONDS, WRITE_SECONDS = 10, 120
_GREETING_SECONDS = 2
_OLDEST = {"Elasticsearch": 8, "OpenSearch": 2}
_NEWEST_API = 9
_BUSY = (429, 502, 503, 504)
_BACK_OFF = (0.1, 0.4, 1, 2, 4, 8, 16)
"""Seconds between a bulk request's attempts."""


class Connection:
    def __init__(self, settings: Settings) -> None:
        urls = _urls(settings.search_url)
        self._place = ", ".join(f"{url.scheme}://{url.netloc.rpartition('@')[2]}" for url in urls)
        self._headers = _authorisation(settings, urls)
        trust = _trust(settings.search_ca) if any(url.scheme == "https" for url in urls) else None
        nodes = [_node(url, trust) for url in urls]
        # One attempt more than there are nodes, since a kept connection may have been closed.
        self._retries: dict[str, Any] = {"max_retries": len(nodes), "retry_on_status": (502, 503, 504)}
        self._client = Elasticsearch(nodes, **self._retries)
        self._server: tuple[str, int] | None = None
        logging.getLogger("elastic_transport").setLevel(logging.ERROR)  # it logs a traceback for each failed attempt

    def request(
        self, method: str, path: str, body: Any = None, *, seconds: float = READ_SECONDS, **parameters: str
    ) -> Any:
        """`body` is sent as JSON, unless it is bytes, which are lines of JSON."""
        try:
            # After a failure the greeting is repeated, so that a cluster that hangs costs each request little.
            product, major = self._server = self._server or self._greet()
            kind = "x-ndjson" if isinstance(body, bytes) else "json"
            content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
            if product == "OpenSearch":
                return self._to_any(method, f"{path}?{urlencode(parameters)}", content, kind, seconds)
            # Left alone, the client asks for its own version's API, which an older server refuses.
            media = f"application/vnd.elasticsearch+{{}}; compatible-with={min(major, _NEWEST_API)}"
            headers = self._headers_for(media, kind if content else None)
            client = self._client.options(request_timeout=seconds)
            return client.perform_request(method, path, params=parameters, headers=headers, body=content).body
        except ApiError as error:
            raise self._refusal(error.meta.status, error.body) from None
        except TransportError as error:
            self._server = None
            raise self._failure(error) from None

    def bulk(self, index: str, actions: list[bytes]) -> None:
        """Returns once every action has been done. A reply can be 200 and still report items that were not."""
        for pause in (*_BACK_OFF, None):
            try:
                if not (failed := self._failed(index, actions)):
                    return
                actions = list(failed)
                # Only if all are for want of room is it worth trying again.
                worst = min(failed.values(), key=lambda outcome: outcome["status"] in _BUSY)
                raise self._refusal(worst["status"], worst)
            except EngineDownError:
                if pause is None:
                    raise
                time.sleep(pause)

    def _failed(self, index: str, actions: list[bytes]) -> dict[bytes, Any]:
        wanted = "items.*.status,items.*.error"
        reply = self.request("POST", f"/{index}/_bulk", b"".join(actions), seconds=WRITE_SECONDS, filter_path=wanted)
        outcomes = (outcome for item in reply["items"] for outcome in item.values())
        return {action: outcome for action, outcome in zip(actions, outcomes, strict=True) if "error" in outcome}

    def _greet(self) -> tuple[str, int]:
        reply = self._to_any("GET", "/", None, "json", _GREETING_SECONDS)
        try:
            # OpenSearch can be set to pose as Elasticsearch 7, but keeps its own tag line.
            posing = "OpenSearch" in reply.get("tagline", "")
            product = "OpenSearch" if posing or "distribution" in reply["version"] else "Elasticsearch"
            major = int(reply["version"]["number"].partition(".")[0])
        except (AttributeError, KeyError, TypeError, ValueError):
            raise UnavailableError(f"{self._place} is neither Elasticsearch nor OpenSearch.") from None
        if major < _OLDEST[product]:
            raise UnavailableError(f"{self._place} runs {product} {major}. It takes {_OLDEST[product]} or later.")
        return product, major

    def _to_any(self, method: str, target: str, content: bytes | None, kind: str, seconds: float) -> Any:
        headers = self._headers_for("application/{}", kind if content else None)
        meta, reply = self._client.transport.perform_request(
            method, target.rstrip("?"), headers=headers, body=content, request_timeout=seconds, **self._retries
        )
        if meta.status >= 300:
            raise self._refusal(meta.status, reply)
        return reply

    def _headers_for(self, media: str, kind: str | None) -> dict[str, str]:
        return self._headers | {"accept": media.format("json")} | ({"content-type": media.format(kind)} if kind else {})

    def _refusal(self, status: int, reply: Any) -> UnavailableError:
        error = reply.get("error") if isinstance(reply, Mapping) else None
        error = (error.get("root_cause") or [error])[0] if isinstance(error, Mapping) else {}
        if error.get("type") == "index_not_found_exception":
            return MissingIndexError()
        if status == 401:
            return UnavailableError(
                f"The search cluster at {self._place} does not accept the credentials. "
                "Check `search_api_key`, or `search_username` and `search_password`."
            )
        cause = error.get("reason") or error.get("type") or f"status {status}"
        if status in _BUSY:
            return self._down(f"is not ready ({cause})")
        return UnavailableError(f"The search cluster at {self._place} refused a request: {cause}.")

    def _failure(self, error: TransportError) -> UnavailableError:
        if isinstance(error, TlsError):
            return UnavailableError(
                f"No verified connection to the search cluster at {self._place}: {error.message}. "
                "If a private authority signed its certificate, set `search_ca`."
            )
        return self._down("does not answer in time" if isinstance(error, ConnectionTimeout) else "cannot be reached")

    def _down(self, how: str) -> EngineDownError:
        return EngineDownError(
            f"The search cluster at {self._place} {how}. Stored tenders are safe, and are indexed when it is back."
        )


def _urls(text: str) -> list[SplitResult]:
    try:
        urls = [urlsplit(part.strip()) for part in text.split(",")]
        if all(
            url.scheme in ("http", "https") and url.hostname and url.port != 0 and "@" not in url.path for url in urls
        ):
            return urls
    except ValueError:
        pass
    raise InvalidInputError(  # without the text, which may hold a password
        "`search_url` must look like https://host:9200, with commas between nodes. Put a password in `search_password`."
    )


def _node(url: SplitResult, trust: ssl.SSLContext | None) -> NodeConfig:
    secure = url.scheme == "https"
    port = url.port or (443 if secure else 80)
    return NodeConfig(url.scheme, url.hostname or "", port, url.path.rstrip("/"), ssl_context=trust if secure else None)


def _authorisation(settings: Settings, urls: list[SplitResult]) -> dict[str, str]:
    if key := settings.search_api_key.strip():
        if not (key.isascii() and key.isprintable()):
            raise InvalidInputError("`search_api_key` must be the key's `encoded` form, on one line.")
        return {"authorization": f"ApiKey {key}"}
    user = unquote(urls[0].username or "") or settings.search_username
    password = unquote(urls[0].password or "") or settings.search_password
    if password and not user:
        raise InvalidInputError("`search_password` needs a `search_username`.")
    return {"authorization": f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"} if user else {}


def _trust(authority: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=authority or None)
    except OSError as error:
        raise InvalidInputError(f"`search_ca` must be a PEM file, and {authority} is none: {error}.") from None
    # Python 3.13 would refuse an authority without a key usage, as Elasticsearch's own tool long made them.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
