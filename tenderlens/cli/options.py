"""Options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
import msgspec

from tenderlens import requests

if TYPE_CHECKING:
    from tenderlens.service import Tenderlens

Command = TypeVar("Command", bound=Callable[..., Any])

home_option = click.option(
    "--home", type=click.Path(file_okay=False, path_type=Path), help="The folder for the store, indexes and models."
)
format_option = click.option(
    "--format", "format_", type=click.Choice(["table", "json", "csv"]), default="table", help="How to print the result."
)


def request_options(kind: type[requests.Request], *given_otherwise: str) -> Callable[[Command], Command]:
    """An option for each of a request's parameters. Their values are checked where the API's are."""

    def decorate(command: Command) -> Command:
        for name, field in reversed(requests.fields(kind).items()):
            if name not in given_otherwise:
                flag, multiple = f"--{name.replace('_', '-')}", requests.repeatable_fields(kind)[name]
                described = f"{requests.description(field)}{requests.choices(kind, name)}"
                if isinstance(requests.bare(field), msgspec.inspect.BoolType):
                    command = click.option(f"{flag}/--no-{flag[2:]}", default=None, help=described)(command)
                else:
                    command = click.option(flag, multiple=multiple, help=described)(command)
        return command

    return decorate


@contextmanager
def opened(home: Path | None) -> Iterator["Tenderlens"]:
    """The installation, with its progress shown on standard error."""
    from tenderlens.cli.bars import progress_bar
    from tenderlens.service import Tenderlens

    with progress_bar() as progress, Tenderlens(home, progress=progress) as lens:
        yield lens
