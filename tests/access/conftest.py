import pytest
from access_sites import AccessSite


@pytest.fixture
def site(tmp_path):
    return AccessSite(tmp_path / "tree")
