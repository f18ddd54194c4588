"""The roles in a site's own play."""

import re

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from systems.torque.sites import CONFIG, HOSTS, REPOSITORY

from muster.snapshot import store
from muster.variables.schema import declared

ROLES = sorted(path.name for path in (REPOSITORY / "roles").iterdir())


@pytest.mark.parametrize("role", ROLES)
def test_the_readmes_example_fits_the_argument_spec_and_runs_on_the_demo(role, muster):
    top = REPOSITORY / "roles" / role
    (play,) = yaml.safe_load((top / "README.md").read_text().split("```yaml\n")[1].partition("```")[0])
    options = yaml.safe_load((top / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
    assert play["roles"] == [f"muster.hpc.{role}"]
    assert ArgumentSpecValidator(options).validate(play["vars"]).error_messages == []
    assert [name for name in options if name not in declared() and not name.startswith(f"{role}_")] == []
    given = yaml.safe_dump(play["vars"], default_flow_style=True)
    status, output, errors = muster("fix", REPOSITORY / "inventory/demo", "-e", given)
    assert (status, errors) == (1, ""), output


@pytest.fixture
def play(site, ansible, tmp_path, monkeypatch):
    """Run plays on the server and one MOM. Two roles have a repair on n2."""
    site.swap("n2", CONFIG, "*:/home ", "*:/home/ ")
    site.swap("n2", HOSTS, "localhost", "localhost n2")
    hosts = {name: {"muster_root": f"hosts/{name}"} for name in ("head", "n2")}
    inventory = {"all": {"hosts": hosts, "vars": {"muster_approve": "name-on-loopback", "muster_pbs_server": "head"}}}
    (site.top / "site.yml").write_text(yaml.safe_dump(inventory))

    def run(plays, *options):
        monkeypatch.setenv("ANSIBLE_DISPLAY_OK_HOSTS", "true")
        (tmp_path / "own.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False} | x for x in plays]))
        done = ansible("ansible-playbook", tmp_path / "own.yml", "-i", site.top / "site.yml", *options)
        done.plays = done.stdout.split("\nPLAY [")[1:]
        return done

    return run


def readings_and_reports(output):
    return len(re.findall(r": Read each host.*\n(?:.+\n)*?ok: \[n2\]", output)), output.count("hosts judged")


def repaired(site):
    return "/home/ " not in site.read("n2", CONFIG), "localhost n2" not in site.read("n2", HOSTS)


def test_four_roles_read_once_commit_once_and_report_once(site, play, tmp_path):
    declaring = {"role": "torque_mom", "vars": {"muster_torque_mom_settings": {"logevent": "{{ 3 + 4 }}"}}}
    last = {"role": "slurm", "muster_slurm_settings": {"KillWait": 60}}
    afterwards = [{"muster_collect": None}, {"muster_gather": None, "run_once": True}]
    saved = {"muster_snapshot_file": f"{tmp_path}/snapshot"}
    done = play([{"roles": [declaring, "host_trust", "sssd", last]}, {"tasks": afterwards, "vars": saved}])
    assert store.load(tmp_path / "snapshot").hosts["n2"].variables == {}, "a role's variables end with the roles"
    assert "$logevent 7\n" in site.read("n2", CONFIG), done.output
    assert (done.returncode, readings_and_reports(done.output), repaired(site)) == (0, (1, 1), (True, True)), (
        done.output
    )
    assert len(list(site.top.glob(".muster/hosts/n2/backups/*/journal.json"))) == 1
    assert done.output.count("does not read muster_pbs_server: did you mean muster_torque_server?") == 1


def test_a_role_that_is_skipped_makes_no_repair_and_loses_none_of_anothers(site, play):
    imported = [{"ansible.builtin.import_role": {"name": name}} for name in ("host_trust", "torque_mom", "slurm")]
    conditional = {"roles": ["torque_mom", {"role": "host_trust", "when": False}], "tags": ["torque_mom"]}
    done = play([conditional, {"tasks": imported}], "--tags", "torque_mom")
    assert [readings_and_reports(each) for each in done.plays] == [(1, 1), (1, 1)], done.output
    assert (done.returncode, "changed: [n2]" in done.plays[0], repaired(site)) == (0, True, (True, False))


def test_roles_work_alone_where_a_task_or_their_variables_part_them(site, play):
    between = {"ansible.builtin.debug": {"msg": "between"}}
    unapproved = {"ansible.builtin.import_role": {"name": "host_trust"}, "vars": {"muster_approve": []}}
    tasks = [between, unapproved, {"ansible.builtin.import_role": {"name": "sssd"}}]
    done = play([{"roles": ["torque_mom"], "tasks": tasks}])
    assert (done.returncode, readings_and_reports(done.output), repaired(site)) == (0, (3, 3), (True, False))
    assert done.output.index("changed: [n2]") < done.output.index("between")


def test_validation_after_a_repair_reports_once_and_reads_again_only_after_a_change(site, play):
    done = play([{"roles": ["repair", "validate"], "vars": {"muster_fail_on": "never"}}] * 2)
    assert [readings_and_reports(each) for each in done.plays] == [(2, 1), (1, 1)], done.output


@pytest.mark.parametrize(("strategy", "role"), [("free", "torque_mom"), ("ansible.builtin.host_pinned", "validate")])
def test_a_strategy_without_lockstep_is_refused_at_once(site, play, strategy, role):
    before = site.contents()
    done = play([{"strategy": strategy, "roles": [role]}])
    assert (done.hosts_with("failed"), done.output.count("fatal:"), site.contents()) == (["head", "n2"], 1, before)
    assert (readings_and_reports(done.output), "use `strategy: linear`" in done.output) == ((0, 0), True)


def test_the_command_passes_on_the_answer_to_a_guess_though_ansible_hides_its_tasks(site, play, muster, monkeypatch):
    monkeypatch.setenv("ANSIBLE_DISPLAY_OK_HOSTS", "false")
    status, _, errors = muster("check", "-i", site.top / "site.yml")
    assert (status, errors.count("\n"), "did you mean muster_torque_server?" in errors) == (1, 1, True)
