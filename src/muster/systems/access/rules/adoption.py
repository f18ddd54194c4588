"""SSH sessions that leave the job into which pam_slurm_adopt has put them."""

from collections.abc import Iterator, Sequence

from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.systems.access.facts import PamFacts
from muster.systems.access.model.host_access import LOGIN, HostAccess
from muster.systems.access.model.pam.modules import is_missing
from muster.systems.access.model.pam.stack import Step, actions
from muster.systems.access.model.system import Sssd

_ADOPT, _SYSTEMD = "pam_slurm_adopt", "pam_systemd"


@rule("pam-adoption-undone", Severity.INFO, system=Sssd)
def adopted_sessions_stay_in_their_jobs(cluster: Cluster) -> Iterator[Finding]:
    """pam_systemd in sshd's session stack takes a login out of the job that pam_slurm_adopt has put it in.

    The login works, but has none of the job's limits, sees every GPU, and outlives the job. It is
    advice, since many working sites want pam_slurm_adopt only to keep out users who have no job.
    It is healthy where an earlier line can skip pam_systemd, as sites arrange for their
    administrators, or where the module is not installed or systemd-logind is masked.
    """
    access = cluster.system(Sssd).access
    found: dict[HostAccess, tuple[Step, Step] | None] = {}
    for host in cluster.hosts:
        facts = host.facts_of(PamFacts)
        if not facts or "slurm_compute" not in cluster.roles(host):
            continue
        host_access = access.on(host)
        if host_access not in found:
            found[host_access] = _adoption_and_undoing(host_access)
        steps = found[host_access]
        if steps and _can_move_sessions(host, facts, steps[1]):
            yield Finding(
                at=host.at(*steps[1].trail[-1]),
                message="pam_systemd moves SSH sessions out of the jobs that pam_slurm_adopt has put them in.",
                detail="They have none of the job's limits, and go on after it ends.",
                related=[host.at(*steps[0].trail[-1])],
                fix=manual("take pam_systemd out of sshd's session stack, or skip it for all but administrators"),
            )


def _adoption_and_undoing(host_access: HostAccess) -> tuple[Step, Step] | None:
    login = host_access.login
    adoption = next((each for each in login.stack.modules() if each.module == _ADOPT), None)
    if adoption is None or login.bypass or adoption.entry.option("service") not in (None, "", "*", LOGIN):
        return None
    session = login.others.session
    # Some builds adopt in the session stack, so that they can come after pam_systemd.
    if session.unread or session.faults or any(each.module == _ADOPT for each in session.modules()):
        return None
    undoing = next((each for each in _always_run(session.steps) if each.module == _SYSTEMD), None)
    return (adoption, undoing) if undoing else None


def _always_run(steps: Sequence[Step]) -> Iterator[Step]:
    """The modules that no earlier line can skip in a session that opens."""
    skipped_to = 0
    for index, step in enumerate(steps):
        if index >= skipped_to:
            yield from (step,) if step.substack is None else _always_run(step.substack)
        taken = (actions(step.entry.control) or {}).values()
        if "done" in taken:
            return
        skipped_to = max([skipped_to, *(index + 1 + int(each) for each in taken if each.isdecimal())])


def _can_move_sessions(host: Host, facts: PamFacts, step: Step) -> bool:
    return not (is_missing(host, step) or facts.is_logind_masked or host.facts.has_systemd is False)
