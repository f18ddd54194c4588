"""The paths, accounts and hosts that HTCondor needs, through the general rules."""

import shutil

import pytest
from systems.htcondor.sites import EXECUTES, EXTRA, PASSWORD, POOL, ROOT
from systems.torque.sites import ALL

from muster.node.libraries import Linker
from muster.node.root import Root
from muster.node.survey import Survey

LOG, SPOOL, EXECUTE = "/srv/condor/log", "/srv/condor/spool", "/srv/condor/execute"
OWN, ROOTS = "0755 condor:condor", "0755 root:root"


def directory(site, hosts, path, access):
    for host in hosts.split():
        site.path(host, path).mkdir(parents=True, exist_ok=True)
    site.mode(hosts, path, access)


@pytest.fixture
def site(site):
    site.swap(ALL, ROOT, "LOCAL_DIR = /var", "LOCAL_DIR = /srv/condor")
    site.append(ALL, "/etc/passwd", "condor:x:64:64::/srv/condor:/bin/false\n")
    site.write(ALL, "/etc/group", "root:x:0:\ncondor:x:64:\n")
    directory(site, ALL, "/srv/condor", ROOTS)
    directory(site, ALL, LOG, OWN)
    return site


def test_the_master_makes_its_directories_but_not_the_one_for_its_log(site):
    site.silent("path-missing")
    site.delete("n2", LOG)
    site.facts("n2", modes={"/srv/condor": ROOTS})
    site.fires("path-missing", "n2", ROOT, 1, fix="review")
    site.heals()


def test_before_8_9_the_master_makes_none(site):
    site.version("8.8.17")
    assert {each["rule"] for each in site.alarms()} == {"path-missing"}


def test_the_spool_matters_only_where_a_daemon_writes_there(site):
    directory(site, EXECUTES, SPOOL, ROOTS)
    site.silent("path-denied")
    directory(site, "login", SPOOL, ROOTS)
    site.fires("path-denied", "login", ROOT, 1, fix="review")
    site.heals()


def test_a_daemon_goes_on_in_a_closed_spool_that_has_its_file(site):
    directory(site, "head", SPOOL, ROOTS)
    site.fires("path-denied", "head", ROOT, 1, "error")
    site.write("head", f"{SPOOL}/Accountantnew.log", "")
    site.mode("head", f"{SPOOL}/Accountantnew.log", "0600 condor:condor")
    site.fires("path-denied", "head", ROOT, 1, "warning")
    site.mode("head", SPOOL, "0700 root:root")
    site.fires("path-denied", "head", ROOT, 1, "error")


def test_a_relative_key_file_is_a_warning(site):
    site.write(ALL, EXTRA, "SEC_PASSWORD_FILE = POOL\n")
    assert "not an absolute path" in site.fires("path-missing", ALL, EXTRA, 1, "warning")["message"]


def test_cm_ip_addr_must_resolve(site):
    site.write(ALL, EXTRA, "CM_IP_ADDR = head\n")
    assert site.alarms() == []
    site.write(ALL, EXTRA, "CM_IP_ADDR = oldhead\n")
    assert {(each["severity"], each["path"], each["line"]) for each in site.alarms()} == {("warning", EXTRA, 1)}


def test_a_daemon_needs_the_libraries_that_it_loads(site):
    """This machine's `ls` stands in for the startd, in a whole image."""
    libraries = Linker(Survey(Root(None), {"variables": {}, "key": "key", "name": "n1"})).loaded_by("/usr/bin/ls")
    for source, path in [("/usr/bin/ls", "/usr/sbin/condor_startd"), *((each, each) for each in libraries.values())]:
        site.path("n2", path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, site.path("n2", path))
    site.delete("n2", "/host.yml")
    site.write("n2", EXTRA, "STARTD = /usr/sbin/condor_startd\n")

    def severities():
        return [each["severity"] for each in site.alarms() if "libc.so.6" in each["message"]]

    site.path("n2", libraries["libc.so.6"]).chmod(0o700)  # The master starts it as root.
    assert severities() == []
    site.delete("n2", libraries["libc.so.6"])
    assert severities() == ["error"]


