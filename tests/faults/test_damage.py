"""Whatever befalls a derived file, it is rebuilt without being asked."""

import os
import random
import shutil
import time

import msgspec
import pytest

from tenderlens.indexer.indexer import Indexer
from tenderlens.indexer.integrity import damaged_file
from tenderlens.indexer.manifest import generation_path, manifest_path, read_manifest, write_manifest
from tenderlens.service import Tenderlens
from tenderlens.web.app import create_app
from tests.faults.stock import bodies, check_agreement, stored, titles
from tests.harness import Site, eventually, free_port, run, serving


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[0 if path.name == "meta.json" or len(content) < 300 else len(content) // 3] ^= 1
    with path.open("r+b") as file:
        file.write(content)


HARMS = {
    "gone": lambda path: path.unlink(),
    "emptied": lambda path: os.truncate(path, 0),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "flipped": flip_a_bit,
}


@pytest.fixture
def stocked(site):
    """With changes since the models were trained, so that there are files of every kind."""
    chance = random.Random(0)
    site.add(*bodies(titles(chance, range(60)))).add(*bodies(titles(chance, [3, 60])))
    site.manifest = read_manifest(site.settings.home)
    site.folder = generation_path(site.settings.home, site.manifest.generation)
    time.sleep(0.02)  # files' times are too coarse to tell harm from a commit in the same instant
    return site


@pytest.mark.embedded
def test_any_harm_to_any_file_is_found(stocked, tmp_path):
    folder = shutil.copytree(stocked.folder, tmp_path / "copy")
    files = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size and path.name[0] != "."]
    assert {".faiss", ".npy", ".json", ".idx", ".pos", ".del", ""} <= {path.suffix for path in files}
    for path in files:
        sound = path.read_bytes()
        for name, harm in HARMS.items():
            harm(path)
            assert damaged_file(folder, stocked.manifest, embedded=True) in (path, path.parent), (path, name)
            path.write_bytes(sound)
    assert damaged_file(folder, stocked.manifest, embedded=True) is None


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [
        ("rows/facts", "flipped"),
        ("models/*.npy", "flipped"),
        ("spaces/*.faiss", "halved"),
        pytest.param("keywords/*.pos", "gone", marks=pytest.mark.embedded),
        pytest.param("keywords/*.idx", "flipped", marks=pytest.mark.embedded),
        pytest.param("keywords/meta.json", "emptied", marks=pytest.mark.embedded),
        pytest.param("keywords/.managed.json", "halved", marks=pytest.mark.embedded),
        ("../manifest.json", "halved"),
    ],
)
def test_the_next_search_rebuilds_the_index_and_its_models(stocked, pattern, harm):
    before = stored(stocked.lens)
    for path in stocked.folder.glob(pattern):
        HARMS[harm](path)
    check_agreement(restarted := Site(stocked.settings))
    assert restarted.lens.snapshot().manifest.generation != stocked.manifest.generation
    assert restarted.lens.health().ready
    assert stored(stocked.lens) == before


def test_damage_that_leaves_no_trace_is_found_by_the_scrub(stocked, caplog):
    times = (cards := stocked.folder / "rows" / "cards").stat()
    flip_a_bit(cards)
    os.utime(cards, ns=(times.st_atime_ns, times.st_mtime_ns))
    stocked.lens.indexer.scrub()
    assert f"{cards} is missing or damaged" in caplog.text
    check_agreement(stocked)


def test_a_deletion_killed_before_its_commit_is_made_again(site):
    home = site.add(*bodies(titles(random.Random(0), range(60)))).settings.home
    generation = read_manifest(home).generation
    commits = [manifest_path(home), *generation_path(home, generation).glob("keywords/meta.json")]
    before = [path.read_bytes() for path in commits]
    site.lens.delete("1")
    for path, content in zip(commits, before, strict=True):
        path.write_bytes(content)
    check_agreement(Site(site.settings))
    assert read_manifest(home).generation == generation


def test_a_write_does_not_cover_up_damage(stocked):
    flip_a_bit(stocked.folder / "rows" / "cards")
    stocked.add(*bodies(titles(random.Random(1), [61])))
    assert stocked.lens.snapshot().manifest.generation != stocked.manifest.generation
    check_agreement(stocked)


def test_until_a_lost_index_is_back_searches_say_so_and_tenders_can_be_read(stocked):
    shutil.rmtree(stocked.settings.home / "index")
    worker = create_app(Tenderlens(stocked.settings, followed=True)).test_client()
    refusal = worker.get("/api/v1/search?q=salt")
    assert (refusal.status_code, "being rebuilt" in refusal.json["detail"]) == (503, True)
    assert worker.get("/api/v1/tenders/3").status_code == 200
    assert not worker.get("/healthz").json["ready"]
    Indexer(stocked.settings, stocked.lens.tenders).catch_up()
    assert worker.get("/api/v1/search?fold=false").json["total"] == 61


def test_a_running_server_mends_itself(stocked):
    with serving(stocked.settings, "--workers", 1) as client:
        flip_a_bit(stocked.folder / "models" / "0.npy")
        eventually(lambda: read_manifest(stocked.settings.home).generation != stocked.manifest.generation)
        eventually(lambda: client.get("/healthz").json()["ready"])
        assert client.get("/api/v1/tenders/3/similar?ranker=lda").json()["results"]


@pytest.mark.embedded
def test_an_index_is_not_trusted_after_the_store_is_put_back(stocked, tmp_path):
    path = stocked.settings.home / "store.sqlite"
    stocked.lens.database.close()
    shutil.copy(path, tmp_path / "earlier")
    stocked.add({"id": "late", "title": "Supply of salt"}).lens.database.close()
    shutil.copy(tmp_path / "earlier", path)
    check_agreement(Site(stocked.settings))


def test_a_store_from_a_newer_release_is_refused_and_left_alone(stocked):
    def stamp(version):
        with stocked.lens.database.writing() as connection:
            before = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
            connection.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{version}'")
        return before

    before, ours = stored(stocked.lens), stamp("9999")
    for arguments in (["serve", "--port", free_port()], ["load", "example"]):
        done = run(stocked.settings, *arguments, check=False)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "from a newer tenderlens. Upgrade" in done.stderr
    assert stamp(ours) == "9999"
    assert (stored(stocked.lens), read_manifest(stocked.settings.home)) == (before, stocked.manifest)


def test_an_index_from_another_release_is_rebuilt(stocked):
    origin = stocked.manifest.origin.replace(" ", "99 ", 1)
    write_manifest(stocked.settings.home, msgspec.structs.replace(stocked.manifest, origin=origin))
    check_agreement(Site(stocked.settings))
    assert read_manifest(stocked.settings.home).generation != stocked.manifest.generation


@pytest.mark.embedded
def test_a_damaged_store_is_named_and_not_overwritten(plain_settings):
    settings = plain_settings()
    (path := settings.home / "store.sqlite").write_bytes(b"?" * 5_000)
    done = run(settings, "search", "salt", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert str(path) in done.stderr and "tenderlens restore" in done.stderr
    assert path.read_bytes() == b"?" * 5_000
