"""Every setting, with its bounds and help text. `docs/settings.md` is checked against this list."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
import platformdirs
from msgspec import Meta

from tenderlens.errors import InvalidInputError

PREFIX = "TENDERLENS_"
FILE = "tenderlens.toml"


class Settings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    home: Annotated[Path, Meta(description="The folder for the store, indexes and models.")] = msgspec.field(
        default_factory=lambda: platformdirs.user_data_path("tenderlens")
    )
    database_url: Annotated[str, Meta(description="A PostgreSQL database, in place of SQLite in the home.")] = ""
    search_url: Annotated[
        str, Meta(description="Elasticsearch or OpenSearch nodes, with commas between, in place of Tantivy.")
    ] = ""
    namespace: Annotated[
        str,
        Meta(pattern=r"^(?!pg_)[a-z0-9][a-z0-9_-]{0,62}\Z", description="The index prefix and PostgreSQL schema."),
    ] = "tenderlens"
    search_api_key: Annotated[str, Meta(description="An Elasticsearch API key, encoded.")] = ""
    search_username: Annotated[str, Meta(description="The cluster's user, unless `search_url` names one.")] = ""
    search_password: Annotated[str, Meta(description="That user's password.")] = ""
    search_ca: Annotated[str, Meta(description="A PEM file of the authority that signed the nodes' certificates.")] = ""
    search_shards: Annotated[int, Meta(ge=1, le=1024, description="Primary shards of each new index.")] = 1
    search_replicas: Annotated[
        int, Meta(ge=0, le=64, description="Replicas of each new index, as far as there are nodes for them.")
    ] = 1
    host: Annotated[str, Meta(description="The address that `serve` listens on.")] = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535, description="The port that `serve` listens on.")] = 8000
    workers: Annotated[int, Meta(ge=0, le=256, description="Serving processes; 0 means one a core, up to 8.")] = 0
    log_format: Annotated[
        Literal["auto", "json", "text"], Meta(description="How `serve` logs; `auto` is text on a terminal, else JSON.")
    ] = "auto"
    log_requests: Annotated[bool, Meta(description="Whether to log each request's route, status and time.")] = False
    cors_origins: Annotated[tuple[str, ...], Meta(description="Sites whose pages may call the API, or `*`.")] = ()
    languages: Annotated[
        tuple[str, ...], Meta(min_length=1, description="The languages to lemmatise; the first is the fallback.")
    ] = ("en", "fr", "es")
    stop_words: Annotated[dict[str, tuple[str, ...]], Meta(description="Further stop words, by language.")] = {}
    synonyms: Annotated[tuple[tuple[str, ...], ...], Meta(description="Groups of words that mean the same.")] = ()
    semantic_model: Annotated[
        str, Meta(description="A sentence-transformers model or folder in place of MiniLM, or `none`.")
    ] = "minilm"
    submission_days: Annotated[
        dict[str, Annotated[int, Meta(ge=0)]],
        Meta(description="The fewest days to bid that raise no red flag, by method or as `default` (15)."),
    ] = {}
    refresh_minutes: Annotated[
        float,
        Meta(ge=0, le=525_600, description="How often `serve` rereads URLs, publishers and databases; 0 is never."),
    ] = 60
    mirrors: Annotated[dict[str, str], Meta(description="Addresses to use for publishers, by their names.")] = {}
    vendor_clusters: Annotated[int, Meta(ge=0, le=200, description="Clusters of vendors; 0 means at the elbow.")] = 0
    recency_scalar: Annotated[float, Meta(gt=0, le=1e12, description="The seconds in `ranker=propensity`.")] = 1e6
    recency_power: Annotated[float, Meta(ge=0, le=20, description="The power in `ranker=propensity`.")] = 3
    profiles_an_hour: Annotated[int, Meta(ge=1, description="How many profiles one client address may make.")] = 100
    proxies: Annotated[int, Meta(ge=0, le=9, description="Proxies in front that add to `X-Forwarded-For`.")] = 0
    public_url: Annotated[
        str, Meta(pattern=r"^(https?://[!-~]+)?\Z", description="The site's address, for links in alerts.")
    ] = ""
    smtp_url: Annotated[str, Meta(description="The mail server for alerts, as `smtp://user:password@host:587`.")] = ""
    mail_from: Annotated[str, Meta(pattern=r"^[^\r\n]+@[!-~]+\Z", description="The sender of alerts.")] = (
        "tenderlens@localhost"
    )

    def __repr__(self) -> str:
        return f"Settings(home={self.home!r}, ...)"  # the rest may hold passwords

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Flags, then `TENDERLENS_*` variables, then `tenderlens.toml` in the home, then defaults."""
        given = _variables() | {name: value for name, value in flags.items() if value is not None}
        home = Path(given.get("home") or cls().home).expanduser().absolute()
        try:
            saved = tomllib.loads((home / FILE).read_text("utf-8-sig")) if (home / FILE).exists() else {}
            return msgspec.convert(saved | given | {"home": home}, cls, strict=False)
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InvalidInputError(f"{home / FILE} is not valid TOML: {error}") from None
        except msgspec.ValidationError as error:
            raise InvalidInputError(f"Bad setting in {home / FILE} or a {PREFIX} variable: {error}") from None


def _variables() -> dict[str, Any]:
    """Lists are written with commas between their items, and anything deeper as JSON."""
    defaults = msgspec.structs.asdict(Settings())
    found: dict[str, Any] = {}
    for variable, text in os.environ.items():
        if not variable.startswith(PREFIX) or not text:
            continue
        name = variable.removeprefix(PREFIX).lower()
        if name not in defaults:
            raise InvalidInputError(f"{variable} is not a setting. The settings are: {', '.join(defaults)}.")
        if not isinstance(defaults[name], tuple | dict):
            found[name] = text
        elif text[0] not in "[{":
            found[name] = [item.strip() for item in text.split(",")]
        else:
            try:
                found[name] = msgspec.json.decode(text)
            except msgspec.DecodeError as error:
                raise InvalidInputError(f"{variable} is not valid JSON: {error}") from None
    return found
