"""Which repairs are made with nobody's approval."""

from dataclasses import replace

import pytest
from systems.htcondor.sites import EXTRA, CondorSite
from systems.openpbs.sites import openpbs_site
from systems.torque.sites import ALL, CONFIG, HOME, MOMS

from muster.model.cluster import Cluster
from muster.model.reference import RESTS_ON_REMEMBERED, Basis, Right
from muster.plan.choose import Choice
from muster.plan.make import make_plan
from muster.rules.engine import judge
from muster.rules.findings import Finding, Severity, comparison, rule
from muster.rules.fixes import Fix, FixClass
from muster.rules.safety import with_checked_class
from muster.snapshot import store
from muster.snapshot.merge import merge
from muster.snapshot.records import REMEMBERED_HOURS
from muster.snapshot.tree import read_tree

GOLDEN = {"muster_golden_host": "n1"}
DECLARED = {"muster_torque_mom_settings": {"logevent": 255}}


@pytest.fixture
def pool(tmp_path):
    return CondorSite(tmp_path / "pool")


def classes(site):
    return [(each["rule"], each["hosts"], each["fix"]["class"]) for each in site.report()["findings"]]


def remembering(site, hosts, hours):
    snapshot = read_tree(site.top)
    for name in hosts.split():
        snapshot.hosts[name] = replace(snapshot.hosts[name], is_remembered=True, taken=snapshot.taken - hours * 3600)
    return snapshot


@pytest.mark.parametrize(
    ("declare", "severity", "fields", "kind"),
    [
        (rule, Severity.ERROR, {}, "safe"),
        (rule, Severity.INFO, {}, "review"),
        (rule, Severity.ERROR, {"needs_restart": True}, "review"),
        (rule, Severity.ERROR, {"right": Right(Basis.MAJORITY)}, "review"),
        (comparison, Severity.ERROR, {}, "review"),
        (comparison, Severity.ERROR, {"right": Right(Basis.AUTHORITY)}, "review"),
        (comparison, Severity.ERROR, {"right": Right(Basis.DECLARED)}, "safe"),
        (comparison, Severity.ERROR, {"right": Right(Basis.GOLDEN)}, "safe"),
    ],
)
def test_a_new_rule_is_held_to_the_same_terms(site, declare, severity, fields, kind):
    cluster, new_rule = Cluster(read_tree(site.top)), declare("new", severity)(lambda *_: iter(()))
    finding = Finding(cluster.inventory["n1"].at(), "It is wrong.", Fix(FixClass.SAFE, "mend it", **fields))
    assert with_checked_class(new_rule, severity, finding, cluster).fix.kind == kind


@pytest.mark.parametrize("variables", [GOLDEN, DECLARED])
def test_drift_is_safe_on_the_sites_word_and_keeps_its_id(site, variables):
    site.swap("n2", CONFIG, "255", "7")
    by_majority = site.fires("mom-drift", "n2", CONFIG, 2, fix="review")["id"]
    assert (site.plan().hosts, list(site.plan(by_majority).hosts)) == ({}, ["n2"])
    site.facts(MOMS, vars=variables)
    assert site.fires("mom-drift", "n2", CONFIG, 2, fix="safe")["id"] == by_majority


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("$rcpcmd /usr/bin/scp", "safe"),
        ("$tmpdir /scratch", "review"),
        ("$restricted login", "review"),
        ("$usecp *:/data /data", "review"),
    ],
)
def test_a_golden_mom_does_not_spread_access_or_a_local_target(site, line, kind):
    site.facts(MOMS, vars=GOLDEN)
    site.append("n1 n2 n3 n4", CONFIG, line + "\n")
    assert [each for each in classes(site) if each[0] == "mom-drift"] == [("mom-drift", ["n5"], kind)]


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("UPDATE_INTERVAL", "77", "safe"),
        ("ALLOW_CONFIG", "head.site.test", "review"),
        ("SLOT1_USER", "nobody", "review"),
        ("ENABLE_RUNTIME_CONFIG", "true", "review"),
        ("EXECUTE", "/scratch", "review"),
    ],
)
def test_htcondor_drift_is_safe_but_for_access_identity_and_restarts(pool, is_declared, name, value, kind):
    pool.write("n1 n2 n3 n4", EXTRA, f"{name} = {value}\n")
    pool.facts(MOMS, vars={"muster_htcondor_settings": {name: value}} if is_declared else GOLDEN)
    assert classes(pool) == [("condor-drift", ["n5"], kind)]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("MAX_JOBS_RUNNING = 10 # ten", "safe"),
        ('MAX_JOBS_RUNNING = "10"', "safe"),
        ("STARTD_CRON_HEALTH_ARGS = --channel #hpc-alerts --drain-on-fail", "review"),
        ("USER_JOB_WRAPPER = /opt/site #2/wrap", "review"),
        ("USER_JOB_WRAPPER = /opt/ada's/wrap", "review"),
    ],
)
def test_htcondor_text_is_cut_only_where_the_daemon_refuses_it(pool, line, kind):
    pool.write(ALL, EXTRA, line + "\n")
    assert {each[2] for each in classes(pool)} == {kind}


