"""`keys`: who may write, review and administer."""

from pathlib import Path

import click

from tenderlens.cli.options import format_option, home_option, opened
from tenderlens.cli.output import say, show
from tenderlens.scopes import SCOPES


@click.group()
def keys() -> None:
    """Create, list and revoke API keys."""


@keys.command()
@click.option("--scope", type=click.Choice(list(SCOPES)), required=True, help="What the key may do.")
@click.option("--name", default="", help="Who or what it is for.")
@home_option
def create(scope: str, name: str, home: Path | None) -> None:
    """Print a new key. It is not stored and cannot be shown again."""
    with opened(home) as lens:
        click.echo(lens.create_key(scope, name))


@keys.command("list")
@format_option
@home_option
def list_(format_: str, home: Path | None) -> None:
    """List the keys, without their secrets."""
    with opened(home) as lens:
        show(lens.keys.all(), format_, ["id", "scope", "name", "created"])


@keys.command()
@click.argument("id")
@home_option
def revoke(id: str, home: Path | None) -> None:
    """Revoke a key at once, by its id or the key itself."""
    with opened(home) as lens:
        lens.keys.revoke(id)
    say("Revoked.")
