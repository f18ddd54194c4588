import pytest
from systems.access.sites import PASSWORD, AccessSite
from systems.htcondor.sites import CondorSite


@pytest.fixture
def slurm(tmp_path):
    return AccessSite(tmp_path / "tree")


@pytest.fixture
def pool(tmp_path):
    return CondorSite(tmp_path / "tree")


@pytest.fixture
def secrets(tmp_path):
    (tmp_path / "munge.key").write_text("first key" * 8)
    (tmp_path / "pool_password").write_text("open sesame")
    return {
        "muster_munge_key_file": tmp_path / "munge.key",
        "muster_htcondor_password_file": tmp_path / "pool_password",
        "muster_sssd_bind_password": PASSWORD,
    }
