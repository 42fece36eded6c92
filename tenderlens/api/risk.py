"""Risk, for keys with the scope `review`: a score is no accusation and must not reach the public."""

from msgspec import structs

from tenderlens.api.operations import Call, Operations
from tenderlens.api.tenders import TenderBody
from tenderlens.results import Page
from tenderlens.risk.requests import QueueRequest, VerdictBody, VerdictsRequest
from tenderlens.risk.results import Chart, ModelCard, Queue, Risk, Verdict

operations = Operations("risk")


@operations.route("GET", "/tenders/{id}/risk", Risk, scope="review")
def risk(call: Call, id: str) -> Risk:
    """A tender's risk score with its factors, red flags and verdicts."""
    return call.lens.risk.of(id)


@operations.route("POST", "/drafts/risk", Risk, body=TenderBody, scope="review")
def risk_of_draft(call: Call) -> Risk:
    """The same for a tender that is not stored, as if published today unless it has a date."""
    return call.lens.risk.of(call.body)


@operations.route("GET", "/review-queue", Queue, parameters=QueueRequest, scope="review")
def review_queue(call: Call) -> Queue:
    """A day's tenders, the riskiest first."""
    return call.lens.risk.queue(**call.parameters)


@operations.route("POST", "/tenders/{id}/verdicts", Verdict, body=VerdictBody, scope="review", statuses=(201,))
def give_verdict(call: Call, id: str) -> Verdict:
    """Record what a reviewer found."""
    return call.lens.risk.give_verdict(id, **structs.asdict(call.body))


@operations.route("GET", "/verdicts", Page[Verdict], parameters=VerdictsRequest, scope="review")
def verdicts(call: Call) -> Page[Verdict]:
    """Reviewers' verdicts, the newest first."""
    return call.lens.risk.verdicts(**call.parameters)


@operations.route("GET", "/risk-model", ModelCard, scope="review")
def risk_model(call: Call) -> ModelCard:
    """The model in production, with its recall, equity and calibration."""
    return call.lens.risk.models.card()


@operations.route("GET", "/risk-model/charts", list[Chart], scope="review")
def risk_charts(call: Call) -> list[Chart]:
    """The same figures as SVG."""
    return call.lens.risk.models.charts()
