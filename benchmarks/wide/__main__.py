"""Time every route, page and command on sets of tenders, and print the figures as Markdown.

python -m benchmarks.wide SMALL_SET LARGE_SET --opensearch scripts/services --meilisearch meilisearch
python -m benchmarks.wide example --only routes pages

A set is a folder with tenders.csv(.gz), and perhaps awards and complaints. Each is loaded into a scratch home. Requests
go one at a time to a real server, each about another tender. Exits 1 if anything fails, or has no case to time it.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import FailedError, forget_own_installation
from benchmarks.wide import busy, cases, commands, peers
from benchmarks.wide.material import Material
from benchmarks.wide.report import Report
from benchmarks.wide.rounds import asking, in_turns
from benchmarks.wide.stage import Stage
from tenderlens.cli import tenderlens
from tenderlens.service import Tenderlens
from tenderlens.web.app import create_app

SECTIONS = ("routes", "pages", "peers", "busy", "writes", "commands", "alerts", "rebuilds")
MOST_WRITES = 10
"""Of each kind. More would change the set, and meet the limits on anonymous writes."""


def parsed(arguments):
    parser = argparse.ArgumentParser(
        "python -m benchmarks.wide", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sets", nargs="+", metavar="SET", help="a folder, or `example`; the smallest first")
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--match", default="", metavar="TEXT", help="only the routes, pages and writes whose rows hold this")
    add("--opensearch", metavar="WHERE", help="its URL, or scripts/services to start one")
    add("--meilisearch", metavar="WHERE", help="its URL, or its program")
    add("--requests", type=int, default=200, help="the most of each kind (200)")
    add("--seconds", type=float, default=0.4, help="after which a kind gets only one request a round (0.4)")
    add("--runs", type=int, default=1, help="of each quick command (1)")
    add("--searches", type=int, default=10_000, help="saved searches for `alerts` (10,000)")
    add("--sample", type=int, default=2_000, help="tenders for `rebuilds` (2,000); 0 for the whole set")
    add("--keep", type=Path, metavar="FOLDER", help="keep each loaded home here, so that the next run need not load")
    return parser.parse_args(arguments)


def untimed():
    with TemporaryDirectory() as home, Tenderlens(home) as lens:
        return cases.untimed_routes(create_app(lens)) + commands.untimed_commands(tenderlens)


def time_requests(stage, options, report, tables, writing=False):
    for title, listed in tables.items():
        trials = {
            str(case): asking(stage, stage.client, case.request, case, writing)
            for case in listed
            if options.match in str(case)
        }
        if trials:
            report.requests(title, (_writes if writing else _reads)(stage, trials, options))


def _reads(stage, trials, options):
    return in_turns(trials, options.requests + 1, options.seconds)


def _writes(stage, trials, options):
    """Kind by kind, so that none pays for the indexing that another has caused."""
    rows = {}
    for name, trial in trials.items():
        rows |= in_turns({name: trial}, min(options.requests, MOST_WRITES), options.seconds)
        stage.settle()
    return rows


def time_set(stage, options, report):
    material, chosen = stage.material, options.only
    name, size = material.folder.resolve().name, len(material.tenders)
    made_up = " and ".join(f"{len(rows):,} {kind}" for kind, rows in material.made_up.items() if rows)
    report.begin(name, size, f"With {made_up} made up.")
    loading = stage.load(options.keep and options.keep / name)
    stage.furnish()
    with stage.served() as start:
        report.commands("Setting up", loading | {"serve, until ready": [start]})
        if "routes" in chosen:
            time_requests(stage, options, report, cases.ROUTES)
        if "pages" in chosen:
            time_requests(stage, options, report, cases.PAGES)
        if "peers" in chosen and (options.opensearch or options.meilisearch):
            report.beside(*peers.beside(stage, options))
        if "busy" in chosen:
            report.searches_during(busy.searches_during(stage))
        if "writes" in chosen:
            time_requests(stage, options, report, cases.WRITES, writing=True)
        stage.settle()
    if "commands" in chosen:
        report.commands("Starting", commands.start_up(stage))
        report.commands("Commands", commands.quick(stage, options.runs))
    if "alerts" in chosen:
        report.commands("Alerts", commands.alerts(stage, options.searches))
    if "rebuilds" in chosen:
        sample = min(options.sample or size, size)
        report.commands(f"Rebuilds, on {sample:,} of the tenders", commands.rebuilds(stage, sample))


def main(arguments=None):
    options, report = parsed(arguments), Report()
    forget_own_installation()
    report.failures += [f"`{name}` has no case in benchmarks/wide." for name in untimed()]
    for name in options.sets:
        with TemporaryDirectory() as scratch, Stage(Material(name), Path(scratch)) as stage:
            try:
                time_set(stage, options, report)
            except FailedError as failure:
                report.failures.append(f"{name} was given up: {failure}")
    report.end()
    return bool(report.failures)


if __name__ == "__main__":
    sys.exit(main())
