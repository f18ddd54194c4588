import pytest
from systems.access.sites import ADMINS, BASE, FILTER_LINE, PROVIDER_LINE, SNIPPET, SSSD, URI_LINE, USERS
from systems.slurm.sites import COMPUTE, EVERY


@pytest.mark.parametrize("host", ["ctl", "login", "c1"])
@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("access_provider", "acces_provider", PROVIDER_LINE),
        ("ldap_access_filter", "ldap_acess_filter", FILTER_LINE),
        ("ldap_access_filter =", "ldap_access_filter:", FILTER_LINE),
    ],
)
def test_a_misspelt_access_option_is_one_error(site, host, old, new, line):
    site.swap(host, SSSD, old, new)
    site.fires("sssd-unknown-option", host, SSSD, line, "error", "review")
    site.heals()


def test_an_option_in_the_wrong_section_is_moved(site):
    site.swap("c1", SSSD, "access_provider = ldap\n", "")
    site.swap("c1", SSSD, "[sssd]\n", "[sssd]\naccess_provider = ldap\n")
    site.fires("sssd-unknown-option", "c1", SSSD, 2, "error")
    site.heals()


@pytest.mark.parametrize("section", ["domian/hpc", "domain/default"])
def test_a_snippet_for_no_active_domain_does_nothing(site, section):
    rule = f"access_provider = ldap\nldap_access_filter = {USERS}\n"
    site.swap("login", SSSD, rule, "")
    site.snippet("login", f"[{section}]\n{rule}")
    site.fires("sssd-unknown-option", "login", SNIPPET, 1, "error")
    site.heals()


def test_an_unknown_option_that_decides_nothing_is_a_warning(site):
    site.append("c1", SSSD, "frobnicate = 3\n")
    site.fires("sssd-unknown-option", "c1", SSSD, FILTER_LINE + 1, fix="manual")


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        (f"ldap_search_baase = {BASE}", "warning"),
        (f"ldap_search_baase = ou=people,{BASE}", "error"),
        ("ldap_bakup_uri = ldaps://ldap2.site.test", "warning"),
    ],
)
def test_a_misspelt_option_that_sssd_can_do_without_is_a_warning(site, line, severity):
    site.swap(EVERY, SSSD, f"ldap_search_base = {BASE}", line)
    site.fires("sssd-unknown-option", CONTROLLER_LAST, SSSD, 9, severity, "review")
    site.ldif.unlink()
    site.fires("sssd-unknown-option", CONTROLLER_LAST, SSSD, 9, severity)


def test_options_of_old_and_new_releases_are_known(site):
    site.swap(EVERY, SSSD, "[sssd]\n", "[sssd]\nconfig_file_version = 2\nsbus_timeout = 30\n")
    site.append(EVERY, SSSD, "ldap_use_ppolicy = False\ndebug_level = 3\n[nss]\nfilter_users = root\n[kcm]\n[pam]\n")
    site.silent("sssd-unknown-option")


@pytest.mark.parametrize("host", ["ctl", "c2"])
@pytest.mark.parametrize("spoilt", ['"{}"', "'{}'", "{} # staff (all)", "{} ; x", "{})", "({})", "(&{}(uid=*)"])
def test_a_broken_filter_is_mended_and_keeps_its_meaning(site, host, spoilt):
    own = ADMINS if host == "ctl" else USERS
    site.swap(host, SSSD, own, spoilt.format(own))
    site.fires("sssd-bad-value", host, SSSD, FILTER_LINE, fix="review")
    assert site.ask("ada", host)[0] == "no"
    site.heals()
    assert site.ask("bob", host)[0] == ("no" if host == "ctl" else "yes")


def test_a_filter_beyond_mending_is_taken_from_the_peers(site):
    site.swap("c2", SSSD, USERS, f"(|(&(a=b)(c=d){USERS})")
    site.heals()
    assert f"= {USERS}\n" in site.read("c2", SSSD)


@pytest.mark.parametrize(
    "line",
    [
        "access_provider = LDAP",
        'access_provider = "ldap"',
        "access_provider = lpad # x",
        "enumerate = no",
        "ldap_access_order = filter expire filter",
        f"ldap_search_base = {BASE} # ours",
    ],
)
def test_a_value_that_stops_the_domain(site, line):
    site.append("c1", SSSD, line + "\n")
    site.fires("sssd-bad-value", "c1", SSSD, FILTER_LINE + 1)


@pytest.mark.parametrize("text", [USERS[1:-1], f"{USERS}(uid=*)", f"(& {USERS} (!(cn=C# \\28x\\29)) )"])
def test_odd_filters_that_sssd_takes(site, text):
    site.swap("ctl", SSSD, ADMINS, text)
    site.silent("sssd-bad-value")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("access_provider = ldap", ""),
        ("access_provider = ldap", "access_provider = permit"),
        ("ldap_schema", "ldap_access_order = expire\nldap_account_expire_policy = shadow\nldap_schema"),
        ("ldap_schema", "ldap_access_order = expire\nldap_schema"),
    ],
)
@pytest.mark.parametrize("host", ["login", "c1"])
def test_a_filter_that_is_not_in_force(site, host, old, new):
    site.swap(host, SSSD, old, new)
    site.fires("sssd-access-ignored", host, SSSD, FILTER_LINE + new.count("\n"), fix="review")
    site.heals()
    assert site.ask("guest", host)[0] == "no"


