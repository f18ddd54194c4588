"""Which users SSSD serves, and with which shell."""

import pytest
from systems.access.sites import ADMINS, BASE, FILTER_LINE, LDIF, SSHD, SSSD, USERS, user_entry
from systems.slurm.sites import COMPUTE, EVERY

SHELLS = "/etc/shells"


def with_shells(site):
    shells = {"bash": "/bin/bash", "zsh": "/bin/zsh", "left": "/sbin/nologin"}
    entries = (user_entry(name, 5100, "users", more=f"loginShell: {shell}\n") for name, shell in shells.items())
    site.ldif.write_text(LDIF + "".join(entries))


def logins(site, host, users):
    return " ".join(site.ask(user, host)[0] for user in users.split())


@pytest.mark.parametrize(
    ("added", "answers"),
    [
        ("", "yes yes yes no"),
        ("override_shell = /bin/sh\n[nss]\noverride_shell = /bin/false", "yes yes yes yes"),
        ("[nss]\ndefault_shell = /sbin/nologin", "no yes yes no"),
        ("[nss]\nvetoed_shells = /bin/bash\nshell_fallback = /bin/false", "yes no no no"),
        ("[nss]\nallowed_shells = /bin/zsh", "yes yes yes no"),
        ("[nss]\nallowed_shells = *", "yes yes yes yes"),
    ],
)
def test_the_shell_that_sssd_gives_decides(site, added, answers):
    with_shells(site)
    site.write("c1", SHELLS, "/bin/bash\n")
    site.append("c1", SSSD, added + "\n")
    assert logins(site, "c1", "bob bash zsh left") == answers


def test_a_copy_without_the_list_of_shells_leaves_it_open(site):
    with_shells(site)
    site.append("c1", SSSD, "[nss]\nallowed_shells = /bin/zsh\n")
    assert logins(site, "c1", "bash zsh") == "unknown yes"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("override_shell = /bin/false", "a shell here that runs nothing"),
        (f"ldap_user_search_filter = {ADMINS}", "no account"),
    ],
)
def test_nodes_that_lose_the_users_hold_their_jobs(site, line, words):
    site.append(COMPUTE, SSSD, line + "\n")
    assert words in site.fires("sssd-job-refused", COMPUTE, SSSD, FILTER_LINE + 1)["message"]


def test_a_user_who_has_no_shell_anywhere_is_no_fault(site):
    with_shells(site)
    site.append(EVERY, SSSD, "default_shell = /bin/bash\n")
    site.silent("sssd-job-refused")


def test_a_base_with_a_scope_takes_no_search_filter(site):
    site.append("c1", SSSD, f"ldap_user_search_filter = {ADMINS}\nldap_user_search_base = {BASE}?subtree?\n")
    assert site.ask("bob", "c1") == ("yes", "yes")


def test_both_lists_of_filtered_users_hold(site):
    site.append("c1", SSSD, "filter_users = ada@hpc\n[nss]\nfilter_users = bob\n")
    site.append("c2", SSSD, "filter_users = ada@elsewhere, Bob\n")
    assert (logins(site, "c1", "ada bob"), logins(site, "c2", "ada bob")) == ("no no", "yes yes")


@pytest.mark.parametrize("line", ["filter_groups = admins", "max_id = 6001", "ldap_group_search_filter = (cn=users)"])
def test_a_group_that_sssd_does_not_serve_has_no_members(site, line):
    site.append("c1 c2", SSHD, "account required pam_succeed_if.so user ingroup admins\n")
    site.append("c1", SSSD, line + "\n")
    assert (site.ask("ada", "c1")[0], site.ask("ada", "c2")[0]) == ("no", "yes")


def test_a_responder_that_may_not_start_leaves_it_open(site):
    site.swap("c1 c2", SSSD, "nss, pam", "nss")
    site.write("c2", "/etc/systemd/system/sssd.service.wants/sssd-pam.socket", "")
    assert (site.ask("bob", "c1"), site.ask("bob", "c2")) == (("unknown", "unknown"), ("yes", "yes"))


@pytest.mark.parametrize(
    ("hosts", "answer"),
    [("c1.site.test", "yes"), ("c1.other.test", "no"), ("C1", "yes"), ("c1.site.test\nhost: !c1", "no")],
)
def test_the_host_rule_takes_the_hostname_and_then_the_canonical_name(site, hosts, answer):
    site.ldif.write_text(LDIF + user_entry("cy", 5004, more=f"host: {hosts}\n"))
    site.write("c1", "/etc/hostname", "c1\n")
    site.write("c1", "/etc/hosts", "192.0.2.1 c1.site.test c1\n")
    site.swap("c1", SSSD, f"ldap_access_filter = {USERS}", "ldap_access_order = host")
    assert site.ask("cy", "c1")[0] == answer


def test_the_rhost_rule_is_not_for_su(site):
    anywhere, one_place = (user_entry(name, 5004, more=f"rhost: {at}\n") for name, at in (("cy", "*"), ("dee", "gate")))
    site.ldif.write_text(LDIF + anywhere + one_place)
    site.swap("c1", SSSD, f"ldap_access_filter = {USERS}", "ldap_access_order = rhost")
    assert [site.ask(user, "c1") for user in ("bob", "cy", "dee")] == [
        ("no", "yes"),
        ("yes", "yes"),
        ("unknown", "yes"),
    ]
