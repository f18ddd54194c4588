"""PAM stacks that can't be followed, that Muster can't judge, or that take no password of the directory's."""

from collections.abc import Hashable, Iterator
from functools import cache

from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.peers import peer_groups
from muster.model.reference import NoVote, Question, Right, decide
from muster.model.terms import each_of
from muster.rules.findings import Explained, Finding, Severity, comparison, rule
from muster.rules.fixes import manual
from muster.systems.access.facts import PamFacts
from muster.systems.access.messages import DENIED
from muster.systems.access.model.host_access import HostAccess, ServiceAccess
from muster.systems.access.model.overview import ordinary
from muster.systems.access.model.pam import modules, other_modules
from muster.systems.access.model.pam.stack import Stack, Step
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.system import Sssd
from muster.systems.access.model.users.conditions import any_of
from muster.systems.access.model.users.examples import may_be_met
from muster.systems.access.rules import ADMITS
from muster.systems.access.rules.logins import only_submits
from muster.systems.access.rules.repairs import is_owned_by_authselect


def _stacks(service: ServiceAccess) -> tuple[Stack, ...]:
    return service.stack, service.others.session, service.others.auth


@rule(
    "pam-stack-broken",
    Severity.ERROR,
    each_of(DENIED, "PAM: initialisation failed"),
    system=Sssd,
    omits="a module that is not installed, and the password stack",
)
def stacks_can_be_followed(cluster: Cluster) -> Iterator[Finding]:
    """The account, auth or session stack of sshd or su has a line that PAM can't follow.

    It includes a missing file, its includes loop, its type or control is misspelt, it ends in a
    carriage return, or it requires a module that does not serve that stack. PAM fails whoever reaches
    such a line, and a missing `@include` fails the whole service. In the auth stack it is a warning,
    since a login by key does not run that.
    """
    access, faults_of = cluster.system(Sssd).access, cache(_faults)
    for host in cluster.hosts:
        if not host.facts_of(PamFacts):
            continue
        for kind, fault in faults_of(access.on(host)):
            yield Finding(
                at=host.at(fault.path, fault.line),
                message=f"This line of the {kind} stack is broken: {fault.text}.",
                severity=Severity.WARNING if kind == "auth" else None,
                fix=manual("correct the line from a root shell that stays open, and try a login before you close it"),
                explains=[ADMITS],
            )


def _faults(host_access: HostAccess) -> list[tuple[str, Cause]]:
    """The first line with each fault. One that several stacks share is the account stack's."""
    found: dict[str, tuple[str, Cause]] = {}
    for pair in zip(_stacks(host_access.login), _stacks(host_access.job), strict=True):
        for stack in pair:
            for fault in (*stack.faults, *_misplaced(stack)):
                found.setdefault(fault.text, (stack.kind, fault))
    return list(found.values())


def _misplaced(stack: Stack) -> Iterator[Cause]:
    for step in stack.modules():
        if not other_modules.serves(step.module, stack.kind) and step.action("module_unknown") in ("bad", "die"):
            yield step.cause(f"{step.module} does not serve that stack")


@rule("pam-module-unknown", Severity.INFO, system=Sssd)
def modules_are_known(cluster: Cluster) -> Iterator[Finding]:
    """A stack of sshd or su has a module whose answer Muster can't work out, or runs a site's own program.

    It is no fault. Muster tries each answer that the module could give, and calls a login or a job's
    start unknown only where those lead to different ends.
    """
    access, unknown_in = cluster.system(Sssd).access, cache(_unknown_modules)
    for host in cluster.hosts:
        if not host.facts_of(PamFacts):
            continue
        for step, kind in unknown_in(access.on(host)):
            what = "the program that pam_exec runs" if step.module == "pam_exec" else step.module
            is_idle = step.entry.control.lower() == "optional"
            yield Finding(
                at=host.at(*step.trail[-1]),
                message=f"What {what} answers in the {kind} stack is not known.",
                detail="It can refuse nobody." if is_idle else "Access is unknown wherever that would change it.",
                fix=manual("try a login as a user, if you need to be sure"),
            )


def _unknown_modules(host_access: HostAccess) -> list[tuple[Step, str]]:
    found: dict[tuple[str, str], Step] = {}
    for service in (host_access.login, host_access.job):
        for stack in _stacks(service) if not service.bypass else ():
            for step in stack.modules():
                is_sound = not step.is_broken and step.module == step.module.strip()
                is_known = other_modules.is_known(step.module, stack.kind) and step.module != "pam_exec"
                if is_sound and not is_known and not modules.is_missing(service.host, step):
                    found.setdefault((step.module, stack.kind), step)
    return [(step, kind) for (_, kind), step in found.items()]


@comparison(
    "pam-password-unchecked",
    Severity.WARNING,
    each_of("Permission denied, please try again", "pam_unix(sshd:auth): authentication failure"),
    system=Sssd,
)
def passwords_reach_sssd(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """sshd asks for a password, and its auth stack takes none of a user of the directory.

    `pam_sss` is missing there, or a line such as `required pam_unix.so` fails those users whatever it
    says. They can log in by key alone. It is a warning on a host that only submits jobs, and where the
    host's peers take those passwords. Elsewhere it is advice. An sshd that takes no password is healthy.
    """
    access, fails = cluster.system(Sssd).access, cache(_takes_passwords_in_vain)
    hosts = [host for host in cluster.system(Sssd).configs if host.facts_of(PamFacts)]
    if not any(fails(access.on(host)) for host in hosts):
        return

    def vote_of(host: Host) -> Hashable:
        return fails(access.on(host)) if host.facts_of(PamFacts) else NoVote.NO_PEER

    for group in peer_groups(cluster, hosts):
        question = Question(cluster, "whether sshd takes the directory's passwords", "a host", group, vote_of)
        for host in [host for host, has_fault in question.votes.items() if has_fault]:
            is_outvoted = question.counts[False] > question.counts[True] or question.golden_for(host)
            right = decide(question, host) if is_outvoted else None
            is_unlike = isinstance(right, Right) and right.witness is not None and not vote_of(right.witness)
            auth = access.on(host).login.others.auth
            steps = list(auth.modules())
            pam_sss = next((each for each in steps if each.module == "pam_sss"), None)
            path, line = (pam_sss or next((each for each in steps if each.module == "pam_unix"), steps[-1])).trail[-1]
            fault = (
                "Another line of sshd's auth stack overrules pam_sss" if pam_sss else "sshd's auth stack has no pam_sss"
            )
            advice = "let pam_sss decide there, or turn sshd's passwords off"
            yield Finding(
                at=host.at(path, line),
                message=f"{fault}, so users of the directory can't log in by password.",
                severity=None if is_unlike or only_submits(cluster.roles(host)) else Severity.INFO,
                fix=manual("authselect select sssd" if is_owned_by_authselect(host, path) else advice),
                follows=ADMITS,
            )


def _takes_passwords_in_vain(host_access: HostAccess) -> bool:
    login, identities = host_access.login, host_access.identities
    auth = login.others.auth
    if not (login.sshd and auth.is_whole and identities.uses_sssd("passwd")) or auth.faults or any(_misplaced(auth)):
        return False
    if any(modules.is_missing(login.host, step) and step.module == "pam_sss" for step in auth.modules()):
        return False
    domains = (each for each in identities.domains if each.has_directory and each.value("auth_provider") != "none")
    users = any_of(map(identities.knows, domains)) & ordinary() & ~identities.is_local
    users &= login.admits_with_job & login.sshd.takes_passwords
    return may_be_met(users) and not may_be_met(users & login.others.through(auth))