def test_an_allow_list_without_its_provider(site):
    site.swap("ctl", SSSD, f"access_provider = ldap\nldap_access_filter = {ADMINS}", "simple_allow_users = ada")
    site.fires("sssd-access-ignored", "ctl", SSSD, PROVIDER_LINE)
    assert "who loses: bob, guest" in site.effects("ctl")
    site.heals()


def test_a_filter_left_behind_by_another_provider_is_advice(site):
    site.swap("ctl", SSSD, "access_provider = ldap", "access_provider = simple\nsimple_allow_groups = admins")
    site.fires("sssd-access-ignored", "ctl", SSSD, FILTER_LINE + 1, "info")


def test_a_site_may_admit_everyone(site):
    site.swap(f"login portal {COMPUTE}", SSSD, f"access_provider = ldap\nldap_access_filter = {USERS}\n", "")
    site.silent("sssd-access-ignored")


def test_ad_and_ipa_are_unknown(site):
    site.write(EVERY, SSSD, "[sssd]\ndomains = a.test\n[domain/a.test]\nid_provider = ipa\naccess_provider = ipa\n")
    site.append("c1", SSSD, "ipa_hostname = c1.a.test\nipa_server = _srv_\n")
    site.silent("sssd-access-ignored")
    assert ["decides from data on its server" in each for each in site.unknown()] == [True]
    assert site.ask("bob", "c1") == ("unknown", "unknown")


@pytest.mark.parametrize(
    ("new", "line", "severity"),
    [
        ("", PROVIDER_LINE, "error"),
        ("ldap_access_filter = (memberOf=users)", FILTER_LINE, "error"),
        (f"ldap_access_filter = {USERS.replace('users', 'usres')}", FILTER_LINE, "error"),
        (f"ldap_access_filter = {USERS}\nldap_access_order = filter, expire", FILTER_LINE + 1, "error"),
    ],
)
def test_a_node_that_refuses_everyone(site, new, line, severity):
    site.swap("c1", SSSD, f"ldap_access_filter = {USERS}", new)
    site.fires("sssd-admits-nobody", "c1", SSSD, line, severity, "review")
    site.heals()


def test_a_head_node_is_not_given_the_users_filter(site):
    site.swap("ctl", SSSD, f"ldap_access_filter = {ADMINS}\n", "")
    site.fires("sssd-admits-nobody", "ctl", SSSD, PROVIDER_LINE, fix="manual")


def test_a_host_may_refuse_everyone_in_so_many_words(site):
    site.swap("ctl", SSSD, f"ldap\nldap_access_filter = {ADMINS}", "deny")
    site.silent("sssd-admits-nobody")


def test_a_bind_password_without_tls(site):
    site.swap(COMPUTE, SSSD, "ldaps://", "ldap://")
    site.fires("sssd-cleartext-password", COMPUTE, SSSD, URI_LINE)
    site.versions(sssd="2.10.1")
    site.silent("sssd-cleartext-password")
    site.append("c1", SSSD, "ldap_auth_disable_tls_never_use_in_production = true\n")
    site.fires("sssd-cleartext-password", "c1", SSSD, FILTER_LINE + 1)


@pytest.mark.parametrize("uri", ["ldap://localhost", "ldapi:///", "ldap://ldap\nldap_id_use_start_tls = True"])
def test_a_password_that_stays_off_the_wire(site, uri):
    site.swap(EVERY, SSSD, "ldaps://ldap.site.test", uri)
    site.silent("sssd-cleartext-password")


CONTROLLER_LAST = "c1 c2 c3 c4 login portal ctl"


@pytest.mark.parametrize("base", ["dn=site,dn=test", "dc=site,dn=test", f"dn={BASE}", f"dn: {BASE}", f"base {BASE}"])
def test_a_search_base_that_is_no_dn(site, base):
    site.swap(EVERY, SSSD, f"ldap_search_base = {BASE}", f"ldap_search_base = {base}")
    site.fires("sssd-bad-value", CONTROLLER_LAST, SSSD, 9, fix="review")
    site.heals()
    assert f"ldap_search_base = {BASE}\n" in site.read("c1", SSSD)


def test_a_base_with_dn_in_it_that_no_login_needs(site):
    site.append(EVERY, SSSD, f"ldap_netgroup_search_base = ou=dn,{BASE}\n")
    site.silent("sssd-bad-value")
    site.swap(EVERY, SSSD, "ou=dn", "dn=netgroups")
    site.fires("sssd-bad-value", CONTROLLER_LAST, SSSD, FILTER_LINE + 1, "warning")
