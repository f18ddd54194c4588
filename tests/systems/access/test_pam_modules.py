"""What each module answers. The comparison with pamtester in molecule/access tries the same on real PAM."""

import pytest
from systems.access.sites import BASE, LDIF, NSSWITCH, RED_HAT, SSHD, SU

from muster.systems.access.model.inquiry import Inquiry

SEPERMIT, ACCESS = "/etc/security/sepermit.conf", "/etc/security/access.conf"
NETGROUPS = f"""\
dn: cn=staff,{BASE}
objectClass: nisNetgroup
cn: staff
nisNetgroupTriple: (-,ada,)
memberNisNetgroup: mine

"""


def replies(site, *users, host="c1"):
    cluster = site.cluster()
    return [Inquiry(cluster, user, cluster.inventory[host]) for user in users]


def logins(site, *users):
    return " ".join(each.login().answer.value for each in replies(site, *users))


def put_first(site, line, path=SSHD):
    site.write("c1", path, f"{line}\n{site.read('c1', path)}")


@pytest.mark.parametrize(
    ("table", "mode", "answers"),
    [
        ("# bob\n", "", "yes yes"),
        ("bob\n", "", "yes unknown"),
        ("bob\n", "enforcing", "yes yes"),
        (" @admins:ignore\r\n", "permissive", "no yes"),
        ("%guest_u\n", "enforcing", "yes yes"),
        ("%guest_u\n", "disabled", "unknown unknown"),
    ],
)
def test_pam_sepermit_keeps_listed_users_out_unless_selinux_enforces(site, table, mode, answers):
    put_first(site, "account required pam_sepermit.so")
    site.write("c1", SEPERMIT, table)
    site.write("c1", "/etc/selinux/config", f"SELINUX={mode}\n")
    assert logins(site, "ada", "bob") == answers


@pytest.mark.parametrize(
    ("limits", "answer"),
    [
        ("UID_MIN 1000\nSYS_UID_MAX 999\n", "no"),
        ("uid_min=6000 # The first wins.\nUID_MIN 1000\n", "yes"),
        ("UID_MIN 6000\nSYS_UID_MAX 999\n", "no"),
        ("UID_MIN 1000\nSYS_UID_MAX 6000\n", "unknown"),
    ],
)
def test_login_defs_says_who_is_a_system_account_and_so_gets_past_sssd(site, limits, answer):
    site.use_pam(RED_HAT, "c1")
    site.write("c1", "/etc/login.defs", limits)
    assert logins(site, "guest") == answer


@pytest.mark.parametrize(
    ("line", "answers"),
    [
        ("account required pam_vendor.so", "unknown no"),
        ("account optional pam_vendor.so", "yes no"),
        ("account sufficient pam_vendor.so", "yes unknown"),
        ("account [auth_err=die default=ignore] pam_vendor.so", "unknown no"),
        ("account required pam_exec.so quiet /usr/local/bin/check", "unknown no"),
        ("account required pam_exec.so type=auth /usr/local/bin/check", "yes no"),
        ("session required pam_exec.so /usr/local/bin/make-home", "unknown no"),
        ("session required pam_deny.so", "no no"),
        ("account required pam_limits.so", "no no"),
        ("account required pam_faillock.so", "yes no"),
        ("account required pam_lastlog.so inactive=35", "unknown no"),
        ("account sufficient pam_succeed_if.so tty = ssh", "yes yes"),
        ("account required pam_succeed_if.so colour = red", "no no"),
        ("account required pam_listfile.so item=user file=/etc/x onerr=succeed", "yes no"),
    ],
)
def test_a_line_leaves_the_answer_open_only_where_it_could_change_it(site, line, answers):
    put_first(site, line)
    assert logins(site, "bob", "guest") == answers


def test_the_refusal_after_an_unknown_module_is_named(site):
    put_first(site, "account required pam_vendor.so")
    assert replies(site, "guest")[0].login().refused_by.path == "/etc/sssd/sssd.conf"


def test_pam_shells_wants_a_listed_shell(site):
    put_first(site, "account required pam_shells.so")
    site.write("c1", "/etc/passwd", "one:x:1500:100::/:/bin/zsh\ntwo:x:1501:100::/:/bin/ksh\n")
    site.write("c1", "/etc/shells", "# /bin/ksh\n/bin/zsh\n")
    assert logins(site, "one", "two") == "yes no"


@pytest.mark.parametrize(
    ("sources", "export", "who", "answers"),
    [
        ("files sss", NETGROUPS, "@staff", "yes yes"),
        ("files sss", NETGROUPS, "@mine", "no yes"),
        ("files sss", NETGROUPS, "@@staff", "no yes"),
        ("files sss", NETGROUPS, "@staff@c1", "yes yes"),
        ("nis sss", NETGROUPS, "@staff", "yes no"),
        ("files", NETGROUPS, "@staff", "no no"),
        ("files sss", "", "@staff", "unknown unknown"),
        ("files ldap", "", "@mine @other", "unknown yes"),
    ],
)
def test_netgroups_come_from_the_hosts_file_and_from_the_directory(site, sources, export, who, answers):
    put_first(site, "account required pam_access.so")
    site.write("c1", ACCESS, f"+:{who}:ALL\n-:ALL:ALL\n")
    site.write("c1", "/etc/hostname", "c1\n")
    site.write("c1", "/etc/netgroup", "mine (c2,cy,) \\\n ( C1 , bob , )\n")
    site.append("c1", NSSWITCH, f"netgroup: {sources}\n")
    site.ldif.write_text(LDIF + export)
    assert logins(site, "ada", "bob") == answers


def test_hosts_with_one_table_differ_by_their_names(site):
    for host in ("c1", "c2"):
        site.swap(host, SSHD, "pam_nologin", "pam_access")
        site.write(host, ACCESS, "-:@@barred:ALL\n")
        site.write(host, "/etc/hostname", f"{host}\n")
        site.write(host, "/etc/netgroup", "barred (c1,bob,)\n")
    assert [site.ask("bob", host)[0] for host in ("c1", "c2")] == ["no", "yes"]


def test_su_without_pam_rootok_asks_slurmd_for_a_password(site):
    site.swap("c1", SU, "auth sufficient pam_rootok.so\n", "")
    job = replies(site, "bob")[0].job()
    assert (job.answer.value, job.refused_by.path) == ("no", "/etc/pam.d/common-auth")


@pytest.mark.parametrize(
    ("lines", "answers"),
    [("+@admins\n+::::::/sbin/nologin\n", "yes no"), ("-@admins\n+\n", "no yes"), ("+bob::::::\n", "no yes")],
)
def test_compat_takes_the_users_that_passwd_names(site, lines, answers):
    site.swap("c1", NSSWITCH, "passwd: files sss", "passwd: compat\npasswd_compat: sss")
    site.write("c1", "/etc/netgroup", "admins (,ada,)\n")
    site.write("c1", "/etc/passwd", lines)
    assert logins(site, "ada", "bob") == answers
