"""Scores, red flags, the review queue and verdicts. This is `Tenderlens.risk`."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from msgspec import structs

from tenderlens import moments, sources
from tenderlens.analyzers import unescaped
from tenderlens.batches import batched
from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.procurement import Procurement, Stored
from tenderlens.recommend.paging import cursor_at, offset_of
from tenderlens.requests import parse
from tenderlens.results import Page
from tenderlens.risk import review
from tenderlens.risk.cases import Case, Cases, case_of, date_of
from tenderlens.risk.factors import Explanation
from tenderlens.risk.flags import Suppliers, red_flags
from tenderlens.risk.history import History
from tenderlens.risk.ledger import Ledger
from tenderlens.risk.model import RiskModel
from tenderlens.risk.requests import Attribute, QueueRequest, ScoresRequest, VerdictBody, VerdictsRequest
from tenderlens.risk.results import Balance, Evaluation, Queue, Queued, RedFlag, Risk, Score, Verdict
from tenderlens.risk.tally import NEVER
from tenderlens.service.risk_models import Models
from tenderlens.store.risk import Verdicts
from tenderlens.tender import Tender

if TYPE_CHECKING:
    from tenderlens.service import Tenderlens

_BATCH, _USUAL_SHARE = 2_000, 10


class RiskService:
    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._ledger, self._verdicts = lens, Ledger(lens.database), Verdicts(lens.database)
        self.models = Models(lens, self._ledger)
        self._suppliers = lru_cache(1)(Suppliers)
        self._history: tuple[RiskModel, Cases, History] | None = None

    def of(self, tender: str | Mapping[str, Any]) -> Risk:
        """`tender` is a stored tender's id, or a draft. Before a model is trained there are red flags but no score."""
        if isinstance(tender, str):
            version = self._lens.tenders.version(tender)
            shown, procurement = version.tender, version.procurement
            (case,) = self._ledger.of([procurement])
            (first,) = self._ledger.notices([case])
            verdicts = self._verdicts_on(case)
        else:
            shown = sources.tender_from(tender)
            first = structs.replace(shown, published=shown.published or self.models.now()[:10])
            procurement, verdicts = Procurement([Stored(0, first)]), []
            case = case_of(procurement, first)
        risk = Risk(
            id=shown.id,
            title=unescaped(shown.title),
            score=None,
            outcome=None,
            factors=[],
            red_flags=self._flags(procurement, first),
            verdicts=verdicts,
            model="",
            warnings=["There is no score until `tenderlens risk train` has been run."],
        )
        if self.models.trained():
            card, model = self.models.production()
            explained = self._explain(model, [case], [first])
            risk.score, risk.factors = explained.score(0), explained.factors(0)
            risk.buyer_record = explained.buyer_record(0)
            risk.outcome, risk.model, risk.warnings = card.outcome, card.id, list(card.warnings)
            if case.value and np.isnan(model.yardsticks.sizes(Cases([case]))[0]).all():
                known = ", ".join(filter(None, model.yardsticks.values)) or "none"
                risk.warnings.append(f"The value was left out: its currency is not one that the model knows ({known}).")
            if case.day < moments.day(card.as_of) - card.blind_gap:
                risk.warnings.append("The model may have learned from this tender, so its score is no forecast.")
        return risk

    def scores(self, first: date | str, last: date | str) -> Iterator[Score]:
        """Of every tender published on these days or between them. All versions of a procurement share its score."""
        request, (_, model) = parse(ScoresRequest, {"first": str(first), "last": str(last)}), self.models.production()
        days = range(moments.day(str(request.first)), moments.day(str(request.last)) + 1)
        if not days:
            raise InvalidInputError("The first date is after the last.")
        notices = ((case, ((case.id, case.day), *case.notices)) for case in self._ledger.cases().rows)
        wanted = [(case, ids) for case, dated in notices if (ids := [id for id, day in dated if day in days])]
        for number, batch in enumerate(batched(wanted, _BATCH)):
            self._lens.progress("Scoring", number * _BATCH, len(wanted))
            cases = [case for case, _ in batch]
            explained = self._explain(model, cases, self._ledger.notices(cases))
            for row, (_, ids) in enumerate(batch):
                factors = [one.text for one in explained.factors(row)]
                yield from (Score(id=id, score=explained.score(row), factors=factors) for id in ids)

    def queue(self, **parameters: Any) -> Queue:
        """The procurements first published on a day, in the order in which to review them."""
        request, (card, model) = parse(QueueRequest, parameters), self.models.production()
        everything, today, first = self._ledger.cases(), moments.day(self.models.now()), offset_of(request.cursor)
        days = np.unique(everything.days[everything.days < NEVER]).tolist()
        latest = max((one for one in days if one <= today), default=today)
        day = moments.day(str(request.date)) if request.date else latest
        cases = everything.take(np.flatnonzero(everything.days == day))
        share = request.share or (card.evaluation.share if card.evaluation else _USUAL_SHARE)
        to_review, last = min(int(review.quota(len(cases), share)), len(cases)), first + request.limit
        return Queue(
            total=len(cases),
            next=cursor_at(last) if last < len(cases) else None,
            results=list(self._queued(model, cases, request.balance, slice(first, last), to_review)),
            date=date_of(day),
            earlier=next((date_of(one) for one in reversed(days) if one < day), None),
            later=next((date_of(one) for one in days if one > day), None),
            share=share,
            to_review=to_review,
            balance=_balance(card.evaluation, request.balance, share) if card.evaluation else None,
            outcome=card.outcome,
            model=card.id,
            warnings=card.warnings,
        )

    def give_verdict(self, id: str, /, **fields: Any) -> Verdict:
        """`fields` are `verdict`, and perhaps `note` and `reviewer`."""
        if not fields.get("verdict"):
            raise InvalidInputError("Give a `verdict`: no_concern, needs_changes or escalated.")
        body, risk = parse(VerdictBody, fields), self.of(id)
        verdict = Verdict(
            tender_id=id,
            title=risk.title,
            given=self.models.now(),
            score=risk.score,
            model=risk.model,
            **structs.asdict(body),
        )
        self._verdicts.add(id, msgspec.json.encode(verdict))
        return verdict

    def verdicts(self, **parameters: Any) -> Page[Verdict]:
        """The newest first."""
        request = parse(VerdictsRequest, parameters)
        first, ids = offset_of(request.cursor), [request.tender.replace("\0", "\ufffd")] if request.tender else None
        total, records = self._verdicts.newest(ids, first, request.limit)
        more = cursor_at(first + request.limit) if first + request.limit < total else None
        return Page(total=total, next=more, results=[msgspec.json.decode(one, type=Verdict) for one in records])

    def _queued(
        self, model: RiskModel, cases: Cases, balance: Attribute | None, page: slice, to_review: int
    ) -> Iterator[Queued]:
        if not cases.rows:
            return
        notices = self._ledger.notices(cases.rows)
        explained = self._explain(model, cases.rows, notices)
        groups = review.groups_of(cases, balance, model.yardsticks) if balance else None
        places = review.places([case.id for case in cases.rows], cases.days, explained.scores, groups)
        for row in places.argsort()[page].tolist():
            case = cases.rows[row]
            try:
                procurement = self._lens.tenders.version(case.id).procurement
            except NotFoundError:  # deleted a moment ago
                continue
            latest = procurement.versions()[-1].tender
            yield Queued(
                id=case.id,
                title=unescaped(latest.title),
                score=explained.score(row),
                reasons=[factor.text for factor in explained.factors(row)],
                rank=int(places[row]) + 1,
                review=bool(places[row] < to_review),
                group=groups[row] if groups else "",
                red_flags=self._flags(procurement, notices[row]),
                verdict=next((verdict.verdict for verdict in self._verdicts_on(case)), None),
                **{name: getattr(latest, name) for name in ("buyer", "method", "value", "currency", "deadline")},
            )

    def _explain(self, model: RiskModel, rows: Sequence[Case], notices: Sequence[Tender]) -> Explanation:
        everything, kept = self._ledger.cases(), self._history
        if not kept or kept[0] is not model or kept[1] is not everything:
            kept = self._history = model, everything, model.history(everything)
        today = moments.day(self.models.now())
        cases = Cases(structs.replace(case, day=today) if case.day == NEVER else case for case in rows)
        return Explanation(model, kept[2], model.describe(kept[2], cases, notices))

    def _flags(self, procurement: Procurement, first: Tender) -> list[RedFlag]:
        suppliers = self._suppliers(self._ledger.cases())
        return red_flags(procurement, first.published, suppliers, self._lens.settings.submission_days)

    def _verdicts_on(self, case: Case) -> list[Verdict]:
        ids = [case.id, *dict(case.notices)]
        return [msgspec.json.decode(record, type=Verdict) for record in self._verdicts.newest(ids)[1]]


def _balance(evaluation: Evaluation, attribute: Attribute | None, share: int) -> Balance | None:
    equity = next((equity for equity in evaluation.equity if equity.attribute == attribute), None)
    if not equity:
        return None
    parities = (equity.parity, equity.balanced_parity) if share == evaluation.share else (None, None)
    return Balance(equity.attribute, share, evaluation.recall[share - 1], equity.balanced_recall[share - 1], *parities)
