"""An sshd that does not start, login hosts that are shut to everyone, and nodes that let users in without a job."""

from collections.abc import Hashable, Iterator
from functools import cache, partial

from muster.formats import pam
from muster.model import users
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.peers import peer_groups
from muster.model.reference import Basis, NoVote, Question, Right, decide
from muster.model.terms import Answer
from muster.rules.findings import Explained, Finding, Severity, Stage, comparison, rule
from muster.rules.fixes import manual
from muster.rules.requirements import PEERS_READ
from muster.systems.access.facts import PamFacts
from muster.systems.access.model.host_access import LOGIN, HostAccess, ServiceAccess, Trace
from muster.systems.access.model.overview import Access, ordinary
from muster.systems.access.model.pam.stack import Stack, Step
from muster.systems.access.model.system import Sssd
from muster.systems.access.model.users import people
from muster.systems.access.model.users.conditions import NOBODY, Condition, has, is_circumstance
from muster.systems.access.model.users.examples import may_be_met, telling_apart
from muster.systems.access.model.users.traits import HAS_JOB, NAME, Match
from muster.systems.access.rules import ADMITS

_SUBMITS = frozenset({"slurm_submit_host", "torque_submit_host", "htcondor_submit"})
_RUNS_JOBS = frozenset({"slurm_compute", "torque_mom", "htcondor_execute"})
_SLURM_GUARDS = ("pam_slurm", "pam_slurm_adopt")
_GUARDS = (*_SLURM_GUARDS, "pam_pbssimpleauth", "pam_pbs", "pam_authuser")
_SSHD_STACK = pam.paths_of(LOGIN)[0]


@rule(
    "sshd-keyword-misspelt",
    Severity.ERROR,
    "Bad configuration option",
    system=Sssd,
    omits="a bad value, and an unknown keyword that is not one slip from a known one",
)
def sshd_knows_its_keywords(cluster: Cluster) -> Iterator[Finding]:
    """A keyword in sshd's configuration is one slip away from one of sshd's, so sshd does not start.

    An sshd that already runs goes on until its next reload or restart. Any other unknown word is
    healthy, since distributions add keywords of their own.
    """
    access = cluster.system(Sssd).access
    for host in cluster.hosts:
        sshd = access.on(host).login.sshd if host.facts_of(PamFacts) else None
        for slip in sshd.slips if sshd else ():
            yield Finding(
                at=host.at(*slip.place),
                message="sshd has no such keyword, so it does not start, and one that runs exits at its next reload.",
                fix=manual(f"write {slip.text}, and run sshd -t before you reload sshd"),
                explains=[ADMITS],
            )


