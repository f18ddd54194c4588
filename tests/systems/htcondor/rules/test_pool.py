import pytest
from systems.htcondor.sites import DROP_INS, EXECUTES, EXTRA, LOCAL, MANAGER, POOL, ROLE, ROOT
from systems.torque.sites import ALL, HOSTS


@pytest.mark.parametrize("name", ["retired.site.test", "n1", "localhost", "$(FULL_HOSTNAME)", "192.0.2.99", ""])
def test_a_wrong_manager_is_named_and_replaced(site, name):
    site.manager("n2", name)
    site.fires("condor-wrong-manager", "n2", POOL, 2, fix="review")
    site.heals()
    assert site.read("n2", POOL) == site.read("n1", POOL)


@pytest.mark.parametrize("name", ["head", "HEAD.site.test", "192.0.2.1", "head.site.test:9618", "$(CM:head)"])
def test_any_name_of_the_manager_will_do(site, name):
    site.write("n2", EXTRA, f"COLLECTOR_HOST = {name}\n")
    site.manager("n3", name.partition(":9")[0])
    site.silent("condor-wrong-manager")


@pytest.mark.parametrize("hosts", ["head", "login", "n1 n2 n3", EXECUTES])
def test_the_manager_that_exists_outranks_a_majority(site, hosts):
    site.manager(hosts, "retired")
    site.fires("condor-wrong-manager", hosts, POOL, 2)
    site.heals()


def test_a_macro_that_differs_is_blamed_for_every_setting_that_uses_it(site):
    site.swap("n2", POOL, "= site.test", "= old.test")
    site.fires("condor-wrong-manager", "n2", POOL, 1)
    site.heals()


def test_a_later_line_that_undoes_the_manager_is_commented_out(site):
    site.write("n2", LOCAL, "COLLECTOR_HOST = \\\n  retired\n")
    site.fires("condor-wrong-manager", "n2", LOCAL, 1)
    site.heals()
    assert site.read("n2", LOCAL) == "# COLLECTOR_HOST = \\\n#   retired\n"


@pytest.mark.parametrize(("last", "drop_in"), [("30-x", "99-muster.conf"), ("site", "zz-muster.conf"), ("zzz", "zzz")])
def test_a_missing_setting_is_added_to_a_file_that_is_read_last(site, last, drop_in):
    site.swap("n2", POOL, MANAGER, "")
    site.write("n2", f"{DROP_INS}/{last}", "")
    site.fires("condor-wrong-manager", "n2", POOL)
    site.heals()
    assert site.read("n2", f"{DROP_INS}/{drop_in}").endswith("CONDOR_HOST = head.site.test\n")


def test_a_packages_file_is_overridden_and_not_edited(site):
    packaged = "/usr/share/condor/config.d/10-site"
    site.swap("n2", ROOT, "DIR = /etc", "DIR = /usr/share/condor/config.d, /etc")
    site.swap("n2", POOL, MANAGER, "")
    site.write("n2", packaged, "CONDOR_HOST = retired\n")
    site.heals()
    assert site.read("n2", packaged) == "CONDOR_HOST = retired\n"


def test_a_declared_manager_is_safe_to_write(site):
    site.facts(ALL, vars={"muster_htcondor_manager": "head.site.test"})
    site.manager("n2", "retired")
    site.fires("condor-wrong-manager", "n2", POOL, 2, fix="safe")
    site.heals()


def test_a_name_that_only_dns_could_settle_is_a_warning(site):
    site.use_dns()
    site.manager("n2", "condor.site.test")
    site.fires("condor-wrong-manager", "n2", POOL, 2, "warning")


def test_a_manager_outside_the_inventory_is_healthy(site):
    site.delete("head", "/")
    site.silent("condor-wrong-manager")
    site.append("n1 n2", HOSTS, "192.0.2.77 other\n")
    site.manager("n1 n2", "other")
    site.facts("n1 n2", groups=["other"])
    site.silent("condor-wrong-manager")


@pytest.mark.parametrize("groups", [["compute"], ["trial"], []])
def test_two_pools_are_healthy(site, groups):
    site.manager("n4 n5", "n5")
    site.facts("n4 n5", groups=groups)
    site.append("n5", ROLE, "use ROLE : CentralManager, Submit\n")
    site.write("n4 n5", "/etc/condor/pool_password", "another")
    site.write("n4 n5", EXTRA, "UID_DOMAIN = trial.test\nSTART = false\n")
    site.silent("condor-wrong-manager")


def test_a_clone_that_is_a_pool_of_its_own_is_a_warning(site):
    site.write("n5", EXTRA, "use ROLE : Personal\n")
    site.fires("condor-wrong-manager", "n5", EXTRA, 1, "warning")
    site.facts("n5", groups=["desktops"])
    site.silent("condor-wrong-manager")


