import pytest

from tests.vendors.helpers import Clock


@pytest.fixture
def clock(site):
    """The site's clock, stopped on 1 May 2031."""
    site.lens.now = clock = Clock("2031-05-01")
    return clock
