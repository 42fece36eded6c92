"""Rebuilds, the alias, and a cluster that loses what it was given."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec import structs

from tenderlens.indexer import indexer
from tests.harness import Site

TITLES = ["Lift maintenance", "Lift repairs", "Window cleaning", "School meals"]


def indexes(servers, site):
    found = servers.cluster("GET", f"/{site.settings.namespace}-*/_alias")
    return {index: list(one["aliases"]) for index, one in found.items()}


def live_index(site):
    return f"{site.settings.namespace}-{site.lens.indexer.manifest().generation}"


def test_a_rebuild_swaps_the_alias_and_no_answer_fails_or_is_empty(servers, new_site, monkeypatch):
    site = new_site().add(*TITLES)
    first, alias = live_index(site), site.settings.namespace
    with ThreadPoolExecutor(1) as pool:
        rebuilding, answers = pool.submit(Site(site.settings).lens.reindex), 0
        while not rebuilding.done() or not answers:
            assert set(site.search("lift")) == {"1", "2"}
            assert servers.cluster("GET", f"/{alias}/_count")["count"] == 4
            answers += 1
        rebuilding.result()
    assert live_index(site) != first
    monkeypatch.setattr(indexer, "_RETIRED_SECONDS", 0)
    site.lens.indexer.sweep()
    assert indexes(servers, site) == {live_index(site): [alias]}


def test_shards_and_replicas_are_settings(servers, new_site):
    site = new_site(search_shards=2, search_replicas=3).add("Catering")
    index = servers.cluster("GET", f"/{live_index(site)}/_settings")[live_index(site)]["settings"]["index"]
    assert (index["number_of_shards"], index["auto_expand_replicas"]) == ("2", "0-3")


def test_namespaces_keep_installations_apart(servers, new_site):
    one = new_site().add("Catering")
    other = new_site(namespace=f"{one.settings.namespace}-staging").add("Road salt")
    one.lens.reindex()
    assert [site.search("catering") + site.search("salt") for site in (one, other)] == [["1"], ["1"]]
    assert indexes(servers, other)[live_index(other)] == [other.settings.namespace]
    servers.remove(other.settings.namespace)


@pytest.mark.parametrize("then", [lambda site: site.lens.indexer.update(), lambda site: site.add("Road salt")])
def test_a_lost_index_is_rebuilt_from_the_store(servers, new_site, then):
    site = new_site().add(*TITLES)
    servers.cluster("DELETE", f"/{live_index(site)}")
    assert "has lost the index" in site.client.get("/api/v1/search?q=lift").json["detail"]
    then(site)
    assert set(site.search("lift")) == {"1", "2"}
    assert indexes(servers, site)[live_index(site)] == [site.settings.namespace]


def test_lost_tenders_are_noticed(servers, new_site):
    site = new_site().add(*TITLES)
    site.lens.indexer.audit()
    assert site.lens.health().ready
    servers.cluster("DELETE", f"/{live_index(site)}/_doc/3?refresh=true")
    site.lens.indexer.audit()
    assert not site.lens.health().ready
    site.lens.indexer.update()
    assert site.search("window") == ["3"]


def test_a_home_moves_between_engines_by_the_setting_alone(servers, new_site):
    site = new_site(search_url="").add(*TITLES)
    moved = Site(structs.replace(site.settings, search_url=servers.search_url))
    assert moved.search("window") == ["3"]
    assert servers.cluster("GET", f"/{site.settings.namespace}/_count")["count"] == 4
    assert Site(site.settings).search("window") == ["3"]
