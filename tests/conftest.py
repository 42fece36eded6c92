import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from tenderlens.settings import PREFIX, Settings
from tests.harness import Site
from tests.servers import MISSING, Servers, containers

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
for variable in [name for name in os.environ if name.startswith(PREFIX)]:
    del os.environ[variable]  # a developer's own installation must stay out of the tests

BACKENDS = {"embedded": (), "postgresql": ("database_url",), "cluster": ("search_url", "database_url")}
"""The servers that each one needs."""


def pytest_addoption(parser):
    parser.addoption(
        "--backend",
        action="append",
        choices=list(BACKENDS),
        help="Where installations live; repeatable. Missing servers are then a failure. Without `embedded`, only tests "
        "that use a server run. Default: embedded, and cluster too if its servers are named.",
    )
    parser.addoption("--containers", action="store_true", help="Start Elasticsearch and PostgreSQL in Docker.")
    parser.addoption("--full", action="store_true", help="In tests/faults: 100 kills, a ten-minute soak, more fuzzing.")


def pytest_configure(config):
    config.addinivalue_line("markers", "embedded: not worth repeating on servers, or about SQLite or Tantivy alone")
    if config.getoption("containers"):
        stack = ExitStack()
        config.add_cleanup(stack.close)
        stack.enter_context(containers())
    if not all(_urls(backend) is not None for backend in _backends(config)):
        raise pytest.UsageError(MISSING)


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", _backends(metafunc.config), indirect=True, scope="session")


def pytest_collection_modifyitems(config, items):
    backends = _backends(config)

    def wanted(item):
        if "backend" in item.fixturenames:
            return item.callspec.params["backend"] == "embedded" or not item.get_closest_marker("embedded")
        if "servers" in item.fixturenames:
            return "cluster" in backends or not config.getoption("backend")
        return "embedded" in backends or "postgresql" in item.name

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def _backends(config):
    return config.getoption("backend") or ["embedded", *(["cluster"] if _urls("cluster") else [])]


def _urls(backend):
    urls = {name: os.environ.get(f"TEST_{name.upper()}") for name in BACKENDS[backend]}
    return urls if all(urls.values()) else None


@pytest.fixture(scope="session")
def backend(request):
    """A test that uses this, as all with an installation do, runs once on each backend."""
    servers = Servers(**_urls(request.param))
    yield servers
    servers.remove_all()


@pytest.fixture
def servers():
    """For tests about the cluster and PostgreSQL themselves."""
    servers = Servers(**_urls("cluster") or pytest.skip(MISSING))
    yield servers
    servers.remove_all()


@pytest.fixture(scope="session")
def new_settings(backend, tmp_path_factory):
    """Makes the settings of an empty installation."""
    return lambda **changes: Settings(**{"home": tmp_path_factory.mktemp("home")} | backend.settings() | changes)


@pytest.fixture
def site(backend, new_settings):
    """An empty installation."""
    site = Site(new_settings())
    with site.lens:
        yield site
    backend.remove(site.settings.namespace)


@pytest.fixture(scope="session")
def example(new_settings):
    """The bundled example, loaded once. Tests must not change its tenders."""
    site = Site(new_settings())
    with site.lens:
        site.lens.load("example")
        yield site


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.exists():
        pytest.skip("The real tender sets are not beside this checkout, in ../shared/data.")
    return folder
