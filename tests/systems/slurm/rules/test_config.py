import pytest
from systems.slurm.sites import CACHE, COMPUTE, CONF, EVERY, SLURM_CONF

NODES = "/etc/slurm/nodes.conf"
OTHER_CONF = SLURM_CONF.replace("=ctl", "=boss").replace("c[1-4]", "g[1-2]")
SAME_MEANING = """\
# Rewritten by hand
clustername = HPC\r
ControlMachine=ctl
SlurmUser=root
SlurmUser=slurm   # the last one counts
SlurmctldPort=6817
AuthType=auth/munge
SchedulerParameters=defer,BF_continue
Include nodes.conf
PartitionName=DEFAULT MaxTime=24:00:00 State=UP
PartitionName=main \\
    Default=true Nodes=everything"""


def test_a_healthy_site_has_no_finding_and_no_unknown(site):
    assert (site.report()["findings"], site.unknown()) == ([], [])


def test_another_spelling_is_no_difference(site):
    site.swap(EVERY, CONF, "Default=YES", "Default=YES MaxTime=1-0\nSchedulerParameters=bf_continue,defer")
    site.write("c2", CONF, SAME_MEANING)
    nodes = "NodeName=DEFAULT Procs=16\nNodeName=c4,c[1-2] State=UNKNOWN\nNodeName=c3 NodeAddr=c3\n"
    site.write("c2", NODES, nodes + "NodeSet=everything Nodes=c[1-4]\n")
    site.silent("slurm-conf-differs")
    assert site.unknown() == []


@pytest.mark.parametrize(
    ("old", "new", "line", "severity", "told"),
    [
        ("Host=ctl", "Host=oldctl", 2, "error", "SlurmctldHost=oldctl in place of SlurmctldHost=ctl"),
        ("Host=ctl", "Host=c4", 2, "error", "SlurmctldHost=c4"),
        ("Host=ctl", "Host=localhost", 2, "error", "SlurmctldHost=localhost"),
        ("Host=ctl", "Host=ctl(192.0.2.1)", 2, "warning", "ctl(192.0.2.1)"),
        ("Host=ctl", "Host=ctl(192.0.2.99)", 2, "error", "ctl(192.0.2.99)"),
        ("=hpc", "=old", 1, "warning", "ClusterName=old"),
        ("User=slurm", "User=slurm\nSlurmdPort=7003", 4, "error", "SlurmdPort=7003 in place of no SlurmdPort"),
        ("SlurmUser=slurm\n", "", None, "error", "no SlurmUser in place of SlurmUser=slurm"),
        ("c[1-4]", "c[1-3]", 4, "error", "it has no node c4."),
        ("c[1-4]", "c[2-4]", 4, "warning", "it has no node c1."),
        ("c[1-4]", "c[1-6]", 4, "warning", "the extra node c5 and 1 more"),
        ("CPUs=16", "CPUs=8", 4, "warning", "CPUs=8 in place of CPUs=16 for the node c1"),
        ("CPUs=16", "CPUs=16 NodeAddr=10.0.0.[1-4]", 4, "warning", "another NodeHostname or NodeAddr"),
        ("Nodes=ALL", "Nodes=c[1-3]", 5, "warning", "other nodes in the partition main (c4)"),
        ("Default=YES", "Default=YES AllowGroups=staff", 5, "warning", "AllowGroups=staff"),
        ("Name=main", "Name=old", 5, "warning", "the extra partition old; no partition main"),
    ],
)
def test_a_difference_is_named_at_its_line(site, old, new, line, severity, told):
    site.swap("c4", CONF, old, new)
    assert told in site.fires("slurm-conf-differs", "c4", CONF, line, severity, "review")["message"]


@pytest.mark.parametrize(
    ("version", "plugin", "severity"),
    [
        ("24.11.5", "cons_tres", None),
        ("24.11.5", "linear", "error"),
        ("22.05.8", "cons_tres", "error"),
        ("22.05.8", "linear", None),
        (None, "cons_tres", "warning"),
    ],
)
def test_a_plugin_that_is_the_default_of_the_release_is_no_difference(site, version, plugin, severity):
    site.facts(EVERY, versions=version and {"slurm": version})
    site.append("c4", CONF, f"SelectType=select/{plugin}\n")
    found = [each["severity"] for each in site.alarms() if each["rule"] == "slurm-conf-differs"]
    assert found == ([severity] if severity else [])


def test_a_difference_in_an_included_file_is_found_there(site):
    site.swap(EVERY, CONF, "NodeName=c[1-4] CPUs=16", "include nodes.conf")
    site.write(EVERY, NODES, "# Nodes\nNodeName=c[1-4] CPUs=16\n")
    site.swap("login", NODES, "16", "32")
    found = site.fires("slurm-conf-differs", "login", NODES, 2)
    assert found["related"] == [{"host": "ctl", "path": NODES, "line": 2}]


def test_the_controller_outranks_a_majority_of_nodes(site):
    site.swap(COMPUTE, CONF, "CPUs=16", "CPUs=8")
    site.fires("slurm-conf-differs", COMPUTE, CONF, 4)


@pytest.mark.parametrize(("edit", "line", "severity"), [(("16", "8"), 4, "warning"), (("=ctl", "=old"), 2, "error")])
def test_a_controller_that_stands_alone_is_the_one_reported(site, edit, line, severity):
    site.swap("ctl", CONF, *edit)
    site.fires("slurm-conf-differs", "ctl", CONF, line, severity)


def test_the_golden_host_outranks_both(site):
    site.facts(EVERY, vars={"muster_golden_host": "ctl"})
    site.swap("ctl", CONF, "16", "8")
    site.fires("slurm-conf-differs", f"{COMPUTE} login portal", CONF, 4)


