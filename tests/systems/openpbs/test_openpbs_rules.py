import pytest
from systems.openpbs.sites import PBS_CONF
from systems.torque.sites import ALL, CONFIG, EQUIV, HOME, LOCAL_ROOT, MOMS, MOUNTS

from muster.systems.openpbs.model import OpenPbs


def test_openpbs_gets_no_torque_alarm(openpbs):
    assert (openpbs.report()["findings"], openpbs.unknown()) == ([], [])


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        (CONFIG, "999", "499", "mom-drift"),
        (CONFIG, " /home/", " /home", "usecp-slash-mismatch"),
        (CONFIG, "*:/home/", "/home/", "usecp-malformed"),
        (CONFIG, "$usecp *:/home/ /home/", "", "usecp-missing"),
        ("/etc/hostname", "n2", "n1", "hostname-shared"),
        ("/etc/hosts", "192.0.2.1 ", "192.0.2.99 ", "name-wrong-address"),
    ],
)
def test_openpbs_gets_the_rules_that_hold_for_it(openpbs, path, old, new, rule):
    openpbs.swap("n2", path, old, new)
    assert [(each["rule"], each["hosts"]) for each in openpbs.alarms()] == [(rule, ["n2"])]
    openpbs.heals()


def test_a_jobs_output_is_followed_to_a_missing_mount(openpbs):
    openpbs.write("n2", MOUNTS, LOCAL_ROOT)
    openpbs.job = "#PBS -j oe -o /home/u/out\n"
    finding = openpbs.fires("usecp-target-unmounted", "n2", "/etc/fstab", 1)
    assert [each["rule"] for each in finding["consequences"]] == ["job-output-undeliverable"]


def test_torques_own_checks_are_not_made(openpbs):
    openpbs.mode("n2", f"{HOME}/undelivered", "0755 root:root")
    openpbs.append(MOMS, CONFIG, "\nlogevent 255\n$of_another_edition 1\n")
    assert openpbs.report()["findings"] == []


def test_pbsserver_is_never_written_into_a_config(openpbs):
    openpbs.facts(MOMS, vars={"muster_torque_server": "head"})
    openpbs.silent("mom-drift")
    openpbs.delete("n2", CONFIG)
    openpbs.fires("mom-config-missing", "n2", CONFIG, fix="review")
    openpbs.heals()
    assert "$pbsserver" not in openpbs.read("n2", CONFIG)


def test_removing_a_plus_keeps_the_submit_hosts_in(openpbs):
    openpbs.write("head", EQUIV, "+\n")
    openpbs.heals()
    assert openpbs.read("head", EQUIV) == "# +\nlogin.site.test\n"


def test_a_golden_host_with_the_other_product_is_passed_over(openpbs):
    openpbs.facts("n1", versions={"torque": "6.1.3"})
    openpbs.write("n1", CONFIG, "$pbsserver head\n$usecp *:/home /home\n")
    openpbs.facts(MOMS, vars={"muster_golden_host": "n1"})
    openpbs.swap("n2", CONFIG, "999", "499")
    assert openpbs.fires("mom-drift", "n2", CONFIG, 2)["detail"] == "3 of its peers have that."


def test_an_openpbs_node_in_a_torque_servers_nodes_file_is_unknown(site):
    site.facts("n2", versions=None)
    site.write("n2", PBS_CONF, f"PBS_EXEC=/opt/pbs\nPBS_HOME={HOME}\nPBS_SERVER=head\n")
    site.swap("n2", CONFIG, "$pbsserver", "$clienthost")
    assert (site.alarms(), site.unknown()) == (
        [],
        ["n2: head lists it as a node, and it has openpbs: they were not compared"],
    )


def test_a_pbs_conf_in_utf_16_is_named(openpbs):
    openpbs.write("n2", PBS_CONF, openpbs.read("n2", PBS_CONF).encode("utf-16"))
    openpbs.delete("n2", HOME)
    openpbs.fires("file-not-plain-text", "n2", PBS_CONF)


@pytest.mark.parametrize(
    ("line", "repaired"),
    [("$pbsserver head", "# $pbsserver head"), ("$logevnt 255", "$logevent 255"), ("$LogEvent 255", "$logevent 255")],
)
def test_a_directive_at_which_the_mom_exits(openpbs, line, repaired):
    openpbs.append(MOMS, CONFIG, "\n$logevent 255\n" if "255" not in line else "\n")
    openpbs.silent("openpbs-directive-unknown")
    openpbs.append(MOMS, CONFIG, line + "\n")
    openpbs.fires("openpbs-directive-unknown", MOMS, CONFIG, len(openpbs.read("n2", CONFIG).splitlines()))
    assert all(mom.reload_hazard for mom in openpbs.verdict().cluster.system(OpenPbs).moms.values())
    openpbs.heals()
    assert openpbs.read("n2", CONFIG).splitlines()[-1] == repaired


