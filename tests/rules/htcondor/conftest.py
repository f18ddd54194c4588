import pytest
from condor_sites import CondorSite


@pytest.fixture
def site(tmp_path):
    return CondorSite(tmp_path / "tree")
