"""What a plan does to running daemons when a node joins."""

import pytest
from joining.joining_sites import clone
from rules.daemons.states import Running
from rules.running.told import scontrol_nodes
from systems.slurm.sites import COMPUTE, CONF, EVERY, KEY, SlurmSite

from muster.node.slurm.view import NODES, nodes_in
from muster.plan import rollout

NODES_AND_CLONE, ALL = f"{COMPUTE} c5", f"{EVERY} c5"


@pytest.fixture
def site(tmp_path):
    return SlurmSite(tmp_path)


def running_with_a_clone(site, of="c1"):
    clone(site, "c5", of, "192.0.2.50")
    now = Running(site, ALL, "munged")
    now.stop(ALL, "slurmd")
    now.stop(ALL, "slurmctld")
    now.set(NODES_AND_CLONE, "slurmd")
    now.set("ctl", "slurmctld")
    now.unit(ALL, "munge", "/usr/sbin/munged\nUser=munge")
    now.unit(NODES_AND_CLONE, "slurmd", "/usr/sbin/slurmd")
    now.unit("ctl", "slurmctld", "/usr/sbin/slurmctld")
    now.prove(ALL, "munged", is_current=True, path=KEY)
    now.facts["ctl"][NODES] = nodes_in(scontrol_nodes())
    return now


def daemon_steps(plan):
    options = {name: [dict(each.options) for each in part.services] for name, part in plan.hosts.items()}
    steps = {
        name: [f"{each['action']} {each['program']}" for each in found if "program" in each]
        for name, found in options.items()
    }
    return {name: found for name, found in steps.items() if found}


def test_a_clone_alone_is_restarted_and_the_cluster_is_reconfigured(site):
    running_with_a_clone(site)
    plan = site.plan("all")
    assert (plan.refused, daemon_steps(plan)) == ({}, {"c5": ["restart slurmd"]})
    assert dict(plan.hosts["ctl"].services[0].options)["reloads"] == "slurmctld"
    assert plan.hosts["c5"].afterwards == []


def test_before_23_11_the_controller_is_restarted_and_then_each_node(site):
    site.facts(EVERY, versions={"slurm": "22.05.8"})
    running_with_a_clone(site)
    plan = site.plan("all")
    assert daemon_steps(plan) == {"ctl": ["restart slurmctld"]} | {
        name: ["restart slurmd"] for name in NODES_AND_CLONE.split()
    }
    assert rollout.arrange(list(plan.hosts.values()), has_stages=True).canaries[0] == "ctl"


def test_nothing_is_restarted_where_one_daemon_could_not_be(site):
    site.facts(EVERY, versions={"slurm": "22.05.8"})
    running_with_a_clone(site).unit("c3", "slurmd", "/usr/sbin/slurmd -c")
    plan = site.plan("all")
    assert daemon_steps(plan).keys() <= {"c5"}
    assert "restart Slurm's daemons" in plan.hosts["ctl"].afterwards[-1]


def test_a_renamed_clone_is_not_restarted_while_no_line_stands_for_it(site):
    running_with_a_clone(site)
    plan = site.plan("hostname-shared", "node-name-unknown", "daemon-stale")
    assert (plan.refused, daemon_steps(plan)) == ({}, {})


def test_a_configless_node_is_not_started_before_its_controller_knows_it(site):
    site.go_configless(COMPUTE)
    site.swap("ctl login portal", CONF, "c[1-4]", "c[1-5]")
    now = running_with_a_clone(site)
    now.stop("c5", "slurmd")
    assert "c5" not in daemon_steps(site.plan("all"))
    now.facts["ctl"][NODES] = nodes_in(scontrol_nodes(c5="UNKNOWN"))
    assert daemon_steps(site.plan("all")) == {"c5": ["start slurmd"]}
