"""A blank node and a copy of exec1 join by one remediation. Each test starts where the one before it ended."""

import pytest
from lab import newcomers
from lab.cluster import Cluster
from lab.joining import Vault, assert_each_is_itself, bytes_of, leaks, readiness
from lab.product import Outcome

BLANK, COPY = NEW = ["exec3", "exec4"]
PASSWORD = "/etc/condor/pool_password"


@pytest.fixture(scope="module")
def grown(cluster: Cluster) -> Cluster:
    found = newcomers.add(cluster, like="exec1", blank=BLANK, copy=COPY)
    # This pool has no directory, and Muster makes no accounts.
    found[BLANK].check_output("useradd --uid 2001 --no-create-home --shell /bin/sh user1")
    return found


@pytest.fixture(scope="module")
def fix(grown: Cluster, tmp_path_factory: pytest.TempPathFactory):
    vault = Vault(tmp_path_factory.mktemp("secrets"))
    password = vault.keep("pool_password", bytes_of(grown, PASSWORD, on="cm"), is_encrypted=True)
    options = ["-i", grown.inventory, "--apply", "--approve", "all", "-e", f"muster_htcondor_password_file={password}"]
    return lambda: vault.run("muster", "fix", *options)


def test_neither_is_ready(grown: Cluster) -> None:
    assert readiness(grown, NEW) == (1, {BLANK: ["not_ready"], COPY: ["not_ready"]})


def test_one_remediation_delivers_the_password_and_does_not_show_it(grown: Cluster, fix) -> None:
    done: Outcome = fix()
    password = bytes_of(grown, PASSWORD, on="cm")
    assert (done.status, leaks(password, done, grown)) == (0, [])
    assert bytes_of(grown, PASSWORD, on=BLANK) == password
    assert_each_is_itself(grown)


def test_both_are_ready_and_run_a_job_as_does_the_original(grown: Cluster, pool) -> None:
    nodes = ["exec1", *NEW]
    pool.wait_for(lambda: {each.partition(".")[0] for each in pool.machines()} >= set(nodes), "both to join")
    assert readiness(grown, nodes, "--job-as", "user1") == (0, {name: ["ready", "ready"] for name in nodes})
    assert grown["cm"].check_output("find /home/user1 -name 'muster-*'") == ""


def test_a_second_run_changes_nothing(grown: Cluster, fix) -> None:
    before = grown.fingerprint("/etc")
    assert (fix().status, grown.fingerprint("/etc") ^ before) == (0, set())
