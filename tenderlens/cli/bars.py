"""Progress on standard error: a bar on a terminal, and a line for each step elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from tenderlens.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield progress_lines()
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False)

    def report(step: str, done: int, total: int | None) -> None:
        if not bar.tasks or bar.tasks[0].description != step:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(step, total=total)
            bar.start()
        bar.update(bar.task_ids[0], completed=done)

    try:
        yield report
    finally:
        if bar.tasks:
            bar.stop()


def progress_lines() -> Progress:
    steps: set[str] = set()

    def report(step: str, done: int, total: int | None) -> None:
        if step not in steps:
            steps.add(step)
            click.echo(f"{step}…", err=True)

    return report
