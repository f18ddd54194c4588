import pytest
from joining.joining_sites import blank, clone, findings, joins, wipe
from systems.access.sites import ACCOUNT, ADMINS, AUTHSELECT, NSSWITCH, PAM_SSS, RED_HAT, SSSD, SSSD_CONF, USERS
from systems.slurm.sites import COMPUTE, CONF, EVERY, KEY, SLURM_CONF

OWN_FILES = ("/etc/slurm", "/etc/munge", "/etc/sssd")
GRES = "/etc/slurm/gres.conf"


def add_blank(site, name="c5", address="192.0.2.50"):
    blank(site, name, "c1", address, *OWN_FILES)
    site.write(name, NSSWITCH, "passwd: files\ngroup: files\nhosts: files\n")
    site.swap(name, ACCOUNT, PAM_SSS, "")
    site.facts(name, cpus=8)


def test_a_blank_node_and_a_clone_join_in_one_run(muster, slurm, secrets):
    add_blank(slurm)
    clone(slurm, "c6", "c2", "192.0.2.60")
    slurm.facts("c6", cpus=16)
    joins(muster, slurm, "c5,c6", **secrets)
    everyone = f"{EVERY} c5 c6".split()
    assert {slurm.read(host, CONF) for host in everyone} == {
        SLURM_CONF.replace("CPUs=16\n", "CPUs=16\nNodeName=c5 CPUs=8\nNodeName=c6 CPUs=16\n")
    }
    for host in everyone:
        table = slurm.read(host, "/etc/hosts").splitlines()
        assert len(table) == 10, table
        assert {"192.0.2.50 c5.site.test c5", "192.0.2.60 c6.site.test c6"} < set(table)
    assert slurm.read("c6", "/etc/hostname") == "c6\n"
    assert len({slurm.read(host, "/etc/machine-id") for host in everyone}) == len(everyone)
    assert (slurm.read("c5", SSSD), slurm.read("c5", KEY)) == (SSSD_CONF, slurm.read("ctl", KEY))
    assert slurm.ask("bob", "c5") == ("yes", "yes")
    assert slurm.ask("guest", "c5")[0] == "no"


def test_a_node_that_lost_its_files_gets_them_back_and_no_other_host_changes(muster, slurm, secrets):
    healthy = {path.relative_to(slurm.top): data for path, data in slurm.contents().items() if path.name != "host.yml"}
    wipe(slurm, "c3", *OWN_FILES)
    joins(muster, slurm, "c3", **secrets)
    assert {path: (slurm.top / path).read_bytes() for path in healthy} == healthy


def test_a_node_without_slurm_conf_is_not_taken_for_configless_where_its_peers_have_one(slurm):
    slurm.append(EVERY, CONF, "SlurmctldParameters=enable_configless\n")
    slurm.delete("c4", CONF)
    slurm.fires("node-unconfigured", "c4", CONF, severity="warning", fix="review")
    slurm.pretend_live("c4")
    slurm.fires("node-unconfigured", "c4", CONF, severity="error")
    slurm.live.clear()
    slurm.heals()


def test_configless_peers_need_no_file(slurm):
    slurm.go_configless("c1 c2 c3")
    slurm.delete("c4", CONF)
    slurm.silent("node-unconfigured")


@pytest.mark.parametrize("facts", [{"groups": ["storage"]}, {"vars": {"muster_roles": []}}, {"partial": True}])
def test_a_host_of_another_kind_is_no_blank_node(slurm, facts):
    slurm.add_host("c9", "c1", "192.0.2.90")
    wipe(slurm, "c9", *OWN_FILES)
    slurm.write("c9", NSSWITCH, "passwd: files\nhosts: files\n")
    slurm.facts("c9", **facts)
    slurm.silent("node-unconfigured")


def test_a_host_beside_the_login_hosts_is_none_of_them(slurm):
    slurm.add_host("backup", "login", "192.0.2.90")
    wipe(slurm, "backup", *OWN_FILES)
    slurm.write("backup", NSSWITCH, "passwd: files\nhosts: files\n")
    slurm.silent("node-unconfigured")


def test_a_declared_role_makes_a_node_of_any_name(muster, slurm, secrets):
    add_blank(slurm, "fat")
    slurm.facts("fat", vars={"muster_roles": ["slurm_compute"]})
    assert findings(muster, slurm)["node-unconfigured"]["hosts"] == ["fat"]
    joins(muster, slurm, "fat", **secrets)
    assert "NodeName=fat CPUs=8\n" in slurm.read("login", CONF)


