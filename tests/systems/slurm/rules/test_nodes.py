import pytest
from systems.slurm.sites import CONF, EVERY
from systems.torque.sites import HOSTS


def test_a_name_that_nothing_answers_to(site):
    site.swap(EVERY, CONF, "c[1-4]", "c[1-6]")
    assert "c5, nor 1 more" in site.fires("slurm-node-unresolved", "ctl", CONF, 4)["message"]


def test_a_misspelt_name_is_one_finding(site):
    site.swap(EVERY, CONF, "c[1-4]", "c[1-3],c04")
    site.fires("slurm-node-unresolved", "ctl", CONF, 4)


@pytest.mark.parametrize(
    "lines",
    [
        "NodeName=cloud[1-500] State=CLOUD",
        "NodeName=DEFAULT State=future\nNodeName=c[5-8]",
        "NodeName=c5 NodeAddr=192.0.2.99",
        "NodeName=spare",
    ],
)
def test_nodes_outside_the_inventory_are_healthy(site, lines):
    site.append(EVERY, HOSTS, "192.0.2.98 spare\n")
    site.append(EVERY, CONF, lines + "\n")
    site.silent("slurm-node-unresolved")
    assert site.unknown() == []


def test_a_node_marked_down_is_advice(site):
    site.append(EVERY, CONF, "NodeName=c5 State=DOWN\n")
    site.fires("slurm-node-unresolved", "ctl", CONF, 6, "info")


def test_a_placeholder_in_no_partition_is_advice(site):
    site.swap(EVERY, CONF, "Nodes=ALL", "Nodes=c[1-4]")
    site.append(EVERY, CONF, "NodeName=placeholder\n")
    assert "no partition" in site.fires("slurm-node-unresolved", "ctl", CONF, 6, "info")["detail"]


@pytest.mark.parametrize("listed", ["c[1-5]", "c[1-4],spare\nNodeSet=spare Feature=big"])
def test_a_placeholder_does_not_hide_a_partitions_node(site, listed):
    site.swap(EVERY, CONF, "ALL Default=YES", listed)
    site.append(EVERY, CONF, "NodeName=DEFAULT Features=big\nNodeName=c5\nNodeName=placeholder Features=none\n")
    assert [each["message"].split()[4] for each in site.alarms()] == ["c5,"]


def test_a_name_that_is_misspelt_in_its_own_line_alone_is_no_placeholder(site):
    site.swap(EVERY, CONF, "c[1-4]", "c[1-3],c04")
    site.swap(EVERY, CONF, "Nodes=ALL", "Nodes=c[1-4]")
    found = [(each["rule"], each["severity"], each["line"]) for each in site.alarms()]
    assert found == [("slurm-name-undefined", "error", 5), ("slurm-node-unresolved", "error", 4)]


def test_dns_is_unknown_in_a_tree_and_asked_on_a_live_controller(site):
    site.use_dns(EVERY)
    site.swap(EVERY, CONF, "c[1-4]", "c[1-4],d1")
    site.silent("slurm-node-unresolved")
    assert any("whether its Slurm nodes resolve" in each for each in site.unknown())
    site.pretend_live("ctl", lookups={"d1": {"addresses": []}})
    site.fires("slurm-node-unresolved", "ctl", CONF, 4)


def test_a_controller_that_lacks_a_nodes_name_is_repaired(site):
    site.swap("ctl", HOSTS, "192.0.2.6 c3.site.test c3\n", "")
    site.fires("name-unresolved", "ctl", HOSTS)
    site.heals()


def test_a_node_that_resolves_its_controller_wrongly(site):
    site.swap("c2", HOSTS, "192.0.2.1 ", "192.0.2.200 ")
    assert "Unable to contact" in site.fires("name-wrong-address", "c2", HOSTS, 2)["symptom"]


def test_a_controller_given_by_address_needs_no_name(site):
    site.swap(EVERY, CONF, "Host=ctl", "Host=ctl(192.0.2.1)")
    site.swap("c2", HOSTS, "192.0.2.1 ctl.site.test ctl\n", "")
    site.silent("name-unresolved")


def test_a_name_on_loopback_matters_only_if_slurmd_listens_by_name(site):
    site.swap("c1", HOSTS, "localhost\n", "localhost\n127.0.1.1 c1\n")
    site.silent("name-on-loopback")
    site.append(EVERY, CONF, "CommunicationParameters=NoInAddrAny\n")
    site.fires("name-on-loopback", "c1", HOSTS, 2)


def test_an_address_that_the_node_lacks(site):
    site.swap(EVERY, CONF, "CPUs=16", "NodeAddr=192.0.2.[4-7]")
    site.silent("slurm-node-wrong-address")
    site.swap(EVERY, CONF, "[4-7]", "[4-6,9]")
    assert "c4" in site.fires("slurm-node-wrong-address", "ctl", CONF, 4)["message"]


def test_a_host_that_calls_itself_something_else(site):
    site.write("c2", "/etc/hostname", "template\n")
    site.fires("slurm-node-hostname", "c2", "/etc/hostname", 1)


def test_an_alias_or_a_given_name_is_enough(site):
    site.write("c2", "/etc/hostname", "rack1-2\n")
    site.swap(EVERY, HOSTS, " c2\n", " c2 rack1-2\n")
    site.write("c3", "/etc/hostname", "rack1-3\n")
    site.write("c3", "/etc/default/slurmd", "SLURMD_OPTIONS='-N c3'\n")
    site.write("c4", "/etc/hostname", "c4.site.test\n")
    site.silent("slurm-node-hostname")


def test_a_clone_is_one_finding(site):
    site.write("c2", "/etc/hostname", "c1\n")
    site.fires("hostname-shared", "c2", "/etc/hostname", 1)
    site.heals()


def test_a_compute_host_that_no_line_names(site):
    site.add_host("c5", "c4", "192.0.2.8")
    site.fires("slurm-node-unlisted", "ctl", CONF, 4)
    assert site.roles()["c5"] == ""


def test_a_dynamic_node_needs_no_line(site):
    site.add_host("c5", "c4", "192.0.2.8")
    site.write("c5", "/etc/default/slurmd", "SLURMD_OPTIONS=-Z\n")
    site.append(f"{EVERY} c5", CONF, "MaxNodeCount=8\n")
    site.silent("slurm-node-unlisted")
    assert site.roles()["c5"] == "compute"
