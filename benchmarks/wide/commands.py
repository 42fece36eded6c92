"""Every command, from its start to its exit."""

import json
import random
import shlex
from collections import Counter
from functools import partial
from pathlib import Path

import click

from benchmarks import corpus
from benchmarks.timing import timed_command
from benchmarks.wide.draw import Draw
from benchmarks.wide.rounds import in_turns
from tenderlens import moments
from tenderlens.saved_searches import Watch
from tenderlens.service import Tenderlens
from tenderlens.settings import Settings
from tenderlens.store import profiles, searches
from tenderlens.vendors import Interests
from tests.harness import COMMAND

QUICK = (
    "search {words}",
    "search {common} --facets buyer,category --sort=-published --limit 100 --format csv",
    "similar {id}",
    "categories {id}",
    "categories --description {long_text}",
    "miscoded",
    "feed {supplier} --status all",
    "suppliers {supplier_name}",
    "invite {id}",
    "topics show",
    "topics show --report {new_file}",
    "topics rename {topic} {words}",
    "sectors show",
    "sectors keywords",
    "sectors classify {phrase}",
    "sectors add {spare_sector} '{common} works'",
    "sectors remove {spare_sector} {common}",
    "sectors delete {spare_sector}",
    "sectors learn {labelled_file} --text text --labels labels",
    "risk show {id}",
    "risk score --from {day} --to {day}",
    "risk queue --date {day}",
    "risk verdict {id} no_concern",
    "risk verdicts",
    "risk report {new_file}",
    "risk models",
    "keys create --scope write",
    "keys list",
    "keys revoke -- {spare_key}",
    "sources",
    "rejected",
    "load {file_of_100}",
)
REBUILDS = (
    "load {sample}",
    "topics train",
    "evaluate",
    "risk train",
    "risk experiment {experiment}",
    "risk promote {trial}",
    "risk rollback",
    "backup {backup}",
    "restore {backup} --home {restored}",
)
"""In this order, in a home of their own."""
ELSEWHERE = ("serve", "export", "reindex", "alerts run")
"""Timed by the stage, by `busy`, and by `alerts` below."""


def start_up(stage):
    """`--help` beside Flask's."""

    def trial(program, _):
        return timed_command(stage.settings, "--help", program=Path(COMMAND).with_name(program))

    return in_turns({f"`{program} --help`": partial(trial, program) for program in ("flask", "tenderlens")}, 5, 10)


def quick(stage, runs):
    def trial(line, number):
        with Draw(stage, f"{line} {number}") as draw:
            return timed_command(stage.settings, *map(draw.filled, shlex.split(line)))

    return in_turns({f"`{line}`": partial(trial, line) for line in QUICK}, runs, 60)


def rebuilds(stage, size):
    settings, material = Settings(home=stage.scratch / "sample-home"), stage.material
    blanks = {name: stage.scratch / name for name in ("sample", "experiment", "backup", "restored")}
    material.save_sample(blanks["sample"], size)
    validation = {"as_of_date": material.days[len(material.days) * 2 // 3], "test_lag": 90, "aod_lag": 90}
    plan = {"algorithms": {"extra_trees": {"n_estimators": 50}}, "validation": validation | {"number_of_folds": 1}}
    blanks["experiment"].write_text(json.dumps(plan))

    def trial(line, _):
        if "{trial}" in line:
            with Tenderlens(settings) as lens:
                blanks["trial"] = next((card.id for card in lens.risk.models.all() if not card.in_production), "none")
        return timed_command(settings, *(word.format_map(blanks) for word in line.split()))

    return in_turns({f"`{line}`, sampled": partial(trial, line) for line in REBUILDS}, 1, 1)


def alerts(stage, count):
    """So many saved searches, over as many new and open tenders as the set's busiest day had."""
    lens, pick, tenders = stage.lens, random.Random(0), stage.material.usable
    with lens.database.writing() as connection:
        for number in range(count):
            if number % 10 == 0:
                profile, _ = profiles.create(connection, Interests(), lens.now())
            tender = pick.choice(tenders)
            parameters = {"q": corpus.query_for(tender, pick)}
            parameters |= {"buyer": [tender["buyer"]]} if number % 4 == 0 and tender.get("buyer") else {}
            searches.create(connection, profile.id, Watch(parameters=parameters), lens.now())
    lens.alerts.run()  # their first look, which saving one by the API would have taken
    [(_, busiest)] = Counter(stage.material.days).most_common(1)
    today = {"published": moments.at(lens.now()), "deadline": "", "status": ""}
    corpus.save(stage.scratch / "day", "tenders", (one | today for one in corpus.newcomers(tenders, busiest, "day")))
    timed_command(stage.settings, "load", stage.scratch / "day")
    name = f"`alerts run`: {count:,} saved searches over {busiest:,} new tenders"
    return in_turns({name: lambda _: timed_command(stage.settings, "alerts", "run")}, 1, 1)


def untimed_commands(group, path=""):
    untimed = []
    for name in group.list_commands(context := click.Context(group)):
        if isinstance(command := group.get_command(context, name), click.Group):
            untimed += untimed_commands(command, f"{path}{name} ")
        elif not any(f"{line} ".startswith(f"{path}{name} ") for line in QUICK + REBUILDS + ELSEWHERE):
            untimed.append(path + name)
    return untimed
