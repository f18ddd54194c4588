"""What each module answers in the account stack."""

from collections.abc import Callable

from muster.formats import lines, pam
from muster.formats.path_status import ABSENT
from muster.model.host import Host
from muster.model.permissions import status_of
from muster.model.terms import Answer
from muster.systems.access.facts import PamFacts
from muster.systems.access.model.pam import succeed_if, user_tests
from muster.systems.access.model.pam.access_files import access_table, list_file
from muster.systems.access.model.pam.call import IS_ROOT, Call, always, any_answer, success_if
from muster.systems.access.model.pam.stack import Outcome, Step
from muster.systems.access.model.users.conditions import EVERYONE, unknown, when
from muster.systems.access.model.users.traits import HAS_JOB

WITHOUT_ACCOUNT = lines.words("""pam_cracklib pam_faildelay pam_ftp pam_group pam_issue pam_keyinit pam_limits pam_mail
    pam_mkhomedir pam_motd pam_namespace pam_pwhistory pam_rhosts pam_selinux pam_setquota pam_timestamp pam_tty_audit
    pam_umask pam_xauth""")
_CONSTANT = {
    "pam_permit": "success",
    "pam_deny": "auth_err",
    "pam_rootok": "success",
    "pam_tally2": "success",  # For an account, it only resets its count.
    "pam_warn": "ignore",
    "pam_echo": "ignore",
    "pam_env": "service_err",
    "pam_systemd_home": "user_unknown",
    **dict.fromkeys(WITHOUT_ACCOUNT, "module_unknown"),
}


def outcomes(call: Call) -> list[Outcome]:
    module = call.step.module
    if found := without_running(call):
        return found
    return always(_CONSTANT[module]) if module in _CONSTANT else _MODULES.get(module, any_answer)(call)


def is_known(module: str) -> bool:
    return module in _CONSTANT or module in _MODULES


def without_running(call: Call) -> list[Outcome]:
    """What PAM answers in the place of a module that it can't load. Empty where it can."""
    step = call.step
    if step.is_broken:
        return always("perm_denied")
    if is_missing(call.host, step):
        return [Outcome(EVERYONE, "module_unknown", (step.cause(f"{step.module} is not installed"),))]
    return always("module_unknown") if step.module != step.module.rstrip(lines.BLANKS) else []


def is_missing(host: Host, step: Step) -> bool:
    module, facts = step.entry.module, host.facts_of(PamFacts) or PamFacts()
    path = module if module.startswith("/") else facts.path_of(module)
    return path is not None and status_of(host, path).kind == ABSENT


def from_sssd(call: Call, for_its_users: list[Outcome]) -> list[Outcome]:
    """What pam_sss answers outside the account stack."""
    identities = call.identities
    for_unknown_user = "ignore" if call.has("ignore_unknown_user") else "user_unknown"
    if identities.failure:
        code = "ignore" if call.has("ignore_authinfo_unavail") else "authinfo_unavail"
        return [Outcome(IS_ROOT, for_unknown_user), Outcome(EVERYONE, code, (identities.failure,))]
    return [Outcome(~identities.in_sssd, for_unknown_user), *for_its_users]


def _unix(call: Call) -> list[Outcome]:
    """/etc/shadow is not read, so a local account is taken not to have expired."""
    identities, config = call.identities, call.identities.config
    fields = [
        each.settings.get("pwfield") or (config and config.setting("nss", "pwfield")) for each in identities.domains
    ]
    wants_shadow = any(each and each.value == "x" for each in fields) and not call.has("broken_shadow")
    lacking = [Outcome(identities.in_sssd & ~identities.is_local, "authinfo_unavail")] if wants_shadow else []
    return [Outcome(~identities.exists, "user_unknown"), *lacking, Outcome(EVERYONE, "success")]