def test_two_managers_that_stand_in_for_each_other_are_one_pool(site):
    site.manager(ALL, "head, login")
    site.swap("n1", POOL, "head, login", "login head")
    site.append("login", ROLE, "use ROLE : CentralManager\n")
    site.silent("condor-daemon-unexpected")
    site.swap("n2", POOL, "head, login", "head")
    site.fires("condor-drift", "n2", POOL, 2)
    site.heals()


def test_a_manager_that_does_not_resolve_is_reported_as_an_unresolved_name(site):
    site.swap("n2", HOSTS, "head.site.test", "oldhead.site.test")
    assert [(each["rule"], each["hosts"]) for each in site.alarms()] == [("name-unresolved", ["n2"])]


def test_a_later_list_undoes_the_role(site):
    site.write("n4 login", LOCAL, "DAEMON_LIST = MASTER\n")
    assert [(each["hosts"], each["path"], each["line"]) for each in site.alarms()] == [
        (["login"], LOCAL, 1),
        (["n4"], LOCAL, 1),
    ]
    site.heals()


@pytest.mark.parametrize("daemons", ["MASTER", "MASTER, COLLECTOR", "MASTER, NEGOTIATOR"])
def test_a_manager_needs_a_collector_and_a_negotiator(site, daemons):
    site.write("head", ROLE, f"DAEMON_LIST = {daemons}\n")
    site.fires("condor-daemon-missing", "head", ROLE, 1)
    site.heals()


def test_a_node_cloned_from_the_submit_host_has_no_startd(site):
    site.swap("n1", ROLE, "Execute", "Submit")
    site.fires("condor-daemon-missing", "n1", ROLE, 1, "warning")
    site.heals()


def test_an_image_for_every_host_may_be_given_another_role(site):
    site.append(ALL, POOL, "use ROLE : Execute\n")
    site.write("login", ROLE, "DAEMON_LIST = MASTER, SCHEDD\n")
    site.write("head", ROLE, "DAEMON_LIST = COLLECTOR NEGOTIATOR\n")
    site.silent("condor-daemon-missing")


def test_declared_roles_must_be_run(site):
    site.facts("login", vars={"muster_roles": ["htcondor_submit", "htcondor_execute"]})
    site.fires("condor-daemon-missing", "login", ROLE, 1)


def test_a_daemon_with_no_program_stops_the_master(site):
    site.swap("n1", ROLE, "use ROLE : Execute", "DAEMON_LIST = MASTER, STARD")
    site.fires("condor-daemon-unexpected", "n1", ROLE, 1)
    site.heals()


def test_a_second_negotiator_needs_a_name_of_its_own(site):
    site.append("n1", ROLE, "use ROLE : CentralManager\n")
    site.fires("condor-daemon-unexpected", "n1", ROLE, 3, "warning")
    site.append("n1", ROLE, "NEGOTIATOR_NAME = gpus\nMINE = /opt/mine\nDAEMON_LIST = $(DAEMON_LIST) MINE KBDD\n")
    site.silent("condor-daemon-unexpected")


@pytest.mark.parametrize("written", ["192.0.2.14", "192.0.2.200", "10.1.*", "127.0.0.1"])
def test_a_clone_keeps_an_address_that_is_not_its_own(site, written):
    site.swap("n5", ROLE, "192.0.2.15", written)
    site.fires("condor-foreign-interface", "n5", ROLE, 2, fix="review")
    site.heals()
    assert site.read("n5", ROLE).endswith("NETWORK_INTERFACE = 192.0.2.15\n")


def test_without_addresses_the_hosts_file_tells_the_clone_from_its_original(site):
    site.facts(ALL, addresses=None)
    site.silent("condor-foreign-interface")
    site.swap("n5", ROLE, "192.0.2.15", "192.0.2.14")
    site.fires("condor-foreign-interface", "n5", ROLE, 2)
    site.heals()


@pytest.mark.parametrize("written", ["192.0.2.*", "eth0", "10.0.0.15", "*", "10.9.*, 192.*"])
def test_a_pattern_or_a_second_address_is_its_own(site, written):
    site.facts("n5", addresses=["192.0.2.15", "10.0.0.15"])
    site.swap("n5", ROLE, "192.0.2.15", written)
    site.silent("condor-foreign-interface")


def test_a_clone_with_its_originals_network_hostname_is_blamed(site):
    site.write("n4 n5", EXTRA, "NETWORK_HOSTNAME = n4.site.test\n")
    site.fires("condor-foreign-interface", "n5", EXTRA, 1)
    site.heals()


@pytest.mark.parametrize(("name", "line"), [("UID_DOMAIN", 3), ("FILESYSTEM_DOMAIN", 4)])
@pytest.mark.parametrize("hosts", ["n1", "login", EXECUTES])
def test_the_side_with_another_domain_is_named(site, name, line, hosts):
    site.swap(hosts, POOL, f"{name} = $(DOMAIN)", f"{name} = old.test")
    site.fires("condor-domain-differs", hosts, POOL, line)
    site.heals()


