import json
import shutil

import pytest
from systems.htcondor.sites import EXTRA, PASSWORD, POOL, CondorSite
from systems.slurm.sites import CONF, EVERY, KEY, SlurmSite
from systems.torque.sites import ALL, CONFIG, HOME, MOMS

from muster.model.cluster import Cluster
from muster.rules.engine import all_rules, judge
from muster.rules.outcomes import Result
from muster.snapshot.records import HostRecord
from muster.snapshot.tree import read_tree


def results(verdict, rule):
    """The hosts with each result."""
    found = {}
    for outcome, hosts in verdict.outcomes.of(rule).items():
        found.setdefault(outcome.result.value, []).extend(hosts)
    return {result: " ".join(sorted(hosts)) for result, hosts in found.items()}


def judged_without(site, names, **why):
    snapshot = read_tree(site.top)
    for name in names.split():
        snapshot.hosts[name] = HostRecord(name, snapshot.hosts[name].groups, **why)
    return judge(Cluster(snapshot))


def unread(verdict):
    return {" ".join(each.hosts): each.reason for each in verdict.unknown if each.is_unread}


@pytest.fixture
def check(muster):
    def run(top, *options):
        status, output, _ = muster("check", top, "--format", "json", *options)
        return status, json.loads(output)

    return run


@pytest.fixture
def empty(tmp_path):
    for name in "ab":
        (tmp_path / "empty/hosts" / name / "etc").mkdir(parents=True)
        (tmp_path / "empty/hosts" / name / "etc/hostname").write_text(name)
    return tmp_path / "empty"


def test_a_rule_has_one_of_four_outcomes_on_each_host(site):
    site.swap("n1", CONFIG, "*:/home ", "*:/home/ ")
    site.write("n2", CONFIG, b"\0")
    assert results(site.verdict(), "usecp-slash-mismatch") == {
        "failed": "n1",
        "not_checked": "n2",
        "passed": "n3 n4 n5",
        "not_applicable": "head login",
    }


def test_an_unread_file_bears_on_every_rule_and_not_only_the_first_to_ask(site):
    site.write("n2", CONFIG, b"\0")
    (group,) = (each for each in site.verdict().outcomes.groups if "n2" in each.hosts)
    assert group.outcomes.keys() == all_rules().keys()
    assert Result.PASSED not in {outcome.result for outcome in group.outcomes.values()}


def test_a_models_doubt_bears_on_its_whole_system(site):
    site.write("n1", "/var/spool/pbs/mom_priv/config", "$pbsserver head\n")
    verdict = site.verdict()
    assert [each.hosts for each in verdict.unknown] == [["n1"]]
    for rule in ("mom-drift", "usecp-shadowed"):
        assert results(verdict, rule)["not_checked"] == "n1"


def test_a_rules_own_doubt_bears_on_no_other_rule(site):
    site.facts("n1", modes={CONFIG: "0644 root:root"})
    site.path("n1", f"{HOME}/spool").mkdir()
    verdict = site.verdict()
    assert results(verdict, "spool-mode")["not_checked"] == "n1"
    assert results(verdict, "usecp-shadowed")["passed"] == MOMS


def test_no_rule_passes_on_a_configuration_that_stops_early(tmp_path):
    site = CondorSite(tmp_path)
    site.write("n1", EXTRA, "no equals sign\n")
    verdict = site.verdict()
    assert results(verdict, "condor-config-fatal")["failed"] == "n1"
    assert results(verdict, "condor-quoted-value")["not_checked"] == "n1"


def test_a_rule_that_needs_the_controller_does_not_pass_without_it(tmp_path):
    verdict = judged_without(SlurmSite(tmp_path), "ctl", failure="unreachable")
    assert results(verdict, "munge-key-differs").keys() == {"not_checked"}
    assert results(verdict, "munge-key-refused")["not_checked"] == "ctl"


def test_a_key_with_no_known_mode_is_not_checked_and_changes_no_exit_code(tmp_path, check):
    site = SlurmSite(tmp_path)
    site.facts("c1", modes=None)
    assert (results(site.verdict(), "munge-key-refused")["not_checked"], check(site.top)[0]) == ("c1", 0)


def test_drift_does_not_pass_among_a_minority_of_peers(site):
    assert results(judged_without(site, "n4 n5", failure="unreachable"), "mom-drift")["passed"] == "n1 n2 n3"
    assert "passed" not in results(judged_without(site, "n3 n4 n5", failure="unreachable"), "mom-drift")


def test_hosts_share_their_outcomes_whatever_kept_each_from_being_read(site):
    snapshot = read_tree(site.top)
    snapshot.hosts |= {f"x{n}": HostRecord(f"x{n}", ["other"], failure=f"no route to x{n}") for n in range(500)}
    assert sorted(len(group.hosts) for group in judge(Cluster(snapshot)).outcomes.groups) == [1, 1, 5, 500]


