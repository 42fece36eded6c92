"""`alerts`: send what saved searches have found."""

from pathlib import Path

import click

from tenderlens.cli.options import format_option, home_option, opened
from tenderlens.cli.output import printable, show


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
