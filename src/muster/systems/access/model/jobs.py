"""Users who can submit a job for a node, and whom that node then refuses."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from muster.model import users
from muster.model.host import Host
from muster.systems.access.model.host_access import HostAccess
from muster.systems.access.model.identities import Identities
from muster.systems.access.model.overview import Access, AffectedUsers
from muster.systems.access.model.sssd.meanings import are_alike
from muster.systems.access.model.users.conditions import EVERYONE, Condition, any_of, unknown
from muster.systems.slurm import Installation, Partition, Slurm

_NARROW_LIMITS = frozenset({"AllowAccounts", "AllocNodes", "ReqResv"})  # Each keeps most users out of a partition.


class Submitter(NamedTuple):
    """Hosts from which jobs are submitted, and which admit the same users."""

    host_access: HostAccess
    hosts: tuple[Host, ...]
    may_be_for_admins: bool


class JobRefusal(NamedTuple):
    submitter: Submitter
    users: AffectedUsers
    doubt: str  # What the proof lacks.


def audience(partition: Partition, identities: Identities) -> Condition:
    """Who may use a partition."""
    allowed = identities.in_group(partition.allow_groups) if partition.allow_groups else EVERYONE
    for limit in sorted(_NARROW_LIMITS.intersection(partition.other_limits)):
        allowed &= unknown(f"{limit} limits who may use the partition", partition.value(limit))
    return allowed


class Jobs:
    def __init__(self, access: Access, is_faulty: Callable[[Host], bool] = lambda host: False) -> None:
        """A faulty host admits users by mistake, so nothing is held against the nodes for it."""
        self.access, self.slurm = access, access.cluster.system(Slurm)
        self._is_faulty = is_faulty
        self.submitters = cache(self._submitters)
        self._refusal = cache(self._find_refusal)
        self._audience = cache(self._find_audience)

    def partitions(self, host: Host) -> tuple[Partition, ...]:
        is_node = host in self.slurm.compute_nodes
        return tuple(each for each in self.slurm.partitions(host) if not each.is_closed) if is_node else ()

    def audience(self, host: Host) -> Condition:
        return self._audience(self.partitions(host), self.access.on(host))

    def refusal(self, host: Host) -> JobRefusal | None:
        """The users whose jobs a node refuses. They may be no more than a possibility."""
        partitions = self.partitions(host)
        if not partitions:
            return None
        host_access = self.access.on(host)
        # Accounts that are copied to each node can't be matched with a directory that was not read.
        has_copies = (
            not host_access.identities.uses_sssd("passwd") and not self.access.directory and bool(users.people(host))
        )
        return None if has_copies else self._refusal(self.slurm.compute_nodes[host], partitions, host_access)

    def groups_seen_by(self, partition: Partition, node: HostAccess) -> Identities:
        """slurmctld looks AllowGroups up on its own host."""
        own = self.access.on(partition.source).identities
        return (
            own if own.domains and own.uses_sssd("group") and not self._is_faulty(partition.source) else node.identities
        )

    def _find_audience(self, partitions: tuple[Partition, ...], node: HostAccess) -> Condition:
        return any_of(audience(each, self.groups_seen_by(each, node)) for each in partitions)

    def _submitters(self, installation: Installation) -> list[Submitter]:
        front = [*installation.submit_hosts, *installation.portals]
        alike: dict[HostAccess, list[Host]] = {}
        for host in dict.fromkeys(front or installation.controllers):
            if not self._is_faulty(host):
                alike.setdefault(self.access.on(host), []).append(host)
        heads = [self.access.on(host).login.admits for host in installation.controllers]
        like_head = {
            host_access for host_access in alike if any(are_alike(host_access.login.admits, each) for each in heads)
        }
        # Where all admit alike, the controller's rule is everybody's, and not the administrators' own.
        suspects = like_head if not front or len(like_head) < len(alike) else set()
        found = [Submitter(host_access, tuple(hosts), host_access in suspects) for host_access, hosts in alike.items()]
        return sorted(found, key=lambda each: each.may_be_for_admins)

    def _find_refusal(
        self, installation: Installation, partitions: tuple[Partition, ...], node: HostAccess
    ) -> JobRefusal | None:
        found = []
        for submitter in self.submitters(installation):
            login = submitter.host_access.login
            submits = login.admits & self._audience(partitions, node)
            is_local = login.identities.is_local | node.identities.is_local
            refused = self.access.difference(submits, node.job.admits, is_local)
            is_most = self._is_most(refused, submits)
            if submitter.may_be_for_admins and refused.exists and not is_most:
                is_subset = not self.access.difference(node.job.admits, login.admits, is_local).exists
                refused = refused if is_subset else AffectedUsers(is_open=not refused.total)
            doubts = [login.doubt, node.job.doubt, *_other_doubts(installation, partitions, is_most)]
            doubts.insert(0, None if refused.total else "no export of the directory shows that there is such a user")
            if refused.exists or refused.is_open:
                found.append(JobRefusal(submitter, refused, next(filter(None, doubts), "")))
        return min(found, key=lambda each: (not each.users.exists, bool(each.doubt)), default=None)

    def _is_most(self, refused: AffectedUsers, submits: Condition) -> bool:
        directory = self.access.directory
        return directory is not None and refused.total * 2 > directory.users(submits).possible.bit_count()


def _other_doubts(installation: Installation, partitions: tuple[Partition, ...], is_most: bool) -> list[str]:
    """Slurm's database may keep a few users from submitting at all."""
    is_limited = all(each.other_limits for each in partitions)
    is_enforced = installation.config.value("accountingstorageenforce").lower() not in ("", "0", "no", "none")
    if (is_limited or is_enforced) and not is_most:
        return ["Slurm's accounts may keep them from submitting"]
    return []
