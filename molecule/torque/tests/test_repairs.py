"""The repairs work for the real resolver and the real ruserok(), and touch nothing else. Nothing here runs Muster."""

import pytest
from lab.cluster import Cluster

BEFORE = "/srv/before"  # prepare.yml's copy of each node
BACKUPS = "/var/lib/muster/backups"
MOM_CONFIG = "/var/spool/torque/mom_priv/config"
REPAIRED = [
    ("head", "/etc/hosts.equiv"),
    ("node02", MOM_CONFIG),
    ("node04", "/etc/hostname"),
    ("node04", "/etc/hosts"),
]


def test_every_node_has_its_own_name_now_and_after_a_reboot(cluster: Cluster) -> None:
    for name in cluster.names:
        assert cluster[name].check_output("hostname") == name
        assert cluster.read("/etc/hostname", on=name) == f"{name}\n"


@pytest.mark.parametrize("name", ["node04", "node04.cluster.test"])
def test_the_clone_and_the_server_agree_on_its_address(cluster: Cluster, name: str) -> None:
    assert cluster.resolve(name, on="node04") == cluster.resolve(name, on="head") == [cluster.addresses["node04"]]


def test_localhost_still_resolves(cluster: Cluster) -> None:
    assert cluster.resolve("localhost", on="node04") == ["127.0.0.1"]


def test_the_server_trusts_the_login_node_and_no_other(cluster: Cluster) -> None:
    assert [name for name in cluster.names if cluster.ruserok(f"{name}.cluster.test", "user1", on="head")] == ["login1"]


def test_the_comment_in_hosts_equiv_has_a_line_of_its_own(cluster: Cluster) -> None:
    lines = cluster.read("/etc/hosts.equiv", on="head").splitlines()
    assert sorted(lines) == ["# submit host", "login1.cluster.test"]


@pytest.mark.parametrize(("name", "path"), [("node02", MOM_CONFIG), ("node04", "/etc/hosts")])
def test_repaired_file_equals_a_healthy_clones_comments_and_all(cluster: Cluster, name: str, path: str) -> None:
    assert cluster.read(path, on=name) == cluster.read(BEFORE + path, on="node03")


@pytest.mark.parametrize(("name", "path"), REPAIRED)
def test_owner_and_mode_are_kept(cluster: Cluster, name: str, path: str) -> None:
    before, after = cluster[name].check_output("stat -c '%%F %%a %%U:%%G' %s %s", BEFORE + path, path).splitlines()
    assert after == before


@pytest.mark.parametrize(("name", "path"), REPAIRED)
def test_the_original_is_backed_up(cluster: Cluster, name: str, path: str) -> None:
    assert cluster[name].check_output("find %s -type f -exec cmp -s %s {} ';' -print", BACKUPS, BEFORE + path)


def test_no_other_file_was_changed_added_or_removed(cluster: Cluster) -> None:
    compare = f"for top in /etc /root /var/spool; do diff --recursive --brief --no-dereference {BEFORE}$top $top; done"
    differences = [(name, line) for name in cluster.names for line in cluster[name].run(compare).stdout.splitlines()]
    assert sorted(differences) == [(name, f"Files {BEFORE}{path} and {path} differ") for name, path in REPAIRED]
