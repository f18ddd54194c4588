import pytest
from slurm_sites import SlurmSite


@pytest.fixture
def site(tmp_path):
    return SlurmSite(tmp_path)
