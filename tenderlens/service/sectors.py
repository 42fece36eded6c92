"""Learning, editing and applying sector lists. Filters follow an edit at once, with no reindexing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from tenderlens import store
from tenderlens.analyzers import Analyzer
from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.indexer.engines import Keywords
from tenderlens.indexer.entry import key
from tenderlens.recommend.facets import sector_sizes
from tenderlens.recommend.filters import scope_of
from tenderlens.requests import Listing, parse
from tenderlens.results import Page
from tenderlens.sources.labelled import Labelled, read_labelled
from tenderlens.store.taxonomy import Curation, SectorList
from tenderlens.taxonomy import hierarchy
from tenderlens.taxonomy.requests import CategoriesRequest, ClassifyRequest, KeywordsRequest, LearnRequest
from tenderlens.taxonomy.sectors import (
    MOST_KEYWORDS,
    MOST_SECTORS,
    Merge,
    SectorKeyword,
    SectorMatch,
    identity,
    in_force,
    keyword_from,
    listed,
    sectors_of,
)
from tenderlens.tender import Tender

if TYPE_CHECKING:
    from tenderlens.service.lens import Tenderlens

_LONGEST_NAME = 200
_SAMPLE, _READ_CHARACTERS, _FEWEST_TENDERS = 20_000, 4_000, 5


class Sector(Struct):
    id: str
    """Its name, which is what the `sector` filter takes."""
    name: str
    size: int
    """How many procurements are in it."""
    keywords: list[str]


class LearnReport(Struct):
    entries: int
    sectors: dict[str, int]
    """How many keywords each has learned."""
    merges: list[Merge]
    remarks: list[str]


class SectorService:
    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._store = lens, store.Taxonomy(lens.database)

    def all(self) -> Page[Sector]:
        snapshot = self._lens.snapshot()
        sizes = sector_sizes(Keywords(), scope_of(Listing(), snapshot, self._lens.now()).clause, snapshot)
        found = [
            Sector(one.name, one.name, sizes.get(one.name, 0), [word.text for word in in_force(one, self._analyzer)])
            for one in self._store.read(Curation).sectors
        ]
        return Page(total=len(found), next=None, results=found)

    def keywords(self, sector: str = "", /, **parameters: Any) -> list[SectorKeyword]:
        """Of one sector, or of all."""
        removed, curation = parse(KeywordsRequest, parameters).removed, self._store.read(Curation)
        lists = [_find(curation, sector)] if sector else curation.sectors
        return [keyword for one in lists for keyword in listed(one, self._analyzer, removed)]

    def classify(self, text: str | Tender, /, **parameters: Any) -> list[SectorMatch]:
        matches, analyzer = parse(ClassifyRequest, parameters).matches, self._analyzer
        passages = analyzer.passages(Tender(id="", description=text) if isinstance(text, str) else text)
        return sectors_of(self._store.read(Curation), analyzer).classify(passages, matches)

    def add(self, sector: str, keyword: str) -> None:
        """Makes the sector if it is new."""
        analyzer = self._analyzer
        with self._store.editing(Curation) as curation:
            found = _find_or_make(curation, sector)
            new = keyword_from(keyword, found, analyzer)
            found.added, found.removed = (
                [one for one in edits if identity(one, analyzer) != identity(new, analyzer)]
                for edits in (found.added, found.removed)
            )
            found.added.append(new)
            if len(found.added) > MOST_KEYWORDS:
                raise InvalidInputError(f"At most {MOST_KEYWORDS} keywords can be added to a sector.")

    def remove(self, sector: str, keyword: str) -> None:
        """It stays out, whatever is learned later, until it is added again."""
        analyzer = self._analyzer
        with self._store.editing(Curation) as curation:
            found = _find(curation, sector)
            given = keyword_from(keyword, found, analyzer)
            gone = [
                one
                for one in (*in_force(found, analyzer), *found.removed)
                if key(one.text) == key(given.text) or identity(one, analyzer) == identity(given, analyzer)
            ]
            if not gone:
                raise NotFoundError(
                    f"{found.name} has no keyword {keyword!r}. `tenderlens sectors keywords` lists them."
                )
            found.added = [one for one in found.added if one not in gone]
            found.removed += [one for one in gone if one not in found.removed]

    def delete(self, sector: str) -> None:
        """With its additions and removals."""
        with self._store.editing(Curation) as curation:
            curation.sectors.remove(_find(curation, sector))

    def learn_file(
        self,
        path: Path | str,
        *,
        text: str = "",
        labels: str = "",
        separator: str = "",
        encoding: str = "",
        **parameters: Any,
    ) -> LearnReport:
        parse(LearnRequest, parameters)  # before a long file is read
        file = read_labelled(Path(path), text, labels, separator, encoding)
        report = self.learn(file.entries, **parameters)
        report.remarks += file.remarks
        return report

    def learn_categories(self, digits: int | str | None = None, **parameters: Any) -> LearnReport:
        """A sector for each of the loaded tenders' broadest categories, or for those of so many digits."""
        depth = parse(CategoriesRequest, {"digits": digits}).digits or 1
        with self._lens.tenders.changes() as changes:
            tenders = [one.versions()[-1].tender for batch in changes.batches(_SAMPLE) for one in batch]
        tenders = list({key(one.title) or one.id: one for one in tenders if one.categories}.values())  # no reissues
        coded = [
            (tender, {code for one in tender.categories if (code := hierarchy.at_depth(one.scheme, one.code, depth))})
            for tender in tenders
        ]
        uses = Counter(code for _, codes in coded for code in codes)
        common = [code for code, count in uses.most_common(MOST_SECTORS) if count >= _FEWEST_TENDERS]
        if not common:
            raise InvalidInputError(f"No category has {_FEWEST_TENDERS} tenders to learn from. Give a labelled file.")
        stated = [category for tender in tenders for category in tender.categories]
        labels = self._lens.categories.labels(common, (), stated)
        names = {code: (labels.get(code) or code.code)[:_LONGEST_NAME] for code in common}
        entries = [
            Labelled(
                f"{tender.title}\n{tender.description[:_READ_CHARACTERS]}",
                tuple(names[code] for code in codes if code in names),
                tender.language,
            )
            for tender, codes in coded
            if codes
        ]
        return self.learn(entries, **parameters)

    def learn(self, entries: Sequence[Labelled], /, **parameters: Any) -> LearnReport:
        """Replaces the learned lists. Additions and removals stay."""
        from tenderlens.taxonomy.learning import learn

        request = parse(LearnRequest, parameters)
        self._lens.progress("Learning keywords", 0, None)
        learned = learn(entries, request, self._analyzer)
        with self._store.editing(Curation) as curation:
            for old in () if request.keep else curation.sectors:
                old.learned = []
            curation.sectors = [one for one in curation.sectors if one.learned or one.added or one.removed]
            for new in learned.sectors:
                _find_or_make(curation, new.name).learned = new.learned
        return LearnReport(len(entries), {one.name: len(one.learned) for one in learned.sectors}, learned.merges, [])

    @property
    def _analyzer(self) -> Analyzer:
        return self._lens.snapshot().analyzer


def _named(sectors: Iterable[SectorList], name: str) -> SectorList | None:
    return next((one for one in sectors if key(one.name) == key(name)), None)


def _find(curation: Curation, name: str) -> SectorList:
    if not (found := _named(curation.sectors, name)):
        raise NotFoundError(f"There is no sector {name[:_LONGEST_NAME]!r}. `tenderlens sectors` lists them.")
    return found


def _find_or_make(curation: Curation, name: str) -> SectorList:
    if found := _named(curation.sectors, name):
        return found
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise InvalidInputError(
            f"{name[:40]!r} cannot name a sector: a name has 1 to {_LONGEST_NAME} printable characters."
        )
    if len(curation.sectors) >= MOST_SECTORS:
        raise InvalidInputError(f"There can be at most {MOST_SECTORS:,} sectors.")
    curation.sectors = sorted([*curation.sectors, made := SectorList(name)], key=lambda one: key(one.name))
    return made
