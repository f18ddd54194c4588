"""A blank node and a copy of c1 join by one remediation. Each test starts where the one before it ended."""

import json

import pytest
from lab import newcomers
from lab.cluster import Cluster
from lab.joining import Vault, assert_each_is_itself, bytes_of, leaks, readiness
from lab.product import Outcome

BLANK, COPY = NEW = ["c4", "c5"]
KEY, PASSWORD = "/etc/munge/munge.key", "lab-bind-password"
RESTORE = """
test -d /srv/healthy || exit 0
systemctl stop slurmd slurmctld munge sssd
find /etc -depth | while read -r path; do
    test -e "/srv/healthy${path#/etc}" || test -L "/srv/healthy${path#/etc}" || rm -r "$path"
done
cp --archive --remove-destination /srv/healthy/. /etc && rm -rf /srv/healthy /var/lib/sss/db/* /var/lib/sss/mc/*
systemctl daemon-reload && systemctl reset-failed && systemctl start sssd munge
"""


@pytest.fixture(scope="module")
def grown(cluster: Cluster) -> Cluster:
    """The cluster as the first remediation left it, and the two new nodes."""
    for name in cluster.names:
        cluster[name].check_output(RESTORE)
    cluster["ctl"].check_output("systemctl start slurmctld")
    for name in ("c1", "c2", "c3"):
        cluster[name].check_output("systemctl start slurmd")
    cluster.wait_until("test $(sinfo -hN -t idle -r | wc -l) = 3", on="ctl")
    return newcomers.add(cluster, like="c1", blank=BLANK, copy=COPY)


@pytest.fixture(scope="module")
def remediate(grown: Cluster, tmp_path_factory: pytest.TempPathFactory):
    vault = Vault(tmp_path_factory.mktemp("secrets"))
    key = vault.keep("munge.key", bytes_of(grown, KEY, on="ctl"), is_encrypted=False)
    # At -vvvv, Ansible prints whatever -e is given directly.
    password = vault.keep("vault.yml", json.dumps({"muster_sssd_bind_password": PASSWORD}).encode(), is_encrypted=True)
    options = ["-i", grown.inventory, "-e", f"muster_approve=all muster_munge_key_file={key}", "-e", f"@{password}"]
    return lambda *more: vault.run("ansible-playbook", "playbooks/remediate.yml", *options, *more)


def test_neither_is_ready(grown: Cluster) -> None:
    assert bytes_of(grown, KEY, on=BLANK) != bytes_of(grown, KEY, on="ctl")
    assert readiness(grown, NEW) == (1, {BLANK: ["not_ready"], COPY: ["not_ready"]})


def test_one_remediation_delivers_the_secrets_and_shows_none(grown: Cluster, remediate) -> None:
    done: Outcome = remediate("-vvvv")
    key = bytes_of(grown, KEY, on="ctl")
    assert done.status == 0
    assert (leaks(key, done, grown), leaks(PASSWORD.encode(), done, grown)) == ([], [])
    assert bytes_of(grown, KEY, on=BLANK) == key
    assert_each_is_itself(grown)


def test_both_are_ready_and_run_a_portals_job(grown: Cluster) -> None:
    grown.wait_until("test $(sinfo -hN -t idle -r | wc -l) = 5", on="ctl")
    assert readiness(grown, NEW, "--job-as", "user1") == (0, {name: ["ready", "ready"] for name in NEW})
    assert grown["login1"].check_output("find /home/user1 -name 'muster-*'") == ""


def test_srun_reaches_both_and_the_original_from_the_login_host(grown: Cluster) -> None:
    done = grown.ssh("login1", "srun --nodelist=c[1,4,5] --nodes=3 --immediate=30 hostname", user="user1")
    assert sorted(done.stdout.split()) == ["c1", *NEW], done.stderr


def test_a_user_whom_the_filter_refuses_is_still_refused(grown: Cluster) -> None:
    for name in NEW:
        assert [grown.ssh(name, "id -un", user=user).stdout for user in ("user1", "admin1")] == ["", "admin1\n"]


def test_a_second_run_changes_nothing(grown: Cluster, remediate) -> None:
    before = grown.fingerprint("/etc")
    done: Outcome = remediate()
    assert (done.status, done.recap("changed"), grown.fingerprint("/etc") ^ before) == (0, {}, set())
