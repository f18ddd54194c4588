import os

from joining.joining_sites import blank, clone, findings, joins, wipe
from systems.htcondor.sites import DROP_INS, EXECUTES, PASSWORD, POOL, ROLE, ROOT
from systems.torque.sites import ALL, CONFIG, EQUIV, HOME, MOMS, NODES, SERVER_NAME


def test_a_blank_mom_and_a_clone_join(muster, site):
    site.append("head", EQUIV, "".join(f"{name}.site.test\n" for name in MOMS.split()))
    for name in MOMS.split():
        site.append(name, CONFIG, f"$mom_host {name}\n")
    blank(site, "n6", "n1", "192.0.2.66", HOME)
    clone(site, "n7", "n2", "192.0.2.77")
    site.facts("n6", cpus=4)
    site.swap("n7", CONFIG, "n2", "n7")
    joins(muster, site, "n6,n7")
    assert site.read("n6", CONFIG) == site.read("n1", CONFIG).replace("n1", "n6")
    assert site.read("n6", SERVER_NAME) == "head.site.test\n"
    assert {"n6 np=4", "n7 np=16"} < set(site.read("head", NODES).splitlines())
    assert {"n6.site.test", "n7.site.test"} < set(site.read("head", EQUIV).splitlines())
    assert all("192.0.2.66 n6.site.test n6\n" in site.read(host, "/etc/hosts") for host in ALL.split())


def test_a_listed_mom_without_a_home_is_an_error(muster, site):
    for name in MOMS.split():
        site.path(name, f"{HOME}/spool").mkdir()
    wipe(site, "n5", HOME)
    site.fires("node-unconfigured", "n5", CONFIG, fix="review")
    joins(muster, site, "n5")
    assert "1777" in site.read("n5", "/host.yml")


def test_a_blank_execute_host_gets_its_own_address(muster, pool, secrets):
    blank(pool, "n6", "n1", "192.0.2.66", "/etc/condor")
    joins(muster, pool, "n6", **secrets)
    assert pool.read("n6", ROLE) == "use ROLE : Execute\nNETWORK_INTERFACE = 192.0.2.66\n"
    assert pool.read("n6", PASSWORD) == "open sesame"


def test_a_host_with_only_its_packages_file_is_blank(muster, pool, secrets):
    wipe(pool, "n5", DROP_INS, PASSWORD)
    pool.write("n5", ROOT, "LOCAL_DIR = /var\nDAEMON_LIST = MASTER\n")
    pool.fires("node-unconfigured", "n5", ROOT, severity="warning")
    joins(muster, pool, "n5", **secrets)
    assert pool.read("n5", ROOT) == pool.read("n1", ROOT)


def test_a_host_with_the_tools_alone_is_not_blank(pool):
    pool.write("n5", ROLE, "DAEMON_LIST = MASTER\n")
    assert "node-unconfigured" not in [each["rule"] for each in pool.report()["findings"]]


def test_a_file_that_is_named_for_its_host_is_renamed(muster, pool, secrets):
    for name in EXECUTES.split():
        pool.write(name, f"{DROP_INS}/90-{name}.conf", f'RACK_SLOT = "{name}"\n')
    wipe(pool, "n5", "/etc/condor")
    joins(muster, pool, "n5", **secrets)
    assert pool.read("n5", f"{DROP_INS}/90-n5.conf") == 'RACK_SLOT = "n5"\n'


def test_an_address_that_has_no_counterpart_is_not_guessed(muster, pool, secrets):
    blank(pool, "n6", "n1", "198.51.100.6", "/etc/condor")
    fix = findings(muster, pool, **secrets)["node-unconfigured"]["fix"]
    assert fix["class"] == "manual"
    assert "one address on the network of" in fix["summary"]


