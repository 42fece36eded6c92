"""The wide benchmark leaves nothing out. `test_docs` runs it."""

import click
import pytest

from benchmarks.timing import FailedError, Timing, median, p99
from benchmarks.wide.cases import untimed_routes
from benchmarks.wide.commands import untimed_commands
from benchmarks.wide.rounds import in_turns
from tenderlens.cli import tenderlens


@pytest.mark.embedded
def test_every_route_and_page_is_timed(site):
    app = site.client.application
    assert untimed_routes(app) == []
    app.add_url_rule("/topics", "new", print, methods=["DELETE"])
    assert untimed_routes(app) == ["DELETE /topics"]


def test_every_command_is_timed():
    assert untimed_commands(tenderlens) == []
    risk = click.Group("risk", [click.Command("train"), click.Command("new")])
    assert untimed_commands(click.Group(commands=[risk])) == ["risk new"]


def test_a_slow_trial_gets_one_turn_a_round_and_a_failure_stops_no_other():
    def failing(number):
        raise FailedError

    rows = in_turns({"failing": failing, "quick": Timing, "slow": lambda _: Timing(10**9)}, most=200, seconds=1_000)
    assert isinstance(rows["failing"], FailedError)
    assert (len(rows["quick"]), median(rows["quick"]), p99(rows["quick"])) == (200, 99.5, 198)
    assert len(rows["slow"]) == 5
