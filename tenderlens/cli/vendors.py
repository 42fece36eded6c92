"""`feed`, `suppliers` and `invite`: match vendors and tenders, both ways."""

from pathlib import Path
from typing import Any

import click

from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import show
from tenderlens.vendors import DirectoryRequest, FeedRequest, InviteRequest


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
