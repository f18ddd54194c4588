"""A blank node and a copy of node03 get their files by one remediation. Each test starts where the one before ended."""

import re
import shlex

import pytest
from lab import newcomers
from lab.cluster import Cluster
from lab.joining import assert_each_is_itself, readiness
from lab.product import REPOSITORY, Outcome, run

BLANK, COPY = NEW = ["node05", "node06"]
HOME = "/var/spool/torque"
# What TORQUE's package would make. This cluster has no directory, and Muster makes no accounts.
INSTALL = f"""
install -d -m 0755 {HOME} && install -d -m 1777 {HOME}/spool {HOME}/undelivered && install -d -m 0751 {HOME}/mom_priv &&
useradd --uid 1001 --gid users --no-create-home --shell /bin/bash user1
"""


@pytest.fixture(scope="module")
def grown(cluster: Cluster) -> Cluster:
    found = newcomers.add(cluster, like="node03", blank=BLANK, copy=COPY)
    found[BLANK].check_output(INSTALL)
    return found


def fix(cluster: Cluster) -> Outcome:
    return run("muster", "fix", "-i", cluster.inventory, "--apply", "--approve", "all")


def test_neither_is_ready(grown: Cluster) -> None:
    assert readiness(grown, NEW) == (1, {BLANK: ["not_ready"], COPY: ["not_ready"]})


def test_after_the_readmes_commands_both_are_ready_and_the_server_knows_them(grown: Cluster) -> None:
    block = re.findall(
        r"```sh\n(.*?)```", (REPOSITORY / "README.md").read_text().partition("[add a node]")[2], re.DOTALL
    )[0]
    commands = block.replace("site.yml", str(grown.inventory)).replace(BLANK, ",".join(NEW)).splitlines()
    assert [run(*shlex.split(line, comments=True)).status for line in commands] == [0, 0]
    assert_each_is_itself(grown)
    listed = [line.split()[0] for line in grown.read(f"{HOME}/server_priv/nodes", on="head").splitlines()]
    assert sorted(listed[-2:]) == NEW
    for name in NEW:
        assert grown.resolve(name, on="head") == grown.resolve(name, on=name) == [grown.addresses[name]]
        assert grown.resolve("head.cluster.test", on=name) == [grown.addresses["head"]]
        assert "$pbsserver head.cluster.test" in grown.read(f"{HOME}/mom_priv/config", on=name)


def test_a_second_run_changes_nothing(grown: Cluster) -> None:
    before = grown.fingerprint("/etc /var/spool")
    assert (fix(grown).status, grown.fingerprint("/etc /var/spool") ^ before) == (0, set())
