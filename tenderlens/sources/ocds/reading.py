"""Releases, from releases and from records."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo

import msgspec

from tenderlens.errors import InvalidInputError, SourceError
from tenderlens.sources import dates, fields
from tenderlens.sources.ocds.loose import Json, each, text
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken
from tenderlens.tender import Record, Rejected, Release

_CONTENT = {"tender", "planning", "awards", "contracts", "parties", "buyer"}
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def is_ocds(found: Json) -> bool:
    """A flat row may have an `ocid` too."""
    nested = any(isinstance(found.get(name), dict | list) for name in (*_CONTENT, "releases", "compiledRelease"))
    return ("ocid" in found and (nested or "tag" in found)) or (nested and "initiationType" in found)


def releases(
    origin: str, objects: Iterable[tuple[int, Json | Broken]], options: ReadOptions, downloaded: bool = False
) -> Iterator[Record]:
    zone = options.zone()
    found: Json | Broken = {}
    for line, found in objects:
        if isinstance(found, Broken):
            yield found.rejected(origin, line)
            continue
        try:
            ocid = fields.checked_id(text(found, "ocid", "compiledRelease.ocid"), "ocid")
            for release in _in_record(found) if "releases" in found or "compiledRelease" in found else [found]:
                if zone:
                    _localise(release, zone)
                yield Release(ocid, options.source, _ENCODER.encode(release), origin, line)
        except (InvalidInputError, RecursionError, UnicodeError) as error:
            yield Rejected(origin, line, str(error), text(found, "id"))
    if downloaded and isinstance(found, Broken):
        raise SourceError(f"{origin} is cut short: at its end, {found.cause}.")


def _in_record(record: Json) -> list[Json]:
    """A record's own releases where it embeds them all, since only they tell its history."""
    listed = each(record, "releases")
    embedded = [release for release in listed if _CONTENT & release.keys()]
    found = embedded if embedded and len(embedded) == len(listed) else embedded + each(record, "compiledRelease")
    if not found:
        raise InvalidInputError("the record only links to its releases, and has no compiledRelease")
    return found


def _localise(release: Json, zone: tzinfo) -> None:
    for period in each(release, "tender.tenderPeriod", "tender.lots.tenderPeriod"):
        if period.get("endDate"):
            with suppress(ValueError):  # reported when the release is merged
                period["endDate"] = dates.moment(period["endDate"], None, zone)
