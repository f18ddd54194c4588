import condor_tools
import pytest


@pytest.fixture(scope="session")
def condor_bin():
    """The directory that holds the real condor_config_val and condor_dag_checker."""
    return condor_tools.installed()