def _sss(call: Call) -> list[Outcome]:
    identities = call.identities
    for_unknown_user = "ignore" if call.has("ignore_unknown_user") else "user_unknown"
    found = [Outcome(IS_ROOT, for_unknown_user)]
    if identities.failure:
        code = "ignore" if call.has("ignore_authinfo_unavail") else "authinfo_unavail"
        return [*found, Outcome(EVERYONE, code, (identities.failure,))]
    if identities.doubt is not None:
        return [*found, *success_if(identities.doubt, "abort")]
    if call.step.entry.option("domains"):
        return [*found, *any_answer(call)]
    for domain in identities.domains:
        known, checks = identities.knows(domain), identities.checks_to_admit(domain, call.request)
        found += [Outcome(known & ~check.passes, check.code, (check.refusal,)) for check in checks]
        found.append(Outcome(known, "success", tuple(check.approval for check in checks if check.approval)))
    return [*found, Outcome(EVERYONE, for_unknown_user)]


def _local_user(call: Call) -> list[Outcome]:
    return any_answer(call) if call.step.entry.option("file") else success_if(call.identities.is_local, "perm_denied")


def _fail_lock(call: Call) -> list[Outcome]:
    """For an account, it only resets its count."""
    return success_if(call.identities.exists, "ignore")


def _exec(call: Call) -> list[Outcome]:
    entry = call.step.entry
    if entry.option("type") not in (None, {"session": "open_session"}.get(entry.type, entry.type)):
        return always("ignore")
    program = next((each for each in entry.arguments if each.startswith("/")), "that pam_exec runs")
    return success_if(unknown(f"the site's own program {program} decides", entry.arguments), "system_err")


def _secure_tty(call: Call) -> list[Outcome]:
    return [Outcome(call.identities.exists & ~IS_ROOT, "success"), *any_answer(call, "/etc/securetty was not read")]


def _by_server(call: Call) -> list[Outcome]:
    return any_answer(call, f"the server that {call.step.module} asks decides")


def _no_login(call: Call) -> list[Outcome]:
    is_closed = call.host.file(call.step.entry.option("file") or "/etc/nologin").kind == "file"
    otherwise = Outcome(EVERYONE, "success" if call.has("successok") else "ignore")
    return [Outcome(~IS_ROOT, "auth_err"), otherwise] if is_closed else [otherwise]


def _time(call: Call) -> list[Outcome]:
    host, path = call.host, pam.consulted(call.step.entry)[0]
    is_read = host.file(path).content or (host.is_live and host.has_read(path) and host.exists(path) is Answer.NO)
    if is_read and not any(lines.uncommented_words(line.text) for line in host.peek(path, lines.split)):
        return always("success")
    return success_if(unknown(f"the rules of {path} are not worked out"), "perm_denied")


def _slurm_adopt(call: Call) -> list[Outcome]:
    entry = call.step.entry
    if (entry.option("service") or "sshd") not in ("*", call.request.service):
        return [Outcome(EVERYONE, "ignore")]
    without_job = "ignore" if entry.option("action_no_jobs") == "ignore" else "perm_denied"
    return [Outcome(IS_ROOT, "ignore"), *success_if(when(HAS_JOB), without_job)]


_MODULES: dict[str, Callable[[Call], list[Outcome]]] = {
    "pam_access": access_table,
    "pam_exec": _exec,
    "pam_faillock": _fail_lock,
    "pam_krb5": _by_server,
    "pam_lastlog": user_tests.last_login,
    "pam_ldap": _by_server,
    "pam_listfile": list_file,
    "pam_localuser": _local_user,
    "pam_nologin": _no_login,
    "pam_securetty": _secure_tty,
    "pam_sepermit": user_tests.se_permit,
    "pam_shells": user_tests.shells,
    "pam_slurm": lambda call: success_if(IS_ROOT | when(HAS_JOB), "perm_denied"),
    "pam_slurm_adopt": _slurm_adopt,
    "pam_sss": _sss,
    "pam_succeed_if": succeed_if.outcomes,
    "pam_time": _time,
    "pam_unix": _unix,
    "pam_usertype": user_tests.user_type,
    "pam_wheel": user_tests.wheel,
    "pam_winbind": _by_server,
}
