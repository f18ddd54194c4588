"""Which hosts should be alike, and what most of them say."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.variables.general import PEER_GROUP

V = TypeVar("V", bound=Hashable)

SMALLEST_GROUP = 3  # A host and two peers.


@dataclass(frozen=True)
class PeerGroup:
    hosts: list[Host]
    unread: int  # Probable peers that were not read. They count against any majority.

    @property
    def is_small(self) -> bool:
        return len(self.hosts) + self.unread < SMALLEST_GROUP


@dataclass(frozen=True)
class Majority(Generic[V]):
    value: V
    hosts: list[Host]


def peer_groups(cluster: Cluster, hosts: Iterable[Host]) -> list[PeerGroup]:
    groups: dict[tuple[Hashable, Hashable], list[Host]] = defaultdict(list)
    for host in hosts:
        kind = None if host.variable(PEER_GROUP) else (cluster.roles(host), cluster.pools(host))
        groups[_label(host), kind].append(host)
    unread = Counter(_label(host) for host in cluster.unread)
    return [PeerGroup(members, unread[label]) for (label, _), members in groups.items()]


def majority(votes: Mapping[Host, V], unread: int = 0) -> Majority[V] | None:
    """The value of more than half, if there is one. Each peer that was not read counts against it."""
    for value, count in Counter(votes.values()).most_common(1):
        if count * 2 > len(votes) + unread:
            return Majority(value, [host for host, vote in votes.items() if vote == value])
    return None


def _label(host: Host) -> Hashable:
    return host.variable(PEER_GROUP) or tuple(sorted(set(host.record.groups) - {"all", "ungrouped"}))
