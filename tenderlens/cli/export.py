"""`export`: every stored tender, streamed."""

import sys
from pathlib import Path

import click
import msgspec

from tenderlens.cli.options import home_option, opened
from tenderlens.cli.output import write_csv


@click.command()
@click.option("--format", "format_", type=click.Choice(["json", "csv"]), default="json", help="What to write.")
@home_option
def export(format_: str, home: Path | None) -> None:
    """Print every stored tender as the API shows it."""
    from tenderlens.service import TenderView

    with opened(home) as lens:
        if format_ == "csv":
            write_csv(map(msgspec.to_builtins, lens.export()), TenderView.__struct_fields__)
            return
        out = sys.stdout.buffer
        out.write(b"[")
        for place, tender in enumerate(lens.export()):
            out.write((b",\n" if place else b"\n") + msgspec.json.encode(tender))
        out.write(b"\n]\n")