def test_the_new_node_gets_its_peers_options_partitions_and_gpus(muster, slurm):
    lines = (
        "NodeName=DEFAULT Weight=5\nNodeName=c[1-3] CPUs=16 Features=ib Gres=gpu:1 # The first rack\n"
        "NodeName=DEFAULT Weight=9\nNodeName=c4 CPUs=16\n"
        "PartitionName=main Nodes=c[1-3] Default=YES\nPartitionName=staff Nodes=c4\nGresTypes=gpu\n"
    )
    slurm.write(EVERY, CONF, SLURM_CONF.partition("NodeName")[0] + lines)
    slurm.write(COMPUTE, GRES, "NodeName=c[1-3] Name=gpu File=/dev/nvidia0\n")
    clone(slurm, "c5", "c1", "192.0.2.50")
    slurm.facts("c5", cpus=32)
    slurm.write("c5", "/proc/meminfo", "MemTotal: 102400000 kB\n")
    joins(muster, slurm, "c5")
    written = slurm.read("ctl", CONF)
    assert "rack\nNodeName=c5 CPUs=32 RealMemory=98000 Features=ib Gres=gpu:1\nNodeName=DEFAULT" in written
    assert "Nodes=c[1-3],c5 Default=YES\nPartitionName=staff Nodes=c4\n" in written
    assert slurm.read("c5", GRES).startswith("NodeName=c[1-3],c5 ")


def test_peers_that_differ_need_a_golden_host(muster, slurm, secrets):
    slurm.swap("c1", SSSD, USERS, ADMINS)
    slurm.append("c2", SSSD, "ldap_network_timeout = 9\n")
    wipe(slurm, "c4", "/etc/sssd")
    assert "muster_golden_host" in findings(muster, slurm, **secrets)["sssd-config-missing"]["fix"]["summary"]
    found = findings(muster, slurm, muster_golden_host="c3", **secrets)
    assert found["sssd-config-missing"]["fix"]["summary"].endswith("those of c3")


def test_what_is_declared_outranks_the_peers_files(muster, slurm, secrets):
    wipe(slurm, "c3", "/etc/sssd")
    slurm.declare("c3", muster_sssd_settings={"ldap_network_timeout": 9})
    joins(muster, slurm, "c3", **secrets)
    assert slurm.read("c3", SSSD) == SSSD_CONF + "ldap_network_timeout = 9\n"


def test_sssd_conf_is_written_from_declarations_alone(muster, slurm, secrets):
    for host in EVERY.split():
        wipe(slurm, host, "/etc/sssd")
    options = dict(line.split(" = ") for line in SSSD_CONF.splitlines()[5:10])
    slurm.declare(EVERY, muster_sssd_domain="hpc", muster_sssd_settings=options, muster_sssd_access_filter=USERS)
    joins(muster, slurm, "c1", **secrets)
    assert set(slurm.read("c1", SSSD).splitlines()) == set(SSSD_CONF.splitlines())
    assert "0600" in slurm.read("c1", "/host.yml").partition(SSSD)[2]


def test_an_images_stale_slurm_conf_is_replaced(muster, slurm):
    slurm.swap("c4", CONF, "c[1-4] CPUs=16", "c[1-2] CPUs=4")
    joins(muster, slurm, "c4")
    assert slurm.read("c4", CONF) == SLURM_CONF


def test_a_packages_own_slurm_conf_is_replaced(muster, slurm):
    own = "ClusterName=cluster\nSlurmctldHost=localhost\nNodeName=localhost\nPartitionName=debug Nodes=ALL\n"
    slurm.write("c4", CONF, own)
    joins(muster, slurm, "c4")
    assert slurm.read("c4", CONF) == SLURM_CONF


def test_files_that_peers_mount_are_not_copied(muster, slurm, secrets):
    slurm.write("c1 c2 c3", "/proc/mounts", "/dev/sda1 / xfs rw 0 0\nctl:/etc/slurm /etc/slurm nfs4 rw 0 0\n")
    slurm.delete("c4", CONF)
    fix = findings(muster, slurm, **secrets)["slurm-conf-missing"]["fix"]
    assert (fix["class"], fix["summary"][:21]) == ("manual", "mount the file system")


