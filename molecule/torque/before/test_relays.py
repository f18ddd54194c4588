"""The head node and the login node each relay for two compute nodes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from lab.cluster import Cluster
from lab.product import REPOSITORY, run

SHARES = {"head": ["node01", "node02"], "login1": ["node03", "node04"]}
KIT = "/home/admin/relay"  # On the volume that the nodes share, and nowhere on the controller.
RUNNER = f"env LANG=C.UTF-8 PYTHONPATH={KIT} PATH={KIT}/bin:/usr/bin:/bin ansible-runner"


@pytest.fixture(scope="module")
def relayed(cluster: Cluster, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An inventory whose compute nodes only a relay can reach. The relays have Ansible, and no Muster."""
    kit, lab = tmp_path_factory.mktemp("kit"), cluster.inventory.parent.parent
    version = cluster["head"].check_output("python3 --version").split()[1]
    for_nodes = ["--python-version", version, "--only-binary", ":all:", "--no-compile", "--target", kit]
    install = [sys.executable, "-m", "pip", "install", "-q", "-c", REPOSITORY / "constraints.txt", *for_nodes]
    assert run(*install, "ansible-core", "ansible-runner").status == 0
    for program in (kit / "bin").iterdir():
        program.write_text("#!/usr/bin/python3\n" + program.read_text().partition("\n")[2])
    for name in ("key", "known_hosts", "ssh_config"):
        (kit / name).write_text((lab / name).read_text().replace(str(lab), KIT))
    subprocess.run(["podman", "cp", kit, f"muster-torque-head:{KIT}"], check=True)
    cluster["head"].check_output(f"chown -R admin: {KIT} && chmod 600 {KIT}/key")

    inventory = yaml.safe_load(cluster.inventory.read_text())
    inventory["cluster"]["vars"]["muster_relay_command"] = RUNNER
    for relay, share in SHARES.items():
        for name in share:
            behind = {"muster_relay": relay, "ansible_ssh_common_args": f"-F {KIT}/ssh_config"}
            inventory["cluster"]["children"]["compute"]["hosts"][name] |= behind
    (kit / "relayed.yml").write_text(yaml.safe_dump(inventory))
    return kit / "relayed.yml"


def test_the_findings_are_those_of_a_direct_run(cluster: Cluster, relayed: Path) -> None:
    through, direct = (run("muster", "check", "-i", each, "--format", "json") for each in (relayed, cluster.inventory))
    assert (through.status, len(through.findings)) == (1, 4)
    assert json.loads(through.stdout) == json.loads(direct.stdout)
    assert [cluster[relay].check_output("ls -A /dev/shm") for relay in SHARES] == ["", ""]


def test_a_lost_relay_makes_its_hosts_unknown(relayed: Path) -> None:
    subprocess.run(["podman", "pause", "muster-torque-login1"], check=True)
    try:
        check = run("muster", "check", "-i", relayed, "--format", "json", "-e", "ansible_timeout=3")
    finally:
        subprocess.run(["podman", "unpause", "muster-torque-login1"], check=True)
    lost = [each["hosts"] for each in check.unknown if "its relay, login1, failed" in str(each["reason"])]
    assert lost == [SHARES["login1"]]
    assert [finding.hosts for finding in check.findings] == [["node02"]]
