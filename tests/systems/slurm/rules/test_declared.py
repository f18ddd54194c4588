import json

import pytest
from systems.slurm.sites import CACHE, COMPUTE, CONF, EVERY, SLURM_CONF

from muster.failure import MusterError
from muster.variables import schema

RULE, CGROUP = "slurm-drift", "/etc/slurm/cgroup.conf"
SORTED = " ".join(sorted(EVERY.split()))


def declare(site, hosts=EVERY, **settings):
    settings = {name.replace("_conf", ".conf"): value for name, value in settings.items()}
    site.facts(hosts, vars={"muster_slurm_settings": settings})


def test_a_declared_value_is_written_on_every_host_and_the_rest_of_the_line_stays(site):
    site.append(EVERY, CONF, "KillWait=10\nkillwait = 40 # Slow nodes.\n")
    declare(site, KillWait=60)
    found = site.fires(RULE, SORTED, CONF, 7, fix="safe")
    assert found["message"] == "slurm.conf has KillWait=40, in place of KillWait=60."
    site.heals()
    assert site.read("c2", CONF) == SLURM_CONF + "KillWait=10\nkillwait = 60 # Slow nodes.\n"


def test_another_spelling_and_a_default_that_is_not_written_are_as_declared(site):
    site.append(EVERY, CONF, "PriorityMaxAge=1-0\nPrivateData=usage,JOBS\n")
    declare(site, priorityMaxAge=1440, PrivateData=["jobs", "usage"], KillWait=30, JobRequeue=1)
    site.silent(RULE)


def test_yamls_booleans_become_what_each_key_takes():
    declared = schema.checked({"muster_slurm_settings": {"JobRequeue": False, "PriorityFavorSmall": True}})
    assert declared == {"muster_slurm_settings": {"JobRequeue": "0", "PriorityFavorSmall": "yes"}}


def test_a_tree_takes_the_same_booleans_as_an_inventory(site):
    declare(site, JobRequeue=False, PriorityFavorSmall=True)
    site.heals()
    assert site.read("c1", CONF) == SLURM_CONF + "JobRequeue=0\nPriorityFavorSmall=yes\n"


def test_the_declaration_outranks_the_controller_and_is_the_only_finding(site):
    site.append("c1", CONF, "KillWait=60\n")
    declare(site, KillWait=60)
    site.fires(RULE, "c2 c3 c4 ctl login portal", CONF)
    site.heals()


def test_an_included_file_is_repaired_where_it_has_the_line(site):
    site.append(EVERY, CONF, "Include more.conf\n")
    site.write(EVERY, "/etc/slurm/more.conf", "KillWait=40\r\n")
    declare(site, KillWait=60)
    site.heals()
    assert site.read("ctl", "/etc/slurm/more.conf") == "KillWait=60\r\n"


@pytest.mark.parametrize("scripts", [["/a"], ["/b", "/a"], ["/a", "/b", "/c"]])
def test_a_repeatable_key_gets_the_declared_lines_in_order(site, scripts):
    site.append(EVERY, CONF, "Prolog=/a\nProlog=/b\n")
    declare(site, Prolog=scripts)
    site.fires(RULE, SORTED, CONF, 6, fix="review")
    site.heals()
    assert [line[7:] for line in site.read("c1", CONF).splitlines() if line.startswith("Prolog")] == scripts


@pytest.mark.parametrize("setting", [{"SlurmdPort": 7000}, {"PrivateData": "jobs"}, {"SchedulerType": "sched/builtin"}])
def test_a_restart_or_a_change_of_access_needs_review(site, setting):
    declare(site, **setting)
    site.fires(RULE, SORTED, CONF, fix="review")


def test_on_live_hosts_the_repair_needs_review_and_slurm_checks_it(site):
    declare(site, KillWait=60)
    for host in EVERY.split():
        site.pretend_live(host)
    assert site.plan().hosts == {}
    plan = site.plan(RULE)
    assert {host: [each.name for each in part.services] for host, part in plan.hosts.items()} == {
        host: ["slurm"] for host in EVERY.split()
    }


