"""molecule/ad puts these to a real domain controller."""

import base64
import struct

import pytest
from rules.running.told import Running
from systems.access.sites import RED_HAT, SSHD, SSSD
from systems.slurm.sites import COMPUTE, EVERY

USERS = "CN=Users,DC=site,DC=test"
CONF = "[sssd]\nservices = nss, pam\ndomains = site.test\n[domain/site.test]\nid_provider = ad\n"
NO_POLICY = "access_provider = ad\nad_gpo_access_control = disabled\n"
IN_CHAIN = f"(memberOf:1.2.840.113556.1.4.1941:=CN=Faculty,{USERS})"


def entry(kind, cn, name, relative_id, *lines):
    sid = base64.b64encode(b"\1\5\0\0\0\0\0\5" + struct.pack("<5I", 21, 1, 2, 200, relative_id)).decode()
    head = f"dn: CN={cn},{USERS}\nobjectClass: {kind}\ncn: {cn}\nsAMAccountName: {name}\nobjectSid:: {sid}"
    return "\n".join([head, *lines, "\n"])


def user(name, *groups, primary=513, control=512, expires=0):
    lines = [f"primaryGroupID: {primary}", f"userAccountControl: {control}", f"accountExpires: {expires}"]
    return entry("user", name, name, 2000, *lines, *(f"memberOf: CN={each},{USERS}" for each in groups))


LDIF = "".join(
    [
        user("Ada", "The lab"),
        user("bob", "The lab", "News"),
        user("cy", primary=1101),
        user("dee"),
        user("off", "The lab", control=514),
        user("old", "The lab", expires=130000000000000000),
        entry("group", "Domain Users", "Domain Users", 513),
        entry("group", "The lab", "lab", 1101, f"member;range=0-0: CN=Ada,{USERS}"),
        entry("group", "Faculty", "faculty", 1102, f"member: CN=The lab,{USERS}"),
        entry("group", "News", "news", 1103, "groupType: 2", f"member: CN=bob,{USERS}"),
    ]
)


@pytest.fixture
def site(site):
    site.ldif.write_text(LDIF)
    site.write(EVERY, SSSD, CONF)
    return site


def admitted(site, users="ada bob cy dee"):
    answers = {name: site.ask(name, "c1")[0] for name in users.split()}
    return " ".join(name + "?" * (answer == "unknown") for name, answer in answers.items() if answer != "no")


@pytest.mark.parametrize(
    ("group", "users"),
    [
        ("LAB", "ada bob cy"),
        ("faculty@site.test", "ada bob cy"),
        ("domain users", "ada bob dee"),
        ("The lab", ""),
        ("news", ""),
    ],
)
def test_a_groups_members(site, group, users):
    site.append("c1", SSSD, f"access_provider = simple\nsimple_allow_groups = {group}\n")
    assert admitted(site) == users


def test_members_below_the_nesting_level_are_sure_only_to_sssds_own_lists(site):
    site.append("c1", SSSD, "ldap_group_nesting_level = 0\naccess_provider = simple\nsimple_allow_groups = faculty\n")
    assert admitted(site) == "ada bob cy"
    site.append("c1", SSHD, "account required pam_succeed_if.so user ingroup faculty\n")
    assert admitted(site) == "ada? bob? cy?"


def test_a_range_of_members_does_not_rule_the_others_out(site):
    site.ldif.write_text("".join(line for line in LDIF.splitlines(True) if not line.startswith("memberOf")))
    site.append("c1", SSSD, "access_provider = simple\nsimple_allow_groups = lab\n")
    assert admitted(site) == "ada bob? cy dee?"


@pytest.mark.parametrize(
    ("text", "users"),
    [
        (f"(memberOf=CN=Faculty,{USERS})", ""),
        (f"DOM:site.test:{IN_CHAIN}", "ada bob"),
        (IN_CHAIN, ""),
        ("(sAMAccountName=dee)?DOM:other.test:(sAMAccountName=cy)", "dee"),
        ("(sAMAccountName=dee)?site.test:(sAMAccountName=cy)", "cy"),
    ],
)
def test_the_access_filter(site, text, users):
    site.append("c1", SSSD, f"{NO_POLICY}ad_access_filter = {text}\n")
    assert admitted(site) == users


def test_a_filter_that_sssd_passes_over_refuses_everyone(site):
    site.append("ctl", SSSD, f"{NO_POLICY}ad_access_filter = {IN_CHAIN}\n")
    assert "DOM:site.test:" in site.fires("sssd-admits-nobody", "ctl", SSSD, 8)["fix"]["summary"]


def test_only_the_ad_provider_refuses_closed_accounts(site):
    assert admitted(site, "ada off old") == "ada off old"
    site.append("c1", SSSD, NO_POLICY)
    assert admitted(site, "ada off old") == "ada"
    site.swap("c1", SSSD, "disabled", "enforcing")
    assert admitted(site, "ada off old") == "ada?"


def test_mapped_ids_are_no_system_accounts(site):
    site.use_pam(RED_HAT, "c1")
    site.append("c1", SSSD, "min_id = 1000\naccess_provider = simple\nsimple_allow_users = ada\n")
    assert admitted(site) == "ada"


def test_qualified_names(site):
    site.append("c1", SSSD, "use_fully_qualified_names = true\n")
    assert admitted(site, "ada Ada@site.test") == "Ada@site.test"
    site.write("c1", "/etc/ssh/sshd_config", "UsePAM yes\nDenyGroups lab\nAllowGroups faculty@site.test\n")
    site.append("c1", SSHD, "account required pam_succeed_if.so user notin bob:cy@site.test\n")
    assert admitted(site, "ada@site.test bob@site.test cy@site.test dee@site.test") == "ada@site.test bob@site.test"


def test_a_filter_on_the_nodes_alone_holds_jobs(site):
    site.append(EVERY, SSSD, NO_POLICY)
    site.silent("sssd-job-refused")
    site.append(COMPUTE, SSSD, f"ad_access_filter = DOM:site.test:{IN_CHAIN}\n")
    assert "refused here: cy, dee." in site.fires("sssd-job-refused", COMPUTE, SSSD, 8)["detail"]


def test_the_running_sssd_settles_what_group_policy_leaves_open(site):
    site.append("c1", SSSD, "access_provider = ad\n")
    verdicts = {"ada": {"sshd": "success", "su-l": "perm_denied"}, "bob": {"sshd": "system_err", "su-l": None}}
    Running(site).tell("c1", sssd_verdicts=verdicts)
    assert (site.ask("ada", "c1"), site.ask("bob", "c1")) == (("yes", "no"), ("unknown", "unknown"))


def test_a_login_host_that_admits_none_of_the_users_whose_ids_are_mapped(site):
    site.write("login", "/etc/ssh/sshd_config", "UsePAM yes\nAllowGroups root lab\n")
    site.silent("login-admits-nobody")
    site.swap("login", "/etc/ssh/sshd_config", "lab", "Lab")
    site.fires("login-admits-nobody", "login", "/etc/ssh/sshd_config", 2)
