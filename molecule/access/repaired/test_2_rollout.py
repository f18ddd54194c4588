"""A bad change stops at its canary, a good one can be taken back, and the other right fix works too.

Each test starts where the one before it ended.
"""

import json

from lab.cluster import Cluster
from lab.jobs import Jobs
from lab.product import run

SSSD_CONF, SU = "/etc/sssd/sssd.conf", "/etc/pam.d/su"
NODES = ["c1", "c2", "c3"]


def sssd_starts(cluster: Cluster) -> dict[str, str]:
    return {name: cluster[name].check_output("systemctl show --value -p InvocationID sssd") for name in cluster.names}


def test_a_change_that_breaks_sssd_stops_at_the_canary_and_is_undone(cluster: Cluster) -> None:
    confs = {name: cluster.read(SSSD_CONF, on=name) for name in cluster.names}
    files, starts = cluster.fingerprint("/etc"), sssd_starts(cluster)
    # Given the export, Muster would foresee the harm, and refuse the plan before it reached any node.
    declared = json.dumps({"muster_sssd_settings": {"ldap_search_base": "dc=elsewhere"}, "muster_directory_ldif": ""})
    fix = run("muster", "fix", "-i", cluster.inventory, "--apply", "--approve", "all", "-e", declared)
    assert fix.status == 2

    restarted = [name for name, start in sssd_starts(cluster).items() if start != starts[name]]
    assert len(restarted) == 1
    canary = restarted[0]
    assert {line.partition(":")[0] for line in cluster.fingerprint("/etc") ^ files} == {canary}
    assert {name: cluster.read(SSSD_CONF, on=name) for name in cluster.names} == confs
    cluster[canary].check_output("sss_cache --everything")
    assert cluster.ssh(canary, "id -un", user="admin1").stdout == "admin1\n"


def test_history_tells_of_the_repair_and_of_the_undone_change(cluster: Cluster) -> None:
    history = run("muster", "history", "-i", cluster.inventory, "--format", "json")
    repair, broken = json.loads(history.stdout)["runs"]
    assert {host["host"]: host["state"] for host in repair["hosts"]} == dict.fromkeys([*NODES, "login1"], "repaired")
    assert [(host["state"], list(host["files"])) for host in broken["hosts"]] == [("undone", [SSSD_CONF])]


def test_rollback_brings_the_packages_file_and_the_refusal_back(cluster: Cluster) -> None:
    def is_as_packaged(node: str) -> bool:
        return "/etc/pam.d/" not in cluster[node].run("dpkg --verify util-linux").stdout

    assert not any(map(is_as_packaged, NODES))
    assert run("muster", "rollback", "last", "-i", cluster.inventory).status == 0
    assert all(map(is_as_packaged, NODES))
    assert "Permission denied" in cluster["c2"].run("su - user1 -c true").stderr


def test_admitting_the_users_runs_the_job_and_keeps_ssh_closed(cluster: Cluster) -> None:
    options = ["--apply", "--approve", "all", "-e", "muster_sssd_job_access=admit"]
    assert run("muster", "fix", "-i", cluster.inventory, *options).status == 0
    assert "cn=hpcusers" in cluster.read(SSSD_CONF, on="c2")

    jobs = Jobs(cluster)
    job = jobs.submit("user1", "c2", "--export=NONE")
    assert jobs.outcome(job) == "COMPLETED None"
    assert jobs.output("user1", job) == "user1 /home/user1\n"
    logins = [cluster.ssh("c2", "id -un", user=user).stdout for user in ("user1", "guest1", "admin1", "admin")]
    assert logins == ["", "", "admin1\n", "admin\n"]

    files = cluster.fingerprint("/etc")
    assert run("muster", "fix", "-i", cluster.inventory, *options).status == 0
    assert cluster.fingerprint("/etc") == files