def test_a_fatal_directive_is_not_spread_by_the_majority(openpbs):
    openpbs.append("n1 n3 n4 n5", CONFIG, "\n$loglevel 3\n$pbsserver head\n")
    assert {(each["rule"], "n2" in each["hosts"]) for each in openpbs.alarms()} == {
        ("openpbs-directive-unknown", False)
    }


def test_a_server_that_calls_itself_localhost(openpbs):
    openpbs.swap("head", PBS_CONF, "PBS_SERVER=head", "PBS_SERVER=localhost")
    openpbs.fires("openpbs-server-on-localhost", "head", PBS_CONF, 3)
    openpbs.append("head", PBS_CONF, "PBS_LEAF_NAME=head\n")
    openpbs.silent("openpbs-server-on-localhost")


def test_a_servers_name_on_loopback_is_an_error(openpbs):
    openpbs.swap("head", "/etc/hosts", "192.0.2.1 ", "127.0.1.1 ")
    assert [(each["rule"], each["severity"]) for each in openpbs.alarms()] == [("name-on-loopback", "error")]


def test_the_servers_name_must_be_long_or_short_everywhere(openpbs):
    openpbs.swap("login", PBS_CONF, "PBS_SERVER=head", "PBS_SERVER=head.site.test")
    openpbs.fires("openpbs-server-spelling", "login", PBS_CONF, 3)
    openpbs.swap(f"head {MOMS}", PBS_CONF, "PBS_SERVER=head", "PBS_SERVER=head.site.test")
    openpbs.silent("openpbs-server-spelling")


def test_pbs_iff_must_be_setuid_unless_munge_vouches(openpbs):
    iff = "/opt/pbs/sbin/pbs_iff"
    openpbs.write("login", iff, "\0")
    openpbs.mode("login", iff, "4755 root:root")
    assert openpbs.alarms() == []
    openpbs.mode("login", iff, "0755 root:root")
    openpbs.fires("path-insecure", "login", iff, fix="manual")
    openpbs.append("login", PBS_CONF, "PBS_AUTH_METHOD=munge\n")
    openpbs.append("head", PBS_CONF, "PBS_SUPPORTED_AUTH_METHODS=resvport,munge\n")
    assert openpbs.alarms() == []


def test_a_submit_host_needs_flatuid_or_hosts_equiv_though_it_has_no_home(openpbs):
    openpbs.delete("login", HOME)
    openpbs.write("login", "/opt/pbs/bin/qsub", "\0")
    openpbs.facts("head", qmgr="set server flatuid = True\n")
    openpbs.silent("submit-host-refused")
    openpbs.facts("head", qmgr="set server scheduling = True\n")
    assert "flatuid" in openpbs.fires("submit-host-refused", "head", EQUIV)["message"]
    openpbs.heals()


def test_the_declared_server_is_the_one_that_pbs_conf_must_name(openpbs):
    openpbs.facts(ALL, vars={"muster_torque_server": "head.site.test"})
    openpbs.silent("openpbs-server-mismatch")
    openpbs.facts("n2", vars={"muster_torque_server": "login"})
    openpbs.fires("openpbs-server-mismatch", "n2", PBS_CONF, 3, fix="manual")


def test_a_copy_needs_only_its_pbs_conf(openpbs):
    openpbs.delete("head login", HOME)
    openpbs.swap("login", PBS_CONF, "PBS_SERVER=head", "PBS_SERVER=n1")
    openpbs.facts("head", qmgr="create queue workq\nset queue workq enabled = True\nset server default_queue = workq\n")
    assert {"openpbs-server-mismatch", "queue-closed"} <= {each["rule"] for each in openpbs.alarms()}


def test_a_leftover_pbs_conf_in_a_whole_image_is_not_judged(openpbs):
    openpbs.delete("login", HOME)
    openpbs.delete("login", "/host.yml")
    openpbs.swap("login", PBS_CONF, "PBS_SERVER=head", "PBS_SERVER=n1")
    openpbs.silent("openpbs-server-mismatch")
