"""Load time, memory, disk, latency and recall at one size on one engine. Linux only.

python benchmarks/scale.py SET_FOLDER 100000                              # Tantivy and SQLite
scripts/services python benchmarks/scale.py SET_FOLDER 100000 --cluster   # OpenSearch and PostgreSQL

Latency is that of one client over HTTP, with requests that the server has not seen before.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import corpus

from tenderlens.settings import Settings

sys.path.append(str(Path(__file__).parents[1]))
from tests.harness import COMMAND, environment, serving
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
    started = time.perf_counter()
    process = subprocess.Popen([COMMAND, "load", folder], env=environment(settings), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The load failed.")
    show("Load", f"{time.perf_counter() - started:,.1f} s")
    show("Peak memory, loading", megabytes(usage.ru_maxrss * 1024))


def disk(settings, servers):
    show("Disk, home", megabytes(sum(path.stat().st_size for path in settings.home.rglob("*") if path.is_file())))
    if settings.search_url:
        servers.cluster("POST", f"/{settings.namespace}/_flush")
        stats = servers.cluster("GET", f"/{settings.namespace}/_stats/store")["_all"]["primaries"]
        show("Disk, cluster", megabytes(stats["store"]["size_in_bytes"]))
        tables = f"pg_class WHERE relkind = 'r' AND relnamespace = '{settings.namespace}'::regnamespace"
        show("Disk, PostgreSQL", megabytes(int(servers.sql(f"SELECT sum(pg_total_relation_size(oid)) FROM {tables}"))))


def paths(source, size, count):
    """Searches for two or three words of a title, and tenders like a stored one."""
    pick = random.Random(1)
    titles = [re.findall(r"[^\W\d_]{4,}", tender["title"].lower()) for tender in corpus.read(source, "tenders")]
    titles = pick.choices([words for words in titles if len(words) > 1], k=4 * count)
    queries = dict.fromkeys(" ".join(pick.sample(words, min(len(words), pick.choice((2, 3))))) for words in titles)
    return {
        "Search": [f"/api/v1/search?{urlencode({'q': q})}" for q in queries][:count],
        "Similar": [f"/api/v1/tenders/R{number}/similar" for number in pick.sample(range(size), min(count, size))],
    }


def latency(settings, requests):
    with serving(settings, "--workers", 1) as client:
        with closing(HTTPConnection(client.base_url.host, client.base_url.port)) as connection:
            for name, some in requests.items():
                times = []
                for path in some:
                    started = time.perf_counter()
                    connection.request("GET", path)
                    body = (response := connection.getresponse()).read()
                    times.append((time.perf_counter() - started) * 1000)
                    if response.status != 200:
                        raise SystemExit(f"{path}: {json.loads(body)['detail']}")
                times = times[len(times) // 3 :]  # the first third warms up
                p99 = statistics.quantiles(times, n=100)[-1]
                show(f"{name}, median / 99th percentile", f"{statistics.median(times):.2f} / {p99:.2f} ms")
        show("Peak memory, serving", megabytes(peak_memory(client.process.pid)))


def main(source, size, cluster, requests):
    servers = Servers(os.environ["TEST_SEARCH_URL"], os.environ["TEST_DATABASE_URL"]) if cluster else Servers()
    with TemporaryDirectory() as scratch:
        settings = Settings(home=Path(scratch, "home"), **servers.settings())
        corpus.write(source, size, Path(scratch, "corpus"))
        show(f"{size:,} tenders from {source.name}", "cluster" if cluster else "embedded")
        try:
            load(settings, Path(scratch, "corpus"))
            latency(settings, paths(source, size, requests * 3 // 2))
            disk(settings, servers)
            if cluster and (pid := os.environ.get("SERVICES_SEARCH_PID")):
                show("Peak memory, OpenSearch", megabytes(peak_memory(pid)))
            subprocess.run(
                [sys.executable, Path(__file__).with_name("recall.py")], env=environment(settings), check=True
            )
        finally:
            servers.remove_all()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("size", type=int)
    parser.add_argument("--cluster", action="store_true", help="use TEST_SEARCH_URL and TEST_DATABASE_URL")
    parser.add_argument("--requests", type=int, default=1_000, help="timed requests of each kind")
    main(**vars(parser.parse_args()))
