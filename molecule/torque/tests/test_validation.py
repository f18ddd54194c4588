"""The repaired cluster validates clean."""

from lab.cluster import Cluster
from lab.product import run


def test_check_finds_nothing(cluster: Cluster) -> None:
    check = run("muster", "check", "-i", cluster.inventory, "--format", "json")
    assert check.status == 0
    assert check.findings == []
    assert check.unknown == []


def test_playbook_passes_every_host(cluster: Cluster) -> None:
    play = run("ansible-playbook", "validate.yml", "--check", "-i", cluster.inventory)
    assert play.status == 0
    assert set(play.recap("ok")) >= set(cluster.names)
