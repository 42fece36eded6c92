"""`backup` and `restore`: all that cannot be rebuilt."""

from pathlib import Path

import click

from tenderlens.cli.options import home_option, opened
from tenderlens.cli.output import say


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@home_option
def backup(file: Path, home: Path | None) -> None:
    """Save the store and the settings file to FILE. A running server answers and takes writes throughout."""
    with opened(home) as lens:
        rows = lens.backups.save(file)
    say(f"Saved {rows['records']:,} tenders and all else in the store to {file}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@home_option
def restore(file: Path, home: Path | None) -> None:
    """Fill an empty store from a backup, and build its indexes. Either may be of SQLite or PostgreSQL."""
    with opened(home) as lens:
        restored = lens.backups.restore(file)
    say(f"Restored {restored.rows['records']:,} tenders and all else in the store.")
    if restored.settings:
        say(f"The backup's settings are in {restored.settings}.")
    with opened(home) as lens:  # anew, for those settings
        lens.indexer.update(lens.progress)