def test_authselect_is_left_to_write_its_own_files(muster, slurm, secrets):
    slurm.use_pam(RED_HAT)
    slurm.write(COMPUTE, "/etc/authselect/authselect.conf", "sssd\nwith-mkhomedir\n")
    wipe(slurm, "c4", "/etc/sssd")
    slurm.write("c4", "/etc/sssd/conf.d/.keep", "")
    slurm.write("c4", "/etc/authselect/authselect.conf", "local\n")
    slurm.write("c4", "/etc/pam.d/password-auth", f"{AUTHSELECT}account required pam_unix.so\n")
    fix = findings(muster, slurm, **secrets)["sssd-config-missing"]["fix"]
    assert (fix["class"], fix["summary"]) == ("manual", "run there authselect select sssd with-mkhomedir")


def test_a_node_that_no_host_names_is_added_where_its_peers_are(slurm):
    slurm.swap(EVERY, CONF, "c[1-4] CPUs=16", "c[1-4] NodeAddr=192.0.2.[4-7] CPUs=16")
    slurm.swap(EVERY, "/etc/hosts", "192.0.2.7 c4.site.test c4\n", "")
    slurm.fires("node-name-unknown", "c4", "/etc/hosts", fix="review")
    slurm.heals()
    assert slurm.read("login", "/etc/hosts").endswith("192.0.2.7 c4.site.test c4\n")


def test_nodes_that_all_go_by_address_need_no_names(slurm):
    slurm.swap(EVERY, CONF, "c[1-4] CPUs=16", "c[1-4] NodeAddr=192.0.2.[4-7] CPUs=16")
    for number in range(1, 5):
        slurm.swap(EVERY, "/etc/hosts", f"192.0.2.{number + 3} c{number}.site.test c{number}\n", "")
    slurm.silent("node-name-unknown")


def test_a_retired_clusters_slurm_conf_is_replaced(muster, slurm):
    blank(slurm, "c5", "c1", "192.0.2.50")
    slurm.write("c5", CONF, "ClusterName=old\nSlurmctldHost=gone\nNodeName=x[1-4]\nPartitionName=a Nodes=ALL\n")
    joins(muster, slurm, "c5")
    assert slurm.read("c5", CONF) == slurm.read("ctl", CONF)


def test_a_node_of_a_cluster_whose_controller_is_outside_the_inventory_is_not_blank(slurm):
    slurm.add_host("c9", "c1", "192.0.2.90")
    slurm.append("c9", "/etc/hosts", "192.0.2.200 far\n")
    slurm.write("c9", CONF, "ClusterName=other\nSlurmctldHost=far\nNodeName=c9\nPartitionName=a Nodes=ALL\n")
    assert "node-unconfigured" not in [each["rule"] for each in slurm.report()["findings"]]


def test_a_packages_file_makes_way_on_a_node_whose_peers_are_configless(muster, slurm):
    slurm.go_configless(COMPUTE)
    slurm.write(
        COMPUTE, "/usr/lib/systemd/system/slurmd.service", "[Service]\nExecStart=/usr/sbin/slurmd $SLURMD_OPTIONS\n"
    )
    slurm.write("c1 c2 c3", "/etc/default/slurmd", 'SLURMD_OPTIONS="--conf-server ctl"\n')
    slurm.delete("c4", "/run/slurm")
    slurm.write("c4", CONF, "SlurmctldHost=localhost\nNodeName=localhost\nPartitionName=debug Nodes=ALL\n")
    assert [each.refused for each in slurm.fix("node-unconfigured")] == [None]
    assert not slurm.path("c4", CONF).exists()
    assert {host.name: each.facts.conf_server for host, each in slurm.slurm().members.items()}["c4"] == "ctl"


def test_a_node_with_other_gpus_than_gres_conf_names_is_added_by_hand(muster, slurm):
    slurm.swap(EVERY, CONF, "CPUs=16", "CPUs=16 Gres=gpu:2\nGresTypes=gpu")
    slurm.write(COMPUTE, GRES, "NodeName=c[1-4] Name=gpu File=/dev/nvidia[0-1]\n")
    clone(slurm, "c5", "c1", "192.0.2.50")
    slurm.write("c5", "/etc/hostname", "c5\n")
    slurm.write("c5", "/dev/nvidia0", "")
    slurm.mode("c5", "/dev", "0755 root:root")
    fix = findings(muster, slurm)["slurm-node-unlisted"]["fix"]
    assert (fix["class"], "its GPUs are not those of c4" in fix["summary"]) == ("manual", True)