@pytest.mark.parametrize(("name", "setting"), [("StartLog", "STARTD_LOG"), ("StarterLog.testing", "STARTER_LOG")])
def test_a_log_that_root_left_behind(site, name, setting):
    site.write("n2", f"{LOG}/{name}", "")
    site.mode("n2", f"{LOG}/{name}", "0644 root:root")
    assert setting in site.fires("path-denied", "n2", ROOT, 1)["message"]


@pytest.mark.parametrize("access", [ROOTS, "0777 root:root"])
def test_execute_must_be_condors_or_sticky_and_open(site, access):
    directory(site, "n1", EXECUTE, "1777 root:root")
    directory(site, "n2", EXECUTE, "0700 condor:condor")
    site.silent("path-insecure")
    directory(site, "n3", EXECUTE, access)
    site.fires("path-insecure", "n3", ROOT, 1)


def test_a_path_with_the_hosts_name_is_one_finding(site):
    site.write(EXECUTES, EXTRA, "LOG = /srv/condor/$(HOSTNAME)\n")
    assert "/srv/condor/$(HOSTNAME)" in site.fires("path-missing", EXECUTES, EXTRA, 1)["message"]


@pytest.mark.parametrize(
    ("lines", "severity"),
    [
        ("USER_JOB_WRAPPER = {}", "error"),
        ("STARTD = {}", "error"),
        ("MACHINE_RESOURCE_INVENTORY_FPGA = {} -all", "error"),
        ("OURS_HOOK_PREPARE_JOB = {}\nSTARTER_JOB_HOOK_KEYWORD = ours", "error"),
        ("STARTD_CRON_HEALTH_EXECUTABLE = {}\nSTARTD_CRON_JOBLIST = health", "warning"),
        ("FILETRANSFER_PLUGINS = $(FILETRANSFER_PLUGINS), {}", "warning"),
    ],
)
def test_a_program_is_needed_on_the_nodes_alone(site, lines, severity):
    program = "/srv/condor/program"
    site.write(ALL, EXTRA, lines.format(program) + "\n")
    site.fires("path-missing", EXECUTES, EXTRA, 1, severity)
    site.write(EXECUTES, program, "#!/bin/sh\n")
    site.mode(EXECUTES, program, ROOTS)
    site.silent("path-missing")


def test_users_commands_must_read_the_configuration(site):
    site.mode(EXECUTES, ROOT, "0644 root:root")
    site.mode("login", POOL, "0600 root:root")
    site.fires("path-denied", "login", POOL, severity="warning")
    site.heals()
    site.mode("login", ROOT, "0600 root:root")
    site.fires("path-denied", "login", ROOT)


def test_the_pool_password_must_be_roots(site):
    site.mode("n2", PASSWORD, "0600 condor:condor")
    site.fires("path-insecure", "n2", POOL, 7)


def test_the_daemons_user_may_be_another(site):
    site.swap("n2", "/etc/passwd", "condor:", "batch:")
    site.mode("n2", LOG, "0755 64:64")
    site.write("n2", "/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
    site.fires("account-missing", "n2", "/etc/passwd")
    site.write(ALL, EXTRA, "CONDOR_IDS = 64.64\n")
    site.silent("account-missing")


@pytest.mark.parametrize(
    ("hosts", "line", "rule", "severity"),
    [
        (EXECUTES, "CCB_ADDRESS = localhost", "endpoint-not-served", "error"),
        (EXECUTES, "CCB_ADDRESS = $(CONDOR_HOST):9619", "endpoint-not-served", "error"),
        (f"login {EXECUTES}", "COLLECTOR_HOST = $(CONDOR_HOST):9619", "endpoint-not-served", "error"),
        ("login", "FLOCK_TO = retired.site.test", "endpoint-unresolved", "warning"),
        ("head", "CONDOR_VIEW_HOST = n1", "endpoint-not-served", "warning"),
    ],
)
def test_a_named_collector_must_be_there(site, hosts, line, rule, severity):
    site.write(hosts, EXTRA, line + "\n")
    [found] = {(each["rule"], each["severity"], each["path"], each["line"]) for each in site.alarms()}
    assert found == (rule, severity, EXTRA, 1)


def test_a_port_that_the_manager_has_too(site):
    site.write(ALL, EXTRA, "COLLECTOR_HOST = $(CONDOR_HOST):9619\nCCB_ADDRESS = $(COLLECTOR_HOST)\n")
    site.silent("endpoint-not-served")
