"""After remediation the clone is in the pool, and runs a nested DAG that `muster dag --fix` has mended."""

import base64
import shlex
import subprocess
from pathlib import Path

from lab.cluster import Cluster
from lab.product import run


def test_the_clone_joins(pool) -> None:
    pool.wait_for(lambda: pool.machines() == ["exec1.cluster.test", "exec2.cluster.test"], "the clone to join")


def test_the_pool_is_clean(cluster: Cluster) -> None:
    check = run("muster", "check", "-i", cluster.inventory, "--format", "json")
    assert (check.status, check.findings, check.unknown) == (0, [], [])


def test_a_mended_dag_runs_to_its_end_and_retries_the_node_that_fails(pool, tmp_path: Path) -> None:
    assert "JOB keyword for nested DAGs is prohibited" in _run_master(pool)

    # The nodes have no muster command, so it mends a copy.
    archive = base64.b64decode(pool.as_user("tar -c . | base64"))
    subprocess.run(["tar", "-x", "--no-same-owner"], input=archive, cwd=tmp_path, check=True)
    assert run("muster", "dag", "--fix", "--max-dagmans", "1", "master.dag", cwd=tmp_path).status == 0
    pool.as_user(f"printf %s {shlex.quote((tmp_path / 'master.dag').read_text())} >master.dag")

    log = _run_master(pool)
    assert "EXITING WITH STATUS 0" in log
    assert log.count("Retrying node") == log.count("Retrying node flaky") == 1
    assert pool.as_user("cat steady/ran flaky/ran").split() == ["exec2"] * 3


def _run_master(pool) -> str:
    pool.as_user("rm -f master.dag.dagman.out && condor_submit_dag -force master.dag && touch master.dag.dagman.out")
    pool.wait_for(lambda: "EXITING WITH STATUS" in pool.as_user("cat master.dag.dagman.out"), "the DAG to end", 240)
    return pool.as_user("cat master.dag.dagman.out")
