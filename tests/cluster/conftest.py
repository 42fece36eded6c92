from contextlib import ExitStack

import pytest

from tenderlens.settings import Settings
from tests.cluster.proxy import proxying
from tests.harness import Site


@pytest.fixture
def new_site(servers, tmp_path_factory):
    """Makes an empty installation on the servers."""
    with ExitStack() as stack:

        def make(**changes):
            given = {"home": tmp_path_factory.mktemp("home"), "semantic_model": "none"} | servers.settings() | changes
            site = Site(Settings(**given))
            stack.enter_context(site.lens)
            return site

        yield make


@pytest.fixture
def proxy(servers):
    with proxying(servers.search_url) as proxy:
        yield proxy
