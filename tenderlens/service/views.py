"""One tender with all that is known of it."""

from collections.abc import Sequence

from msgspec import Struct, structs

from tenderlens import moments
from tenderlens.analyzers import unescaped
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.moments import Moment
from tenderlens.procurement import Version
from tenderlens.service.background import Background, VersionSummary
from tenderlens.store.taxonomy import Curation
from tenderlens.taxonomy.sectors import sectors_of
from tenderlens.tender import Award, Category, Status, Tender, Translation

_KEYWORDS = 10
_LEAST_SHARE = 0.01


class TopicShare(Struct):
    id: str
    name: str
    share: float


class TenderView(Tender, frozen=True, kw_only=True, omit_defaults=False, gc=True):
    """`status` is as of now, and `stated_status` is what the source said."""

    stated_status: Status | None
    region: str
    category: str
    category_scheme: str
    category_label: str
    keywords: list[str]
    topics: list[TopicShare]
    sectors: tuple[str, ...] = ()
    awards: list[Award]
    versions: list[VersionSummary]
    """The procurement's notices and their amendments, oldest first, this one among them."""


def view_of(
    version: Version,
    background: Background,
    snapshot: Snapshot,
    now: int,
    as_of: Moment = "",
    languages: Sequence[str] = (),
) -> TenderView:
    def known(when: Moment | None) -> bool:
        return not as_of or not when or moments.start(when) <= moments.end(as_of)

    tender, procurement = _translated(version.tender, languages), version.procurement
    tender = structs.replace(tender, categories=background.categories(version.tender))
    main = tender.categories[0] if tender.categories else Category("")
    keywords, topics = _content(version, snapshot, background.curation)
    status = version.timeline.status(moments.start(as_of) if as_of else now)
    return TenderView(
        **structs.asdict(structs.replace(tender, status=status, title=unescaped(tender.title))),
        stated_status=tender.status,
        region=", ".join(tender.regions),
        category=main.code,
        category_scheme=main.scheme,
        category_label=main.label,
        keywords=keywords,
        topics=topics,
        sectors=_sectors(version.tender, snapshot, background.curation),
        awards=[award for award in procurement.awards if known(award.date)],
        versions=[one for one in background.versions(procurement) if known(one.published)],
    )


def _translated(tender: Tender, languages: Sequence[str]) -> Tender:
    """The reader's language takes the place of the tender's own, which joins the translations."""
    offered = {text.language: text for text in tender.translations if text.title}
    wanted = next((language for language in languages if language == tender.language or language in offered), "")
    if wanted == tender.language or wanted not in offered:
        return tender
    chosen, own = offered[wanted], Translation(tender.language, tender.title, tender.description)
    return structs.replace(
        tender,
        language=wanted,
        title=chosen.title,
        description=chosen.description or tender.description,
        translations=(own, *(text for text in tender.translations if text is not chosen)),
    )


def _sectors(tender: Tender, snapshot: Snapshot, curation: Curation) -> tuple[str, ...]:
    if not curation.sectors:
        return ()
    matches = sectors_of(curation, snapshot.analyzer).classify(snapshot.analyzer.passages(tender))
    return tuple(match.sector for match in matches)


def _content(version: Version, snapshot: Snapshot, curation: Curation) -> tuple[list[str], list[TopicShare]]:
    models, vectors = snapshot.models, snapshot.catalogue.vectors
    if not models or not vectors or (row := snapshot.catalogue.rows([version.number])[0]) < 0:
        return [], []
    probe = vectors.probe(row)
    shares = {topic: round(share, 3) for topic, share in models.mixture(probe).items()}
    ids, own = models.topics.ids, curation.topic_names
    topics = [
        TopicShare(ids[at], models.topics.name(at, own), share) for at, share in shares.items() if share >= _LEAST_SHARE
    ]
    return models.keywords(probe, _KEYWORDS), topics
