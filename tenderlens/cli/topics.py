"""`topics`: show, name and retrain the topics."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import structs

from tenderlens.cli.groups import ShowsByDefault
from tenderlens.cli.options import format_option, home_option, opened, request_options
from tenderlens.cli.output import printable, say, show
from tenderlens.taxonomy.requests import TopicsRequest, TrainRequest

if TYPE_CHECKING:
    from tenderlens.taxonomy.topics import TopicDetail, TopicList


@click.group(cls=ShowsByDefault)
def topics() -> None:
    """Show, name or retrain the topics. Alone or with an ID, this is `topics show`."""


@topics.command("show")
@click.argument("id", required=False)
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Write an HTML report to this file.")
@request_options(TopicsRequest)
@format_option
@home_option
def show_(id: str | None, report: Path | None, format_: str, home: Path | None, **parameters: Any) -> None:
    """List the topics by group, or show one."""
    with opened(home) as lens:
        if report:
            report.write_text(lens.topics.report(), "utf-8")
            say(f"Wrote {report}.")
        elif id:
            _show_one(lens.topics.get(id), format_)
        else:
            _show_all(lens.topics.all(**parameters), format_)


@topics.command()
@request_options(TrainRequest)
@format_option
@home_option
def train(format_: str, home: Path | None, **parameters: Any) -> None:
    """Retrain the topics. The options hold until this is run with others."""
    with opened(home) as lens:
        listed = lens.topics.train(**parameters)
    _show_all(listed, format_)
    if parameters["topics"] and listed.total < float(parameters["topics"]):
        say(f"The tenders differ too little for more than {listed.total} topics.")


@topics.command()
@click.argument("id")
@click.argument("name")
@home_option
def rename(id: str, name: str, home: Path | None) -> None:
    """Give a topic your own name, which it keeps through retraining. An empty name undoes that."""
    with opened(home) as lens:
        lens.topics.rename(id, name)
    say("Renamed.")


def _show_all(listed: "TopicList", format_: str) -> None:
    by_id = {topic.id: topic for topic in listed.results}
    rows = [
        {"group": one.group, "id": one.id, "name": one.name, "size": one.size, "words": [w.word for w in one.words]}
        for group in listed.groups
        for one in map(by_id.__getitem__, group.topics)
    ]
    show(listed, format_, ["group", "id", "name", "size", "words"], rows)


def _show_one(topic: "TopicDetail", format_: str) -> None:
    if format_ != "table":
        show(topic, format_, ["word", "probability"], topic.words)
        return
    click.echo(printable(f"Topic {topic.id}: {topic.name}. {topic.size:,} tenders, in the group {topic.group}."))
    parts: list[tuple[list[str], list[Any]]] = [
        (["word", "probability"], topic.words),
        (["category", "label", "count"], [structs.asdict(one) | {"category": one.value} for one in topic.categories]),
        (["period", "count", "share"], topic.trend),
        (["id", "title", "buyer", "score"], topic.tenders),
    ]
    for columns, rows in parts:
        if rows:
            click.echo()
            show(rows, format_, columns)
