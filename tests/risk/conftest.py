import pytest

from tests.harness import Site


@pytest.fixture
def site(new_settings):
    """An empty installation. Risk needs no semantic model."""
    site = Site(new_settings(semantic_model="none"))
    with site.lens:
        yield site


@pytest.fixture(scope="session")
def trained(new_settings):
    """The bundled example with a model in production."""
    site = Site(new_settings(semantic_model="none"))
    with site.lens:
        site.lens.load("example")
        site.lens.risk.models.train()
        yield site
