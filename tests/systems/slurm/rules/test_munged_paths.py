"""munged's checks of its files and directories."""

import pytest
from systems.slurm.sites import COMPUTE, CONF, EVERY, KEY

from muster.formats.path_status import DIRECTORY, Status
from muster.model.cluster import Cluster
from muster.rules.engine import judge
from muster.snapshot.tree import read_tree

LOG, OPTIONS, UNIT = "/var/log/munge/munged.log", "/etc/default/munge", "/usr/lib/systemd/system/munge.service"
PACKAGED = {
    "/etc": "0755 root:root",
    "/etc/munge": "0700 munge:munge",
    "/var/log": "0755 root:root",
    "/var/log/munge": "0700 munge:munge",
    LOG: "0640 munge:munge",
    "/var/lib": "0755 root:root",
    "/var/lib/munge": "0711 munge:munge",
    "/run/munge": "0755 munge:munge",
}


@pytest.fixture
def packaged(site):
    for path in (LOG, "/var/lib/munge/munged.seed", "/run/munge/munged.pid"):
        site.write(EVERY, path, "")
    site.write(EVERY, "/etc/group", "root:x:0:\nmunge:x:110:\nadmins:x:50:\n")
    for path, access in PACKAGED.items():
        site.mode(EVERY, path, access)
    return site


def found(site):
    return [(each["rule"], each["path"], *each["hosts"]) for each in site.alarms()]


@pytest.mark.parametrize(
    ("path", "access", "rule"),
    [
        ("/etc", "0777 root:root", "path-insecure"),
        ("/etc", "0755 slurm:root", "path-insecure"),
        ("/etc", "1777 root:root", None),
        ("/etc/munge", "0700 root:root", "path-denied"),
        ("/etc/munge", "0755 root:root", None),
        ("/etc/munge", "0770 munge:munge", "munge-key-refused"),
        ("/var/log", "0775 root:admins", None),
        ("/var/log", "0777 root:root", "path-insecure"),
        ("/var/log/munge", "0700 slurm:slurm", "path-insecure"),
        (LOG, "0640 root:root", "path-insecure"),
        (LOG, "0660 munge:munge", "path-insecure"),
        ("/var/lib", "0775 root:admins", "path-insecure"),
        ("/run/munge", "0700 munge:munge", "path-insecure"),
        ("/run/munge", "0755 root:root", "path-denied"),
    ],
)
def test_one_wrong_owner_or_mode_is_one_finding(packaged, path, access, rule):
    packaged.mode("c2", path, access)
    assert found(packaged) == ([(rule, path, "c2")] if rule else [])


@pytest.mark.parametrize(
    ("options", "path", "access"),
    [
        ("--force", "/etc", "0777 root:root"),
        ("-Ff", "/etc", "0777 root:root"),
        ("--trusted-group=admins", "/etc", "0775 root:admins"),
        ("--trusted-group 50", "/etc/munge", "0770 munge:admins"),
        ("--syslog --no-such-option", LOG, "0640 root:root"),
    ],
)
def test_an_option_lifts_a_check(packaged, options, path, access):
    packaged.mode("c2", path, access)
    packaged.write("c2", OPTIONS, f'OPTIONS="{options}"\n')
    assert found(packaged) == []


def test_only_the_trusted_group_may_write(packaged):
    packaged.mode("c2", "/etc", "0775 root:munge")
    packaged.write("c2", OPTIONS, "OPTIONS=--trusted-group=admins\n")
    packaged.fires("path-insecure", "c2", "/etc", None, fix="review")


def test_a_missing_log_directory_is_made(packaged):
    packaged.path("c2", "/var/log/munge").rename(packaged.path("c2", "/var/log/old"))
    packaged.facts("c2", modes={"/var/log": "0755 root:root"})
    finding = packaged.fires("path-missing", "c2", "/var/log/munge", None, fix="review")
    assert finding["fix"]["summary"] == "make the directory, for munge"


def test_the_units_user_is_the_one_that_must_own_the_key(packaged):
    packaged.write(EVERY, UNIT, "[Service]\nType=forking\nUser=munge\nExecStart=/usr/sbin/munged\n")
    packaged.mode(EVERY, KEY, "0400 root:root")
    packaged.fires("munge-key-refused", f"ctl {COMPUTE} login portal", KEY, None)


def test_a_key_of_31_bytes(site):
    site.write(EVERY, KEY, "k" * 32)
    site.silent("munge-key-refused")
    site.write(EVERY, KEY, "k" * 31)
    site.fires("munge-key-refused", f"ctl {COMPUTE} login portal", KEY, None)


def test_slurm_must_look_where_munged_listens(packaged):
    packaged.write("c2", OPTIONS, "OPTIONS=--socket=/run/munge/other\n")
    packaged.fires("path-missing", "c2", "/run/munge/munge.socket.2", None)


def test_a_word_in_auth_info_is_taken_for_a_socket(packaged):
    packaged.append(EVERY, CONF, "AuthInfo=socket=/var/run/munge/munge.socket.2,cred_expire=60\n")
    assert found(packaged) == []
    packaged.append(EVERY, CONF, "AuthInfo=cred_expire\n")
    packaged.fires("path-missing", f"{COMPUTE} ctl login", CONF, 7)


def test_the_databases_password_is_no_socket_and_is_not_shown(packaged):
    packaged.append(EVERY, CONF, "AccountingStoragePass=hunter2\nAccountingStorageType=accounting_storage/slurmdbd\n")
    assert "hunter2" not in str(packaged.fires("path-missing", "ctl", CONF, 6))


def test_munged_runs_without_its_seed_but_must_reach_the_directory(packaged):
    packaged.mode("c2", "/var/lib/munge", "0000 munge:munge")
    packaged.fires("path-denied", "c2", "/var/lib/munge", severity="warning")
    packaged.mode("c2", "/var/lib", "0700 root:root")
    assert ("error", "/var/lib") in [(each["severity"], each["path"]) for each in packaged.alarms()]


def test_munged_must_get_into_dev(packaged):
    """Only a live node shows its /dev, so a copy is made to look like one."""
    snapshot = read_tree(packaged.top)
    paths = snapshot.hosts["c2"].facts["paths"]
    snapshot.hosts["c2"].root = None
    for mode, count in ((0o755, 0), (0o700, 1)):
        paths["/dev"] = str(Status(DIRECTORY, mode, "0", "0"))
        messages = [each.first.message for each in judge(Cluster(snapshot)).issues]
        assert messages.count("munged needs /dev, and munge can't enter it.") == count
