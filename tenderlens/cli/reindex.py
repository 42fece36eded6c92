"""`reindex`: rebuild all that is derived."""

from pathlib import Path

import click

from tenderlens.cli.options import home_option, opened
from tenderlens.cli.output import say


@click.command()
@home_option
def reindex(home: Path | None) -> None:
    """Rebuild every index and model from the store. A running server answers throughout."""
    with opened(home) as lens:
        lens.reindex()
        count = lens.health().searchable
    say(f"Indexed {count:,} tenders.")
