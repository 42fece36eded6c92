"""`evaluate`: the past is loaded into a scratch installation, which is then asked about what came later."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct, structs

from tenderlens import store
from tenderlens.evaluation.baselines import Popularity, Tfidf
from tenderlens.evaluation.split import Split, cut_of, published_at, split
from tenderlens.evaluation.tasks import Score, System, tasks
from tenderlens.indexer.models.categories import kind_of
from tenderlens.moments import Moment
from tenderlens.requests import parse
from tenderlens.service.lens import Tenderlens
from tenderlens.tender import Category, Tender
from tenderlens.vendors import EvaluateRequest


class Evaluation(Struct):
    cut: Moment
    past: int
    later: int
    scores: list[Score]


def evaluate(lens: Tenderlens, /, **parameters: Any) -> Evaluation:
    """Changes nothing in `lens`. The models are trained anew, so that they have seen no answer."""
    request = parse(EvaluateRequest, parameters)
    lens.progress("Splitting in time", 0, None)
    published = [at for one in lens.tenders.procurements() if (at := published_at(one)) is not None]
    bounds = cut_of(published, request.cut)
    parts = split(lens.tenders.procurements(), lens.snapshot(), *bounds)
    with TemporaryDirectory(prefix="tenderlens-") as scratch:
        settings = structs.replace(lens.settings, home=Path(scratch), database_url="", search_url="")
        with Tenderlens(settings, progress=lens.progress) as trial:
            store.load(trial.database, parts.shown(), lens.progress)
            trial.indexer.update(lens.progress)
            systems: dict[str, System] = {
                "tenderlens": _Trial(trial, parts),
                "tfidf": Tfidf(parts),
                "popularity": Popularity(parts),
            }
            scores = []
            for task in tasks(parts):
                lens.progress(f"Testing {task.name}", 0, None)
                scores.append(task.score(systems, request.queries))
    return Evaluation(parts.cut, len(parts.past), len(parts.new), scores)


class _Trial:
    def __init__(self, lens: Tenderlens, parts: Split) -> None:
        self._lens = lens
        self._later = {"status": "all", "fold": False, "published_from": parts.cut}
        filed = [case.tender.categories[0] for case in parts.past if case.group]
        self._schemes = {category.code: category.scheme for category in filed}
        self._usual_scheme = next(iter(dict(Counter(category.scheme for category in filed).most_common(1))), "")
        codes = (case.group.partition(" ")[2] for case in parts.past)
        self._digits = max((len(code.rstrip("0")) for code in codes if code.isdecimal()), default=0)

    def similar(self, tender: str, limit: int) -> list[str]:
        return [hit.id for hit in self._lens.similar(tender, limit=limit, **self._later).results]

    def categories(self, tender: str, limit: int) -> list[str]:
        found = self._lens.categories.suggest(tender, limit=limit, digits=min(self._digits, 8) or None).results
        suggested = (Category(one.id, self._schemes.get(one.id, self._usual_scheme)) for one in found)
        return [kind[1] for category in suggested if (kind := kind_of(Tender(id="", categories=(category,))))]

    def suppliers(self, tender: str, limit: int) -> list[str]:
        return [supplier.id for supplier in self._lens.suppliers.invite(tender, limit=limit).results]

    def feed(self, supplier: str, limit: int) -> list[str]:
        return [hit.id for hit in self._lens.suppliers.feed(supplier, limit=limit, **self._later).results]
