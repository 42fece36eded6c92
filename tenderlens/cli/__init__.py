"""The `tenderlens` command. Each command's module parses, calls and prints, and imports the rest only when it runs."""

import logging
import os
import sys

import click

from tenderlens.batches import collect_rarely
from tenderlens.cli import (
    alerts,
    backup,
    categories,
    evaluate,
    export,
    keys,
    load,
    reindex,
    risk,
    search,
    sectors,
    serve,
    topics,
    vendors,
)
from tenderlens.errors import TenderlensError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="tenderlens")
def tenderlens() -> None:
    """Search and recommendations for public tenders. Try `tenderlens serve example`."""


for command in (
    *(serve.serve, load.load, load.sources_, load.rejected, export.export),
    *(search.search, search.similar),
    *(topics.topics, categories.categories, categories.miscoded, sectors.sectors),
    *(vendors.feed, vendors.suppliers, vendors.invite, alerts.alerts, evaluate.evaluate),
    *(risk.risk, keys.keys, reindex.reindex, backup.backup, backup.restore),
):
    tenderlens.add_command(command)


def main() -> None:
    collect_rarely()
    logging.basicConfig(format="%(message)s")
    try:
        tenderlens(prog_name="tenderlens")
    except TenderlensError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.strerror or error}" + (f": {os.fsdecode(error.filename)}" if error.filename else ""))
