import pytest
from systems.access.sites import ACCOUNT, AUTHSELECT, NSSWITCH, PAM_SSS, RED_HAT, SSHD
from systems.slurm.sites import COMPUTE


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("passwd: files sss", "passwd:\tcompat systemd # sss", 1),
        ("group: files sss", "group: files", 2),
        ("passwd: files sss", "passwd: files [NOTFOUND=return] sss", 1),
        ("passwd: files sss\n", "", None),
        (" sss", "", 1),
    ],
)
def test_sss_is_added_to_nsswitch(site, old, new, line):
    site.swap("c1", NSSWITCH, old, new)
    site.fires("nsswitch-lacks-sss", "c1", NSSWITCH, line, fix="review")
    site.heals()


@pytest.mark.parametrize(
    "line", ["passwd: sss files systemd", "passwd: files ldap", "passwd: compat\npasswd_compat: sss"]
)
def test_other_ways_to_the_directory(site, line):
    site.swap("c1", NSSWITCH, "passwd: files sss", line)
    site.silent("nsswitch-lacks-sss")


def test_a_configuration_that_nothing_uses_is_advice(site):
    site.swap("ctl", NSSWITCH, " sss", "")
    site.swap("ctl", ACCOUNT, PAM_SSS, "")
    site.fires("nsswitch-lacks-sss", "ctl", NSSWITCH, 1, "info")


@pytest.mark.parametrize("is_link", [False, True])
def test_authselects_nsswitch_is_never_edited(site, is_link):
    path = "/etc/authselect/nsswitch.conf" if is_link else NSSWITCH
    site.delete("c1", NSSWITCH)
    notice = "" if is_link else AUTHSELECT
    site.write("c1", path, "passwd: files\ngroup: files sss\nhosts: files\n" + notice)
    if is_link:
        site.path("c1", NSSWITCH).symlink_to(path)
    site.fires("nsswitch-lacks-sss", "c1", NSSWITCH, 1, fix="manual")


@pytest.mark.parametrize("gone", [PAM_SSS, "account sufficient pam_localuser.so\n" + PAM_SSS])
@pytest.mark.parametrize("host", ["login", "c1"])
def test_pam_sss_is_put_back(site, host, gone):
    site.swap(host, ACCOUNT, gone, "")
    site.fires("pam-ignores-sssd", host, ACCOUNT, fix="review")
    assert "who loses: guest" in site.effects(host)
    site.heals()
    assert site.read(host, ACCOUNT) == site.read("c2", ACCOUNT)


@pytest.mark.parametrize(
    ("old", "new"),
    [("[default=bad success=ok user_unknown=ignore]", "optional"), ("required pam_permit", "sufficient pam_permit")],
)
def test_pam_sss_is_there_and_counts_for_nothing(site, old, new):
    site.swap("c1", ACCOUNT, old, new)
    site.fires("pam-ignores-sssd", "c1", ACCOUNT, 5, fix="manual")


def test_sshd_may_leave_pam_out(site):
    site.write("c1", "/etc/ssh/sshd_config", "Include sshd_config.d/*.conf\nUsePAM yes\n")
    site.write("c1", "/etc/ssh/sshd_config.d/fast.conf", "usepam=no\n")
    site.fires("pam-ignores-sssd", "c1", "/etc/ssh/sshd_config.d/fast.conf", 1)


def test_authselects_stack_is_never_edited(site):
    site.use_pam(RED_HAT)
    site.silent("pam-ignores-sssd")
    site.swap("c1", "/etc/pam.d/password-auth", PAM_SSS, "")
    site.fires("pam-ignores-sssd", "c1", "/etc/pam.d/password-auth", fix="manual")


@pytest.mark.parametrize(
    "stack",
    [
        "account sufficient pam_slurm_adopt.so\n@include common-account\n",
        "account sufficient pam_succeed_if.so user ingroup admins\naccount required pam_slurm_adopt.so\n",
        "account required pam_vendor.so\n",
    ],
)
def test_a_stack_that_lets_only_some_past_sssd(site, stack):
    site.write(COMPUTE, SSHD, stack)
    site.silent("pam-ignores-sssd")
