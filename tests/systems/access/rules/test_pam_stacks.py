import pytest
from systems.access.sites import ACCOUNT, SSHD, SSSD, SU
from systems.slurm.sites import COMPUTE, EVERY

from muster.systems.access.model.inquiry import Inquiry

AUTH, CONFIG, MODULES = "/etc/pam.d/common-auth", "/etc/ssh/sshd_config", "/usr/lib64/security"


@pytest.mark.parametrize(
    ("path", "line", "text", "severity"),
    [
        (SU, 4, "account include su-l\n", "error"),
        (SSHD, 4, "@include site-account\n", "error"),
        (SSHD, 4, "account requird pam_access.so\n", "error"),
        (ACCOUNT, 6, "account required pam_permit.so\r\n", "error"),
        (SSHD, 4, "account required pam_limits.so\n", "error"),
        (SSHD, 4, "session requird pam_limits.so\n", "error"),
        (SSHD, 4, "acount required pam_access.so\n", "warning"),
    ],
)
def test_a_line_that_pam_cannot_follow(site, path, line, text, severity):
    site.append("c1", path, text)
    site.fires("pam-stack-broken", "c1", path, line, severity)


def test_a_copy_may_hold_only_what_concerns_accounts(site):
    site.delete(EVERY, AUTH)
    site.append("c1", SSHD, "session include nothing\n-ACCOUNT  Optional \\\n /lib/security/pam_permit.so # x\n")
    site.append("c1", SSHD, "account optional pam_limits.so\n")
    site.silent("pam-stack-broken")


@pytest.mark.parametrize("kind", ["account", "session"])
def test_a_module_that_is_not_installed_is_one_finding_and_a_no(site, kind):
    for name in ("unix", "deny", "permit", "localuser", "sss", "rootok", "nologin"):
        site.write("c1", f"{MODULES}/pam_{name}.so", "\0")
    site.mode("c1", MODULES, "0755 root:root")
    site.append("c1 c2", ACCOUNT, f"{kind} required pam_succeed_if.so uid > 0\n")
    site.append("c1 c2", "/etc/pam.d/su-l", "session include su\n")
    site.fires("path-missing", "c1", ACCOUNT, 6)
    assert (site.ask("bob", "c1"), site.ask("bob", "c2")) == (("no", "no"), ("yes", "yes"))


@pytest.mark.parametrize("line", ["account optional pam_vendor.so", "session required pam_exec.so /opt/hook"])
def test_an_unknown_module_is_always_reported(site, line):
    site.append("c1", SSHD, line + "\n")
    site.fires("pam-module-unknown", "c1", SSHD, 4)


def test_every_module_of_the_stock_stacks_is_known(site):
    names = {
        "auth": "env faildelay faillock u2f fprintd sss_gss systemd_home sepermit reauthorize winbind cap group",
        "account": "sepermit access faillock systemd_home usertype succeed_if time",
        "session": "selinux loginuid namespace keyinit limits systemd oddjob_mkhomedir lastlog lastlog2 umask motd",
    }
    site.append("c1", SSHD, "".join(f"{kind} optional pam_{n}.so\n" for kind in names for n in names[kind].split()))
    site.silent("pam-module-unknown")


def test_a_sites_own_session_script_does_not_hide_a_refused_job(site):
    site.append(EVERY, SSHD, "session required pam_exec.so /opt/make-home\n")
    site.incident()
    site.fires("sssd-job-refused", COMPUTE, SSSD, 13)


@pytest.mark.parametrize(
    ("hosts", "stack", "line", "severity"),
    [
        ("login", "auth required pam_unix.so\n", 1, "warning"),
        ("c1", "auth required pam_unix.so\nauth sufficient pam_sss.so\n", 2, "warning"),
        (COMPUTE, "auth sufficient pam_unix.so\nauth required pam_deny.so\n", 1, "info"),
    ],
)
def test_sshd_takes_no_password_of_the_directorys(site, hosts, stack, line, severity):
    site.write(hosts, AUTH, stack)
    site.fires("pam-password-unchecked", hosts, AUTH, line, severity)
    cluster = site.cluster()
    reply = Inquiry(cluster, "bob", cluster.inventory[hosts.split()[0]]).login()
    assert (reply.answer.value, "Not by password" in reply.notes[0]) == ("yes", True)


@pytest.mark.parametrize(
    ("stack", "config"),
    [
        ("auth required pam_unix.so\n", "PasswordAuthentication no\nChallengeResponseAuthentication no\n"),
        ("auth required pam_unix.so\n", "AuthenticationMethods publickey\n"),
        ("auth sufficient pam_radius_auth.so\nauth required pam_unix.so\n", ""),
    ],
)
def test_keys_alone_or_another_check_of_passwords(site, stack, config):
    site.write("login", AUTH, stack)
    site.write("login", CONFIG, f"UsePAM yes\n{config}")
    site.silent("pam-password-unchecked")
