"""Time feeds and supplier lists beside similar tenders, and saved searches over a day's new tenders.

python benchmarks/vendors.py SET_FOLDER [--home FOLDER] [--searches 10000]

Requests go one at a time to a real server with one worker. The set is also given a made-up supplier with 5,000 wins.
Exits 1 if a feed or a supplier list costs more than three similar-tenders requests.
"""

import argparse
import http.client
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from urllib.parse import quote

from msgspec import structs

from tenderlens import moments, store
from tenderlens.saved_searches import Watch
from tenderlens.service import Tenderlens
from tenderlens.store import profiles, searches
from tenderlens.tender import Award
from tenderlens.vendors import Interests

REQUESTS, GIANT_WINS, ALLOWED = 600, 5_000, 3


@contextmanager
def serving(home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("tenderlens"), "serve", "--workers", "1", "--port", str(port)]
    with subprocess.Popen(
        command, env=os.environ | {"TENDERLENS_HOME": str(home)}, stdout=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                time.sleep(0.5)
                with suppress(OSError):
                    (connection := http.client.HTTPConnection("127.0.0.1", port)).connect()
                    break
            yield connection
        finally:
            server.terminate()


def timed(connection, path):
    started = time.perf_counter()
    connection.request("GET", f"/api/v1{path}")
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, body
    return 1_000 * (time.perf_counter() - started)


def time_requests(home, ids, suppliers):
    """Each supplier is asked about once, so nothing is cached for it, except in the rows that say otherwise."""
    tenders = [f"/tenders/{quote(id, '')}" for id in ids]
    feeds = [f"/suppliers/{quote(id, '')}/feed?status=all" for id in suppliers]
    giant = "/suppliers/GIANT/feed?status=all"
    kinds = {
        "similar tenders": [f"{tender}/similar" for tender in tenders],
        "suppliers to invite": [f"{tender}/suppliers" for tender in tenders],
        "feed, each supplier once": feeds,
        f"feed, {GIANT_WINS:,} wins, repeated": [giant] * len(tenders),
        "feed by propensity": [f"{feed}&ranker=propensity" for feed in feeds[::-1]],
    }
    times = {name: [] for name in kinds}
    with serving(home) as connection:
        timed(connection, f"{tenders[0]}/similar")
        print(f"First feed after a change to the index: {timed(connection, feeds[0]):.0f} ms")
        print(f"First feed for {GIANT_WINS:,} wins: {timed(connection, giant):.1f} ms")
        timed(connection, f"{tenders[0]}/suppliers")
        for first in range(0, len(tenders), 50):  # in turns, so that a busy moment costs all alike
            for name, paths in kinds.items():
                times[name] += [timed(connection, path) for path in paths[first : first + 50]]
    ratios = {name: median(taken) / median(times["similar tenders"]) for name, taken in times.items()}
    for name, taken in times.items():
        print(f"{name:32} median {median(taken):5.2f} ms   mean {fmean(taken):5.2f} ms   x{ratios[name]:.2f}")
    return max(ratios.values())


def time_alerts(lens, tenders, count):
    """The busiest day's tenders arrive again, as new and open ones."""
    pick = random.Random(0)
    day, _ = Counter(tender.published[:10] for tender in tenders if tender.published).most_common(1)[0]
    with lens.database.writing() as connection:
        for number in range(count):
            if number % 10 == 0:
                profile, _ = profiles.create(connection, Interests(), lens.now())
            tender = pick.choice(tenders)
            words = [word for word in tender.title.split() if word.isalpha() and len(word) > 3] or ["services"]
            parameters = {"q": " ".join(pick.sample(words, min(len(words), pick.randint(1, 3))))}
            parameters |= {"buyer": [tender.buyer]} if number % 4 == 0 and tender.buyer else {}
            searches.create(connection, profile.id, Watch(parameters=parameters), lens.now())
    lens.alerts.run()
    today = {"published": moments.at(lens.now()), "deadline": None, "status": None, "reference": "", "procurement": ""}
    new = [structs.replace(one, id=f"new-{one.id}", **today) for one in tenders if (one.published or "")[:10] == day]
    store.load(lens.database, new)
    lens.indexer.catch_up()
    started = time.perf_counter()
    report = lens.alerts.run()
    taken = time.perf_counter() - started
    print(f"{report.searches:,} saved searches over {len(new):,} new tenders: {taken:.1f} s, {report.alerts:,} alerts")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--home", type=Path, help="A scratch home to keep the load in. Made-up data is added to it.")
    parser.add_argument("--searches", type=int, default=10_000)
    options, pick = parser.parse_args(), random.Random(0)
    with TemporaryDirectory() as scratch, Tenderlens(options.home or scratch) as lens:
        with Tenderlens(lens.settings, followed=True) as loader:  # which leaves the indexing for later
            loader.load(options.set)
        tenders = [one.versions()[-1].tender for one in lens.tenders.procurements()]
        won = pick.sample(tenders, min(GIANT_WINS, len(tenders)))
        store.load(lens.database, (Award(tender_id=one.id, source=one.source, supplier_id="GIANT") for one in won))
        lens.indexer.update()
        wins = lens.snapshot().awards.wins()
        practised = [wins.supplier(number).id for number in (wins.counts >= 3).nonzero()[0].tolist()]
        suppliers = pick.sample([id for id in practised if id != "GIANT"], min(REQUESTS, len(practised) - 1))
        worst = time_requests(lens.settings.home, [one.id for one in pick.sample(won, len(suppliers))], suppliers)
        if options.searches:
            time_alerts(lens, tenders, options.searches)
    return worst > ALLOWED


if __name__ == "__main__":
    sys.exit(main())
