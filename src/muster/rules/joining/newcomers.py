"""Which hosts lack the configuration that they should have, and whose they should get."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property

from muster import discovery
from muster.model.cluster import Cluster
from muster.model.host import Host, short
from muster.model.peers import PeerGroup, closest, likeness, series
from muster.model.reference import NoVote, Question, Right, Tie, decide, first_golden
from muster.model.scheduler import Scheduler
from muster.model.terms import Answer
from muster.rules.joining.copying import Copier
from muster.rules.joining.outfitter import Kit, Outfitter
from muster.variables.general import ROLES

_FEWEST_OF_A_GROUP = 2


class Reason(Enum):
    """Why a host should have a system."""

    DECLARED = f"{ROLES.name} gives it that role."
    LISTED = "Its server lists it."
    PEERS = "Hosts like it have that role."


@dataclass(frozen=True, eq=False)
class Newcomer:
    host: Host
    outfitter: Outfitter
    roles: frozenset[str]
    reason: Reason
    kit: Kit | None  # None: nothing says which files are right.
    right: Right | Tie | None = None


@cache
def _outfitter_types() -> list[type[Outfitter]]:
    """Schedulers come first: whether a host is new to one bears on the others."""
    found = (each for each in discovery.subclasses(Outfitter, "joining") if hasattr(each, "system_type"))
    return sorted(found, key=lambda each: (not issubclass(each.system_type, Scheduler), each.system_type.name))


class Newcomers:
    """Get it by `cluster.part(Newcomers)`."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.copier = cluster, Copier(cluster)
        self._outfitters = [each(cluster) for each in _outfitter_types()]
        self.by_host: dict[Host, list[Newcomer]] = {}
        for outfitter in self._outfitters:
            for each in _Search(self, outfitter).find():
                self.by_host.setdefault(each.host, []).append(each)

    def to(self, system: type, host: Host) -> Newcomer | None:
        return next((each for each in self.by_host.get(host, ()) if each.outfitter.system_type is system), None)

    @cached_property
    def new_hosts(self) -> set[Host]:
        """Those that are blank, that no server lists, or that bear the name of another host."""
        names = self.cluster.names
        shared = (host for hosts in names.by_hostname.values() if len(hosts) > 1 for host in hosts)
        clones = {host for host in shared if names.has_right_hostname(host) is Answer.NO}
        return {*self.by_host, *clones, *(host for each in self._outfitters for host in each.unlisted())}


