import random
import shutil

import pytest
from msgspec import structs

from tenderlens import sources, store
from tenderlens.indexer import indexer
from tests.harness import Site

TITLES = ["Lift maintenance", "Lift repairs", "Window cleaning", "School meals"]


def store_only(site, *bodies):
    """A write as a worker makes it, which the index has yet to see."""
    store.load(site.lens.database, [sources.tender_from(body) for body in bodies])


def test_keyword_search_and_similar_answer_before_there_are_models(site):
    store_only(site, *({"id": str(number), "title": title} for number, title in enumerate(TITLES, 1)))
    site.lens.indexer.catch_up()
    assert site.search("lifts repair") == ["2", "1"]
    assert site.similar("1") == ["2"]
    assert site.client.get("/healthz").json == {"searchable": 4, "ready": False, "warnings": []}
    assert site.client.get("/api/v1/tenders/1/similar?ranker=lda").status_code == 503
    site.lens.indexer.update()
    assert site.client.get("/healthz").json["ready"]


def test_loading_again_changes_nothing(example):
    before = example.lens.snapshot().manifest
    report = example.lens.load("example")
    assert (report.added, report.updated, report.unchanged) == (0, 0, 406)
    assert example.lens.snapshot().manifest == before


def test_a_crash_before_the_commit_is_made_good(site, monkeypatch):
    site.add(*TITLES)
    store_only(site, {"id": "1", "title": "Roof repairs"}, {"id": "5", "title": "Roof tiles"})
    with monkeypatch.context() as crashing:
        crashing.setattr(indexer, "write_manifest", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            site.lens.indexer.catch_up()
    restarted = Site(site.settings)
    assert restarted.get("/search", q='"roof"')["total"] == 2
    assert restarted.get("/search")["total"] == restarted.lens.health().searchable == 5


def test_writes_during_a_rebuild_are_answered_and_kept(site):
    site.add(*TITLES)
    other, steps = Site(site.settings), []

    def write(step, *_):
        if step not in steps:
            steps.append(step)
            other.lens.upsert([{"id": step, "title": "Hovercraft"}])
            assert set(other.search('"hovercraft"')) == set(steps)

    site.lens.indexer.rebuild(write)
    assert len(steps) > 3
    assert set(site.search('"hovercraft"')) == set(steps)


@pytest.mark.parametrize("damaged", ["*/models/0.npy", "*/spaces/blend.faiss", "*/rows/cards", "*/rows/facts"])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"?")], ids=["gone", "cut"])
def test_damaged_files_are_rebuilt(site, damaged, harm):
    site.add(*TITLES)
    for path in (site.settings.home / "index").glob(damaged):
        harm(path)
    assert Site(site.settings).similar("1", ranker="tfidf") == ["2"]


def test_a_missing_index_is_rebuilt(site):
    site.add(*TITLES)
    shutil.rmtree(site.settings.home / "index")
    assert Site(site.settings).search("window") == site.search("window") == ["3"]
    (site.settings.home / "index" / "manifest.json").write_text("?")
    assert site.search("window") == ["3"]


def test_new_settings_wait_for_a_new_generation(site):
    site.add(*TITLES)
    changed = Site(structs.replace(site.settings, synonyms=(("zorb", "window"),)))
    assert (changed.search("meal"), changed.search("zorb"), changed.lens.health().ready) == (["4"], [], False)
    changed.lens.indexer.update()
    assert changed.search("zorb")[0] == "3"


def test_replaced_generations_are_swept(site, monkeypatch):
    monkeypatch.setattr(indexer, "_RETIRED_SECONDS", 0)
    site.add(*TITLES).lens.reindex()
    site.lens.indexer.sweep()
    assert [path.name for path in (site.settings.home / "index").iterdir() if path.is_dir()] == [
        site.lens.snapshot().manifest.generation
    ]


def test_after_any_writes_the_index_agrees_with_the_store(site):
    chance, words, stored = random.Random(0), ["alpha", "bravo", "delta", "kilo"], {}
    for step in range(40):
        id = str(chance.randrange(8))
        if id in stored and chance.random() < 0.3:
            site.lens.delete(id)
            del stored[id]
        else:
            stored[id] = chance.choice(words)
            site.lens.upsert(
                [{"id": id, "title": stored[id], "buyer": "Alderwick", "reference": f"R-{chance.randrange(3)}"}]
            )
        if step == 20:
            site.lens.reindex()
        for word in words:
            assert set(site.search(f'"{word}"', fold="false")) == {id for id in stored if stored[id] == word}
        for id in list(stored)[:1]:
            assert set(site.similar(id, fold="false", ranker="tfidf")) <= stored.keys() - {id}
