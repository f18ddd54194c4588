import pytest
from systems.torque.sites import CONFIG, HOME, MOMS, MOUNTS


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("255", "127", 2),
        ("$logevent 255\n", "", None),
        ("/home\n", "/home\n$ignmem true\n", 4),
        ("255\n", "255\n$logevent 7\n", 3),
    ],
)
def test_a_setting_that_differs_is_brought_back(site, old, new, line):
    site.swap("n2", CONFIG, old, new)
    site.fires("mom-drift", "n2", CONFIG, line, fix="review")
    site.heals()


@pytest.mark.parametrize("line", ["$restricted *", "$job_starter /opt/start", "arch sparc", "$pbsserver login"])
def test_access_and_commands_need_review(site, line):
    site.append("n2", CONFIG, line)
    site.fires("mom-drift", "n2", CONFIG, 4, fix="review")
    site.heals()


def test_meaning_is_compared_and_not_bytes(site):
    for host in MOMS.split():
        site.append(host, CONFIG, f"$ignmem true\n$tmpdir /scratch/{host}\n$mom_host {host}.site.test\n")
    site.write(
        "n2",
        CONFIG,
        "# ours\r\n$TMPDIR /scratch/n2/\r\n$ignmem\t1\r\n$usecp *:/home/ /home/\r\n$usecp login:/home /home\r\n"
        "$logevent 7\r\n$logevent 0xff\r\n$loglevel 0\r\n$mom_host n2.site.test\r\n$clienthost head",
    )
    site.silent("mom-drift")


def test_a_hosts_own_name_is_put_into_what_it_is_given(site):
    for host in ["n1", "n3", "n4", "n5"]:
        site.append(host, CONFIG, f"$tmpdir /scratch/{host}\n")
    site.heals()
    assert site.read("n2", CONFIG).endswith("$tmpdir /scratch/n2\n")


def test_load_limits_follow_the_cpus(site):
    site.append(MOMS, CONFIG, "$max_load 18\n")
    site.swap("n2", CONFIG, "18", "36")
    site.fires("mom-drift", "n2", CONFIG, 4)
    site.facts("n2", cpus=32)
    site.silent("mom-drift")


def test_a_tie_is_reported_and_never_repaired(site):
    site.swap("n1 n2", CONFIG, "255", "127")
    site.swap("n3", CONFIG, "255", "63")
    site.fires("mom-drift", MOMS, CONFIG, 2, fix="manual")


def test_a_host_without_peers_gets_advice(site):
    site.facts("n2", vars={"muster_peer_group": "odd"})
    site.swap("n2", CONFIG, "255", "127")
    finding = site.fires("mom-drift", "n2", CONFIG, 2, "info", "manual")
    assert "fewer than two peers" in finding["detail"]


def test_the_golden_host_outranks_the_majority_and_the_inventory_outranks_both(site):
    site.swap("n1", CONFIG, "255", "127")
    site.facts(MOMS, vars={"muster_golden_host": "n1"})
    site.fires("mom-drift", "n2 n3 n4 n5", CONFIG, 2)
    site.facts(MOMS, vars={"muster_golden_host": "n1", "muster_torque_mom_settings": {"logevent": 255}})
    site.fires("mom-drift", "n1", CONFIG, 2)
    site.heals()


def test_a_majority_with_a_fault_has_no_vote(site):
    site.swap("n1 n2 n3 n4", CONFIG, "$logevent", "$logevnt")
    site.fires("mom-directive-unknown", "n1 n2 n3 n4", CONFIG, 2)


def test_hosts_that_were_not_read_count_against_a_majority(site):
    site.swap("n1 n2", CONFIG, "255", "127")
    site.write("n4 n5", CONFIG, b"\0")
    site.silent("mom-drift")
    assert any("too few were read" in each for each in site.unknown())


