"""Two real servers that share a database, a cluster and a home, while the cluster is killed and comes back."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from tests.harness import eventually, free_port, ids, serving

SERVICES = Path(__file__).parents[2] / "scripts" / "services"


@pytest.fixture
def opensearch():
    """Runs an OpenSearch of this test's own, always on the same data and port, and ends it with SIGKILL."""
    if not (installed := os.environ.get("SERVICES_DIR")):
        pytest.skip("Killing OpenSearch takes the one that `scripts/services` installs.")
    port = free_port()
    small = os.environ | {"OPENSEARCH_HEAP": "512m", "OPENSEARCH_JAVA_OPTS": "-XX:TieredStopAtLevel=1"}

    @contextmanager
    def running():
        with subprocess.Popen(
            [SERVICES, "--opensearch", state, str(port)], env=small, stdout=subprocess.DEVNULL
        ) as one:
            try:
                health = f"{running.url}/_cluster/health?wait_for_status=yellow"
                eventually(lambda: httpx.get(health, trust_env=False).is_success, 300)
                yield
            finally:
                one.kill()

    running.url = f"http://127.0.0.1:{port}"
    with TemporaryDirectory(dir=installed) as state:
        yield running


def found(node):
    """The ids of all matches, or `None` while the node cannot say."""
    seen, parameters = set(), {"q": "gritting", "fold": "false", "limit": 100}
    while (response := node.get("/api/v1/search", params=parameters)).is_success:
        seen.update(ids(page := response.json()))
        if not page["next"]:
            return seen
        parameters["cursor"] = page["next"]
    return None


def test_no_acknowledged_write_is_lost_when_the_cluster_is_killed(new_site, opensearch):
    site = new_site(search_url=opensearch.url, workers=1)
    key, acknowledged, done = site.key("write"), [], threading.Event()

    def write(node):
        for number in count():
            id = f"{node.base_url.port}-{number}"
            node.put(f"/api/v1/tenders/{id}", json={"title": f"Gritting of route {id}"}, headers=key).raise_for_status()
            acknowledged.append(id)
            if done.wait(0.1):
                return

    def more_writes():
        wanted = len(acknowledged) + 20
        eventually(lambda: len(acknowledged) >= wanted)

    with ExitStack() as stack:
        with opensearch():
            site.add({"id": "stays", "title": "Gritting lorries"}, {"id": "goes", "title": "Gritting salt"})
            trained = site.lens.indexer.manifest().generation
            nodes = [stack.enter_context(serving(site.settings)) for _ in range(2)]
            writers = [stack.enter_context(ThreadPoolExecutor(1)).submit(write, node) for node in nodes]
            stack.callback(done.set)
            more_writes()
        more_writes()
        nodes[0].delete("/api/v1/tenders/goes", headers=key).raise_for_status()
        for node in nodes:
            refusal = node.get("/api/v1/search?q=gritting")
            assert (refusal.status_code, "search cluster" in refusal.json()["detail"]) == (503, True)
            assert node.get(f"/api/v1/tenders/{acknowledged[-1]}").is_success
        with opensearch():
            more_writes()
            done.set()
            for writer in writers:
                writer.result()
            for node in nodes:
                eventually(lambda node=node: found(node) == {"stays", *acknowledged})
            # The writes have outgrown the models, and both nodes take up the new ones.
            eventually(lambda: all(node.get("/healthz").json()["ready"] for node in nodes))
            assert site.lens.indexer.manifest().generation != trained
            for node in nodes:
                assert found(node) == {"stays", *acknowledged}
                assert "route" in node.get(f"/api/v1/tenders/{acknowledged[-1]}").json()["keywords"]
