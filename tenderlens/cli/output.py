"""Results on standard output, as a table for people or as data."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click
import msgspec

from tenderlens.results import Page
from tenderlens.spreadsheet import csv_lines

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def show(result: Any, format_: str, columns: Sequence[str], rows: Iterable[Any] | None = None) -> None:
    """JSON is the whole `result`. CSV and the table are its `rows`: by default a page's results, or a list's items."""
    if format_ == "json":
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
        return
    plain = msgspec.to_builtins(
        list(rows if rows is not None else result.results if isinstance(result, Page) else result)
    )
    if format_ == "csv":
        write_csv(plain, list(dict.fromkeys([*(name for row in plain for name in row), *columns])))
        return
    _table(plain, columns)
    if isinstance(result, Page):
        _remark_on(result)


def write_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    sys.stdout.buffer.writelines(line.encode() for line in csv_lines(rows, columns))


def printable(text: str) -> str:
    """A notice's control characters must not drive the terminal."""
    return _CONTROL.sub(" ", text)


def say(*remarks: str | None) -> None:
    """On standard error, a line for each that is not blank."""
    for remark in filter(None, remarks):
        click.echo(printable(remark), err=True)


def _table(rows: list[dict[str, Any]], columns: Sequence[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(_cell(row.get(name)))) for name in columns))
    Console(width=None if sys.stdout.isatty() else 240).print(table)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


def _remark_on(page: Page[Any]) -> None:
    for name, values in (page.facets or {}).items():
        click.echo(printable(f"{name}: {', '.join(f'{value.label} ({value.count})' for value in values)}"))
    corrected = f" Also searched for: {page.corrected}." if page.corrected else ""
    say(f"{len(page.results)} of {page.total}.{corrected}" + (f" For more: --cursor {page.next}" if page.next else ""))
