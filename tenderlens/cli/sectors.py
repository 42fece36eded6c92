"""`sectors`: keyword lists that people can read and edit."""

from pathlib import Path
from typing import Any

import click

from tenderlens.cli.groups import ShowsByDefault
from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import say, show
from tenderlens.taxonomy.requests import ClassifyRequest, KeywordsRequest, LearnRequest


@click.group(cls=ShowsByDefault)
def sectors() -> None:
    """Learn, edit and apply sectors' keyword lists. Alone, this is `sectors show`."""


@sectors.command("show")
@format_option
@home_option
def show_(format_: str, home: Path | None) -> None:
    """List the sectors, with how many tenders each holds."""
    with opened(home) as lens:
        page = lens.sectors.all()
    show(page, format_, ["name", "size", "keywords"])


@sectors.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--text", default="", metavar="COLUMN", help="Where the text is.")
@click.option("--labels", default="", metavar="COLUMN", help="Where the labels are, if they share one column.")
@click.option("--separator", default="", help="What stands between labels, if it is not a usual mark.")
@click.option("--encoding", default="", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")
@click.option("--from-categories", is_flag=True, help="Learn from the loaded tenders' categories, not from a file.")
@click.option("--digits", help="How deep those categories are; by default the broadest.")
@request_options(LearnRequest)
@format_option
@home_option
def learn(
    file: Path | None, from_categories: bool, digits: str | None, format_: str, home: Path | None, **parameters: Any
) -> None:
    """Learn keyword lists from labelled text, in place of those learned before. Additions and removals stay."""
    reading = {name: parameters.pop(name) for name in ("text", "labels", "separator", "encoding")}
    if bool(file) == from_categories or (digits if file else any(reading.values())):
        raise click.UsageError(
            "Give either a FILE of labelled text and its options, or --from-categories and --digits."
        )
    with opened(home) as lens:
        if file:
            report = lens.sectors.learn_file(file, **reading, **parameters)
        else:
            report = lens.sectors.learn_categories(digits, **parameters)
    say(*report.remarks, *(f"Merged the {one.kind} {one.written} into {one.into}." for one in report.merges))
    rows = [{"sector": name, "keywords": count} for name, count in report.sectors.items()]
    show(report, format_, ["sector", "keywords"], rows)


@sectors.command()
@click.argument("sector", default="")
@request_options(KeywordsRequest)
@format_option
@home_option
def keywords(sector: str, format_: str, home: Path | None, **parameters: Any) -> None:
    """List the keywords of one sector, or of all."""
    with opened(home) as lens:
        found = lens.sectors.keywords(sector, **parameters)
    show(found, format_, ["sector", "keyword", "count", "score", "origin"])


@sectors.command()
@click.argument("sector")
@click.argument("word")
@home_option
def add(sector: str, word: str, home: Path | None) -> None:
    """Add a word, "words in order" or "words + anywhere". Makes the sector if it is new."""
    with opened(home) as lens:
        lens.sectors.add(sector, word)
    say("Added.")


@sectors.command()
@click.argument("sector")
@click.argument("word")
@home_option
def remove(sector: str, word: str, home: Path | None) -> None:
    """Remove a keyword. Relearning does not bring it back."""
    with opened(home) as lens:
        lens.sectors.remove(sector, word)
    say("Removed.")


@sectors.command()
@click.argument("sector")
@home_option
def delete(sector: str, home: Path | None) -> None:
    """Delete a sector, with its additions and removals."""
    with opened(home) as lens:
        lens.sectors.delete(sector)
    say("Deleted.")


@sectors.command()
@click.argument("text", nargs=-1, required=True)
@request_options(ClassifyRequest)
@format_option
@home_option
def classify(text: tuple[str, ...], format_: str, home: Path | None, **parameters: Any) -> None:
    """Tell a text's sectors, with the keywords that matched."""
    with opened(home) as lens:
        found = lens.sectors.classify(" ".join(text), **parameters)
    show(found, format_, ["sector", "keywords"])
