from copy import copy

import pytest

from tests.faults.furniture import furnish
from tests.harness import Site


@pytest.fixture(scope="session")
def full(request):
    """Whether to run the long versions."""
    return request.config.getoption("full")


@pytest.fixture(scope="session")
def plain_settings(new_settings):
    """Faults need no semantic model, and training is several times quicker without."""
    return lambda **changes: new_settings(**{"semantic_model": "none", "languages": ("en",)} | changes)


@pytest.fixture
def site(plain_settings):
    site = Site(plain_settings())
    with site.lens:
        yield site


@pytest.fixture(scope="session")
def _furnished(plain_settings):
    site = Site(plain_settings())
    with site.lens:
        site.secrets = furnish(site.lens)
        yield site


@pytest.fixture
def furnished(_furnished):
    """The example with something of every kind that users put in, through a client with no cookies. Leave it so."""
    site = copy(_furnished)
    site.client = site.client.application.test_client()
    return site
