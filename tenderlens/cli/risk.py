"""`risk`: train models, score tenders and review them."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import say, show
from tenderlens.risk.requests import FINDINGS, QueueRequest, TrainRequest, VerdictsRequest
from tenderlens.risk.results import NOTICE, ModelCard

_VERDICT = ["tender_id", "title", "verdict", "note", "reviewer", "given", "score"]


@click.group(help=f"Tell which tenders need a close look. {NOTICE}")
def risk() -> None:
    pass


@risk.command()
@request_options(TrainRequest)
@format_option
@home_option
def train(format_: str, home: Path | None, **parameters: Any) -> None:
    """Train a model, test it on the latest tenders, and put it in production."""
    with opened(home) as lens:
        card = lens.risk.models.train(**parameters)
    _show_card(card, format_)


@risk.command()
@click.option("--from", "first", required=True, type=click.DateTime(["%Y-%m-%d"]), help="The first day of publication.")
@click.option("--to", "last", required=True, type=click.DateTime(["%Y-%m-%d"]), help="The last, itself included.")
@format_option
@home_option
def score(first: datetime, last: datetime, format_: str, home: Path | None) -> None:
    """Score the tenders published in a period."""
    with opened(home) as lens:
        scores, warnings = list(lens.risk.scores(first.date(), last.date())), lens.risk.models.card().warnings
    show(scores, format_, ["id", "score", "factors"])
    say(*warnings, NOTICE)


@risk.command("show")
@click.argument("id")
@format_option
@home_option
def show_(id: str, format_: str, home: Path | None) -> None:
    """Show one tender's score, factors and red flags."""
    with opened(home) as lens:
        found = lens.risk.of(id)
    flags = [f"{flag.name}: {flag.state.replace('_', ' ')}" for flag in found.red_flags]
    row = {"id": found.id, "score": found.score, "factors": [one.text for one in found.factors], "red_flags": flags}
    show(found, format_, list(row), [row])
    say(*found.warnings, NOTICE)


@risk.command()
@request_options(QueueRequest)
@format_option
@home_option
def queue(format_: str, home: Path | None, **parameters: Any) -> None:
    """List a day's tenders in the order in which to review them."""
    with opened(home) as lens:
        found = lens.risk.queue(**parameters)
    rows = [
        structs.asdict(one) | {"red_flags": [flag.name for flag in one.red_flags if flag.state == "raised"]}
        for one in found.results
    ]
    show(found, format_, ["rank", "review", "id", "title", "score", "reasons", "red_flags", "verdict"], rows)
    say(f"{found.date}: review {found.to_review} of {found.total}.", found.next and f"For more: --cursor {found.next}")
    if cost := found.balance:
        say(f"In testing, balancing took recall from {cost.recall:.1%} to {cost.balanced_recall:.1%}.")
    say(*found.warnings, NOTICE)


@risk.command()
@click.argument("id")
@click.argument("verdict", type=click.Choice(FINDINGS))
@click.option("--note", help="What was found.")
@click.option("--reviewer", help="Who found it.")
@format_option
@home_option
def verdict(id: str, format_: str, home: Path | None, **fields: Any) -> None:
    """Record what a reviewer found."""
    with opened(home) as lens:
        given = lens.risk.give_verdict(id, **fields)
    show(given, format_, _VERDICT, [given])


@risk.command()
@request_options(VerdictsRequest)
@format_option
@home_option
def verdicts(format_: str, home: Path | None, **parameters: Any) -> None:
    """List reviewers' verdicts, the newest first."""
    with opened(home) as lens:
        show(lens.risk.verdicts(**parameters), format_, _VERDICT)


@risk.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--workers", type=click.IntRange(0, 256), default=0, help="Fits at a time; by default one a core.")
@format_option
@home_option
def experiment(file: Path, workers: int, format_: str, home: Path | None) -> None:
    """Run the experiment in a YAML file, or resume it."""
    with opened(home) as lens:
        result = lens.risk.models.experiment(file, workers)
    show(result, format_, ["model", "name", "recall", "parity", "beats_value", "winner"], result.trials)
    advice = [f"To use it: tenderlens risk promote {trial.model}" for trial in result.trials if trial.winner]
    say(result.conclusion, *advice, f"The report is {result.report}")


@risk.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--model", default="", help="By default the one in production.")
@home_option
def report(file: Path, model: str, home: Path | None) -> None:
    """Write a model's recall, equity, calibration and factors as one HTML file."""
    with opened(home) as lens:
        file.write_text(lens.risk.models.report(model), "utf-8")
    say(f"Wrote {file}.")


@risk.command()
@format_option
@home_option
def models(format_: str, home: Path | None) -> None:
    """List the models, the newest first."""
    with opened(home) as lens:
        cards = lens.risk.models.all()
    _show_cards(cards, cards, format_)


@risk.command()
@click.argument("model")
@format_option
@home_option
def promote(model: str, format_: str, home: Path | None) -> None:
    """Put a model in production."""
    with opened(home) as lens:
        _show_card(lens.risk.models.promote(model), format_)


@risk.command()
@format_option
@home_option
def rollback(format_: str, home: Path | None) -> None:
    """Put back the model that was in production before."""
    with opened(home) as lens:
        _show_card(lens.risk.models.roll_back(), format_)


def _show_card(card: ModelCard, format_: str) -> None:
    _show_cards(card, [card], format_)
    say(*dict.fromkeys([card.evaluation.conclusion if card.evaluation else "", *card.warnings]))


def _show_cards(result: object, cards: list[ModelCard], format_: str) -> None:
    columns = ["id", "name", "in_production", "outcome", "as_of", "tenders", "outcomes"]
    rows = [{name: getattr(card, name) for name in columns} for card in cards]
    for row, card in zip(rows, cards, strict=True):
        if tested := card.evaluation:
            at = tested.share - 1
            row |= {"reviewed": f"{tested.share}%", "recall": tested.recall[at], "by_value": tested.recall_by_value[at]}
    show(result, format_, [*columns, "reviewed", "recall", "by_value"], rows)