def test_usecp_is_not_given_to_a_node_that_lacks_the_mount(site):
    site.append("n1 n3 n4 n5", CONFIG, "$usecp *:/data /data\n")
    site.append("n1 n3 n4 n5", MOUNTS, "head:/data /data nfs rw 0 0\n")
    site.append("n2", "/etc/fstab", "head:/data /data nfs noauto 0 0\n")
    site.fires("mom-drift", "n2", CONFIG, fix="manual")


def test_a_missing_config_is_written_from_the_inventory(site):
    declared = {"muster_torque_server": "head", "muster_torque_usecp": ["*:/home /home"]}
    site.facts(MOMS, vars=declared | {"muster_torque_mom_settings": {"logevent": 255}})
    site.delete("n2", f"{HOME}/mom_priv")
    site.fires("mom-config-missing", "n2", CONFIG, fix="safe")
    site.heals()
    assert site.read("n2", CONFIG) == "$pbsserver head\n$logevent 255\n$usecp *:/home /home\n"


def test_a_site_that_needs_no_config(site):
    site.delete(MOMS, "/etc/fstab")
    site.delete(MOMS, CONFIG)
    site.write(MOMS, MOUNTS, "/dev/sda1 / ext4 rw 0 0\n")
    site.silent("mom-config-missing")


def test_a_missing_config_follows_the_golden_host_and_nothing_else(site):
    site.swap("n1", CONFIG, "255", "127")
    site.facts("n2", vars={"muster_golden_host": "n1"})
    site.delete("n2", CONFIG)
    site.fix("mom-config-missing")
    assert site.read("n2", CONFIG) == site.read("n1", CONFIG)
    site.delete("n2", CONFIG)
    site.write("n1", CONFIG, b"\0")
    assert "mom-config-missing" not in [each["rule"] for each in site.alarms()]
    assert any(each.startswith("n2: golden host n1 could not be read") for each in site.unknown())


def test_moms_with_no_config_have_no_vote_and_the_two_others_are_weak_evidence(site):
    site.delete("n1 n2 n3", CONFIG)
    assert "Two hosts are weak evidence" in site.fires("mom-config-missing", "n1 n2 n3", CONFIG)["detail"]


def test_a_golden_host_with_other_hardware_leaves_load_limits_to_the_peers(site):
    site.append(MOMS, CONFIG, "$max_load 18\n")
    site.swap("n1", CONFIG, "18", "36")
    site.facts("n1", cpus=32)
    site.facts(MOMS, vars={"muster_golden_host": "n1"})
    site.silent("mom-drift")
    site.swap("n2", CONFIG, "18", "4")
    assert site.fires("mom-drift", "n2", CONFIG, 4)["detail"] == "3 of its peers have that."


def test_two_moms_with_like_hardware_are_not_compared_in_load_limits(site):
    site.facts("n1 n2", cpus=32)
    site.append("n1", CONFIG, "$max_load 36\n")
    site.silent("mom-drift")


def test_an_alias_and_an_overridden_host_are_no_difference(site):
    site.append("n1 n3 n4 n5", CONFIG, "$rcpcmd /usr/bin/scp\n$alias_server_name head\n")
    site.append("n2", CONFIG, "$rcp_cmd /usr/bin/scp\n$alias_server_name login\n$alias_server_name head\n")
    site.silent("mom-drift")


@pytest.mark.parametrize(
    ("settings", "line", "severity", "advice"),
    [
        ({"logevnt": 7}, None, "warning", "declare $logevent in its place"),
        ({"force_overwrite": True}, None, "info", "only for MOMs that have it"),
        ({"logevent": "soon"}, 2, "warning", "is not a number"),
    ],
)
def test_a_declaration_that_the_mom_can_not_use_is_reported_and_not_written(site, settings, line, severity, advice):
    site.version("4.2.10")
    site.facts(MOMS, vars={"muster_torque_mom_settings": settings})
    assert advice in site.fires("mom-drift", MOMS, CONFIG, line, severity, "manual")["fix"]["summary"]
