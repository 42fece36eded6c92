import pytest

from tests.sources.stores import Store


@pytest.fixture
def kept(tmp_path, new_settings):
    opened = Store(tmp_path, new_settings())
    yield opened
    opened.database.close()
