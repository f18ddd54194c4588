"""Hosts that look for their central manager in the wrong place."""

from collections.abc import Hashable, Iterator
from functools import cache, partial

from muster.formats.condor.reader import TOOL
from muster.model.cluster import Cluster
from muster.model.reference import Basis, Right, Tie, decide
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import FixClass, manual
from muster.rules.requirements import SERVER_READ
from muster.systems.htcondor.messages import NO_COLLECTOR
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.pools import Pools
from muster.systems.htcondor.model.system import HTCondor
from muster.systems.htcondor.rules.alignment import WrongValue
from muster.systems.htcondor.rules.edits import topic
from muster.systems.htcondor.variables import MANAGER

_SETTING = "COLLECTOR_HOST"


@rule("condor-wrong-manager", Severity.ERROR, NO_COLLECTOR, system=HTCondor, needs=(SERVER_READ,))
def hosts_name_their_manager(cluster: Cluster) -> Iterator[Finding]:
    """CONDOR_HOST, or COLLECTOR_HOST, does not lead to the pool's central manager: the host is not in condor_status.

    The right manager is the one in `muster_htcondor_manager`, or else the golden host's, or else its
    peers'. A short name, an alias and an address are all the same manager. A host that names another
    working manager is in another pool, which is healthy, unless it is alone there or is grouped with the
    hosts of the first. That is a warning, and so are a name that only DNS could settle and an execute host
    that names no manager where no other host does. A tie is advice.
    """
    condor = cluster.system(HTCondor)
    pools = condor.pools
    witnesses = cache(partial(_witness, pools))
    for member in condor.sound:
        if member not in pools.named:
            if doubt := member.value(_SETTING, member.subsystem).doubt:
                member.host.undecided(f"its HTCondor settings are not all known, nor is its manager: {doubt}")
            continue
        declared = member.host.variable(MANAGER)
        question = pools.question(member)
        right = decide(question, member.host, is_declared=bool(declared))
        own = {each.identity for each in pools.named[member]}
        if declared:
            if own != {each.identity for each in pools.entries(member, declared)}:
                detail = f"{MANAGER.name} says that."
                yield _finding(cluster, member, ", ".join(declared), None, detail, kind=FixClass.SAFE)
        elif isinstance(right, Right) and right.basis is Basis.GOLDEN and right.witness:
            golden = condor.members[right.witness]
            if own.isdisjoint(each.identity for each in pools.named[golden]):
                yield _finding(cluster, member, _value(golden), golden, "The golden host says that.")
        elif stray := pools.strays.get(member):
            if isinstance(right, Right):
                caveat = right.caveat if stray.is_outvoted else ""
                yield _stray_finding(cluster, member, witnesses(stray.pool, member.host.group_label), caveat)
            elif not stray.is_outvoted:
                # To reach no manager is a fault in any case. If peers name just one, that is still the one to name.
                pool = stray.pool if len(question.counts) < 2 else None
                yield _stray_finding(cluster, member, witnesses(pool, member.host.group_label))
        elif isinstance(right, Tie) and not right.is_per_host and pools.has_peers(member):
            yield _tie_finding(member)


def _stray_finding(cluster: Cluster, member: Member, witness: Member | None, caveat: str = "") -> Finding:
    pools = cluster.system(HTCondor).pools
    stray = pools.strays[member]
    if not witness:
        return _finding(cluster, member, None, None, "", is_certain=stray.is_certain)
    count = len(pools.members_of[stray.pool or ""])
    detail = f"{count} other {'host says' if count == 1 else 'hosts say'} that.{caveat}"
    return _finding(cluster, member, _value(witness), witness, detail, is_certain=stray.is_certain)


def _value(member: Member) -> str:
    return member.value(_SETTING, member.subsystem).text


def _witness(pools: Pools, pool: str | None, label: Hashable) -> Member | None:
    """A member of the pool to copy the value from, with that label if possible. A manager may call itself localhost."""
    members = pools.members_of.get(pool or "", ())
    usable = [each for each in members if not _value(each).startswith(("127.", "localhost"))]
    return min(usable, key=lambda each: (pools.is_manager(each), each.host.group_label != label), default=None)


def _tie_finding(member: Member) -> Finding:
    lines = member.value(_SETTING, member.subsystem).sources
    return Finding(
        at=member.at(lines[0]) if lines else member.host.at(member.root_path),
        message="These hosts are grouped together and name different central managers, and none has a majority.",
        severity=Severity.INFO,
        symptom="",
        fix=manual(f"declare the manager in {MANAGER.name}, or put hosts of different pools in separate groups"),
    )


def _finding(
    cluster: Cluster,
    member: Member,
    wanted: str | None,
    witness: Member | None,
    detail: str,
    *,
    is_certain: bool = True,
    kind: FixClass = FixClass.REVIEW,
) -> Finding:
    subsystem = member.subsystem
    wrong = WrongValue(member, _SETTING, subsystem, wanted or "", witness, cluster.names)
    own = member.spelt(member.config.value(_SETTING, subsystem).text)
    start = f"This host takes {own} for its central manager" if own else "This host names no central manager"
    has_daemons = any(each not in ("MASTER", TOOL) for each in member.config.subsystems)
    effect = f"The host will trust {wanted}, and join its pool."
    unmet = "and no collector runs there" if own else "so it joins no pool"
    return Finding(
        at=wrong.place,
        message=f"{start}, and should name {wanted}." if wanted else f"{start}, {unmet}.",
        detail=detail,
        severity=None if is_certain and has_daemons else Severity.WARNING,
        related=wrong.related,
        fix=wrong.fix(kind, effect) if wanted else manual(f"name the manager, or declare it in {MANAGER.name}"),
        explains=wrong.topics,
        follows=topic(_SETTING),
    )
