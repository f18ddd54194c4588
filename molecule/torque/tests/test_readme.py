"""A new user follows "Your own cluster" in the README, word for word, to a repaired cluster."""

import re
import shlex
from pathlib import Path

from lab.cluster import Cluster
from lab.product import REPOSITORY, run

MOM_CONFIG = "/var/spool/torque/mom_priv/config"


def test_from_nothing_to_a_repaired_cluster_and_back(cluster: Cluster, tmp_path: Path) -> None:
    section = (REPOSITORY / "README.md").read_text().partition("## Your own cluster")[2]
    block = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[0].replace("site.yml", str(tmp_path / "site.yml"))
    # What the user's own ~/.ssh/config would say.
    ssh = ["env", f"ANSIBLE_SSH_COMMON_ARGS=-F {cluster.inventory.parent.parent / 'ssh_config'}"]
    healthy = cluster.read(MOM_CONFIG, on="node01")
    cluster["node01"].check_output("sed -i 's/head.cluster/old.cluster/' %s", MOM_CONFIG)
    try:
        assert [run(*ssh, *shlex.split(line, comments=True)).status for line in block.splitlines()] == [
            0,
            1,
            1,
            0,
            0,
            0,
        ]
        assert cluster.read(MOM_CONFIG, on="node01") == healthy
        assert run(*ssh, *shlex.split(re.findall(r"`(muster rollback.*)`", block)[0])).status == 0
        assert "old.cluster" in cluster.read(MOM_CONFIG, on="node01")
    finally:
        cluster["node01"].check_output("sed -i 's/old.cluster/head.cluster/' %s", MOM_CONFIG)
