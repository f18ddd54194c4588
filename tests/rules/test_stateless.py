"""A finding on a stateless node says to repair its image."""

import pytest
from systems.torque.sites import CONFIG, LOCAL_ROOT, MOUNTS

RUN = "tmpfs /run tmpfs rw 0 0\n"
MEMORY = "tmpfs / tmpfs rw 0 0\n"
CONTAINER = "overlay / overlay rw,lowerdir=/l,upperdir={}/containers/storage/overlay/1/diff,workdir=/w 0 0\n"


def finding(site):
    return site.fires("usecp-slash-mismatch", "n1 n2", CONFIG, 3)


@pytest.fixture
def broken(site):
    site.swap("n1 n2", CONFIG, "*:/home ", "*:/home/ ")
    return site


@pytest.mark.parametrize(
    "root",
    [
        MEMORY,
        "rootfs / rootfs rw 0 0\n",
        "head:/images/compute / nfs ro 0 0\ntmpfs /var/spool tmpfs rw 0 0\n",
        RUN + "LiveOS_rootfs / overlay rw,lowerdir=/run/rootfsbase,upperdir=/run/overlayfs,workdir=/run/ovlwork 0 0\n",
    ],
)
def test_it_names_the_stateless_hosts_and_keeps_its_id_and_class(broken, root):
    before = finding(broken)
    broken.swap("n2", MOUNTS, LOCAL_ROOT, root)
    after = finding(broken)
    assert "On n2 the root is in memory or on NFS" in after["detail"]
    assert after | {"detail": ""} == before | {"detail": ""}


@pytest.mark.parametrize(
    "root",
    [
        "rootfs / rootfs rw 0 0\n" + LOCAL_ROOT,
        CONTAINER.format("/var/lib") + RUN,
        CONTAINER.format("/run") + RUN,
        "overlay / overlay rw 0 0\n",
        "fuse-overlayfs / fuse.fuse-overlayfs rw 0 0\n",
        "/dev/sda2 /rw ext4 rw 0 0\noverlay / overlay rw,lowerdir=/ro,upperdir=/rw/upper,workdir=/rw/work 0 0\n",
        MEMORY + "/dev/sda2 /var/spool ext4 rw 0 0\n",
    ],
)
def test_a_disk_a_container_and_a_persistent_mount_get_no_such_note(broken, root):
    broken.swap("n2", MOUNTS, LOCAL_ROOT, root)
    assert "next boot" not in finding(broken)["detail"]


def test_a_root_on_nfs(site):
    site.swap("n2", CONFIG, "*:/home ", "*:/home/ ")
    site.swap("n2", MOUNTS, LOCAL_ROOT, "head:/images/compute / nfs4 rw 0 0\n")
    assert "Repair the image too" in site.fires("usecp-slash-mismatch", "n2", CONFIG, 3)["detail"]


def test_a_copied_container_has_its_originals_machine_id(site):
    site.swap("n1 n2", MOUNTS, LOCAL_ROOT, CONTAINER.format("/var/lib"))
    site.write("n2", "/etc/machine-id", site.read("n1", "/etc/machine-id"))
    site.fires("machine-id-shared", "n1 n2", "/etc/machine-id", 1)
