"""The nodes are as awkward, and as broken, as the scenario claims. Nothing here runs Muster."""

import pytest
from lab.cluster import Cluster


def test_every_node_is_reached_as_a_user_who_may_become_root(cluster: Cluster) -> None:
    for name in cluster.names:
        assert cluster.ssh(name, "id -un; sudo -n id -un", terminal=True).stdout.split() == ["admin", "root"], name


@pytest.mark.parametrize("name", ["node01", "node02"])
def test_sudo_refuses_to_run_without_a_terminal(cluster: Cluster, name: str) -> None:
    assert "must have a tty" in cluster.ssh(name, "sudo -n true").stderr


@pytest.mark.parametrize("name", ["node01", "node04"])
def test_the_only_python_is_platform_python_3_6(cluster: Cluster, name: str) -> None:
    assert cluster.ssh(name, "compgen -c python").stdout == ""
    version = cluster.ssh(name, "/usr/libexec/platform-python -I -S -c 'import socket, sys; print(sys.version)'")
    assert version.stdout.startswith("3.6.")


def test_nothing_is_mounted_over_a_file_in_etc(cluster: Cluster) -> None:
    for name in cluster.names:
        assert " /etc/" not in cluster.read("/proc/mounts", on=name), name


def test_machine_ids_differ(cluster: Cluster) -> None:
    assert len({cluster.read("/etc/machine-id", on=name) for name in cluster.names}) == len(cluster.names)


def test_the_user_owns_one_home_on_every_node(cluster: Cluster) -> None:
    homes = {cluster[name].check_output("stat -c '%U %d:%i' /home/user1") for name in cluster.names}
    assert [home.split()[0] for home in homes] == ["user1"]


def test_the_clone_answers_to_another_nodes_name(cluster: Cluster) -> None:
    assert cluster["node04"].check_output("hostname") == cluster["node03"].check_output("hostname") == "node03"


@pytest.mark.parametrize("name", ["node04", "node04.cluster.test"])
def test_the_clone_finds_itself_on_loopback_and_the_server_does_not(cluster: Cluster, name: str) -> None:
    assert cluster.resolve(name, on="node04")[0] == "127.0.0.1"
    assert cluster.resolve(name, on="head") == [cluster.addresses["node04"]]


def test_the_server_refuses_the_login_node(cluster: Cluster) -> None:
    assert cluster.resolve("login1.cluster.test", on="head") == [cluster.addresses["login1"]]
    assert not cluster.ruserok("login1.cluster.test", "user1", on="head")
