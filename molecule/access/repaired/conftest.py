"""From here on, tests leave faults behind. The last step needs the cluster as it is now."""

import pytest
from lab.cluster import Cluster


@pytest.fixture(autouse=True, scope="session")
def _keep_healthy_files(cluster: Cluster) -> None:
    for name in cluster.names:
        cluster[name].check_output("test -e /srv/healthy || cp --archive /etc /srv/healthy")