class _Search:
    def __init__(self, newcomers: Newcomers, outfitter: Outfitter) -> None:
        self._newcomers, self._cluster, self._outfitter = newcomers, newcomers.cluster, outfitter
        self._system = outfitter.system
        self._equipped = dict.fromkeys(outfitter.equipped())
        self._question = cache(self._ask)
        self._all_of_kind_have_it = cache(self._find_if_all_have_it)
        self._peers = cache(self._find_peers)

    def find(self) -> Iterator[Newcomer]:
        for host in self._cluster.judged:
            declared = host.variable(ROLES)
            is_possible = self._equipped or declared or self._outfitter.is_declared(host)
            if host in self._equipped or declared == [] or not is_possible:
                continue
            if self._outfitter.is_blank(host) and (wanted := self._wanted(host)):
                yield from self._with_kit(host, *wanted)

    def _wanted(self, host: Host) -> tuple[frozenset[str], Reason] | None:
        outfitter, declared = self._outfitter, host.variable(ROLES)
        if outfitter.role_names and declared is not None:
            roles = frozenset(declared).intersection(self._outfitter.all_roles)
            return (roles, Reason.DECLARED) if roles and roles.issubset(outfitter.role_names) else None
        if listed := outfitter.listed_roles(host):
            return frozenset(listed), Reason.LISTED
        has_other_scheduler = not self._cluster.roles(host).issubset(self._outfitter.all_roles)
        if outfitter.role_names and has_other_scheduler:
            return None
        if not outfitter.goes_by_peers(host, is_new=host in self._newcomers.by_host):
            return None
        if outfitter.is_declared(host):
            return frozenset(), Reason.DECLARED
        roles_of_peers = self._roles_by_likeness.get(likeness(host), self._roles_by_group.get(host.group_label))
        if roles_of_peers is None and not outfitter.role_names and self._all_of_kind_have_it(self._kind(host)):
            roles_of_peers = frozenset()
        return None if roles_of_peers is None else (roles_of_peers, Reason.PEERS)

    def _kind(self, host: Host) -> frozenset[str]:
        """The roles that a host has, or is about to have, in the schedulers."""
        return self._cluster.roles(host).union(*(each.roles for each in self._newcomers.by_host.get(host, ())))

    def _find_if_all_have_it(self, kind: frozenset[str]) -> bool:
        settled = (host for host in self._cluster.hosts if not self._is_new(host) and self._cluster.roles(host) == kind)
        have = [host in self._equipped for host in settled]
        return bool(kind) and len(have) >= _FEWEST_OF_A_GROUP and all(have)

    @cached_property
    def _roles_by_likeness(self) -> dict[Hashable, frozenset[str]]:
        """Those of most hosts that are named and grouped alike. A host that has something else counts against them."""
        votes: dict[Hashable, Counter[frozenset[str] | None]] = defaultdict(Counter)
        for host in self._cluster.hosts:
            if host in self._equipped or self._cluster.roles(host).difference(self._outfitter.all_roles):
                has_vote = host in self._equipped or not self._is_new(host)
                votes[likeness(host)][self._roles(host) if host in self._equipped else None] += has_vote
        leads = {key: counts.most_common(1)[0] for key, counts in votes.items()}
        return {
            key: roles
            for key, (roles, count) in leads.items()
            if roles is not None and 2 * count > votes[key].total() and roles.issubset(self._outfitter.role_names)
        }

    def _is_new(self, host: Host) -> bool:
        return host in self._newcomers.by_host

    @cached_property
    def _roles_by_group(self) -> dict[Hashable, frozenset[str]]:
        """For inventory groups that hold nothing but nodes, whatever their names."""
        members: dict[Hashable, list[Host]] = defaultdict(list)
        for host in self._cluster.hosts:
            if host.group_label and self._cluster.roles(host) and not self._is_new(host):
                members[host.group_label].append(host)
        node_roles = {each.node_role for each in self._cluster.systems_of(Scheduler)}
        return {
            label: self._roles(hosts[0])
            for label, hosts in members.items()
            if len(hosts) >= _FEWEST_OF_A_GROUP
            and all(each in self._equipped and self._cluster.roles(each) <= node_roles for each in hosts)
        }

    def _roles(self, host: Host) -> frozenset[str]:
        return self._cluster.roles(host).intersection(self._outfitter.all_roles)

    def _with_kit(self, host: Host, roles: frozenset[str], reason: Reason) -> Iterator[Newcomer]:
        outfitter = self._outfitter
        if roles and any(each.roles == roles for each in self._newcomers.by_host.get(host, ())):
            return  # Another product with these roles has it.
        pool = self._system.pool(host) if reason is Reason.LISTED else None
        peers = self._peers(likeness(host), series(host), host.group_label, roles, pool, self._kind(host))
        right = decide(self._question(peers, roles), host)
        if isinstance(right, Right) and right.witness:
            if kit := outfitter.kit_of(right.witness, host):
                yield Newcomer(host, outfitter, roles, reason, kit, right)
        elif right is None and first_golden(self._cluster, [host]) in self._cluster.unread:
            return
        elif (kit := outfitter.kit_without_peers(host, roles)) or right:
            yield Newcomer(host, outfitter, roles, reason, kit, right)

    def _find_peers(
        self, like: Hashable, own: Hashable, label: Hashable, roles: frozenset[str], pool: str | None, kind: Hashable
    ) -> PeerGroup:
        """The narrowest of: named and grouped alike, grouped alike, of one kind, and all that have the roles."""
        able = [
            host for host in self._equipped if self._roles(host) == roles and pool in (None, self._system.pool(host))
        ]
        hosts = closest(like, own, able) or [host for host in able if host.group_label == label]
        hosts = hosts or [host for host in able if self._cluster.roles(host) == kind] or able
        return PeerGroup(hosts, sum(likeness(host) == like for host in self._cluster.unread))

    def _ask(self, peers: PeerGroup, roles: frozenset[str]) -> Question:
        def vote_of(host: Host) -> Hashable:
            if host not in self._equipped or self._roles(host) != roles:
                return NoVote.UNREAD if host.has_unread else NoVote.NO_PEER
            if self._cluster.names.has_right_hostname(host) is Answer.NO:
                return NoVote.ABSTAINS
            kit = self._outfitter.kit_of(host, host)
            meaning, covered = self._outfitter.meaning(host)
            return kit and (meaning, self._meaning(host, [path for path in kit.files if path not in covered]))

        title = self._system.title
        return Question(self._cluster, f"their {title} files", f"a host with {title}", peers, vote_of)

    def _meaning(self, host: Host, paths: Collection[str]) -> Hashable:
        copier, name = self._newcomers.copier, short(host.hostname or host.name)
        meanings = ((path.replace(name, ""), copier.meaning(host, path)) for path in paths)
        return frozenset(each for each in meanings if each[1])
