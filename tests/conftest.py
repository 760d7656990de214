import pytest
from hypothesis import settings

from tests.git_helpers import Checkout

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "checkout")
