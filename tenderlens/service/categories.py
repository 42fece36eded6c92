"""Suggesting official categories, and finding the tenders that have the wrong one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import structs

from tenderlens import sources, store
from tenderlens.errors import UnavailableError
from tenderlens.indexer.catalogue import NUMBER, PROCUREMENT, traits
from tenderlens.recommend.categories import Chances, Poll, Suggestion, explained
from tenderlens.recommend.filters import scope_of
from tenderlens.recommend.miscoded import Miscoded, findings
from tenderlens.recommend.paging import Tier, page_of
from tenderlens.requests import Listing, parse
from tenderlens.results import Page
from tenderlens.taxonomy.requests import CategoriesRequest
from tenderlens.tender import Category

if TYPE_CHECKING:
    from tenderlens.service.lens import Tenderlens


class CategoryService:
    def __init__(self, lens: "Tenderlens") -> None:
        self._lens = lens

    def suggest(
        self, tender: str | Mapping[str, Any], languages: Sequence[str] = (), /, **parameters: Any
    ) -> Page[Suggestion]:
        """`tender` is a stored tender's id, or a draft. The list is empty where no loaded tender has a category."""
        request, snapshot = parse(CategoriesRequest, parameters), self._lens.snapshot()
        subject = self._lens.tenders.version(tender).tender if isinstance(tender, str) else sources.tender_from(tender)
        if not (models := snapshot.models):
            if snapshot.catalogue.count:
                raise UnavailableError("The category model is not ready. Try again once the load has been learned.")
            return Page(total=0, next=None, results=[])
        row = snapshot.catalogue.row_of_id(tender) if isinstance(tender, str) else None
        features = models.features([(subject, snapshot.analyzer.passages(subject))], snapshot.analyzer)
        probe = models.vectors(features, [None]).probe(0)
        own = None if row is None else snapshot.catalogue.facts[row]
        poll, procurement = Poll(probe, traits(subject), own, snapshot), 0
        if row is not None and row < snapshot.catalogue.sealed:  # unchanged since the models learned from it
            procurement = int(snapshot.catalogue.facts[row, PROCUREMENT])
        chances = Chances(poll, models.advisor.advise(subject, features, procurement) if models.advisor else {})
        likeliest = chances.likeliest(request.digits)
        labels = self.labels(shown := likeliest[: request.limit], languages, poll.stated)
        results = [explained(code, labels.get(code, ""), chances, poll) for code in shown]
        return Page(total=len(likeliest), next=None, results=results)

    def miscoded(self, languages: Sequence[str] = (), /, **parameters: Any) -> Page[Miscoded]:
        """The surest first. Filters choose which tenders are looked through."""
        request, snapshot = parse(Listing, parameters), self._lens.snapshot()
        scope = scope_of(request, snapshot, self._lens.now())
        found = findings(scope.clause, snapshot) if snapshot.models else []
        facts = snapshot.catalogue.facts.take(np.array([one.row for one in found], int), 0)
        scores = np.array([one.score for one in found])
        tier = Tier(
            facts, np.arange(len(found)), scores, lambda places: [found[at].suggestion.reasons for at in places], 0
        )
        paged = page_of([tier], request, scope, snapshot, languages)
        by_number = dict(zip(facts[:, NUMBER].tolist(), found, strict=True))
        suggested = [by_number[shown[NUMBER]].suggestion for shown in paged.facts]
        codes = [Category(one.id, one.scheme) for one in suggested]
        labels = self.labels(codes, languages, (Category(one.id, one.scheme, one.title) for one in suggested))
        results = [
            Miscoded(**structs.asdict(hit), suggested=code.code, suggested_label=labels.get(code, ""))
            for hit, code in zip(paged.page.results, codes, strict=True)
        ]
        return Page(total=paged.page.total, next=paged.page.next, results=results)

    def labels(
        self, codes: Sequence[Category], languages: Sequence[str], stated: Iterable[Category]
    ) -> dict[Category, str]:
        """From a loaded code list, or failing that from the notices that `stated` comes from."""
        listed = store.Labels(self._lens.database).of((one.code for one in codes), languages)
        labels = {Category(one.code, one.scheme): one.label for one in stated if one.label}
        return labels | {one: label for one in codes if (label := listed.get(one.code, {}).get(one.scheme))}
