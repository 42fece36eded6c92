import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from tenderlens.settings import PREFIX, Settings
from tests.harness import Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
for variable in [name for name in os.environ if name.startswith(PREFIX)]:
    del os.environ[variable]  # a developer's own installation must stay out of the tests


@pytest.fixture(scope="session")
def new_settings(tmp_path_factory):
    """Makes the settings of an empty installation."""
    return lambda **changes: Settings(home=tmp_path_factory.mktemp("home"), **changes)


@pytest.fixture
def site(new_settings):
    """An empty installation."""
    site = Site(new_settings())
    with site.lens:
        yield site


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
