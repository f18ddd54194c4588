"""A user may submit a job and may not start it, and Muster says why."""

from lab.cluster import Cluster
from lab.jobs import Jobs
from lab.product import Finding, run

SSSD_CONF = "/etc/sssd/sssd.conf"


def test_only_the_users_job_with_export_none_is_held(cluster: Cluster) -> None:
    jobs = Jobs(cluster)
    as_the_portal_does = jobs.submit("user1", "c1", "--export=NONE")
    others = [jobs.submit("user1", "c2"), jobs.submit("admin1", "c3", "--export=NONE")]
    assert jobs.outcome(as_the_portal_does) == "PENDING launch failed requeued held"
    assert [jobs.outcome(job) for job in others] == ["COMPLETED None"] * 2


def test_muster_names_the_filters_line_and_changes_nothing(cluster: Cluster) -> None:
    lines = cluster.read(SSSD_CONF, on="c1").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.startswith("ldap_access_filter"))
    before = cluster.fingerprint("/etc")
    check = run("muster", "check", "-i", cluster.inventory, "--format", "json")
    assert check.status == 1
    assert check.findings == sorted(
        [
            Finding("sssd-job-refused", ["c1", "c2", "c3"], SSSD_CONF, line, "review"),
            Finding("portal-copy-environment", ["login1"], "/etc/ood/config/clusters.d/lab.yml", 6, "review"),
        ]
    )
    assert check.unknown == []
    assert "launch failed requeued held" in check.stdout
    assert "user1" in check.stdout
    assert "lab-bind-password" not in check.stdout + check.stderr
    assert cluster.fingerprint("/etc") == before
