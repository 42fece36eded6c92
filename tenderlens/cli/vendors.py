"""`feed`, `suppliers`, `invite`, `alerts` and `evaluate`."""

from pathlib import Path
from typing import Any

import click

from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import printable, show
from tenderlens.vendors import DirectoryRequest, EvaluateRequest, FeedRequest, InviteRequest


@click.command()
@click.argument("supplier")
@request_options(FeedRequest)
@format_option
@home_option
def feed(supplier: str, format_: str, home: Path | None, **parameters: Any) -> None:
    """List open tenders for a supplier, given its id or name."""
    with opened(home) as lens:
        page = lens.suppliers.feed(supplier, **parameters)
    show(page, format_, ["id", "title", "buyer", "deadline", "score", "reasons"])


@click.command()
@click.argument("name", nargs=-1)
@request_options(DirectoryRequest, "q")
@format_option
@home_option
def suppliers(name: tuple[str, ...], format_: str, home: Path | None, **parameters: Any) -> None:
    """Look suppliers up by name."""
    with opened(home) as lens:
        page = lens.suppliers.find(" ".join(name), **parameters)
    show(page, format_, ["id", "title", "wins"])


@click.command()
@click.argument("id")
@request_options(InviteRequest)
@format_option
@home_option
def invite(id: str, format_: str, home: Path | None, **parameters: Any) -> None:
    """List suppliers to invite to a stored tender."""
    with opened(home) as lens:
        page = lens.suppliers.invite(id, **parameters)
    show(page, format_, ["id", "title", "score", "reasons"])


@click.command()
@request_options(EvaluateRequest)
@format_option
@home_option
def evaluate(format_: str, home: Path | None, **parameters: Any) -> None:
    """Back-test the rankings on the stored tenders, split in time, beside plain TF-IDF and popularity."""
    from tenderlens.service import evaluation

    with opened(home) as lens:
        result = evaluation.evaluate(lens, **parameters)
    columns = ["task", "measure", "queries", "tenderlens", "tfidf", "popularity", "gain", "margin"]
    show(result, format_, columns, result.scores)
    click.echo(f"Learned from {result.past:,} tenders before {result.cut}, and tested on {result.later:,}.", err=True)
    if untested := [score.task for score in result.scores if score.tenderlens is None]:
        click.echo(f"Too few later tenders have categories or awards to test: {', '.join(untested)}.", err=True)


@click.group()
def alerts() -> None:
    """Saved searches."""


@alerts.command()
@format_option
@home_option
def run(format_: str, home: Path | None) -> None:
    """Send what is new for each saved search, and whatever earlier runs could not deliver."""
    with opened(home) as lens:
        report = lens.alerts.run()
    show(report, format_, ["searches", "alerts", "mailed", "waiting"], [report])
    if report.problems:
        more = f" (and {len(report.problems) - 1} more problems)" if report.problems[1:] else ""
        raise click.ClickException(f"{printable(report.problems[0])}{more}\nNothing is lost: a later run tries again.")
