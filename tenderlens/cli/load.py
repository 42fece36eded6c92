"""`load`: add or update tenders."""

from pathlib import Path

import click

from tenderlens.cli.options import format_option, home_option, opened
from tenderlens.cli.output import printable, show


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("--source", default="", help="A name that keeps these ids apart from other sources'.")
@format_option
@home_option
def load(sources: tuple[str, ...], source: str, format_: str, home: Path | None) -> None:
    """Add or update tenders, and bring every index and model up to date."""
    with opened(home) as lens:
        report = lens.load(*sources, source=source)
    for row in report.rejections:
        click.echo(printable(f"{row.origin}, line {row.line}: {row.cause}"), err=True)
    show(report, format_, ["added", "updated", "unchanged", "rejected"], [report])
