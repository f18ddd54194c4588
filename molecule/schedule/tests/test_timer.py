"""Nothing here starts a run: the controller's own systemd and cron do."""

import json
import time

import pytest
from lab.cluster import Cluster
from lab.product import run

CONFIG = "/var/spool/torque/mom_priv/config"
STATE = "/var/lib/muster-schedule"
TEXTFILE = "/home/admin/muster.prom"


def wait_for(cluster: Cluster, command: str) -> None:
    deadline = time.monotonic() + 180
    while cluster["controller"].run(command).rc:
        assert time.monotonic() < deadline, cluster["controller"].run("journalctl -n 60").stdout
        time.sleep(2)


@pytest.fixture(scope="module", autouse=True)
def three_runs(cluster: Cluster) -> None:
    wait_for(cluster, "test $(journalctl --unit muster.service | grep -c 'systemd.*Finished') -ge 3")


def test_the_drift_is_repaired(cluster: Cluster) -> None:
    assert cluster.read(CONFIG, on="node02") == cluster.read(CONFIG, on="node01")


def test_the_repair_that_needs_a_review_is_not_made(cluster: Cluster) -> None:
    assert "$pbsserver oldhead" in cluster.read(CONFIG, on="node03")
    assert cluster["node03"].run("test -e /var/lib/muster").rc == 1


def test_the_first_run_sent_a_notice_and_the_next_ones_none(cluster: Cluster) -> None:
    (notice,) = map(json.loads, cluster.read("/srv/notices", on="controller").splitlines())
    assert [(each["rule"], each["hosts"]) for each in notice["repaired"]] == [("usecp-slash-mismatch", ["node02"])]
    assert [(each["rule"], each["hosts"]) for each in notice["appeared"]] == [("torque-server-mismatch", ["node03"])]
    history = cluster.ssh("controller", "/opt/muster/bin/muster history -i site.ini").stdout
    assert history.startswith(notice["run"])


def test_the_textfile_has_the_last_good_run(cluster: Cluster) -> None:
    samples = dict(line.split() for line in cluster.read(TEXTFILE, on="controller").splitlines() if line[0] != "#")
    assert float(samples['muster_last_good_run_timestamp_seconds{schedule="muster"}']) > time.time() - 300
    assert samples['muster_findings{schedule="muster",severity="error"}'] == "1"


def test_old_artifacts_are_gone(cluster: Cluster) -> None:
    """Under the schedule's own lock, since the timer goes on firing."""
    look = "ls runs | wc -l; grep -l 'PLAY RECAP' runs/*/ansible.log | wc -l"
    assert cluster["controller"].check_output(f"cd {STATE}/muster && flock lock sh -c %s", look).split() == ["2", "2"]


def test_cron_runs_its_schedule_too(cluster: Cluster) -> None:
    wait_for(cluster, "journalctl --identifier by-cron | grep '1 host judged'")


def schedule(cluster: Cluster, *variables: str):
    extra = [word for each in ("schedule_host=controller", *variables) for word in ("-e", each)]
    return run("ansible-playbook", "playbooks/schedule.yml", "-i", cluster.inventory, *extra)


def test_a_name_that_another_unit_has_is_refused(cluster: Cluster) -> None:
    assert "ssh.service is not Muster's" in schedule(cluster, "schedule_name=ssh").stdout


def test_a_value_can_not_add_a_line_to_a_unit(cluster: Cluster) -> None:
    done = schedule(cluster, json.dumps({"schedule_on_calendar": "daily\nUnit=other.service"}))
    assert "schedule_on_calendar must be a calendar event" in done.stdout


def test_the_timer_is_removed_again(cluster: Cluster) -> None:
    assert schedule(cluster, "schedule_state=absent", f"schedule_textfile={TEXTFILE}").status == 0
    controller = cluster["controller"]
    assert controller.check_output("find /etc /home/admin -maxdepth 4 -name 'muster.*'") == ""
    assert "muster" not in controller.check_output("systemctl list-timers --all")
