"""What modules answer in the auth and session stacks."""

from muster.formats.lines import words
from muster.systems.access.model.pam import modules
from muster.systems.access.model.pam.call import Call, always, any_answer, success_if
from muster.systems.access.model.pam.stack import Outcome

# These answer in every stack that they serve as they do for an account.
_AS_FOR_ACCOUNTS = frozenset(
    words(
        """pam_access pam_deny pam_echo pam_exec pam_listfile pam_localuser pam_nologin pam_permit pam_rootok
        pam_securetty pam_sepermit pam_shells pam_succeed_if pam_usertype pam_warn pam_wheel"""
    )
)
_WITHOUT_AUTH = frozenset(
    words(
        """pam_limits pam_loginuid pam_mkhomedir pam_motd pam_namespace pam_pwhistory pam_setquota pam_time
        pam_tty_audit pam_umask pam_xauth"""
    )
)
_WITHOUT_SESSION = frozenset(
    words(
        """pam_faildelay pam_faillock pam_group pam_issue pam_nologin pam_pwhistory pam_rhosts pam_rootok pam_securetty
        pam_sepermit pam_shells pam_time pam_userdb pam_wheel"""
    )
)
_SET_A_SESSION_UP = frozenset(
    words(
        """pam_ecryptfs pam_env pam_gnome_keyring pam_keyinit pam_krb5 pam_lastlog pam_lastlog2 pam_ldap pam_limits
        pam_loginuid pam_mail pam_mkhomedir pam_motd pam_namespace pam_oddjob_mkhomedir pam_reauthorize pam_selinux
        pam_slurm pam_systemd pam_systemd_home pam_tty_audit pam_umask pam_unix pam_winbind pam_wtmpdb pam_xauth"""
    )
)
_LEAVE_AUTH_TO_OTHERS = frozenset(words("pam_env pam_faildelay pam_group pam_keyinit"))
# Stock stacks and authselect's features have these, and what they answer rests on a device, a token or a server.
_CHECK_OTHER_PROOFS = frozenset(
    words(
        """pam_cap pam_ecryptfs pam_fprintd pam_gnome_keyring pam_krb5 pam_ldap pam_pkcs11 pam_reauthorize pam_sss_gss
        pam_systemd_home pam_tally2 pam_u2f pam_winbind"""
    )
)
_KNOWN = {
    "auth": {"pam_unix", "pam_faillock", *_LEAVE_AUTH_TO_OTHERS, *_WITHOUT_AUTH, *_CHECK_OTHER_PROOFS},
    "session": _SET_A_SESSION_UP | _WITHOUT_SESSION,
}


def is_known(module: str, kind: str) -> bool:
    if kind == "account":
        return modules.is_known(module)
    return module == "pam_sss" or module in _AS_FOR_ACCOUNTS or module in _KNOWN[kind]


def serves(module: str, kind: str) -> bool:
    return module not in {"account": modules.WITHOUT_ACCOUNT, "auth": _WITHOUT_AUTH, "session": _WITHOUT_SESSION}[kind]


def for_session(call: Call) -> list[Outcome]:
    """A stock module is taken to succeed in setting the session up."""
    module = call.step.module
    if found := modules.without_running(call):
        return found
    if module in _WITHOUT_SESSION:
        return always("module_unknown")
    if module in _SET_A_SESSION_UP:
        return always("success")
    if module == "pam_sss":
        return modules.from_sssd(call, always("success"))
    return modules.outcomes(call) if module in _AS_FOR_ACCOUNTS else any_answer(call)


def for_auth(call: Call) -> list[Outcome]:
    """For a login, the user gives the right password. slurmd's su gives none."""
    module, identities = call.step.module, call.identities
    if found := modules.without_running(call):
        return found
    if module in _WITHOUT_AUTH:
        return always("module_unknown")
    if module in _LEAVE_AUTH_TO_OTHERS:
        return always("ignore")
    if module == "pam_faillock":
        return always("auth_err" if call.has("authfail") else "success")
    if module == "pam_sss":
        return modules.from_sssd(call, always("success" if call.is_remote else "auth_err"))
    if module == "pam_unix" and call.is_remote:
        # SSSD gives out no password's hash, and NIS or nslcd may.
        return success_if(identities.is_local | identities.exists & ~identities.in_sssd, "auth_err")
    if module == "pam_unix":
        return always("auth_err")
    return modules.outcomes(call) if module in _AS_FOR_ACCOUNTS else any_answer(call)