def test_the_first_execute_host_is_written_from_declarations(muster, pool, secrets):
    pool.delete("n2 n3 n4 n5", "/")
    pool.delete("n1", POOL)
    pool.write("n1", ROLE, "DAEMON_LIST = MASTER\n")
    lines = pool.read("head", POOL).replace("$(DOMAIN)", "site.test").splitlines()[2:]
    declared = {"muster_htcondor_manager": "head.site.test", "muster_roles": ["htcondor_execute"]}
    pool.facts("n1", vars=declared | {"muster_htcondor_settings": dict(line.split(" = ") for line in lines)})
    joins(muster, pool, "n1", **secrets)
    assert "DAEMON_LIST = MASTER, STARTD\nCONDOR_HOST = head.site.test\n" in pool.read(
        "n1", f"{DROP_INS}/50-muster.conf"
    )


def test_an_image_gets_real_owners_and_modes(muster, pool, secrets):
    for name in ALL.split():
        pool.delete(name, "/host.yml")
        pool.write(name, ROLE, pool.read(name, ROLE).partition("NETWORK")[0])
        pool.path(name, PASSWORD).chmod(0o600)
        for path in ("/var/log/condor", "/var/lib/condor/execute", "/var/lib/condor/spool"):
            pool.path(name, path).mkdir(parents=True)
            os.chown(pool.path(name, path), 105, 105)
        pool.append(name, "/etc/passwd", "condor:x:105:105::/var/lib/condor:/bin/false\n")
        pool.write(name, "/etc/group", "root:x:0:\ncondor:x:105:\n")
        pool.append(name, ROOT, "LOG = /var/log/condor\n")
    pool.delete("n5", "/etc/condor")
    pool.delete("n5", "/var/log/condor")
    pool.swap("n5", "/etc/passwd", "105:105", "207:207")
    pool.swap("n5", "/etc/group", "105", "207")
    arguments = ["-e", f"muster_htcondor_password_file={secrets['muster_htcondor_password_file']}"]
    output = muster("fix", pool.top, "--apply", "--approve", "node-unconfigured", *arguments)[1]
    assert "Repaired n5" in output, output
    assert pool.path("n5", PASSWORD).stat().st_mode & 0o777 == 0o600
    assert pool.path("n5", "/var/log/condor").stat()[4:6] == (207, 207)


def test_an_images_personal_pool_is_moved_away(muster, pool, secrets):
    blank(pool, "n6", "n1", "192.0.2.66", DROP_INS, PASSWORD)
    pool.write("n6", f"{DROP_INS}/00-minicondor", "use ROLE : Personal\nCONDOR_HOST = 127.0.0.1\n")
    joins(muster, pool, "n6", **secrets)
    assert sorted(each.name for each in pool.path("n6", DROP_INS).iterdir()) == ["10-pool.conf", "20-role.conf"]


def test_a_clone_is_renamed_though_a_file_goes_by_its_name(muster, pool):
    pool.swap(ALL, ROOT, "condor_config.local", "$(HOSTNAME).local")
    clone(pool, "n6", "n1", "192.0.2.66")
    pool.swap("n6", ROLE, "192.0.2.11", "192.0.2.66")
    joins(muster, pool, "n6")
    assert pool.read("n6", "/etc/hostname") == "n6\n"


def test_a_mom_with_its_packages_placeholders_is_blank(muster, site):
    blank(site, "n6", "n1", "192.0.2.66")
    site.write("n6", SERVER_NAME, "localhost\n")
    site.write("n6", CONFIG, "$pbsserver localhost\n")
    joins(muster, site, "n6")
    assert (site.read("n6", CONFIG), site.read("head", NODES)[-9:]) == (site.read("n1", CONFIG), "n6 np=16\n")


def test_moms_that_spell_one_config_differently_are_a_majority(muster, site):
    site.swap("n1", CONFIG, "head.site.test", "head")
    site.swap("n2", CONFIG, "$pbsserver head.site.test\n", "")
    wipe(site, "n5", HOME)
    joins(muster, site, "n5")


def test_execute_hosts_that_spell_one_config_differently_are_a_majority(muster, pool, secrets):
    pool.swap("n1", ROLE, "use ROLE : Execute", "daemon_list = $(DAEMON_LIST), STARTD")
    pool.manager("n2", "head.site.test")
    wipe(pool, "n5", "/etc/condor")
    joins(muster, pool, "n5", **secrets)