@comparison(
    "login-admits-nobody",
    Severity.WARNING,
    (
        "not allowed because none of user's groups are listed in AllowGroups",
        "not allowed because not listed in AllowUsers",
    ),
    stage=Stage.LAST,
    system=Sssd,
    omits="without an export of the directory, a list of groups or users that the directory lacks",
)
def login_hosts_admit_someone(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """A host from which jobs are submitted refuses every one of the cluster's users.

    The line may be in sshd's Allow and Deny lists, a PAM module's table or SSSD's rule: `muster why`
    shows the whole way. While another such host admits users, this one is taken to be for
    administrators, unless most of its peers admit them. `access_provider = deny` is taken as meant.
    """
    access = cluster.system(Sssd).access
    hosts = [host for host in cluster.hosts if host.facts_of(PamFacts) and only_submits(cluster.roles(host))]
    refusal = cache(partial(_refusal_of_all, access))
    refusals = {host: refusal(access.on(host), _local_people(host)) for host in hosts}
    open_pools = {cluster.pools(host) for host in hosts if refusals[host] is None}
    for group in peer_groups(cluster, hosts):
        admitting = sum(refusals[host] is None for host in group.hosts)
        is_exception = 2 * admitting > len(group.hosts) + group.unread
        for host in group.hosts:
            trace = refusals[host]
            if not (trace and trace.blame) or any(
                explained.covers(host.name, each) for each in (ADMITS, trace.blame.path)
            ):
                continue
            if is_exception or cluster.pools(host) not in open_pools:
                is_sshds = (trace.blame.path or "").startswith("/etc/ssh/")
                is_guard = any(guard in trace.blame.text for guard in _GUARDS)
                advice = "keep that module for the compute nodes" if is_guard else "admit the users' group there"
                yield Finding(
                    at=host.at(*trace.blame.place),
                    symptom=None if is_sshds else "by PAM account configuration",
                    message="Jobs are submitted from this host, and none of the cluster's users can log in to it.",
                    detail=f"For one of them: {trace.blame.text}.",
                    fix=manual(f"{advice}, and try a login before you close your own"),
                    explains=[ADMITS],
                )


def only_submits(roles: frozenset[str]) -> bool:
    """A server or a node may well be shut to users."""
    return bool(roles) and roles <= _SUBMITS


def _local_people(host: Host) -> tuple[str, ...]:
    """The cluster's users, where the host has no directory."""
    if not users.has_files_alone(host) or not host.file(users.PASSWD).content:
        return ()
    return tuple(name for name, each in (users.people(host) or {}).items() if not users.is_administrator(host, each))


def _refusal_of_all(access: Access, host_access: HostAccess, local: tuple[str, ...]) -> Trace | None:
    """One user's way to a refusal, if it is sure that all are refused."""
    login, identities = host_access.login, host_access.identities
    if local:
        is_shut = all(login.admits.answer(people.local(name)) is Answer.NO for name in local)
        return login.trace(people.local(local[0])) if is_shut else None
    domains = [each for each in identities.domains if each.has_directory]
    if not domains or not identities.uses_sssd("passwd") or any(each.provider == "deny" for each in domains):
        return None
    known = identities.in_sssd & ordinary() & ~identities.is_local
    if directory := access.directory:
        # Where ids are mapped from SIDs, the export shows no uid, and so nobody is surely an ordinary user.
        candidates = directory.users(ordinary() & ~identities.is_local)
        names = directory.names(candidates.sure or directory.users(known).possible, 1)
        person = directory.person(names[0]) if names and not directory.users(login.admits & known).possible else None
    else:
        person = None if may_be_met(login.admits & known) else telling_apart(known, NOBODY)
    return login.trace(person) if person else None


@comparison("pam-guard-missing", Severity.WARNING, system=Sssd, needs=(PEERS_READ,))
def nodes_guard_sshd_alike(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """A node lets users in by SSH without a job, and its peers or its own stack would not.

    Their sshd stacks have `pam_slurm`, `pam_slurm_adopt`, `pam_pbssimpleauth` or the like. This node
    lacks the module, or has it as `optional` or below a line that passes everyone. A node that has the
    module and lacks `UsePAM yes` is found without any peer. One that keeps the same users out in another
    way is healthy.
    """
    access = cluster.system(Sssd).access
    nodes = [host for host in cluster.hosts if host.file(_SSHD_STACK).content and cluster.roles(host) & _RUNS_JOBS]
    guards = _Guards(access)
    for group in peer_groups(cluster, nodes):
        question = Question(cluster, "whether the scheduler guards sshd", "a node", group, guards.vote_of)
        for host in [host for host, is_guarded in question.votes.items() if not is_guarded]:
            if finding := _bypassed_guard(access, host):
                yield finding
                continue
            if not question.counts[True] and not question.golden_for(host):
                continue
            right = decide(question, host)
            guard = guards.of(right.witness) if isinstance(right, Right) and right.witness else None
            if not (
                isinstance(right, Right) and right.witness and guard and _is_more_open(access, host, right.witness)
            ):
                continue
            who = "The golden host has" if right.basis is Basis.GOLDEN else f"{right.count} of its peers have"
            bypass = access.on(host).login.bypass
            steps = ["set UsePAM yes"] if bypass else []
            if not (bypass and _guard_in(access.on(host).login)):
                steps.append(f"give sshd's account stack the {guard.module} line of its peers")
            yield Finding(
                at=host.at(*bypass.place) if bypass else host.at(_SSHD_STACK),
                message=f"{guard.module} does not guard sshd here, so users can log in without a job.",
                detail=f"{who} it.{right.caveat}",
                related=[right.witness.at(*guard.trail[-1])],
                fix=manual(", and ".join(steps)),
                follows=ADMITS,
            )


def _bypassed_guard(access: Access, host: Host) -> Finding | None:
    """The host's own stack has a guard, and sshd lets in users whom that stack would refuse."""
    login = access.on(host).login
    guard = _guard_in(login) if login.bypass else None
    if not (login.bypass and guard):
        return None
    admitted = login.admits & ordinary() & ~has(NAME, Match.IS, ["root"])
    by_stack = _by_stack(login, has_job=False) if guard.module in _SLURM_GUARDS else NOBODY
    if login.identities.domains:
        is_open = access.difference(admitted, by_stack, login.identities.is_local).exists
    else:
        is_open = any((admitted & ~by_stack).answer(people.local(name)) is Answer.YES for name in _local_people(host))
    if not is_open:
        return None
    return Finding(
        at=host.at(*login.bypass.place),
        message=f"sshd does not ask PAM, so {guard.module} never runs, and users can log in without a job.",
        related=[host.at(*guard.trail[-1])],
        fix=manual("set UsePAM yes: sshd takes the first UsePAM that it reads"),
        follows=ADMITS,
    )


class _Guards:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._found: dict[Hashable, Step | NoVote | None] = {}

    def of(self, host: Host) -> Step | None:
        found = self._find(host)
        return found if isinstance(found, Step) else None

    def vote_of(self, host: Host) -> Hashable:
        if not host.file(_SSHD_STACK).content or not self._access.cluster.roles(host) & _RUNS_JOBS:
            return NoVote.NO_PEER
        found = self._find(host)
        return found if isinstance(found, NoVote) else found is not None

    def _find(self, host: Host) -> Step | NoVote | None:
        host_access = self._access.on(host)
        if host_access not in self._found:
            self._found[host_access] = _guard(host, host_access)
        return self._found[host_access]


def _guard(host: Host, host_access: HostAccess) -> Step | NoVote | None:
    """The line by which a login depends on a job."""
    login, is_modelled = host_access.login, host.facts_of(PamFacts) is not None
    stack = login.stack if is_modelled else Stack(host, [LOGIN])
    if stack.unread or stack.faults:
        return NoVote.UNREAD if stack.unread else NoVote.ABSTAINS
    if login.bypass:
        return None
    return _guard_in(login) if is_modelled else next(filter(_may_guard, stack.modules()), None)


def _guard_in(login: ServiceAccess) -> Step | None:
    """The guard of a stack, whether or not sshd asks PAM."""
    if login.stack.unread or login.stack.faults:
        return None
    if login.bypass:
        with_job, without = _by_stack(login, has_job=True), _by_stack(login, has_job=False)
    else:
        with_job, without = login.admits_with_job, login.admits
    for step in login.stack.modules():
        if may_be_met(with_job & ~without) if step.module in _SLURM_GUARDS else _may_guard(step):
            return step
    return None


def _may_guard(step: Step) -> bool:
    return step.module in _GUARDS and (step.action("success"), step.action("perm_denied")) != ("ok", "ignore")


def _by_stack(login: ServiceAccess, has_job: bool) -> Condition:
    passing = login.through(login.outcomes).given(lambda question: has_job if question == HAS_JOB else None)
    return passing.possibly(is_circumstance)


def _is_more_open(access: Access, host: Host, peer: Host) -> bool:
    if not host.facts_of(PamFacts):
        return True
    ours, theirs = access.on(host), access.on(peer)
    if ours.identities.domains:
        more = access.difference(ours.login.admits, theirs.login.admits, ours.identities.is_local)
        return more.exists or more.is_open
    return may_be_met(ours.login.admits & ~theirs.login.admits)
