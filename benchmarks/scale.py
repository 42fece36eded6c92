"""Load time, the cost of 100 more tenders, memory, disk, latency and recall at one size on one engine. Linux only.

python benchmarks/scale.py SET_FOLDER 100000                              # Tantivy and SQLite
scripts/services python benchmarks/scale.py SET_FOLDER 100000 --cluster   # OpenSearch and PostgreSQL

Latency is that of one client over HTTP, with requests that the server has not seen before.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from tenderlens.settings import Settings

sys.path.append(str(Path(__file__).parents[1]))
from benchmarks import corpus
from benchmarks.timing import Client, Request, forget_own_installation, median, p99, timed_command
from tests.harness import environment, serving
from tests.servers import Servers


def show(name, figure):
    print(f"| {name} | {figure} |", flush=True)


def megabytes(count):
    return f"{count / 1e6:,.0f} MB"


def peak_memory(pid):
    """The sum of the resident peaks of a process and its children."""
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
    children = [
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    return peak + sum(map(peak_memory, children))


def load(settings, folder):
    taken = timed_command(settings, "load", folder)
    show("Load", f"{taken.milliseconds / 1_000:,.1f} s")
    show("Peak memory, loading", megabytes(taken.size))


def top_up(settings, tenders, scratch):
    """The whole command, three times over with other tenders."""
    timings = []
    for turn in range(3):
        corpus.save(folder := scratch / f"more-{turn}", "tenders", corpus.newcomers(tenders, 100, turn))
        timings.append(timed_command(settings, "load", folder))
    show("Load of 100 new tenders, median of 3", f"{median(timings) / 1_000:,.2f} s")


def disk(settings, servers):
    show("Disk, home", megabytes(sum(path.stat().st_size for path in settings.home.rglob("*") if path.is_file())))
    if settings.search_url:
        servers.cluster("POST", f"/{settings.namespace}/_flush")
        stats = servers.cluster("GET", f"/{settings.namespace}/_stats/store")["_all"]["primaries"]
        show("Disk, cluster", megabytes(stats["store"]["size_in_bytes"]))
        tables = f"pg_class WHERE relkind = 'r' AND relnamespace = '{settings.namespace}'::regnamespace"
        show("Disk, PostgreSQL", megabytes(int(servers.sql(f"SELECT sum(pg_total_relation_size(oid)) FROM {tables}"))))


def paths(tenders, size, count):
    """Searches for two or three words of a title, and tenders like a stored one."""
    pick = random.Random(1)
    wordy = pick.choices([tender for tender in tenders if corpus.words_of(tender)[1:]], k=4 * count)
    queries = dict.fromkeys(corpus.query_for(tender, pick) for tender in wordy)
    return {
        "Search": [f"/api/v1/search?{urlencode({'q': q})}" for q in queries][:count],
        "Similar": [f"/api/v1/tenders/R{number}/similar" for number in pick.sample(range(size), min(count, size))],
    }


def latency(settings, requests):
    with serving(settings, "--workers", 1) as server, closing(Client(server.base_url)) as client:
        for name, some in requests.items():
            timings = [client.timed(Request("GET", path)) for path in some]
            timings = timings[len(timings) // 3 :]  # the first third warms up
            show(f"{name}, median / 99th percentile", f"{median(timings):.2f} / {p99(timings):.2f} ms")
        show("Peak memory, serving", megabytes(peak_memory(server.process.pid)))


def main(source, size, cluster, requests):
    forget_own_installation()
    servers = Servers(os.environ["TEST_SEARCH_URL"], os.environ["TEST_DATABASE_URL"]) if cluster else Servers()
    with TemporaryDirectory() as scratch:
        settings = Settings(home=Path(scratch, "home"), **servers.settings())
        corpus.write(source, size, Path(scratch, "corpus"))
        show(f"{size:,} tenders from {source.name}", "cluster" if cluster else "embedded")
        try:
            load(settings, Path(scratch, "corpus"))
            tenders = corpus.read(source, "tenders")
            latency(settings, paths(tenders, size, requests * 3 // 2))
            disk(settings, servers)
            if cluster and (pid := os.environ.get("SERVICES_SEARCH_PID")):
                show("Peak memory, OpenSearch", megabytes(peak_memory(pid)))
            subprocess.run(
                [sys.executable, Path(__file__).with_name("recall.py")], env=environment(settings), check=True
            )
            top_up(settings, tenders, Path(scratch))
        finally:
            servers.remove_all()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("size", type=int)
    parser.add_argument("--cluster", action="store_true", help="use TEST_SEARCH_URL and TEST_DATABASE_URL")
    parser.add_argument("--requests", type=int, default=1_000, help="timed requests of each kind")
    main(**vars(parser.parse_args()))
