"""How pbs.conf is read, and what the server says, is as OpenPBS 23.06.06 does."""

import pytest
from rules.running.told import Running
from systems.openpbs.sites import PBS_CONF
from systems.torque.sites import ALL, HOME, HOSTS, MOMS

from muster.cli.status import status_of
from muster.inventory import kinds
from muster.inventory.listing import Listing
from muster.inventory.roster import Roster
from muster.node.torque.openpbs import CGROUPS_HOOK, nodes_in
from muster.snapshot.records import HostRecord

MISREAD, INVALID, MISMATCH = "openpbs-conf-misread", "openpbs-conf-invalid", "openpbs-server-mismatch"
SERVER = "PBS_SERVER=head"
QMGR = """\
create queue workq
set queue workq queue_type = Execution
set queue workq enabled = True
set queue workq started = True
set server scheduling = True
set server default_queue = workq
set server flatuid = True
""" + "".join(f"create node {name} Mom={name}.site.test\n" for name in MOMS.split())


def pbsnodes(**states):
    told = dict.fromkeys(MOMS.split(), "free") | states
    return "".join(f"{name}\n     Mom = {name}.site.test\n     state = {state}\n\n" for name, state in told.items())


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ('PBS_SERVER="head"', MISREAD),
        ("PBS_SERVER=head # ours", MISREAD),
        ("PBS_SERVER = head", MISREAD),
        ("export PBS_SERVER=head", MISREAD),
        ("PBS_SERVR=head", INVALID),
        ("PBS_SERVER=n1", MISMATCH),
        ("PBS_SERVER=gone", MISMATCH),
    ],
)
def test_a_server_that_the_programs_do_not_find(openpbs, line, rule):
    openpbs.swap("n2", PBS_CONF, SERVER, line)
    openpbs.fires(rule, "n2", PBS_CONF, 3)
    openpbs.heals()
    assert f"\n{SERVER}\n" in openpbs.read("n2", PBS_CONF)


def test_a_node_with_the_installers_placeholder_gets_its_peers_files(openpbs):
    openpbs.swap("n2", PBS_CONF, SERVER, "PBS_SERVER=CHANGE_THIS_TO_PBS_SERVER_HOSTNAME")
    (finding,) = openpbs.alarms()
    assert (finding["rule"], finding["consequences"][0]["rule"]) == ("node-unconfigured", INVALID)
    assert (finding["related"][0]["path"], finding["related"][0]["line"]) == (PBS_CONF, 3)
    openpbs.heals()
    assert f"\n{SERVER}\n" in openpbs.read("n2", PBS_CONF)


def test_lines_that_do_no_harm(openpbs):
    openpbs.swap("n2", PBS_CONF, SERVER, "  PBS_DEFAULT=head:15001 ")
    openpbs.swap("n3", PBS_CONF, SERVER, "PBS_SERVER=cluster\nPBS_SERVER_HOST_NAME=head")
    openpbs.append("n4", PBS_CONF, 'PBS_START_MOM="1" # yes\nPBS_SYSLOG=0 # off\nexport PBS_OURS="a b"\nPBS_RCP=\n')
    openpbs.swap("login", PBS_CONF, "\n", "\r\n")
    for rule in (MISREAD, INVALID, MISMATCH, "openpbs-conf-differs"):
        openpbs.silent(rule)


def test_crlf_stops_the_start_script(openpbs):
    openpbs.swap("n2", PBS_CONF, "\n", "\r\n")
    openpbs.fires(MISREAD, "n2", PBS_CONF, 1)


def test_no_repair_writes_what_the_start_script_would_run(openpbs):
    openpbs.append("n2", PBS_CONF, "PBS_TMPDIR='/tmp;reboot'\n")
    openpbs.fires(MISREAD, "n2", PBS_CONF, 5, "warning", fix="manual")


def test_a_switch_and_a_required_setting(openpbs):
    openpbs.swap("n2", PBS_CONF, "MOM=1", "MOM=yes")
    openpbs.fires(INVALID, "n2", PBS_CONF, 4)
    openpbs.heals()
    openpbs.swap("n2", PBS_CONF, "PBS_EXEC=/opt/pbs\n", "")
    openpbs.fires(INVALID, "n2", PBS_CONF)


def test_a_clone_that_starts_a_server_of_its_own(openpbs):
    openpbs.append("login", PBS_CONF, "PBS_START_SERVER=1\n")
    openpbs.fires(MISMATCH, "login", PBS_CONF, 4, "warning")
    openpbs.append(ALL, PBS_CONF, "PBS_PRIMARY=head\nPBS_SECONDARY=login\n")
    openpbs.silent(MISMATCH)


def test_the_servers_port_and_ways_to_authenticate(openpbs):
    openpbs.append(ALL, PBS_CONF, "PBS_BATCH_SERVICE_PORT=16001\n")
    openpbs.swap("n2", PBS_CONF, "16001", "15001")
    openpbs.fires("openpbs-conf-differs", "n2", PBS_CONF, 5)
    openpbs.heals()
    openpbs.append("login", PBS_CONF, "PBS_AUTH_METHOD=MUNGE\n")
    openpbs.fires("openpbs-conf-differs", "login", PBS_CONF, 5)


