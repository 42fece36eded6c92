"""On a small tmpfs of the tests' own, filled until only so much room is left."""

import gc
import random
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tenderlens.errors import UnavailableError
from tests.faults.furniture import bearer
from tests.faults.stock import bodies, check_agreement, stored, titles, write_csv
from tests.harness import Site, eventually, serving


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small tmpfs needs root, on Linux.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def cramped(plain_settings, disk):
    site = Site(plain_settings(home=disk / "home"))
    with site.lens:
        yield site.add(*bodies(titles(random.Random(0), range(60))))


@contextmanager
def filled(disk, room=0):
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
    try:
        yield
    finally:
        (disk / "filler").unlink()


def check_message(message):
    assert any(cause in message for cause in ("disk is full", "No space left")), message
    assert len(message) < 300 and "\n" not in message


def test_a_rebuild_that_runs_out_of_room_leaves_the_live_index_and_no_litter(cramped, disk, full):
    live, index = cramped.lens.snapshot().manifest, disk / "home" / "index"
    needed = sum(path.stat().st_blocks * 512 for path in (index / live.generation).rglob("*"))
    steps = 40 if full else 6
    for step in range(steps):
        before = set(index.iterdir())
        with filled(disk, needed * step // steps), pytest.raises(UnavailableError) as failure:
            cramped.lens.reindex()
        check_message(str(failure.value))
        del failure
        gc.collect()  # the failed build's files take room for as long as its traceback keeps them mapped
        assert {path for path in index.iterdir() if path.is_dir()} <= before
        assert cramped.lens.snapshot().manifest == live
    check_agreement(Site(cramped.settings))


def test_a_load_that_runs_out_of_room_is_stored_whole_or_not_at_all(cramped, disk, tmp_path, full):
    chance, failures = random.Random(1), 0
    for room in range(0, 2**19, 2**13 if full else 2**16):
        before, loaded = stored(cramped.lens), titles(chance, chance.sample(range(70), 2))
        cramped.lens.database.close()  # so that SQLite has no spare room in its log
        with filled(disk, room):
            try:
                cramped.lens.load(write_csv(tmp_path / "tenders.csv", loaded))
            except UnavailableError as error:
                check_message(str(error))
                failures += 1
        assert stored(cramped.lens) in (before, before | loaded)
        restarted = Site(cramped.settings)
        with restarted.lens:
            check_agreement(restarted)
    assert failures


def test_a_server_goes_on_searching_and_catches_up_once_there_is_room(cramped, disk):
    key, acknowledged = bearer(cramped.lens.create_key("write")), 0
    with serving(cramped.settings, "--workers", 1) as client:
        with filled(disk):
            for number in range(50):
                answer = client.put(f"/api/v1/tenders/n{number}", json={"title": "Hovercraft"}, headers=key)
                if answer.is_error:
                    break
                acknowledged += 1
            if not cramped.settings.database_url:
                assert (answer.status_code, "Retry-After" in answer.headers) == (503, True)
                check_message(answer.json()["detail"])
            assert client.get("/api/v1/search?q=salt").json()["total"]
        client.put("/api/v1/tenders/last", json={"title": "Hovercraft"}, headers=key).raise_for_status()
        query = {"q": '"hovercraft"', "fold": "false"}
        eventually(lambda: client.get("/api/v1/search", params=query).json()["total"] == acknowledged + 1)


def test_a_backup_that_runs_out_of_room_keeps_the_one_before(site, disk):
    site.add("Lift repairs").lens.backups.save(path := disk / "backup.zip")
    before = path.read_bytes()
    with filled(disk, 2**17), pytest.raises(UnavailableError) as failure:
        site.lens.backups.save(path)
    check_message(str(failure.value))
    assert (list(disk.iterdir()), path.read_bytes()) == ([path], before)
