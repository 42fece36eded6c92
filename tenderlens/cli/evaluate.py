"""`evaluate`: what the rankings gain on one's own tenders."""

from pathlib import Path
from typing import Any

import click

from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import say, show
from tenderlens.vendors import EvaluateRequest


@click.command()
@request_options(EvaluateRequest)
@format_option
@home_option
def evaluate(format_: str, home: Path | None, **parameters: Any) -> None:
    """Back-test the rankings on the stored tenders, split in time, beside plain TF-IDF and popularity."""
    from tenderlens.service import evaluation

    with opened(home) as lens:
        result = evaluation.evaluate(lens, **parameters)
    columns = ["task", "measure", "queries", "tenderlens", "tfidf", "popularity", "gain", "margin"]
    show(result, format_, columns, result.scores)
    say(f"Learned from {result.past:,} tenders before {result.cut}, and tested on {result.later:,}.")
    if untested := [score.task for score in result.scores if score.tenderlens is None]:
        say(f"Too few later tenders have categories or awards to test: {', '.join(untested)}.")
