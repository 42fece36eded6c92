"""`load`: add or update tenders. `sources` and `rejected`: how that went."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tenderlens.cli.options import Command, format_option, home_option, opened
from tenderlens.cli.output import printable, show
from tenderlens.errors import SourceError

if TYPE_CHECKING:
    from tenderlens.store import LoadReport

_ALWAYS = ("added", "updated", "unchanged", "rejected")
_IF_ANY = ("repeated", "closed", "awards", "complaints", "missing", "labels")


def _columns(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} should be FIELD=COLUMN, such as title=Subject.")
    return {field.strip().lower(): column.strip() for field, _, column in (pair.partition("=") for pair in pairs)}


def _in_utc(_context: click.Context, _option: click.Parameter, when: datetime | None) -> datetime | None:
    return when and when.replace(tzinfo=UTC)


_READING: list[Callable[[Any], Any]] = [
    click.option(
        "--map", "columns", multiple=True, metavar="FIELD=COLUMN", callback=_columns, help="Where a field is."
    ),
    click.option("--source", default="", metavar="NAME", help="Keeps these ids apart from other sources'."),
    click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2031."),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, for amounts like 1.234."),
    click.option("--timezone", default="", metavar="ZONE", help="The zone of times that state none: Europe/Paris."),
    click.option("--currency", default="", metavar="CODE", help="The currency of amounts that state none."),
    click.option("--encoding", default="", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--codes", default="", metavar="SCHEME", help="Read a list of codes and labels, such as CPV."),
    click.option("--query", "queries", multiple=True, metavar="SQL", help="What to read from a database's URL."),
    click.option(
        "--since",
        type=click.DateTime(),
        metavar="DATE",
        callback=_in_utc,
        help="Where to begin in a publisher's archive.",
    ),
]


def reading_options(command: Command) -> Command:
    """The fields of `ReadOptions`, which `serve` takes too."""
    for option in reversed(_READING):
        command = option(command)
    return command


@click.command()
@click.argument("sources", nargs=-1, required=True)
@reading_options
@format_option
@home_option
def load(sources: tuple[str, ...], format_: str, home: Path | None, **options: Any) -> None:
    """Add or update tenders, and bring every index and model up to date.

    A source is a file, a folder, a URL, a database's URL, or one of the publishers canadabuys, sam-gov, find-a-tender,
    contracts-finder and austender.
    """
    with opened(home) as lens:
        report = lens.load(*sources, **options)
    _explain(report, _say)
    counts = _counts(report)
    show(report, format_, list(counts), [counts])
    if report.rejected and report.rejected == sum(counts.values()):
        raise SourceError(printable(f"No row could be read. The first: {report.rejections[0].cause}."))


@click.command("sources")
@format_option
@home_option
def sources_(format_: str, home: Path | None) -> None:
    """Show when each URL, publisher and database was last read, and why it failed if it did."""
    with opened(home) as lens:
        show(lens.refreshes.all(), format_, ["location", "attempted", "succeeded", "added", "updated", "error"])


@click.command()
@format_option
@home_option
def rejected(format_: str, home: Path | None) -> None:
    """List the rows that could not be read. JSON and CSV include their content."""
    with opened(home) as lens:
        show(lens.tenders.rejected(), format_, ["origin", "line", "cause"])


def tell(name: str, report: "LoadReport") -> None:
    """A load's outcome, in a server's log."""
    log = logging.getLogger("tenderlens.loads")
    _explain(report, log.warning)
    log.info("%s: %s.", name, ", ".join(f"{count:,} {what}" for what, count in _counts(report).items()))


def _counts(report: "LoadReport") -> dict[str, int]:
    return {name: count for name in (*_ALWAYS, *_IF_ANY) if (count := getattr(report, name)) or name in _ALWAYS}


def _explain(report: "LoadReport", say: Callable[[str], None]) -> None:
    for remark in report.remarks:
        say(f"{remark.origin}: {remark.text}")
    for row in report.rejections:
        say(f"{row.origin}, line {row.line}: {row.cause}" if row.line else f"{row.origin} was not read: {row.cause}")
    if report.rejected > len(report.rejections):
        say(f"`tenderlens rejected` lists all {report.rejected:,}.")
    if report.repeated:
        say(f"{report.repeated:,} rows share an id with another, and the latest stands. If they differ, see --map id=.")
    if report.missing:
        say(
            f"Awards or complaints name {report.missing:,} tenders that are not stored, and wait for them. "
            "If they should be, check --source and --map id=COLUMN."
        )


def _say(message: str) -> None:
    click.echo(printable(message), err=True)
