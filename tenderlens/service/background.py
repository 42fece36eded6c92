"""What the store knows of tenders beyond their notices: what each version changed, and what their codes mean."""

from collections.abc import Sequence

from msgspec import Struct, structs

from tenderlens import store
from tenderlens.moments import Moment
from tenderlens.procurement import Change, Procurement, changes
from tenderlens.results import FacetValue
from tenderlens.store.taxonomy import Curation
from tenderlens.tender import Category, Tender


class VersionSummary(Struct):
    id: str
    title: str
    published: Moment | None
    """When this version came out, as far as the source tells."""
    notice_type: str
    changes: list[Change]


class Background:
    """Fetched for many procurements at once, so that an export does not ask the store about each."""

    def __init__(
        self, database: store.Database, procurements: list[Procurement], languages: Sequence[str] = ()
    ) -> None:
        tenders = (notice.tender for procurement in procurements for notice in procurement.notices)
        self._labels = store.Labels(database).of(
            (one.code for tender in tenders for one in tender.categories), languages
        )
        self._earlier = store.earlier_states(database, procurements)
        self.curation = store.Taxonomy(database).read(Curation)
        self._languages = languages
        self._versions: dict[int, list[VersionSummary]] = {}

    def versions(self, procurement: Procurement) -> list[VersionSummary]:
        if procurement.number not in self._versions:
            states = procurement.states(self._earlier)
            self._versions[procurement.number] = list(map(_summary, [None, *states], states))
        return self._versions[procurement.number]

    def categories(self, tender: Tender) -> tuple[Category, ...]:
        """A code list's label serves where the notice has none, or is not in the reader's language."""
        foreign = bool(self._languages) and self._languages[0] != tender.language
        found = []
        for category in tender.categories:
            schemes = self._labels.get(category.code, {})
            listed = schemes.get(category.scheme) if category.scheme else _only(schemes)
            wanted = listed and (foreign or not category.label)
            found.append(structs.replace(category, label=listed) if wanted else category)
        return tuple(found)


def label_facet(database: store.Database, values: list[FacetValue], languages: Sequence[str]) -> None:
    """Name the categories that no notice names."""
    bare = [value for value in values if value.label == value.value]
    labels = store.Labels(database).of((value.value for value in bare), languages) if bare else {}
    for value in bare:
        value.label = _only(labels.get(value.value, {})) or value.label


def _only(by_scheme: dict[str, str]) -> str:
    """CPV and UNSPSC share many codes, and a wrong label is worse than none."""
    return next(iter(by_scheme.values())) if len(by_scheme) == 1 else ""


def _summary(before: Tender | None, state: Tender) -> VersionSummary:
    amended = state.amended if before and before.id == state.id else None
    changed = changes(before, state) if before else []
    return VersionSummary(state.id, state.title, amended or state.published, state.notice_type, changed)
