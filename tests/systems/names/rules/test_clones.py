import pytest
from systems.torque.sites import ADDRESSES, ALL, HOSTS, MOMS, MOUNTS

HOSTNAME, MACHINE_ID = "/etc/hostname", "/etc/machine-id"


@pytest.mark.parametrize(("kept", "mended"), [("n1\n", "n2\n"), ("N1.site.test", "n2.site.test"), ("head\n", "n2\n")])
def test_a_clone_that_kept_its_hostname(site, kept, mended):
    site.write("n2", HOSTNAME, kept)
    site.fires("hostname-shared", "n2", HOSTNAME, 1, fix="review")
    site.heals()
    assert site.read("n2", HOSTNAME) == mended


def test_an_old_red_hat_keeps_its_name_in_sysconfig(site):
    site.delete("n2", HOSTNAME)
    site.write("n2", "/etc/sysconfig/network", "NETWORKING=yes\nHOSTNAME=n1\n")
    site.fires("hostname-shared", "n2", "/etc/sysconfig/network", 2)
    site.heals()


def test_a_debian_clone_is_mended_in_one_run(site):
    site.write("n2", HOSTNAME, "n1\n")
    site.swap("n2", HOSTS, "localhost\n", "localhost\n127.0.1.1 n1.site.test n1\n")
    assert {host for each in site.alarms() for host in each["hosts"]} == {"n2"}
    site.heals()


def test_images_that_take_their_name_at_boot(site):
    site.write(MOMS, HOSTNAME, "localhost.localdomain\n")
    site.silent("hostname-shared")


def test_a_clone_with_the_name_of_its_template(site):
    site.write("n2", HOSTNAME, "template\n")
    site.fires("hostname-wrong", "n2", HOSTNAME, 1)
    site.heals()


def test_a_hostname_that_is_an_alias_of_its_host(site):
    site.write("n2", HOSTNAME, "rack1-slot2\n")
    site.swap(ALL, HOSTS, " n2\n", " n2 rack1-slot2\n")
    site.silent("hostname-wrong")


def test_a_name_that_waits_for_the_next_boot(site):
    site.write("n2", HOSTNAME, "n1\n")
    site.pretend_live("n2", hostname="n2")
    site.fires("hostname-wrong", "n2", HOSTNAME, 1, "warning")


@pytest.mark.parametrize("addresses", [["192.0.2.11"], ["192.0.2.12", "192.0.2.11"]])
def test_a_clone_that_kept_its_address(site, addresses):
    site.facts("n2", addresses=addresses)
    site.fires("address-shared", "n2", None, fix="manual")


def test_a_second_interface_that_is_named_for_another_host(site):
    site.append(ALL, HOSTS, "198.51.100.11 n1-ib\n")
    for host in ("n1", "n2"):
        site.facts(host, addresses=[ADDRESSES[host], "198.51.100.11"])
    site.fires("address-shared", "n2", None)


def test_addresses_that_every_host_has(site):
    for host in MOMS.split():
        site.facts(
            host, addresses=[ADDRESSES[host], "172.17.0.1", "192.168.122.1", "169.254.0.1", "172.20.0.1", "fe80::1"]
        )
    site.silent("address-shared")


def test_the_clone_alone_gets_a_new_machine_id(site):
    original = site.read("n1", "/etc/machine-id")
    site.write("n2", "/etc/machine-id", original)
    site.heals()
    assert site.read("n1", "/etc/machine-id") == original


def test_a_machine_id_that_two_of_five_share(site):
    site.write("n2", MACHINE_ID, site.read("n1", MACHINE_ID))
    site.fires("machine-id-shared", "n1 n2", MACHINE_ID, 1)
    site.write("n1 n2", MOUNTS, site.read("n1", MOUNTS).replace("/dev/sda1 / ext4", "tmpfs / tmpfs"))
    site.silent("machine-id-shared")


@pytest.mark.parametrize(
    ("hosts", "text"), [(MOMS, "a" * 32), (ALL, "a" * 32), ("n1 n2", ""), ("n1 n2", "uninitialized")]
)
def test_one_machine_id_across_an_image_or_none(site, hosts, text):
    site.write(hosts, MACHINE_ID, text)
    site.silent("machine-id-shared")


def test_one_machine_listed_twice_is_no_clone(site):
    site.add_host("n2-again", "n2", "192.0.2.12")
    for host in ("n2", "n2-again"):
        site.pretend_live(host, hostname="n2", instance="one boot")
    site.silent("hostname-shared")


def test_an_inventory_name_that_is_no_hostname_is_never_given_to_a_host(site):
    site.use_dns()
    site.write("n2", "/etc/hostname", "n1\n")
    site.path("n2", "/").rename(site.path("rack 4, slot 2", "/"))
    assert [each["fix"]["class"] for each in site.alarms() if each["rule"] == "hostname-shared"] == ["manual"]