def test_a_node_follows_its_own_rack(muster, slurm):
    for number, name in enumerate(["r1n1", "r1n2", "r2n1", "r2n2"]):
        slurm.add_host(name, "c1", f"192.0.2.{100 + number}")
    racks = "NodeName=r1n[1-2],r2n[1-2]\nPartitionName=one Nodes=r1n[1-2]\nPartitionName=two Nodes=r2n[1-2]\n"
    slurm.append(f"{EVERY} r1n1 r1n2 r2n1 r2n2", CONF, racks)
    slurm.add_host("r2n3", "r2n1", "192.0.2.110")
    slurm.heals()
    assert slurm.read("ctl", CONF).endswith("one Nodes=r1n[1-2]\nPartitionName=two Nodes=r2n[1-2],r2n3\n")


def test_a_node_that_has_joined_slurm_still_gets_sssd(muster, slurm, secrets):
    add_blank(slurm)
    key = f"muster_munge_key_file={secrets['muster_munge_key_file']}"
    assert "Repaired" in muster("fix", slurm.top, "--apply", "--approve", "all", "-e", key)[1]
    assert "set muster_sssd_bind_password" in findings(muster, slurm)["node-unconfigured"]["fix"]["summary"]
    slurm.append("c5", "/etc/passwd", "bob:x:5002:100::/home/bob:/bin/sh\n")
    assert "node-unconfigured" not in findings(muster, slurm)


def test_the_files_that_the_peers_stacks_consult_come_with_them(muster, slurm, secrets):
    slurm.append(COMPUTE, ACCOUNT, "account required pam_access.so\n")
    slurm.write(COMPUTE, "/etc/security/access.conf", "+:ALL:ALL\n")
    add_blank(slurm)
    slurm.swap("c5", ACCOUNT, "account required pam_access.so\n", "")
    slurm.write("c5", "/etc/security/access.conf", "# As its package has it\n")
    joins(muster, slurm, "c5", **secrets)
    assert slurm.read("c5", "/etc/security/access.conf") == "+:ALL:ALL\n"


def test_a_clone_that_keeps_its_originals_node_name(slurm):
    slurm.write("c2", "/etc/default/slurmd", 'SLURMD_OPTIONS="-N c2"\n')
    slurm.silent("slurm-node-name-taken")
    slurm.write("c3", "/etc/default/slurmd", 'SLURMD_OPTIONS="-N c2"\n')
    slurm.fires("slurm-node-name-taken", "c3", None, fix="manual")


def test_declarations_for_all_hosts_give_sssd_to_none_that_is_outside_the_cluster(slurm):
    slurm.add_host("backup", "login", "192.0.2.90")
    wipe(slurm, "backup", *OWN_FILES)
    slurm.write("backup", NSSWITCH, "passwd: files\nhosts: files\n")
    slurm.declare(f"{EVERY} backup", muster_sssd_domain="hpc", muster_sssd_settings={"id_provider": "ldap"})
    slurm.silent("node-unconfigured")


def test_a_node_that_takes_its_users_from_slurm_needs_no_sssd(slurm):
    wipe(slurm, "c4", "/etc/sssd")
    slurm.write("c4", NSSWITCH, "passwd: slurm files\ngroup: slurm files\nhosts: files\n")
    assert "node-unconfigured" not in [each["rule"] for each in slurm.report()["findings"]]


def test_peers_whose_filters_mean_the_same_are_a_majority(muster, slurm, secrets):
    slurm.swap("c1", SSSD, USERS, USERS.strip("()"))
    slurm.swap("c2", SSSD, USERS, f"(&{USERS})")
    wipe(slurm, "c4", "/etc/sssd")
    joins(muster, slurm, "c4", **secrets)


def test_a_node_in_a_group_of_its_own_takes_sssd_from_the_other_nodes(muster, slurm, secrets):
    slurm.facts("c4", groups=["compute", "staff"])
    wipe(slurm, "c4", *OWN_FILES)
    joins(muster, slurm, "c4", **secrets)
    assert slurm.read("c4", SSSD) == SSSD_CONF
