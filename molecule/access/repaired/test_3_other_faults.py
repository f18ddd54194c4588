"""Faults that the real munged and Slurm show are found on the running nodes."""

from lab.cluster import Cluster
from lab.product import Finding, run

KEY = "/etc/munge/munge.key"


def test_live_faults_are_found_and_the_keys_mode_is_repaired(cluster: Cluster) -> None:
    cluster["c1"].check_output("echo x >>%s && systemctl restart munge", KEY)
    assert "Protocol authentication error" in cluster["c1"].run("sinfo").stderr
    assert cluster["c2"].run("chmod 0640 %s && systemctl restart munge", KEY).failed
    cluster["login1"].check_output("echo SlurmctldPort=7002 >>/etc/slurm/slurm.conf")
    for name in ("ctl", "login1", "c1", "c2"):
        cluster[name].check_output("echo NodeName=ghost >>/etc/slurm/nodes.conf")

    only = ["--select", "slurm-*,munge-*"]
    assert run("muster", "check", "-i", cluster.inventory, *only, "--format", "json").findings == [
        Finding("munge-key-differs", ["c1"], KEY, None, "manual"),
        Finding("munge-key-refused", ["c2"], KEY, None, "safe"),
        Finding("slurm-conf-differs", ["c3"], "/run/slurm/conf/nodes.conf", 1, "manual"),
        Finding("slurm-conf-differs", ["login1"], "/etc/slurm/slurm.conf", 15, "review"),
        Finding("slurm-node-unresolved", ["ctl"], "/etc/slurm/nodes.conf", 3, "manual"),
    ]
    run("muster", "fix", "-i", cluster.inventory, "--apply", "--limit", "c2")
    assert "main" in cluster["c2"].check_output("systemctl restart munge && sinfo")
