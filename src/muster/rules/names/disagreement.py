"""Hosts that resolve a name differently, where no owner's addresses can settle it."""

from collections import defaultdict
from collections.abc import Iterator

from muster.model.cluster import Cluster
from muster.model.host import Host, short
from muster.model.peers import SMALLEST_GROUP, peer_groups
from muster.model.resolution import HOSTS, hosts_file, resolve, resolve_by_files, view_of
from muster.model.terms import Answer
from muster.rules.findings import Explained, Finding, Severity, comparison
from muster.rules.fixes import manual
from muster.rules.names.hosts_edits import add_name, name_topic, repoint


@comparison("name-disagreement", Severity.WARNING, "Execution server rejected request")
def hosts_agree_on_names(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """A host's /etc/hosts gives a name another address than most of its peers' do, or lacks a node that they have.

    This covers names whose owner is not in the inventory, or whose addresses are not known. A
    server is compared with its nodes on the nodes' names. A name that is not a host's, such as a
    rack's gateway, is reported only where more than three quarters agree.
    """
    servers = [host for host in cluster.hosts if host.record.is_server]
    reported = set()
    for group in peer_groups(cluster, cluster.hosts):
        members = set(group.hosts)
        guests = [host for host in servers if host not in members and not cluster.are_apart(host, group.hosts[0])]
        views: dict[object, list[Host]] = defaultdict(list)
        for host in [*group.hosts, *guests]:
            views[view_of(host), host in members].append(host)
        if len(group.hosts) < SMALLEST_GROUP or len({view_of(hosts[0]) for hosts in views.values()}) < 2:
            continue
        for name in _disputed([hosts[0] for hosts in views.values()]):
            owner = next(iter(cluster.names.owners.get(name, [])), None)
            voters = [hosts for hosts in views.values() if hosts[0] in members or (owner in members)]
            for host, finding in _dissent(cluster, name, owner, voters, group.unread):
                subject = owner.name if owner else (resolve(host, name).place_on(host))
                if (host, subject) not in reported and not (owner and explained.covers(host.name, name_topic(owner))):
                    reported.add((host, subject))
                    yield finding


def _disputed(hosts: list[Host]) -> list[str]:
    """The names on lines that not every file has."""
    tables = [{(entry.ipv4, *entry.names) for entry in hosts_file(host).entries if entry.ipv4} for host in hosts]
    odd = set.union(*tables) - set.intersection(*tables)
    return sorted({name.lower() for _, *names in odd for name in names if name})


def _dissent(
    cluster: Cluster, name: str, owner: Host | None, voters: list[list[Host]], unread: int
) -> Iterator[tuple[Host, Finding]]:
    votes: dict[str | None, list[Host]] = defaultdict(list)
    for hosts in voters:
        found = resolve_by_files(hosts[0], name)
        if not found.doubt and not found.is_loopback:
            votes[found.address] += hosts
    usual = max(votes, key=lambda address: len(votes[address]), default=None)
    share = len(votes[usual]) / (sum(map(len, votes.values())) + unread) if usual else 0
    if not usual or share <= (0.5 if owner else 0.75) or (owner and owner.has_address(usual) is Answer.NO):
        return
    witness = resolve_by_files(votes[usual][0], name).place_on(votes[usual][0])
    for address, hosts in votes.items():
        for host in hosts if address != usual else []:
            found = resolve(host, name)
            if address is None and found.is_missing and owner and _lacks_a_node(cluster, host, owner):
                message, fix = f"{short(name)} does not resolve here", add_name(cluster, host, owner, name, usual)
            elif (
                address
                and found.entry
                and not (owner and owner.interfaces)
                and host.has_address(address) is not Answer.YES
            ):
                message = f"{short(name)} resolves to {address} here"
                fix = (
                    repoint(cluster, host, owner, [found.entry], usual)
                    if owner
                    else manual("correct the line that is wrong")
                )
            else:
                continue
            place = host.at(HOSTS, found.entry.line if found.entry else None)
            message += f", and to {usual} on most of its peers."
            yield host, Finding(place, message, fix, symptom=None if owner else "", related=[witness])


def _lacks_a_node(cluster: Cluster, host: Host, owner: Host) -> bool:
    """Nodes talk to each other in jobs that span them. A lost alias alone harms nothing."""
    is_unknown = any(resolve(host, name).is_missing for name in (owner.hostname, short(owner.name)) if name)
    return is_unknown and bool(cluster.advertised(host)) and bool(cluster.advertised(owner))
