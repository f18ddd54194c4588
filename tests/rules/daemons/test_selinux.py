from systems.slurm.sites import CONF


def test_a_stopped_daemon_is_listed_under_its_denial(site, now):
    site.silent("selinux-denial")
    now.fail("c1", "slurmd", selinux={"denials": [["execute", "slurmd", "nfs_t"]], "labels": {}})
    found = site.fires("selinux-denial", "c1", None, severity="error", fix="manual")
    assert "execute on slurmd, which is nfs_t" in found["detail"]


def test_a_label_alone_is_advice_beside_the_stopped_daemon(site, now):
    now.fail("c1", "slurmd", selinux={"denials": [], "labels": {CONF: "user_tmp_t", "/a b": "user_tmp_t"}})
    site.fires("daemon-stopped", "c1", None)
    [advice] = [each for each in site.report()["findings"] if each["rule"] == "selinux-denial"]
    assert (advice["severity"], advice["fix"]["summary"]) == ("info", f"run restorecon -v {CONF} '/a b'")
