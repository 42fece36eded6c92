"""`serve`: the API and the portal."""

import os
from pathlib import Path

import click
import platformdirs

from tenderlens.cli.options import home_option


@click.command()
@click.argument("sources", nargs=-1)
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on.  [default: 8000]")
@click.option("--workers", type=int, help="Serving processes.  [default: one a core, up to 8]")
@home_option
def serve(sources: tuple[str, ...], home: Path | None, **flags: str | int | None) -> None:
    """Serve the API and the portal, loading SOURCES meanwhile. The source `example` is a fictional set."""
    from tenderlens.settings import Settings
    from tenderlens.web import server

    if sources == ("example",) and not home and not os.environ.get("TENDERLENS_HOME"):
        home = platformdirs.user_cache_path("tenderlens") / "example"  # so that fiction stays out of real data
    settings = Settings.load(home=home, **flags)

    def load() -> None:
        from tenderlens import sources as readers
        from tenderlens import store

        database = store.Database(settings)
        for source in sources:
            report = store.load(database, readers.read(source, readers.ReadOptions()))
            click.echo(
                f"{source}: {report.added:,} added, {report.updated:,} updated, {report.rejected:,} rejected.", err=True
            )

    server.serve(settings, lambda address: click.echo(f"Serving at {address}"), load)
