"""The pool, as its own commands show it."""

import time
from collections.abc import Callable

import pytest
from lab.cluster import Cluster


class Pool:
    def __init__(self, cluster: Cluster) -> None:
        self._manager = cluster["cm"]

    def machines(self) -> list[str]:
        return sorted(set(self._manager.run("condor_status -autoformat Machine").stdout.split()))

    def as_user(self, command: str) -> str:
        """Run a command on the manager, in user1's workflow."""
        return self._manager.check_output("runuser -u user1 -- sh -c %s", f"cd /home/user1/work && {command}")

    @staticmethod
    def wait_for(condition: Callable[[], object], what: str, seconds: int = 120) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
            time.sleep(1)


@pytest.fixture(scope="session")
def pool(cluster: Cluster) -> Pool:
    return Pool(cluster)
