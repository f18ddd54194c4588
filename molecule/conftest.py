"""Fixtures for every scenario."""

import os
from pathlib import Path

import pytest
from lab.cluster import Cluster


@pytest.fixture(scope="session")
def cluster() -> Cluster:
    if "MOLECULE_EPHEMERAL_DIRECTORY" not in os.environ:
        pytest.fail("These tests need their containers. Run them with `molecule test -s SCENARIO`.", pytrace=False)
    return Cluster(os.environ["MOLECULE_SCENARIO_NAME"], Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"]))
