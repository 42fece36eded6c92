"""`categories` and `miscoded`: which official code a tender should have."""

from pathlib import Path
from typing import Any

import click

from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import show
from tenderlens.requests import Listing
from tenderlens.taxonomy.requests import CategoriesRequest


@click.command()
@click.argument("id", required=False)
@click.option("--title", default="", help="A draft's title, in place of an ID.")
@click.option("--description", default="", help="The draft's description.")
@click.option("--buyer", default="", help="The draft's buyer.")
@request_options(CategoriesRequest)
@format_option
@home_option
def categories(
    id: str | None, title: str, description: str, buyer: str, format_: str, home: Path | None, **parameters: Any
) -> None:
    """Suggest official codes for a stored tender or a draft."""
    if bool(id) == bool(title or description):
        raise click.UsageError("Give either a tender's ID, or a draft's --title or --description.")
    with opened(home) as lens:
        page = lens.categories.suggest(id or {"title": title, "description": description, "buyer": buyer}, **parameters)
    show(page, format_, ["id", "title", "score", "reasons"])


@click.command()
@request_options(Listing)
@format_option
@home_option
def miscoded(format_: str, home: Path | None, **parameters: Any) -> None:
    """List tenders that are probably filed under the wrong category."""
    with opened(home) as lens:
        page = lens.categories.miscoded(**parameters)
    show(page, format_, ["id", "title", "category", "category_label", "suggested", "suggested_label", "score"])