def test_without_the_controller_a_majority_decides_and_a_tie_is_reported(site):
    site.delete("ctl", "/")
    site.swap("c1", CONF, "16", "8")
    site.fires("slurm-conf-differs", "c1", CONF, 4)
    site.swap("c2 c3", CONF, "16", "8")
    site.fires("slurm-conf-differs", f"{COMPUTE} login portal", CONF)


def test_no_conf_hash_says_that_small_differences_are_meant(site):
    site.append(EVERY, CONF, "DebugFlags=NO_CONF_HASH\n")
    site.append("c1", CONF, "SlurmdDebug=debug\n")
    site.fires("slurm-conf-differs", "c1", CONF, 7, "info")


@pytest.mark.parametrize("name", ["hpc", "other"])
def test_two_clusters_are_not_compared(site, name):
    site.add_cluster("boss", "door", "g1 g2", "198.51.100", OTHER_CONF.replace("hpc", name), "key 2", "other.test")
    site.silent("slurm-conf-differs")
    site.delete("boss", "/")
    site.silent("slurm-conf-differs")


def test_a_node_from_the_other_clusters_image_is_found(site):
    site.add_cluster("boss", "door", "g1 g2", "198.51.100", OTHER_CONF.replace("hpc", "b"), "key 2", "other.test")
    site.write("c3", CONF, site.read("g1", CONF))
    site.fires("slurm-conf-differs", "c3", CONF, 2, "error")


def test_configless_nodes_are_judged_by_what_they_fetched(site):
    site.go_configless(COMPUTE)
    site.delete("c1", CACHE)
    site.silent("slurm-conf-missing")
    site.swap("c2", CACHE, "16", "8")
    assert "scontrol reconfigure" in site.fires("slurm-conf-differs", "c2", CACHE, 4)["fix"]["summary"]


def test_a_leftover_file_on_a_configless_node_is_advice(site):
    site.go_configless("c1")
    site.write("c1", "/etc/sysconfig/slurmd", 'SLURMD_OPTIONS="-M --conf-server ctl:6817"\n')
    site.write("c1", CONF, SLURM_CONF)
    site.fires("slurm-conf-differs", "c1", CONF, None, "info")


def test_a_node_with_no_config_needs_a_controller_that_hands_one_out(site):
    site.delete("c3", CONF)
    site.fires("slurm-conf-missing", "c3", CONF)
    site.write("c3", "/etc/default/slurmd", "SLURMD_OPTIONS=--conf-server=ctl\n")
    site.fires("slurm-conf-missing", "ctl", CONF)


def test_a_config_that_no_node_has_is_unknown_until_its_path_is_given(site):
    site.delete(COMPUTE, CONF)
    site.write(COMPUTE, "/apps/slurm.conf", SLURM_CONF)
    site.silent("slurm-conf-missing")
    assert "muster_slurm_conf" in site.unknown()[0]
    site.facts(COMPUTE, vars={"muster_slurm_conf": "/apps/slurm.conf"})
    assert site.unknown() == []


@pytest.mark.parametrize(
    "line",
    [
        "MailProg=",
        "SchedulerParameters=a, b",
        "SlurmUser=slurm SlurmdUser=root",
        " include nodes.conf",
        "include gone.conf",
        "include *.conf",
        "include slurm.conf",
        "NodeName=c[7-5]",
        "NodeName=c1",
        "NodeName=d[1-3] NodeAddr=e[1-2]",
    ],
)
def test_a_refused_line_is_the_only_finding(site, line):
    site.append("c1", CONF, line + "\n")
    site.fires("slurm-conf-refused", "c1", CONF, 6)


def test_a_byte_order_mark_is_refused(site):
    site.write("ctl", CONF, "\ufeff# Cluster\n" + SLURM_CONF)
    assert "byte order mark" in site.fires("slurm-conf-refused", "ctl", CONF, 1)["message"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("include /shared/nodes.conf", "/etc/slurm/slurm.conf:6: /shared/nodes.conf is not in this copy"),
        ("NodeName=a[1-60000]b[1-60000]", "131,072 names"),
        ("PartitionName=b Nodes=feature{gpu}", "functions"),
    ],
)
def test_what_muster_cannot_follow_is_unknown(site, line, reason):
    site.append("c1", CONF, line + "\n")
    site.silent("slurm-conf-refused")
    assert reason in site.unknown()[0]


def test_a_database_password_stays_on_its_node_and_is_still_compared(site):
    site.append(EVERY, CONF, "JobCompPass=hunter2\n# AccountingStoragePass=hunter3\n")
    site.swap("c1", CONF, "hunter2", "hunter4")
    found = site.fires("slurm-conf-differs", "c1", CONF, 6)
    assert "hunter" not in str(found) + str(site.cluster().snapshot.contents)


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ('slurmd: error: Parse error in file /etc/slurm/slurm.conf line 3: " b"', "slurm-conf-refused"),
        ("error: Node c4 appears to have a different slurm.conf than the slurmctld.", "slurm-conf-differs"),
        ("sinfo: fatal: Could not establish a configuration source", "slurm-conf-missing"),
        ('slurmctld: error: slurm_set_addr: Unable to resolve "ghost"', "slurm-node-unresolved"),
        ("slurmd: fatal: Unable to determine this slurmd's NodeName", "slurm-node-hostname"),
        ("slurm_load_partitions: Protocol authentication error", "munge-key-differs"),
        ('munged: Error: Keyfile is insecure: invalid ownership of "/etc/munge"', "munge-key-refused"),
    ],
)
def test_a_daemons_message_leads_to_its_rule(muster, line, rule):
    assert rule in muster("explain", line)[1]