def test_a_repair_that_waits_for_a_restart_is_held(site):
    site.version("4.2.10")
    site.swap("n2", CONFIG, "*:/home ", "*:/home/ ")
    site.fires("usecp-slash-mismatch", "n2", CONFIG, 3, fix="review")


@pytest.mark.parametrize("link", [CONFIG, f"{HOME}/mom_priv"])
def test_a_link_holds_the_repair_on_its_own_host_alone(site, link):
    site.swap("n1 n2", CONFIG, "*:/home ", "*:/home/ ")
    site.path("n2", link).rename(site.path("n2", "/elsewhere"))
    site.path("n2", link).symlink_to("/elsewhere")
    safe, held = site.alarms()
    assert (safe["fix"]["class"], held["fix"]["class"], held["id"]) == ("safe", "review", safe["id"])
    assert f"a symbolic link at or above {link}," in held["detail"]
    assert (list(site.plan().hosts), list(site.plan(held["id"]).hosts)) == (["n1"], ["n1", "n2"])


def test_a_linked_spool_keeps_its_targets_mode(site):
    site.path("n1", "/scratch").mkdir()
    site.path("n1", f"{HOME}/undelivered").symlink_to("/scratch")
    site.mode("n1", f"{HOME}/undelivered", "2770 user1:root")
    site.fires("spool-mode", "n1", f"{HOME}/undelivered", fix="review")


@pytest.mark.parametrize(
    ("variables", "remembered", "kind", "says_so"),
    [
        (GOLDEN, "n1", "review", True),
        (GOLDEN, "n3", "safe", False),
        (DECLARED, "n1", "safe", False),
        ({}, "n4", "review", True),
    ],
)
def test_a_finding_that_rests_on_a_remembered_host_says_so_and_is_held(site, variables, remembered, kind, says_so):
    site.swap("n2", CONFIG, "255", "7")
    site.facts(MOMS, vars=variables)
    verdict = judge(Cluster(remembering(site, remembered, hours=1)))
    (issue,) = verdict.issues
    assert (issue.first.fix.kind, issue.first.detail.count(RESTS_ON_REMEMBERED)) == (kind, says_so)
    assert bool(make_plan(verdict, Choice(is_unattended=True)).hosts) == (kind == "safe")


@pytest.mark.parametrize(("hours", "rules"), [(REMEMBERED_HOURS - 1, ["mom-drift"]), (REMEMBERED_HOURS + 1, [])])
def test_old_readings_have_no_vote_in_a_stored_or_merged_snapshot(site, tmp_path, hours, rules):
    site.swap("n2", CONFIG, "255", "7")
    snapshot = remembering(site, "n1 n3 n4 n5", hours)
    store.save(snapshot, tmp_path / "snapshot")
    for each in (store.load(tmp_path / "snapshot"), merge([snapshot])):
        assert [issue.rule.id for issue in judge(Cluster(each)).issues] == rules


def test_a_target_that_may_be_a_prefix_gets_no_slash_unattended(site):
    site.append(MOMS, CONFIG, "$usecp *:/data/ /home/data_\n")
    site.fires("usecp-slash-mismatch", MOMS, CONFIG, 4, fix="review")


def test_a_declared_config_that_grants_access_is_held(site):
    declared = {"muster_torque_server": "head", "muster_torque_usecp": ["*:/home /home"]}
    site.swap(MOMS, CONFIG, "$logevent 255", "$restricted login")
    site.facts(MOMS, vars=declared | {"muster_torque_mom_settings": {"restricted": "login"}})
    site.delete("n2", CONFIG)
    site.fires("mom-config-missing", "n2", CONFIG, fix="review")


def test_openpbs_access_is_held_even_when_declared(tmp_path):
    site = openpbs_site(tmp_path / "openpbs")
    site.swap("n2", CONFIG, "999", "499")
    site.facts(MOMS, vars={"muster_torque_mom_settings": {"restrict_user_maxsysid": 999}})
    site.fires("mom-drift", "n2", CONFIG, 2, fix="review")


def test_a_usecp_line_that_the_golden_host_lacks_is_removed_only_on_approval(site):
    site.facts(MOMS, vars=GOLDEN)
    site.append("n3", CONFIG, "$usecp *:/work /home/work\n")
    site.fires("mom-drift", "n3", CONFIG, 4, fix="review")