def test_it_is_exit_3_when_no_host_has_anything(empty, check):
    status, report = check(empty)
    assert (status, report["systems"], report["nothing_to_check"]) == (3, {}, ["a", "b"])


def test_one_host_with_nothing_is_named_and_is_no_alarm(tmp_path, check, muster):
    site = CondorSite(tmp_path)
    shutil.rmtree(site.path("n3", "/etc/condor"))
    status, report = check(site.top)
    assert (status, report["nothing_to_check"], len(report["systems"]["htcondor"])) == (0, ["n3"], 6)
    assert "Nothing to check on 1 host: n3." in muster("check", site.top)[1]


@pytest.mark.parametrize(
    "role", ["torque_mom", "torque_server", "slurm_compute", "slurm_controller", "slurm_portal", "htcondor_execute"]
)
def test_a_declared_role_without_its_files_is_never_healthy(site, check, role):
    site.write("spare", "/host.yml", f"vars: {{muster_roles: [{role}]}}\n")
    status, report = check(site.top)
    expected = 1 if role == "torque_mom" else 3  # Only that role has peers, whose files it lacks.
    assert (status, [each["hosts"] for each in report["unknown"] if each["unread"]]) == (expected, [["spare"]])


def test_a_declared_configless_node_needs_no_slurm_conf(tmp_path, check):
    site = SlurmSite(tmp_path)
    site.append(EVERY, CONF, "SlurmctldParameters=enable_configless\n")
    site.delete("c1", CONF)
    site.facts("c1", vars={"muster_roles": ["slurm_compute"]})
    assert check(site.top)[0] == 0


def test_a_mistyped_slurm_conf_does_not_turn_an_error_into_success(tmp_path, check):
    site = SlurmSite(tmp_path)
    site.write("c2", KEY, "another key" * 8)
    assert check(site.top, "-e", f"muster_slurm_conf={CONF}")[0] == 1
    status, report = check(site.top, "-e", "muster_slurm_conf=/etc/slurm/slurm.cnf")
    reasons = [each["reason"] for each in report["unknown"]]
    assert (status, "muster_slurm_conf is /etc/slurm/slurm.cnf, which is not there" in reasons) == (3, True)


@pytest.mark.parametrize(
    ("outside", "hosts", "lack"),
    [
        ("head", f"login {MOMS}", "its server"),
        ("n2 n3 n4", "n1 n5", "half of its group"),
        (f"login {MOMS}", "head", "every other host"),
    ],
)
def test_a_limit_needs_a_reading_of_the_server_and_of_most_peers(site, outside, hosts, lack):
    found = unread(judged_without(site, outside, is_skipped=True))
    assert (list(found), lack in found[hosts]) == ([hosts], True)


def test_a_limit_can_do_without_hosts_that_the_judgement_does_not_need(site):
    assert unread(judged_without(site, "login n4 n5", is_skipped=True)) == {}


def test_a_limit_needs_the_peers_that_would_settle_a_difference(site):
    site.swap("n1", CONFIG, "255", "7")
    (reason,) = unread(judged_without(site, "n4 n5", is_skipped=True)).values()
    assert "too few were read" in reason


def test_a_golden_host_stands_in_for_the_peers_outside_a_limit(site):
    site.facts(MOMS, vars={"muster_golden_host": "n1"})
    assert unread(judged_without(site, "n3 n4 n5", is_skipped=True)) == {}
    assert "golden host n1" in unread(judged_without(site, "n1", is_skipped=True))["n2 n3 n4 n5"]


def test_nodes_that_a_torque_server_lists_and_the_inventory_lacks_are_counted(site, check):
    site.delete("n4 n5", "/")
    status, report = check(site.top)
    assert (status, report["not_in_inventory"]) == (0, [{"server": "head", "nodes": ["n4", "n5"]}])
    assert judged_without(site, "n3", failure="unreachable").outcomes.not_in_inventory == {"head": ["n4", "n5"]}


def test_cloud_and_future_nodes_are_not_missing_from_the_inventory(tmp_path, check):
    site = SlurmSite(tmp_path)
    site.append(EVERY, CONF, "NodeName=burst[1-9] State=CLOUD\nNodeName=later1 State=FUTURE\n")
    site.delete("c4", "/")
    status, report = check(site.top)
    assert (status, report["not_in_inventory"]) == (0, [{"server": "ctl", "nodes": ["c4"]}])


def test_a_limit_needs_the_peers_that_would_say_whether_a_signing_key_is_shared(tmp_path):
    site = CondorSite(tmp_path)
    site.swap(ALL, POOL, "FS, PASSWORD", "IDTOKENS")
    site.write(f"login {MOMS}", "/etc/condor/tokens.d/pool", "token")
    site.write("n1", PASSWORD, "its own")
    assert "too few were read" in unread(judged_without(site, "n4 n5", is_skipped=True))["n1"]
