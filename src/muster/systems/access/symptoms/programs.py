"""The programs that decide a login, and the rules whose errors stop each."""

from muster.symptoms.catalogue import Program

ACCESS = ("sssd",)
BAD_OPTIONS = (
    "sssd-syntax",
    "sssd-no-domain",
    "sssd-bad-value",
    "sssd-options-conflict",
    "sssd-option-release",
    "sssd-unknown-domain",
    "file-not-plain-text",
)

SSSD = Program(
    "sssd",
    ACCESS,
    ("sssd_be", "sssd_nss", "sssd_pam", "sssctl", "pam_sss", "ldap_child", "krb5_child"),
    stopped_by=(
        *BAD_OPTIONS,
        "sssd-file-mode",
        "sssd-config-*",
        "sssd-responder-missing",
        "keytab-*",
        "krb5-conf-syntax",
        "sssd-keytab-principal",
    ),
)
SSHD = Program("sshd", ACCESS, ("ssh", "pam", "pam_unix", "pam_access"), stopped_by=("pam-stack-broken",))
