import pytest
from systems.access.sites import SSSD
from systems.slurm.sites import COMPUTE, EVERY

BASE = "dc=site,dc=test"
CONF = (
    "[sssd]\nservices = nss, pam\ndomains = site.test\n[domain/site.test]\nid_provider = ipa\naccess_provider = ipa\n"
)
PLACES = {
    "user": "uid={},cn=users,cn=accounts",
    "group": "cn={},cn=groups,cn=accounts",
    "host": "fqdn={}.site.test,cn=computers,cn=accounts",
    "hosts": "cn={},cn=hostgroups,cn=accounts",
    "service": "cn={},cn=hbacservices,cn=hbac",
    "services": "cn={},cn=hbacservicegroups,cn=hbac",
    "rule": "ipaUniqueID={},cn=hbac",
    "copy": "uid={},cn=users,cn=compat",
}


def dn(short):
    kind, name = short.split("/")
    return f"{PLACES[kind].format(name)},{BASE}"


def entry(short, object_class, **attributes):
    values = ((key, each) for key, listed in attributes.items() for each in listed.split())
    lines = "".join(f"{key}: {dn(each) if '/' in each else each}\n" for key, each in values)
    return f"dn: {dn(short)}\nobjectClass: {object_class}\n{lines}\n"


def rule(name, enabled="TRUE", **parts):
    return entry(f"rule/{name}", "ipaHBACRule", cn=name, accessRuleType="allow", ipaEnabledFlag=enabled, **parts)


def account(short, locked="FALSE"):
    ids = {"uidNumber": "5001", "gidNumber": "5001"}
    return entry(short, "posixAccount", uid=short.split("/")[1], nsAccountLock=locked, **ids)


LDIF = "".join(
    [
        *map(account, ("copy/bob", "user/ada", "user/bob", "user/guest")),
        account("user/off", locked="TRUE"),
        entry("group/lab", "ipaUserGroup", cn="lab", member="user/bob user/off"),
        entry("group/hpc", "ipaUserGroup", cn="hpc", member="group/lab user/ada"),
        *(entry(f"host/{name}", "ipaHost", fqdn=f"{name}.site.test") for name in EVERY.split()),
        entry("hosts/rack", "ipaHostGroup", member=" ".join(f"host/{name}" for name in COMPUTE.split())),
        entry("hosts/nodes", "ipaHostGroup", member="hosts/rack"),
        entry("services/switch", "ipaHBACServiceGroup", member="service/su service/su-l"),
        rule("allow_all", "FALSE", userCategory="all", hostCategory="all", serviceCategory="all"),
        rule("admins", memberUser="user/ada", hostCategory="all", serviceCategory="all"),
        rule("logins", memberUser="group/hpc", memberHost="host/login host/portal", memberService="service/sshd"),
    ]
)
JOBS = rule("jobs", memberUser="group/hpc", memberHost="hosts/nodes", memberService="services/switch")


@pytest.fixture
def site(site):
    site.ldif.write_text(LDIF + JOBS)
    site.write(EVERY, SSSD, CONF)
    return site


def test_sshd_and_su_are_separate_services(site):
    answers = [site.ask(user, "c1") for user in ("ada", "bob", "guest", "off")]
    assert answers == [("yes", "yes"), ("no", "yes"), ("no", "no"), ("no", "no")]
    assert site.ask("bob", "login") == ("yes",)
    site.silent("sssd-job-refused")


def test_a_rule_for_sshd_alone_holds_jobs(site):
    site.ldif.write_text(LDIF + JOBS.replace(dn("services/switch"), dn("service/sshd")))
    assert "refused here: bob." in site.fires("sssd-job-refused", COMPUTE, SSSD, 6)["detail"]
    site.fix("all")
    assert site.ask("bob", "c1") == ("yes", "yes")


def test_the_host_goes_by_its_ipa_hostname(site):
    site.append("c1", SSSD, "ipa_hostname = portal.site.test\n")
    site.append("c2", SSSD, "ipa_hostname = unlisted.site.test\n")
    assert (site.ask("bob", "c1"), site.ask("bob", "c2")) == (("yes", "no"), ("unknown", "unknown"))


def test_an_export_without_rules_decides_nothing(site):
    site.ldif.write_text(account("user/bob"))
    assert site.ask("bob", "c1") == ("unknown", "unknown")


def test_an_export_that_shows_no_lock_is_said_to(site, muster):
    site.ldif.write_text(LDIF.replace("nsAccountLock", "description"))
    status, output, _ = muster("why", "ada", "c1", site.top)
    assert (status, "No entry of the export has nsAccountLock" in output) == (0, True)
