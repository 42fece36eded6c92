"""Readers, writers and rebuilds at once."""

import gc
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil

from tenderlens.indexer.manifest import manifest_path
from tests.faults.furniture import bearer
from tests.faults.processes import spawned
from tests.faults.stock import GOODS, bodies, check_agreement, stored, titles
from tests.harness import Site, eventually, run, serving

TENDERS, WRITERS = 300, 2


def test_no_failure_no_stale_hit_and_level_memory(site, full):
    # The short run shares its machine, so only the full one holds the index to its second.
    seconds, allowed_lag = (600, 1) if full else (12, 5)
    first = titles(random.Random(0), range(TENDERS))
    key, done = bearer(site.add(*bodies(first)).lens.create_key("write")), threading.Event()
    current, outdated = dict(first), {}  # when each replaced or deleted title's successor was acknowledged

    def write(part):
        chance = random.Random(f"writer {part}")  # no title may come twice
        while not done.wait(0.03):
            ((id, title),) = titles(chance, [chance.randrange(part, TENDERS, WRITERS)]).items()
            old = current.pop(id, None)
            if old and chance.random() < 0.2:
                client.delete(f"/api/v1/tenders/{id}", headers=key).raise_for_status()
            else:
                client.put(f"/api/v1/tenders/{id}", json={"title": title}, headers=key).raise_for_status()
                current[id] = title
            outdated[old] = time.monotonic()

    def read(seed):
        chance, ages = random.Random(seed), set()
        while not done.wait(0.005):
            similar = f"/tenders/{chance.randrange(TENDERS)}/similar?"
            path = chance.choice([similar, "/search?", f"/search?q={chance.choice(GOODS)}&facets=status&"])
            asked, answer = time.monotonic(), client.get(f"/api/v1{path}limit=50&fold=false")
            assert answer.status_code == 200 or (answer.status_code, path) == (404, similar), answer.text
            for hit in answer.json().get("results", ()):
                ages.add(asked - outdated.get(hit["title"], asked))
        print(f"The stalest hit was {max(ages):.2f} s out of date.")
        assert max(ages) < allowed_lag

    def rebuild():
        run(site.settings, "reindex")
        while not done.wait(1):
            run(site.settings, "reindex")

    with serving(site.settings, "--workers", 2) as client, ThreadPoolExecutor(8) as pool:
        server, memory = psutil.Process(client.process.pid), []
        processes = [server, *spawned(server)]
        jobs = [pool.submit(rebuild), *(pool.submit(job, part) for job in (write, read) for part in range(WRITERS))]
        end = time.monotonic() + seconds
        try:
            while time.monotonic() < end and not any(job.done() for job in jobs):
                time.sleep(0.5)
                memory.append(sum(one.memory_info().rss for one in processes))
        finally:
            done.set()
        for job in jobs:
            job.result()
        eventually(lambda: not site.lens.indexer.lag())
    assert stored(site.lens) == current
    check_agreement(Site(site.settings))
    quarter = len(memory) // 4
    early, late = median(memory[quarter : 2 * quarter]), median(memory[-quarter:])
    print(f"{len(outdated):,} writes. Memory went from {early / 2**20:.0f} to {late / 2**20:.0f} MB.")
    assert late <= early * (1.1 if full else 1.25)  # the short run is still warming up


def test_replaced_snapshots_do_not_keep_their_files_open(furnished):
    counts = []
    gc.disable()  # in a busy worker, they live long enough to escape all but the rare full collections
    try:
        for moment in range(32):
            os.utime(manifest_path(furnished.settings.home), ns=(time.time_ns() + moment,) * 2)  # as a commit does
            furnished.get("/tenders/T-7/suppliers")
            counts.append(psutil.Process().num_fds())
    finally:
        gc.enable()
    assert max(counts[-8:]) <= max(counts[8:16]) + 5
