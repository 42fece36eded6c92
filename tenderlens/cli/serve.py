"""`serve`: the API and the portal."""

import os
from pathlib import Path
from typing import Any

import click
import platformdirs

from tenderlens.cli.load import reading_options, tell
from tenderlens.cli.options import home_option


@click.command()
@click.argument("sources", nargs=-1)
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on.  [default: 8000]")
@click.option("--workers", type=int, help="Serving processes.  [default: one a core, up to 8]")
@reading_options
@home_option
def serve(sources: tuple[str, ...], home: Path | None, **flags: Any) -> None:
    """Serve the API and the portal, loading SOURCES meanwhile and keeping them current.

    The sources are those of `load`. The source `example` is a fictional set.
    """
    from tenderlens.settings import Settings
    from tenderlens.sources import ReadOptions
    from tenderlens.web import server

    if sources == ("example",) and not home and not os.environ.get("TENDERLENS_HOME"):
        home = platformdirs.user_cache_path("tenderlens") / "example"  # so that fiction stays out of real data
    options = ReadOptions(**{name: flags.pop(name) for name in ReadOptions.__struct_fields__ if name in flags})
    settings = Settings.load(home=home, **flags)

    def load() -> None:
        from tenderlens.service.loading import keep_loaded

        keep_loaded(settings, sources, options, tell)

    server.serve(settings, lambda address: click.echo(f"Serving at {address}"), load)