def test_a_router_must_resolve_where_there_is_a_daemon(openpbs):
    openpbs.append("login n2", PBS_CONF, "PBS_LEAF_ROUTERS=gone:17001\n")
    openpbs.fires("endpoint-unresolved", "n2", PBS_CONF, 5)


def test_a_server_on_two_networks_needs_a_leaf_name(openpbs):
    openpbs.facts("head", addresses=["203.0.113.5/24", "192.0.2.1/24"])
    openpbs.swap("head", HOSTS, "192.0.2.1 head.site.test head", "203.0.113.5 head.site.test head\n192.0.2.1 inner")
    openpbs.fires("openpbs-server-wrong-network", "head", PBS_CONF, 3)
    openpbs.append("head", PBS_CONF, "PBS_LEAF_NAME=head,inner\n")
    openpbs.silent("openpbs-server-wrong-network")


def test_a_mom_that_is_no_node(openpbs):
    openpbs.facts("head", qmgr=QMGR)
    openpbs.silent("openpbs-node-not-created")
    openpbs.append("login", PBS_CONF, "PBS_START_MOM=1\n")
    openpbs.write("login", f"{HOME}/mom_priv/config", "$usecp *:/home/ /home/\n")
    openpbs.fires("openpbs-node-not-created", "login", PBS_CONF, 4, "info")
    openpbs.facts("head", qmgr=QMGR.replace("create node n2", "#"))
    openpbs.fires("openpbs-node-not-created", "n2", PBS_CONF, 4)


def test_a_running_server_is_told_of_a_new_node(openpbs):
    openpbs.facts("head", qmgr=QMGR.replace("create node n2", "#"))
    assert openpbs.plan("openpbs-node-not-created").hosts == {}
    openpbs.pretend_live("head", {"pbs_server": {"started": 1}})
    plan = openpbs.plan("openpbs-node-not-created")
    assert [(name, dict(*(each.options for each in part.services))) for name, part in plan.hosts.items()] == [
        ("head", {"name": "n2"})
    ]


def test_a_node_under_another_name_matters_with_the_cgroups_hook(openpbs):
    rule = "openpbs-node-name-differs"
    openpbs.facts("head", qmgr=QMGR.replace("node n2 ", "node n2.site.test "))
    openpbs.fires(rule, "n2", PBS_CONF, severity="info")
    openpbs.write("n2", HOME + CGROUPS_HOOK, "hook_name=pbs_cgroups\n")
    openpbs.fires(rule, "n2", PBS_CONF)
    openpbs.facts("head", qmgr=QMGR.replace("node n2 ", "node fast2 "))
    openpbs.heals()
    openpbs.silent(rule)
    openpbs.swap("n2", PBS_CONF, "fast2", "other")
    openpbs.append("n2", HOME + CGROUPS_HOOK, "enabled=false\n")
    openpbs.fires(rule, "n2", PBS_CONF, 5, "info")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("started = True", "started = False", "queue-closed"),
        ("default_queue = workq", "default_queue = work", "queue-undefined"),
        ("scheduling = True", "scheduling = False", "scheduling-off"),
    ],
)
def test_queues_are_judged_as_torques_are(openpbs, old, new, rule):
    openpbs.append("head", PBS_CONF, "PBS_START_SCHED=1\n")
    openpbs.facts("head", qmgr=QMGR.replace(old, new))
    openpbs.fires(rule, "head", None)


def test_acl_hosts_takes_networks_and_lets_nodes_in_only_when_told_to(openpbs):
    closed = QMGR + "set server acl_host_enable = True\nset server acl_hosts = 192.0.2.0/29\n"
    openpbs.facts("head", qmgr=closed)
    openpbs.silent("submit-host-refused")
    openpbs.facts("head", vars={"muster_torque_submit_hosts": ["n2"]})
    openpbs.fires("submit-host-refused", "head", None)
    openpbs.facts("head", qmgr=closed + "set server acl_host_moms_enable = True\n")
    openpbs.silent("submit-host-refused")


def test_what_the_running_server_says_of_its_nodes(openpbs):
    openpbs.facts("head", qmgr=QMGR)
    running = Running(openpbs)
    running.tell(ALL)
    running.tell("head", pbs_nodes=nodes_in(pbsnodes(n2="state-unknown,down", n3="down,offline", n4="job-busy")))
    openpbs.fires("node-down", "n2", None)
    running.tell("head", pbs_nodes=nodes_in(pbsnodes(n2="sleep")))
    running.edits.append(lambda hosts: hosts.update(n2=HostRecord("n2", failure="unreachable: no route")))
    assert status_of(openpbs.verdict()) == 0


def test_an_inventory_has_each_mom_once():
    listing, roster = (
        Listing(pbsnodes() + "n1[0]\n     Mom = n1.site.test\n     resources_available.ngpus = 2\n"),
        Roster(),
    )
    kinds.kind_of(listing).read(listing, roster)
    assert [(each.name, "gpu" in each.traits) for each in roster.hosts()][:2] == [
        ("n1.site.test", True),
        ("n2.site.test", False),
    ]
    assert len(roster.hosts()) == 5