def test_the_controllers_declaration_holds_for_its_cluster(site):
    declare(site, "ctl", KillWait=60)
    assert {host for each in site.alarms() for host in each["hosts"]} == set(EVERY.split())
    site.heals()
    assert site.read("login", CONF).endswith("KillWait=60\n")


def test_nodes_get_another_slurm_conf_than_their_controller_only_where_that_is_meant(site):
    declare(site, COMPUTE, KillWait=60)
    assert "for the controller" in site.fires(RULE, COMPUTE, CONF, fix="manual")["fix"]["summary"]
    site.append(EVERY, CONF, "DebugFlags=NO_CONF_HASH\n")
    site.heals()


def test_a_companion_is_repaired_on_the_hosts_that_have_it(site):
    site.write("c1 c2 c3 c4", CGROUP, "ConstrainCores=no\n")
    declare(site, cgroup_conf={"ConstrainCores": True}, slurmdbd_conf={"DebugLevel": "debug"})
    site.fires(RULE, COMPUTE, CGROUP, 1)
    site.heals()
    assert site.read("c1", CGROUP) == "ConstrainCores=yes\n"
    site.delete("c2", CGROUP)
    assert "has no cgroup.conf" in site.fires(RULE, "c2", CGROUP, fix="manual")["message"]


def test_a_configless_node_is_repaired_through_its_controller(site):
    site.go_configless(COMPUTE)
    declare(site, COMPUTE, KillWait=60)
    site.fires(RULE, COMPUTE, None, fix="manual")
    declare(site, KillWait=60)
    site.fires(RULE, "ctl login portal", CONF)
    site.fix("all")
    assert ("KillWait" in site.read("ctl", CONF), "KillWait" in site.read("c1", CACHE)) == (True, False)


def test_a_key_that_the_release_lacks_is_not_written(site):
    site.facts(EVERY, versions={"slurm": "22.05.8"})
    declare(site, MaxBatchRequeue=9)
    assert "does not have MaxBatchRequeue yet" in site.fires(RULE, SORTED, CONF, fix="manual")["fix"]["summary"]


def test_a_declaration_that_would_stop_slurm_is_refused_by_the_rehearsal(site):
    declare(site, PreemptMode="suspend")
    plan = site.plan("all")
    assert (plan.hosts, "slurm-settings-conflict" in plan.refused["ctl"]) == ({}, True)


def test_a_secret_inside_a_value_is_neither_shown_nor_written(site):
    declare(site, JobCompParams="token=correct-horse")
    assert "correct-horse" not in json.dumps(site.fires(RULE, SORTED, CONF, fix="manual"))
    site.append(EVERY, CONF, "JobCompParams=token=correct-horse\n")
    site.silent(RULE)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("KillWait=60", "a mapping from key to value"),
        ({"KillWiat": 60}, "did you mean KillWait?"),
        ({"KillWait": "soon"}, "values that Slurm takes, and KillWait"),
        ({"KillWait": None}, "KillWait has a value of one line"),
        ({"MailDomain": "a\nSlurmUser=root"}, "MailDomain has a value of one line"),
        ({"KillWait": 1, "slurm.conf": {"killwait": 2}}, "KillWait twice"),
        ({"ConstrainCores": True}, "belongs under cgroup.conf"),
        ({"NodeName": "c5"}, "starts a line of several"),
        ({"gres.conf": {"Name": "gpu"}}, "gres.conf is not"),
        ({"cgroup.conf": "x"}, "cgroup.conf maps keys to values"),
        ({"slurmdbd.conf": {"StoragePass": "correct-horse"}}, "without StoragePass"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(value, cause):
    with pytest.raises(MusterError, match="muster_slurm_settings must be") as raised:
        schema.checked({"muster_slurm_settings": value})
    assert (cause in str(raised.value), "correct-horse" in str(raised.value)) == (True, False)
