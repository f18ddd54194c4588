import sys

import pytest
from systems.htcondor.sites import DROP_INS, EXECUTES, EXTRA, MANAGER, POOL, ROLE
from systems.torque.sites import ALL


@pytest.mark.parametrize("line", [MANAGER, "DOMAIN = site.test", "UID_DOMAIN = $(DOMAIN)"])
def test_a_comment_after_a_value_is_the_one_finding(site, line):
    site.swap("n3", POOL, f"{line}\n", f"{line}  # since May\n")
    site.fires("condor-comment-in-value", "n3", POOL, site.read("n3", POOL).split("#")[0].count("\n") + 1, fix="review")
    site.heals()
    assert f"# since May\n{line}\n" in site.read("n3", POOL)


@pytest.mark.parametrize("line", ["START = TRUE", "DAEMON_LIST = MASTER, STARTD", "NETWORK_INTERFACE = 192.0.2.13"])
def test_the_effects_of_a_comment_in_a_value_are_listed_under_that_finding(site, line):
    site.write("n3", EXTRA, f"{line} # for now\r\n")
    site.fires("condor-comment-in-value", "n3", EXTRA, 1)
    site.heals()
    assert site.read("n3", EXTRA) == f"# for now\r\n{line}\r\n"


def test_a_hash_in_a_string_or_an_overridden_line_does_no_harm(site):
    site.write(EXECUTES, EXTRA, 'RANK = Name == "a # b"\nKILL = x # old\nKILL = false\nP @=end\na # b\n@end\n')
    site.silent("condor-comment-in-value")


def test_a_comment_line_that_ends_a_continued_value_is_found(site):
    site.write(EXECUTES, EXTRA, "START = Cpus > 1 \\\n#  && Memory > 2\n")
    site.fires("condor-comment-in-value", EXECUTES, EXTRA, 1)
    site.heals()


@pytest.mark.parametrize("value", ['"head.site.test"', "'head'", "\u201chead\u201d"])
def test_quotes_are_part_of_a_host_name(site, value):
    site.manager("n1", value)
    site.fires("condor-quoted-value", "n1", POOL, 2)
    site.heals()


def test_a_policy_that_is_one_string_is_never_true(site):
    site.write(EXECUTES, EXTRA, 'START = "TRUE"\n')
    site.fires("condor-quoted-value", EXECUTES, EXTRA, 1)


@pytest.mark.parametrize(
    ("value", "rule"), [('"true"', "condor-quoted-value"), ("true # as agreed", "condor-comment-in-value")]
)
@pytest.mark.parametrize(
    ("name", "severity"), [("CLAIM_RECYCLING_CONSIDER_LIMITS", "warning"), ("USE_SHARED_PORT", "error")]
)
def test_a_spoilt_boolean_is_an_error_only_where_it_is_surely_read(site, name, severity, value, rule):
    site.write("login", EXTRA, f"{name} = {value}\n")
    site.fires(rule, "login", EXTRA, 1, severity)


def test_an_attribute_needs_its_quotes(site):
    site.write(
        EXECUTES, EXTRA, 'Rack = "r12"\nSTARTD_ATTRS = Rack\nSTART = Owner != $(Rack)\nWANT_HOLD_REASON = "no"\n'
    )
    site.silent("condor-quoted-value")


def test_words_before_the_equals_sign_are_skipped(site):
    site.swap("n1", POOL, "CONDOR_HOST =", "CONDOR HOST =")
    site.fires("condor-stray-words", "n1", POOL, 2, "error")
    site.heals()
    site.swap("n2", ROLE, "ROLE :", "ROLE =")
    site.fires("condor-stray-words", "n2", ROLE, 1)
    site.heals()


def test_appending_works_from_25_11_on(site):
    site.write(ALL, EXTRA, "ALLOW_WRITE += far.test\n")
    site.fires("condor-stray-words", ALL, EXTRA, 1)
    site.version("25.11.0")
    site.silent("condor-stray-words")


@pytest.mark.parametrize(
    ("old", "new", "line", "severity"),
    [
        ("CONDOR_HOST =", "CONDOR_HSOT =", 2, "error"),
        ("UID_DOMAIN", "UIDDOMAIN", 3, "warning"),
        ("FILESYSTEM_DOMAIN", "FILE_SYSTEM_DOMAIN", 4, "warning"),
        ("ALLOW_WRITE", "ALOW_WRITE", 9, "warning"),
        ("head.$(DOMAIN)", "head.$(DOMIAN)", 2, "error"),
        ("ALLOW_WRITE", "STARD.ALLOW_WRITE", 9, "warning"),
    ],
)
def test_a_misspelt_name_is_the_cause_of_what_follows(site, old, new, line, severity):
    site.swap("n4", POOL, old, new)
    site.fires("condor-name-misspelt", "n4", POOL, line, severity)
    site.heals()


def test_a_misspelt_name_that_appends_to_itself_is_not_in_use(site):
    site.write(EXECUTES, EXTRA, "STARTD_ATRS = $(STARTD_ATRS) Rack\n")
    site.fires("condor-name-misspelt", EXECUTES, EXTRA, 1)
    site.heals()
    assert site.read("n1", EXTRA) == "STARTD_ATTRS = $(STARTD_ATTRS) Rack\n"


