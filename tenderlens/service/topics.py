"""Reading, naming and retraining topics."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import structs

from tenderlens import store
from tenderlens.errors import InvalidInputError, UnavailableError
from tenderlens.indexer.engines import Keywords
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.facets import facets
from tenderlens.recommend.filters import Scope, scope_of
from tenderlens.recommend.paging import Tier, page_of
from tenderlens.requests import Listing, parse
from tenderlens.results import Hit, Page
from tenderlens.service.background import label_facet
from tenderlens.store.taxonomy import Curation, TopicMemory, TopicOptions
from tenderlens.taxonomy.requests import TopicsRequest, TrainRequest
from tenderlens.taxonomy.topics import Survey, TopicDetail, TopicList

if TYPE_CHECKING:
    from tenderlens.service.lens import Tenderlens

_LISTED_WORDS, _WORDS, _CATEGORIES = 10, 20, 8
_LONGEST_NAME = 200


class TopicService:
    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._store = lens, store.Taxonomy(lens.database)

    def all(self, **parameters: Any) -> TopicList:
        """The largest first, and the tree that they form. Empty until something has been loaded and learned."""
        limit, snapshot = parse(TopicsRequest, parameters).limit, self._lens.snapshot()
        if not snapshot.models:
            return TopicList(total=0, results=[], groups=[])
        return self._survey(Listing(), snapshot)[0].all(self._names(), _LISTED_WORDS, limit)

    def get(self, id: str, languages: Sequence[str] = ()) -> TopicDetail:
        snapshot = self._lens.snapshot()
        survey, scope = self._survey(Listing(), snapshot)
        topic = survey.topic(id, self._names(), _WORDS)
        categories = facets(["category"], Keywords(), survey.within(id), scope.now, snapshot)["category"][:_CATEGORIES]
        label_facet(self._lens.database, categories, languages)
        return TopicDetail(**structs.asdict(topic), categories=categories, tenders=self.tenders(id, languages).results)

    def tenders(self, id: str, languages: Sequence[str] = (), /, **parameters: Any) -> Page[Hit]:
        """A topic's tenders, the most typical first."""
        request, snapshot = parse(Listing, parameters), self._lens.snapshot()
        survey, scope = self._survey(request, snapshot)
        rows, strengths = survey.strengths(id)
        order = np.argsort(-strengths, kind="stable")
        facts, scores = snapshot.catalogue.facts.take(rows, 0), strengths[order].astype(np.float64).round(5)
        tier = Tier(facts, order, scores, lambda places: [["has this topic's words"] for _ in places], 0)
        return page_of([tier], request, scope, snapshot, languages).page

    def rename(self, id: str, name: str) -> None:
        """The name lasts through retraining. An empty one brings back the name made from the topic's words."""
        self._survey(Listing(), self._lens.snapshot())[0].place(id)
        name = " ".join(name.split())
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise InvalidInputError(f"A topic's name has at most {_LONGEST_NAME} characters, all printable.")
        with self._store.editing(Curation) as curation:
            curation.topic_names.pop(id, None)
            curation.topic_names |= {id: name} if name else {}

    def train(self, **parameters: Any) -> TopicList:
        """Retrain, and reindex. The options also hold for automatic retraining, until this is called with others."""
        options = TopicOptions(**structs.asdict(parse(TrainRequest, parameters)))
        with self._store.editing(TopicMemory) as memory:
            memory.options = options
        self._lens.reindex()
        return self.all()

    def report(self) -> str:
        """One HTML page, which needs no network or server, with a map of the topics and each one's words."""
        from tenderlens.taxonomy.report import report

        snapshot = self._lens.snapshot()
        listed = self._survey(Listing(), snapshot)[0].all(self._names(), 0)
        assert snapshot.models
        return report([self.get(topic.id) for topic in listed.results], listed.groups, snapshot.models.topics)

    def _survey(self, request: Listing, snapshot: Snapshot) -> tuple[Survey, Scope]:
        if not snapshot.models:
            raise UnavailableError("There are no topics yet. They are learned once tenders have been loaded.")
        scope = scope_of(request, snapshot, self._lens.now())
        whole = snapshot.kept(_unfiltered_survey)
        return whole if whole.clause == scope.clause else Survey(snapshot, scope.clause), scope

    def _names(self) -> dict[str, str]:
        return self._store.read(Curation).topic_names


def _unfiltered_survey(snapshot: Snapshot) -> Survey:
    """With no filter, the clause does not depend on the time."""
    return Survey(snapshot, scope_of(Listing(), snapshot, 0).clause)
