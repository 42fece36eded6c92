"""A tender as indexes see it: text to search, tags and measures to filter by, and a card to show."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, filterfalse

from msgspec import Struct

from tenderlens import codes, moments
from tenderlens.analyzers import fold, split, unescaped
from tenderlens.analyzers.analyzer import Passage
from tenderlens.analyzers.highlighter import highlightable
from tenderlens.clauses import CODED, SUPERSEDED, UNPLACED, Facet, Measure, Tag
from tenderlens.procurement import Version
from tenderlens.results import Hit
from tenderlens.status import Timeline
from tenderlens.tender import Category, Tender

SEPARATOR = "\x1f"
_LONGEST_KEY = 300
_STAND_IN_TITLE = 120
_TWIN_KEYWORDS = 6
"""Beyond as many as the title has words."""


class Card(Struct, array_like=True, gc=False):
    hit: Hit
    timeline: Timeline
    titles: dict[str, str]
    """Translations, by language."""
    other_versions: int
    scheme: str
    """Of the hit's category."""


class Gist(Struct, frozen=True, gc=False):
    """What the models make of a tender, once there are any."""

    keywords: list[str] = []
    """Its most telling words, the best first."""
    topics: dict[str, str] = {}
    """Their names, by id."""
    category: Category | None = None


class Entry(Struct, kw_only=True, gc=False):
    number: int
    tender: Tender
    passages: list[Passage]
    references: list[str]
    tags: dict[Tag, Mapping[str, str | None]]
    """Keys, each with the spelling to show; or `None` where the key is only implied, as a broader category is."""
    measures: dict[Measure, float]
    procurement: int
    twin: int
    card: Card

    @property
    def text(self) -> str:
        """What snippets are cut from: a title, a line break, and all the rest."""
        return "\n".join(self.texts)

    @property
    def texts(self) -> list[str]:
        """The same for each passage."""
        return [highlightable(passage.title, passage.description) for passage in self.passages]

    def facet_values(self, facet: Facet) -> list[str]:
        return [key if shown is None else f"{key}{SEPARATOR}{shown}" for key, shown in self.tags[facet].items()]


def entry(version: Version, passages: list[Passage], gist: Gist) -> Entry:
    tender, timeline, procurement = version.tender, version.timeline, version.procurement
    twin = _twin(tender, passages[0], gist.keywords, procurement.number)
    state = [timeline.lapse, timeline.outcome, *([SUPERSEDED] if version.superseded_at != moments.NEVER else [])]
    state += [] if tender.regions else [UNPLACED]
    state += [CODED] if tender.categories else []
    scheme = tender.categories[0].scheme if tender.categories else ""
    measures: dict[Measure, float] = {
        "lapses_at": timeline.lapses_at,
        "decided_at": timeline.decided_at,
        "superseded_at": version.superseded_at,
    }
    if tender.published:
        measures |= {"published": moments.start(tender.published), "published_day": moments.day(tender.published)}
    if tender.deadline:
        measures |= {"deadline": moments.end(tender.deadline), "deadline_day": moments.day(tender.deadline)}
    if tender.value is not None:
        measures["value"] = tender.value
    titles = {text.language: unescaped(text.title) for text in tender.translations if text.title}
    return Entry(
        number=version.number,
        tender=tender,
        passages=passages,
        references=_references(tender),
        tags={
            "buyer": _keyed(tender.buyer),
            "region": _keyed(*tender.regions),
            "method": _keyed(tender.method),
            "language": _keyed(*[passage.language for passage in passages]),
            "source": _keyed(tender.source),
            "currency": _keyed(tender.currency),
            "category": _categories(*tender.categories, *[one for lot in tender.lots for one in lot.categories]),
            "predicted_category": _categories(_labelled(gist.category, tender)) if gist.category else {},
            "topic": gist.topics,
            "state": dict.fromkeys(state),
            "family": dict.fromkeys(family(procurement.number, twin)),
        },
        measures=measures,
        procurement=procurement.number,
        twin=twin,
        card=Card(_hit(tender, passages[0]), timeline, titles, len(procurement.notices) - 1, scheme),
    )


@lru_cache(65_536)
def key(value: str) -> str:
    """What a filter compares: case, accents and spacing do not matter."""
    return " ".join(fold(value).split())[:_LONGEST_KEY]


def family(procurement: int, twin: int) -> tuple[str, str]:
    return f"p{procurement}", f"t{twin}"


def fingerprint(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def reference_key(words: Iterable[str]) -> str:
    return fold("".join(words))[:_LONGEST_KEY]


def _references(tender: Tender) -> list[str]:
    """The id, and the reference up to the end of each of its parts, so that `KT-2031` finds `KT-2031-0417`."""
    parts = list(map(fold, split(tender.reference[:_LONGEST_KEY])))
    # A bare number at the start, often a year, says too little to be looked up.
    starts = list(accumulate(parts))[1 if len(parts) > 1 and parts[0].isdigit() else 0 :]
    return sorted({*filterfalse(str.isalpha, starts), reference_key(split(tender.id))})


@lru_cache(16_384)
def _keyed(*values: str) -> Mapping[str, str | None]:
    return {key(value): value[:_LONGEST_KEY] for value in values if value}


@lru_cache(16_384)
def _categories(*categories: Category) -> Mapping[str, str | None]:
    implied = dict.fromkeys(key(code) for one in categories for code in codes.lineage(one.scheme, one.code))
    return implied | {key(one.code): f"{one.code}{SEPARATOR}{one.label}"[:_LONGEST_KEY] for one in categories[::-1]}


def _labelled(predicted: Category, tender: Tender) -> Category:
    return next((stated for stated in tender.categories if stated.code == predicted.code), predicted)


def _twin(tender: Tender, passage: Passage, keywords: list[str], procurement: int) -> int:
    """Equal for one buyer's tenders that have the same title, numbers and codes aside, and the same gist."""
    title = [word for word in passage.title_words if word.isalpha() and len(word) > 1]
    if not tender.buyer or not (title or passage.opening(1)):
        return procurement
    if keywords:
        gist = " ".join(sorted(keywords[: len(title) + _TWIN_KEYWORDS]))
    else:
        gist = passage.description.encode(errors="replace").translate(None, b"0123456789").decode()
    return fingerprint(f"{key(tender.buyer)}\n{' '.join(title).lower()}\n{gist}")


def _hit(tender: Tender, passage: Passage) -> Hit:
    category = tender.categories[0] if tender.categories else Category("")
    return Hit(
        id=tender.id,
        title=unescaped(tender.title) or " ".join(passage.description[:_STAND_IN_TITLE].split()),
        reference=tender.reference,
        buyer=tender.buyer,
        region=", ".join(tender.regions),
        method=tender.method,
        category=category.code,
        category_label=category.label,
        value=tender.value,
        currency=tender.currency,
        published=tender.published,
        deadline=tender.deadline,
        language=passage.language,
        source=tender.source,
        url=tender.url,
    )
