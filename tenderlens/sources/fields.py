"""A row's fields, once each is parsed, to records. Tables and the API's JSON bodies both end up here."""

import re
from functools import lru_cache
from hashlib import sha256
from itertools import chain, repeat
from typing import Any, TypeAlias

import msgspec

from tenderlens import codes
from tenderlens.errors import InvalidInputError
from tenderlens.sources import cells
from tenderlens.sources.headings import TRANSLATED
from tenderlens.tender import Award, Category, Complaint, Document, Lot, Tender, Translation

Fields: TypeAlias = dict[str, Any]
"""Parsed values by field, without those that are not stated."""

LONGEST_ID = 500
SCHEMES = ("cpv", "unspsc", "naics", "gsin", "psc")
_OWN = frozenset(Tender.__struct_fields__)
_CODE_FIELDS = frozenset({"category", "categories", *SCHEMES})
_ADDRESS = re.compile(r"https?://.+?(?=[\s,;|*]+https?://|\s*$)", re.MULTILINE)


def _documents(cell: Any) -> tuple[Document, ...] | None:
    addresses = _ADDRESS.findall("\n".join(map(cells.text, cell if isinstance(cell, list) else [cell])))
    return tuple(Document(address.strip()) for address in dict.fromkeys(addresses)) or None


def _entries(cell: Any) -> tuple[str, ...] | None:
    if isinstance(cell, list):
        cell = [entry.get("code") or entry.get("id") or entry if isinstance(entry, dict) else entry for entry in cell]
    return tuple(cells.items(cell)) or None


PARSERS: dict[str, cells.Parser] = {
    **dict.fromkeys(("category", *SCHEMES, *(f"{scheme}_label" for scheme in SCHEMES)), _entries),
    **dict.fromkeys(("supplier", "supplier_id"), cells.stated),
    **dict.fromkeys(("bids", "items"), cells.count),
    **dict.fromkeys(("region", "regions"), lambda cell: cells.regions(cell) or None),
    "language": lambda cell: cells.language(cells.stated(cell) or "") or None,
    "upheld": cells.verdict,
    "attachments": _documents,
    "translations": cells.nested(tuple[Translation, ...]),
    "lots": cells.nested(tuple[Lot, ...]),
    "documents": cells.nested(tuple[Document, ...]),
    "categories": cells.nested(tuple[Category, ...]),
    "extra": cells.nested(dict[str, Any]),
    "awards": cells.nested(list[dict[str, Any]]),
}
"""For the fields that are read alike wherever they come from. Any not named here, nor a date or an amount, is text."""
DATES = ("published", "amended", "deadline", "award_date", "filed", "decided")
AMOUNTS = ("value", "award_value")


def if_ours(name: str, cell: Any) -> Any:
    """A structure under one of our names, if it is in our form: reading it as such must lose nothing."""
    try:
        found = PARSERS[name](cell)
    except ValueError:
        return None
    if name in ("extra", "awards"):
        return found if name == "extra" or all(award.keys() <= {*Award.__struct_fields__} for award in found) else None
    given = cells.nested(list[dict[str, Any]])(cell)
    return (
        found if all(one.keys() <= {*ours.__struct_fields__} for one, ours in zip(given, found, strict=True)) else None
    )


def tender(fields: Fields) -> Tender:
    own = fields.copy()
    for name in fields.keys() - _OWN:
        del own[name]
    if "region" in fields:
        own["regions"] = own.get("regions") or fields["region"]
    if "attachments" in fields:
        own["documents"] = own.get("documents", ()) + fields["attachments"]
    if "texts" in fields:
        _translate(own, fields["texts"])
    if not _CODE_FIELDS.isdisjoint(fields):
        own["categories"] = _categories(fields)
    if not own.get("title") and not own.get("description"):
        raise InvalidInputError("a tender needs a title or a description")
    if "id" not in own:  # derived from the content, so that loading a file again adds nothing
        own["id"] = sha256(msgspec.json.encode(Tender(id="", **own), order="deterministic")).hexdigest()[:16]
    checked_id(own["id"])
    return Tender(**own)


def stated(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value not in ("", None, (), {})}


def award(fields: Fields, tender_id: str | None) -> Award:
    return Award(
        tender_id=checked_id(tender_id),
        source=fields.get("source", ""),
        supplier_id=fields.get("supplier_id", ""),
        supplier=fields.get("supplier", ""),
        date=fields.get("award_date"),
        value=fields.get("award_value"),
        currency=fields.get("award_currency") or fields.get("currency", ""),
    )


def complaint(fields: Fields) -> Complaint:
    if "filed" not in fields:
        raise InvalidInputError("a complaint needs the date it was filed")
    return Complaint(
        tender_id=checked_id(fields.get("tender_id")),
        source=fields.get("source", ""),
        filed=fields["filed"],
        verdict=fields.get("upheld"),
        decided=fields.get("decided"),
    )


def checked_id(id: str | None, name: str = "tender's id") -> str:
    if not id:
        raise InvalidInputError(f"the {name} is missing")
    if len(id) > LONGEST_ID:
        raise InvalidInputError(f"the {name} is longer than {LONGEST_ID} characters")
    return id


def gather_texts(fields: Fields) -> None:
    """Move the likes of `title_fr` under `texts`, by language."""
    for name in list(fields):
        if found := TRANSLATED.fullmatch(name):
            fields.setdefault("texts", {}).setdefault(found[2], {})[found[1]] = fields.pop(name)


def _translate(own: Fields, texts: dict[str, dict[str, str]]) -> None:
    """Without a plain title, the row's language leads, or else English, or else the first."""
    if "title" not in own:
        titled = [language for language in texts if "title" in texts[language]] or list(texts)
        leading = next(language for language in (own.get("language"), "en", *titled) if language in titled)
        own |= texts[leading] | {"language": leading}
    main = own.get("title", ""), own.get("description", "")
    others = (Translation(language, **parts) for language, parts in texts.items())
    own["translations"] = tuple(other for other in others if (other.title, other.description) != main)


def _categories(fields: Fields) -> tuple[Category, ...]:
    found: tuple[Category, ...] = ()
    stated = {one.code: one for one in codes.distinct(fields["categories"])} if "categories" in fields else {}
    repeats_first = stated and tuple(cells.items(next(iter(stated)))) == fields.get("category")  # as the API shows it
    if "category" in fields and not repeats_first:
        found = _listed(fields.get("category_scheme", ""), fields["category"], (fields.get("category_label", ""),))
    for scheme in SCHEMES:
        if scheme in fields:
            found += _listed(scheme, fields[scheme], fields.get(f"{scheme}_label", ()))
    if not stated:
        return found
    return codes.distinct([*(stated.get(one.code, one) for one in found), *stated.values()])


@lru_cache(maxsize=16_384)
def _listed(scheme: str, entries: tuple[str, ...], labels: tuple[str, ...]) -> tuple[Category, ...]:
    found = [category for entry in entries for category in codes.written_in(scheme.upper(), entry)]
    labelled = zip(found, chain(labels if len(labels) in (1, len(found)) else (), repeat("")), strict=False)
    return codes.distinct(Category(one.code, one.scheme, label or one.label) for one, label in labelled)
