"""`search` and `similar`: the API's answers with no server running."""

from pathlib import Path
from typing import Any

import click

from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import say, show
from tenderlens.requests import SearchRequest, SimilarRequest


@click.command()
@click.argument("query", nargs=-1)
@request_options(SearchRequest, "q")
@format_option
@home_option
def search(query: tuple[str, ...], format_: str, home: Path | None, **parameters: Any) -> None:
    """Search by words, phrases or a reference."""
    with opened(home) as lens:
        page = lens.search(" ".join(query), **parameters)
        if not page.total and not lens.tenders.count():
            say(f"No tenders are loaded in {lens.settings.home}. Try `tenderlens load example`, or another --home.")
    show(page, format_, ["id", "title", "buyer", "published", "status", "score"])


@click.command()
@click.argument("id")
@request_options(SimilarRequest)
@format_option
@home_option
def similar(id: str, format_: str, home: Path | None, **parameters: Any) -> None:
    """List the tenders most like a stored one."""
    with opened(home) as lens:
        page = lens.similar(id, **parameters)
    show(page, format_, ["id", "title", "buyer", "score", "reasons"])