def test_hosts_or_groups_may_be_their_own_domains(site):
    site.swap(ALL, POOL, "UID_DOMAIN = $(DOMAIN)\n", "")
    site.write("n1", EXTRA, "FILESYSTEM_DOMAIN = SITE.test\nUID_DOMAIN = n1.site.test\n")
    site.facts("n3 n4 n5", groups=["cloud"])
    site.write("n3 n4 n5", EXTRA, "FILESYSTEM_DOMAIN = $(FULL_HOSTNAME)\n")
    site.facts("n1 n2", groups=["compute"])
    assert site.alarms() == []
    site.delete("n3 n4 n5", EXTRA)
    site.silent("condor-domain-differs")


@pytest.mark.parametrize("line", ["START = false", "NUM_CPUS = 4", "STARTD.CLAIM_WORKLIFE = 5", "ALLOW_WRITE = *"])
def test_a_setting_that_peers_lack_is_drift(site, line):
    site.write("n2", EXTRA, line + "\n")
    site.fires("condor-drift", "n2", EXTRA, 1, fix="review")
    site.heals()


def test_a_host_that_lacks_its_peers_file_gets_the_setting(site):
    site.write("n1 n2 n3 n4", EXTRA, "EXECUTE = /scratch/$(HOSTNAME)\n")
    site.fires("condor-drift", "n5", ROOT)
    site.heals()


def test_meaning_is_compared_and_not_spelling(site):
    site.write(
        EXECUTES, EXTRA, "START = Cpus > 1\nCLAIM_WORKLIFE = 600\nEXECUTE = /s/$(HOSTNAME)\nFLOCK_FROM = n1, n2\n"
    )
    site.write(
        "n1", EXTRA, "start = (cpus>1)\nCLAIM_WORKLIFE = 10 * 60\nEXECUTE = /s/n1/\nFLOCK_FROM = n2 n1\nKILL = FALSE\n"
    )
    site.write("n2", LOCAL, "MY_OWN = 1\nSTARTD_NAME = special\n")
    site.facts("n3", cpus=64)
    site.write("n3", LOCAL, "NUM_CPUS = 60\n")
    site.silent("condor-drift")


def test_hardware_and_logging_are_advice(site):
    site.write("n1", EXTRA, "use FEATURE : GPUs\nSTARTD_DEBUG = D_FULLDEBUG\nRESERVED_MEMORY = 512\n")
    assert {each["severity"] for each in site.report()["findings"]} == {"info"}


def test_hosts_with_a_file_of_their_own_name_are_evaluated_apart(site):
    site.swap(ALL, ROOT, LOCAL, "/etc/condor/$(HOSTNAME).local")
    site.write(EXECUTES, "/etc/condor/n2.local", "START = false\n")
    site.fires("condor-drift", "n2", "/etc/condor/n2.local", 1)
    site.heals()


def test_a_tie_is_never_repaired(site):
    site.delete("n5", "/")
    site.write("n1 n2", EXTRA, "START = false\n")
    assert [(each["hosts"], each["fix"]["class"]) for each in site.alarms()] == [(["n1", "n2", "n3", "n4"], "manual")]


def test_a_golden_host_and_the_inventory_outrank_peers(site):
    site.write("n1", EXTRA, "START = Cpus > 1\n")
    site.facts(EXECUTES, vars={"muster_golden_host": "n1", "muster_htcondor_settings": {"claim_worklife": 60}})
    site.heals()
    assert "START = Cpus > 1" in site.read("n4", f"{DROP_INS}/99-muster.conf")
    assert "CLAIM_WORKLIFE = 60" in site.read("n1", f"{DROP_INS}/99-muster.conf")


def test_execute_hosts_need_a_manager_though_no_host_names_one(site):
    site.swap(ALL, POOL, MANAGER, "")
    site.swap(ALL, POOL, "$(CONDOR_HOST)", "head")
    assert "joins no pool" in site.fires("condor-wrong-manager", EXECUTES, ROOT, severity="warning")["message"]
    site.write(ALL, EXTRA, "CM_IP_ADDR = 192.0.2.1\n")
    site.silent("condor-wrong-manager")


def test_slots_without_a_role_in_a_pool_with_no_startd(site):
    site.swap(EXECUTES, ROLE, "use ROLE : Execute\n", "")
    site.silent("condor-daemon-missing")
    site.write(ALL, EXTRA, "NUM_SLOTS = 2\n")  # A file for every kind of host says nothing of one.
    site.silent("condor-daemon-missing")
    site.delete("head login", EXTRA)
    site.fires("condor-daemon-missing", EXECUTES, ROOT, severity="warning")
    site.append(EXECUTES, EXTRA, "DAEMON_LIST = MASTER\n")
    site.silent("condor-daemon-missing")


def test_drop_ins_that_no_host_reads(site):
    site.swap(ALL, ROOT, f"LOCAL_CONFIG_DIR = {DROP_INS}\n", "")
    assert DROP_INS in site.fires("condor-daemon-missing", ALL, ROOT, severity="warning")["message"]
    site.delete(ALL, DROP_INS)
    site.silent("condor-daemon-missing")
