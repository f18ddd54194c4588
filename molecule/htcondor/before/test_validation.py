"""The clone is missing from the pool, and Muster names the line."""

from pathlib import Path

from lab.cluster import Cluster
from lab.product import Finding, Outcome, run

STALE = "/etc/condor/config.d/10-pool.conf.bak"
MASTER, PRYING = "/home/user1/work/master.dag", "/home/user1/work/prying.dag"


def test_the_clone_runs_and_is_missing_from_condor_status(cluster: Cluster, pool) -> None:
    pool.wait_for(pool.machines, "the healthy node to join")
    log = "grep oldcm.cluster.test /var/log/condor/StartLog"
    pool.wait_for(lambda: cluster["exec2"].run(log).succeeded, "the clone to look for the old manager")
    assert pool.machines() == ["exec1.cluster.test"]


def test_check_names_the_line(cluster: Cluster) -> None:
    check = run("muster", "check", "-i", cluster.inventory, "--format", "json")
    assert check.status == 1
    assert [(each.hosts, each.path, each.line) for each in check.findings] == [(["exec2"], STALE, 2)]
    assert check.unknown == []


def test_dags_are_read_as_their_owner(cluster: Cluster, tmp_path: Path) -> None:
    report, files = tmp_path / "report.json", f"muster_dag_files={MASTER},{PRYING}"
    options = ["-i", cluster.inventory, "--limit", "cm", "-e", files, "-e", f"muster_report_file={report}"]
    play = run("ansible-playbook", "validate.yml", "--check", *options)
    assert play.recap("failed") == {"cm": 1}
    assert f"{MASTER}:1" in play.stdout
    found = Outcome(play.status, report.read_text(), "")
    assert found.findings == [Finding("dag-nested-as-job", ["cm"], MASTER, 1, "manual")]
    assert [each["reason"] for each in found.unknown] == [
        "/etc/private.dag was not read: Permission denied (read as user1)"
    ]
