"""What sshd_config says of a login. molecule/access tries the same kinds of line on a real sshd."""

import pytest
from systems.access.sites import ACCOUNT

from muster.systems.access.model.inquiry import Inquiry

CONFIG = "/etc/ssh/sshd_config"


def logins(site, users="ada bob"):
    cluster = site.cluster()
    return " ".join(Inquiry(cluster, user, cluster.inventory["c1"]).login().answer.value for user in users.split())


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("DenyGroups *visitor*", "yes yes"),
        ("DenyGroups ad?in*", "no yes"),
        ("AllowUsers b*\nAllowUsers root", "no yes"),
        ("AllowUsers [ab]* !ada", "no no"),
        ("AllowUsers ada bob@192.0.2.*", "yes unknown"),
        ("AllowUsers ada\nMatch all\nAllowUsers bob", "no yes"),
        ("AllowGroups root\nMatch Group *,!admins\nAllowGroups users", "no yes"),
        ("Match User !ada\nDenyUsers *", "yes yes"),
        ("Match Address 192.0.2.0/24 User=bob\nDenyUsers *", "yes unknown"),
        ("Match Group admins\nForceCommand none\nMatch User *\nForceCommand internal-sftp -u 27", "yes no"),
        ("Match User bob\nRefuseConnection yes", "yes no"),
    ],
)
def test_lists_and_match_blocks(site, text, answers):
    site.write("c1", CONFIG, f"UsePAM yes\r\n{text}\n")
    assert logins(site) == answers


def test_a_pattern_for_groups_needs_the_directory(site):
    site.write("c1", CONFIG, "UsePAM yes\nDenyGroups *visitor*\n")
    site.write("c1", ACCOUNT, "account required pam_permit.so\n")
    site.ldif.unlink()
    assert logins(site, "bob root") == "unknown yes"


def test_a_match_ends_with_its_file_and_holds_for_what_it_includes(site):
    site.write("c1", CONFIG, "Include *.d/a\nUsePAM yes\nDenyUsers ada\nMatch User root\nInclude /etc/ssh/*.d/b\n")
    site.write("c1", "/etc/ssh/site.d/a", "Match User nobody\nX11Forwarding no\n")
    site.write("c1", "/etc/ssh/site.d/b", "Match all\nDenyUsers *\n")
    assert logins(site, "ada bob root") == "no yes no"


def test_root_may_be_refused(site):
    site.write("c1", CONFIG, "UsePAM yes\nPermitRootLogin no\nPermitRootLogin yes\n")
    assert logins(site, "root bob") == "no yes"


def test_sshd_asks_pam_only_if_told_to(site):
    site.write("c1", CONFIG, "PasswordAuthentication no\n")
    site.fires("pam-ignores-sssd", "c1", CONFIG)
    site.write("c1", "/etc/sysconfig/sshd", 'OPTIONS="-u0 -o UsePAM=yes" # Ours.\n')
    site.silent("pam-ignores-sssd")


def test_a_copy_may_lack_the_include_that_says_so(site):
    site.write("c1", CONFIG, "Include /etc/ssh/sshd_config.d/*.conf\n")
    site.silent("pam-ignores-sssd")
    site.write("c1", "/etc/ssh/sshd_config.d/50-redhat.conf", "X11Forwarding yes\n")
    site.fires("pam-ignores-sssd", "c1", CONFIG)


def test_sshd_may_be_started_on_another_file(site):
    site.write("c1", CONFIG, "UsePAM yes\n")
    site.write("c1", "/etc/default/ssh", "SSHD_OPTS='-f /etc/ssh/node_config'\n")
    site.write("c1", "/etc/ssh/node_config", "UsePAM yes\nDenyUsers bob\n")
    assert logins(site) == "yes no"
