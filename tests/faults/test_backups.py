import json
import random
import stat
import zipfile
from pathlib import Path

import pytest
import sqlalchemy as sa

from tenderlens.errors import InvalidInputError, TenderlensError
from tenderlens.service import Tenderlens
from tenderlens.settings import Settings
from tenderlens.store import tables
from tests.faults.furniture import bearer, check_furniture
from tests.faults.stock import bodies, contents, stored, titles
from tests.harness import Site, run, serving

HOMES = Path(__file__).with_name("homes")
SAMPLES = {str: "é'\"\t\\n", bytes: bytes(range(256)), int: 2**40, bool: True}


def test_every_table_comes_back_on_sqlite_and_from_there_again(site, plain_settings, tmp_path):
    """On servers, this goes from PostgreSQL to SQLite and back."""
    with site.lens.database.writing() as connection:
        connection.execute(sa.update(tables.log).values(position=7))
        for table in set(tables.metadata.sorted_tables) - {tables.log}:
            assert table.autoincrement_column is None  # a sequence would not be carried over
            row = {column.name: SAMPLES[column.type.python_type] for column in table.columns}
            connection.execute(sa.insert(table).values(row))
    source = site.lens
    for settings in (Settings(home=tmp_path / "sqlite"), plain_settings()):
        source.backups.save(tmp_path / "backup.zip")
        with Tenderlens(settings) as source:
            source.backups.restore(tmp_path / "backup.zip")
            assert contents(source) == contents(site.lens)
            assert source.tenders.log()[0] != site.lens.tenders.log()[0]


def test_the_commands_give_back_all_that_users_put_in(furnished, plain_settings, tmp_path):
    path = tmp_path / "backup.zip"
    assert "406 tenders" in run(furnished.settings, "backup", path).stderr
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    run(settings := plain_settings(), "restore", path)
    restored = Site(settings)
    assert not restored.lens.indexer.outgrown() and not restored.lens.indexer.lag()
    check_furniture(restored, furnished.secrets)
    assert restored.lens.risk.of("T-7").score == furnished.lens.risk.of("T-7").score
    assert restored.add({"id": "new", "title": "Zorb hire"}).search('"zorb"') == ["new"]


def test_a_backup_while_serving_is_of_one_moment(site, plain_settings, tmp_path):
    key, chance, states = bearer(site.lens.create_key("write")), random.Random(0), []
    with serving(site.settings, "--workers", 1) as client:

        def write(*_):
            states.append(titles(chance, range(len(states) + 5)))
            client.post("/api/v1/tenders", json=bodies(states[-1]), headers=key).raise_for_status()

        write()
        # A write falls between each table and the next.
        Tenderlens(site.settings, progress=write).backups.save(tmp_path / "backup.zip")
    with Tenderlens(plain_settings()) as restored:
        restored.backups.restore(tmp_path / "backup.zip")
        assert len(states) > 10
        assert stored(restored) == states[0]


def test_nothing_is_overwritten(site, tmp_path):
    site.add("Lift repairs").lens.backups.save(tmp_path / "backup.zip")
    with pytest.raises(InvalidInputError, match=r"not empty: it holds .*tenders"):
        site.lens.backups.restore(tmp_path / "backup.zip")
    (tmp_path / "tenders.csv").write_text("id,title")
    with pytest.raises(InvalidInputError, match="is not a backup"):
        site.lens.backups.save(tmp_path / "tenders.csv")
    assert (tmp_path / "tenders.csv").read_text() == "id,title"


def test_a_damaged_backup_restores_nothing(site, plain_settings, tmp_path):
    site.add("Lift repairs").lens.backups.save(path := tmp_path / "backup.zip")
    sound, chance = path.read_bytes(), random.Random(0)
    places = chance.sample(range(100, len(sound) - 200), 5)
    with Tenderlens(plain_settings()) as empty:
        before = contents(empty)
        for damaged in [b"", b"id,title", sound[:-30], *(sound[:at] + b"????" + sound[at + 4 :] for at in places)]:
            path.write_bytes(damaged)
            with pytest.raises(InvalidInputError, match="damaged, or is not a backup"):
                empty.backups.restore(path)
        assert contents(empty) == before


@pytest.mark.parametrize(
    ("saved", "place"),
    [('synonyms = [["a", "b"]]', "tenderlens.toml"), ('search_url = "http://old.example"', "tenderlens.restored.toml")],
)
def test_settings_come_back_but_take_effect_only_if_they_name_no_server(tmp_path, saved, place):
    with Tenderlens(Settings(home=tmp_path / "old")) as old, Tenderlens(Settings(home=tmp_path / "new")) as new:
        (tmp_path / "old" / "tenderlens.toml").write_text(saved)
        old.backups.save(tmp_path / "backup.zip")
        assert new.backups.restore(tmp_path / "backup.zip").settings == tmp_path / "new" / place
    assert [path.read_text() for path in (tmp_path / "new").glob("*.toml")] == [saved]


def test_a_backup_from_a_newer_release_is_refused(tmp_path):
    with Tenderlens(Settings(home=tmp_path / "newer")) as newer, newer.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as pack:
        pack.write(tmp_path / "newer" / "store.sqlite", "store.sqlite")
    with Tenderlens(Settings(home=tmp_path / "home")) as lens, pytest.raises(TenderlensError, match="newer tenderlens"):
        lens.backups.restore(tmp_path / "backup.zip")


@pytest.mark.parametrize("kept", sorted(HOMES.glob("*.zip")), ids=lambda path: path.stem)
def test_the_homes_of_earlier_releases_open(plain_settings, kept):
    """As a home on SQLite, and as a backup on PostgreSQL. `homes/make_home.py` says how each was made."""
    settings = plain_settings()
    if settings.database_url:
        Tenderlens(settings).backups.restore(kept)
    else:
        zipfile.ZipFile(kept).extractall(settings.home)
    check_furniture(Site(settings), json.loads(kept.with_suffix(".json").read_text()))