def test_a_sites_own_macros_are_not_misspellings(site):
    site.write(ALL, EXTRA, "CONDOR_HOSTS = a b\nCONDOR_HOST2 = b\nSITE_NAME = x\nSTARTS = 1\nSTARTD_ATTRS = Starts\n")
    site.append("head", EXTRA, "ALLOW_READ = $(ALLOW_READ) $(CONDOR_HOSTS) $(MORE_READERS)\n")
    site.silent("condor-name-misspelt")


def test_hostallow_is_read_only_by_old_versions(site):
    site.swap(ALL, POOL, "ALLOW_DAEMON", "HOSTALLOW_DAEMON")
    site.version("8.8.17")
    site.silent("condor-name-obsolete")
    site.version("24.0.3")
    site.swap(f"login {EXECUTES}", POOL, "HOSTALLOW", "ALLOW")
    site.fires("condor-name-obsolete", "head", POOL, 10, "error")
    site.heals()


def test_a_setting_of_a_feature_that_is_gone_is_advice(site):
    site.write("head", EXTRA, "GSI_DAEMON_CERT = /etc/cert\n")
    site.fires("condor-name-obsolete", "head", EXTRA, 1, "info")


@pytest.mark.parametrize(
    "name",
    ["10-pool.conf.bak", "10-pool.conf.orig", "10-pool.conf.2024-03-01", "10-pool.conf.anne", "10-pool_old.conf"],
)
def test_a_stale_copy_wins_and_is_moved_out(site, name):
    site.write("n2", f"{DROP_INS}/{name}", site.read("n2", POOL).replace("head.", "retired."))
    site.fires("condor-stale-backup", "n2", f"{DROP_INS}/{name}", 2, fix="review")
    site.heals()
    assert sorted(each.name for each in site.path("n2", DROP_INS).iterdir()) == ["10-pool.conf", "20-role.conf"]


@pytest.mark.parametrize("name", ["10-pool.conf~", "10-pool.conf.rpmsave", ".10-pool.conf.swp", "old/10-pool.conf"])
def test_a_copy_that_htcondor_skips_is_harmless(site, name):
    site.write("n2", f"{DROP_INS}/{name}", "CONDOR_HOST = retired\n")
    site.silent("condor-stale-backup")


def test_a_copy_that_changes_nothing_is_advice(site):
    site.write("n2", ROLE + ".bak", site.read("n2", ROLE))
    site.fires("condor-stale-backup", "n2", ROLE + ".bak", None, "info")


def test_a_disabled_file_is_still_read(site):
    site.write("n2", EXTRA + ".disabled", "START = false\n")
    site.fires("condor-stale-backup", "n2", EXTRA + ".disabled", 1, "warning")
    site.heals()


def test_a_copy_that_is_fatal_is_moved_out(site):
    site.write("n2", POOL + ".rej", "@@ -1 +1 @@\n")
    site.fires("condor-config-fatal", "n2", POOL + ".rej", 1)
    site.heals()


def test_a_file_numbered_9_overrides_one_numbered_60(site):
    site.write(EXECUTES, EXTRA, "START = Cpus > 1\n")
    site.write(EXECUTES, f"{DROP_INS}/60-late.conf", "START = true\n")
    site.silent("condor-file-order")
    site.write(EXECUTES, f"{DROP_INS}/9-early.conf", "START = false\n")
    site.fires("condor-file-order", EXECUTES, f"{DROP_INS}/9-early.conf", 1)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("START = (Cpus > 1\n", 1),
        ('START = Owner = "anne"\n', 1),
        ("BIG = Memory >> \nSTART = $(BIG) && true\nRANK = $(BIG)\n", 1),
        ("A = 1\nSTARTD.PREEMPT = $(NOT_SET) || $(A)\n", 2),
    ],
)
def test_a_policy_that_does_not_parse_is_blamed_on_its_innermost_line(site, text, line):
    site.write("n5", EXTRA, text)
    site.fires("condor-expression-invalid", "n5", EXTRA, line)


def test_a_periodic_policy_that_the_schedd_goes_without(site):
    site.write("login", EXTRA, "SYSTEM_PERIODIC_REMOVE = JobStatus ==\n")
    site.fires("condor-expression-invalid", "login", EXTRA, 1, "warning")


def test_an_attribute_that_does_not_parse_is_a_warning(site):
    site.write(EXECUTES, EXTRA, "Site = North Hall\nSTARTD_ATTRS = Site\n")
    site.fires("condor-expression-invalid", EXECUTES, EXTRA, 1, "warning")


def test_the_whole_language_is_allowed_and_only_running_daemons_count(site):
    site.write(EXECUTES, EXTRA, 'START = [a = 1].a & 3 || regexp("\\d", {"x"}[0])\nPREEMPTION_RANK = (\n')
    site.silent("condor-expression-invalid")


def test_without_the_library_an_expression_is_unknown(site, muster, monkeypatch):
    monkeypatch.setitem(sys.modules, "classad2", None)
    site.write(EXECUTES, EXTRA, "START = (never seen before\n")
    assert (site.alarms(), muster("check", site.top)[0]) == ([], 0)
    assert "cluster-muster[htcondor]" in site.unknown()[0]
