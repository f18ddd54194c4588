"""ready.yml, on trees."""

import json

from systems.torque.sites import CONFIG


def test_only_chosen_hosts_fail_and_check_mode_submits_nothing(site, inventory, ansible, tmp_path):
    site.swap("n2 n3", CONFIG, "*:/home ", "*:/home/ ")
    report = tmp_path / "ready.json"
    given = f"muster_ready_hosts=n[1,2] muster_job_as=user1 muster_report_file={report}"
    done = ansible("ansible-playbook", "playbooks/ready.yml", "-i", inventory(), "-e", given, "--check")
    assert (done.returncode, done.hosts_with("failed")) == (2, ["n2"])
    assert "No test job was submitted, since this is check mode." in done.output
    hosts = json.loads(report.read_text())["hosts"]
    assert [(each["name"], each["state"], each["jobs"]) for each in hosts] == [
        ("n1", "ready", []),
        ("n2", "not_ready", []),
    ]


def test_a_job_that_was_asked_for_and_can_not_run_leaves_a_tree_unknown(inventory, muster):
    status, output, _ = muster("ready", "n1", "-i", inventory(), "--job-as", "user1")
    assert (status, "No job was submitted: only its files were read." in output) == (3, True)
