"""`kill -9` loses no acknowledged write, leaves no half of one, and needs nobody to mend anything."""

import os
import random
import signal
import threading
from contextlib import suppress
from itertools import cycle, islice

import httpx
import psutil

from tests.faults import victim
from tests.faults.furniture import bearer
from tests.faults.processes import is_running, spawned
from tests.faults.stock import bodies, check_agreement, stored, titles, write_csv
from tests.harness import Site, eventually, serving


def work(phase, before, chance, folder):
    """The calls to make, and what the store holds before the first and after each."""
    if phase == "load":
        loaded = titles(chance, chance.sample(range(120), 20))
        return [("load", write_csv(folder / "tenders.csv", loaded))], [before, before | loaded]
    if phase == "write":
        gone, first, second = chance.choice(sorted(before)), *(titles(chance, [chance.randrange(120)]) for _ in "12")
        left = {id: title for id, title in (before | first).items() if id != gone}
        calls = [("upsert", bodies(first)), ("delete", gone), ("upsert", bodies(second))]
        return calls, [before, before | first, left, left | second]
    return [("reindex",)], [before, before]


def test_a_kill_at_any_line_loses_nothing(site, full, tmp_path, caplog):
    chance, lines = random.Random(9), {}
    site.add(*bodies(titles(chance, range(80))))
    for phase in ("load", "write", "retraining"):
        _, lines[phase] = victim.attempt(site.settings, work(phase, stored(site.lens), chance, tmp_path)[0])
    lines["swap"] = lines["retraining"][[line[0] for line in lines["retraining"]].index("_swap") :]
    for phase in islice(cycle(("write", "swap", "load", "retraining")), 100 if full else 10):
        survived = True
        while survived:  # not every run takes the same way
            calls, states = work(phase, stored(site.lens), chance, tmp_path)
            acknowledged, survived = victim.attempt(site.settings, calls, fatal := chance.choice(lines[phase]))
        print(phase, *fatal)
        restarted = Site(site.settings)
        with restarted.lens:
            assert stored(restarted.lens) in states[acknowledged : acknowledged + 2]
            check_agreement(restarted)
            restarted.lens.indexer.scrub()
    assert "Rebuilding" not in caplog.text  # catching up was always enough


def test_a_server_killed_at_any_moment_comes_back_whole(site, full, tmp_path):
    """By the clock, so that a kill can fall inside SQLite, Tantivy or FAISS. Writes and a load call for retraining."""
    chance, key = random.Random(9), bearer(site.lens.create_key("write"))
    site.add(*bodies(titles(chance, range(40))))
    for _ in range(20 if full else 2):
        source = write_csv(tmp_path / "tenders.csv", loaded := titles(chance, (f"L{n}" for n in range(30))))
        moment, acknowledged = chance.uniform(0.2, 5), {}
        writes = titles(chance, (f"W{n}" for n in range(chance.randrange(5, 40))))
        with serving(site.settings, source, "--workers", 1, ready=False) as client:
            (killing := threading.Timer(moment, os.killpg, [client.process.pid, signal.SIGKILL])).start()
            with suppress(httpx.TransportError):
                for id, title in writes.items():
                    client.put(f"/api/v1/tenders/{id}", json={"title": title}, headers=key).raise_for_status()
                    acknowledged[id] = title
            killing.join()
        held = stored(site.lens).items()
        assert acknowledged.items() <= held
        assert len(loaded.items() & held) in (0, len(loaded))
        check_agreement(Site(site.settings))
    with serving(site.settings, "--workers", 1) as client:
        assert client.get("/healthz").json()["searchable"] == len(held)


def test_a_killed_worker_is_replaced_and_none_outlives_a_killed_server(site):
    site.add("Lift repairs")
    with serving(site.settings, "--workers", 1) as client:
        server = psutil.Process(client.process.pid)
        (worker,) = spawned(server)
        worker.kill()
        eventually(lambda: not is_running(worker) and client.get("/api/v1/search?q=lift").json()["total"] == 1)
        children = server.children(recursive=True)
        server.kill()
        eventually(lambda: not any(map(is_running, children)))
