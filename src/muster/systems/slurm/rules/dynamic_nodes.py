"""Nodes that register themselves, with `slurmd -Z` or `slurmd -F`."""

from collections.abc import Iterator

from muster.formats.spelling import slip_for
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.peers import likeness
from muster.model.running import daemon_topic
from muster.model.terms import Place
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.rules.requirements import SERVER_READ
from muster.systems.slurm.facts import SlurmFacts
from muster.systems.slurm.model.config import place_on
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.system import Slurm

_TABLE_FULL, _NO_FUTURE_NODE = "Unable to add node, node table is full", "to an available future node"


def _dynamic_nodes(slurm: Slurm) -> Iterator[tuple[Installation, list[Host]]]:
    """Where the controller's file is known in full."""
    for each in slurm.installations:
        if each.dynamic_nodes and each.source in each.controllers and each.config.is_whole:
            yield each, [host for host in each.hosts if host in each.dynamic_nodes]


def _place(host: Host, facts: SlurmFacts) -> Place:
    return host.at(*facts.node_line[1:]) if facts.node_line else host.at()


@rule("slurm-dynamic-node-refused", Severity.ERROR, (_TABLE_FULL, _NO_FUTURE_NODE), system=Slurm, needs=(SERVER_READ,))
def dynamic_nodes_can_register(cluster: Cluster) -> Iterator[Finding]:
    """A node registers itself, and the controller has no place for it.

    `slurmd -Z` needs a `MaxNodeCount` above the number of nodes in slurm.conf. It is a warning where
    there is room for some of these hosts, and not for all. `slurmd -F` needs a node with `State=FUTURE`
    and the feature that it asks for, and no `-N`.
    """
    slurm = cluster.system(Slurm)
    for installation, hosts in _dynamic_nodes(slurm):
        new = [host for host in hosts if slurm.members[host].facts.future_feature is None]
        yield from _lack_of_room(installation, new)
        for host in hosts:
            facts = slurm.members[host].facts
            if facts.future_feature is None:
                continue
            if facts.node_name:
                message, fix = "slurmd exits when it is given both -F and -N.", manual("remove -N")
            elif not installation.config.layout.future_nodes(facts.future_feature):
                wanted = f" with the feature {facts.future_feature}" if facts.future_feature else ""
                message = f"slurmd -F takes the place of a FUTURE node, and slurm.conf has none{wanted}."
                fix = manual("correct the feature, or add such a node to slurm.conf")
            else:
                continue
            related = [installation.source.at(installation.config.path)]
            yield Finding(host.at(), message, fix, related=related, explains=[daemon_topic("slurmd")])


def _lack_of_room(installation: Installation, hosts: list[Host]) -> Iterator[Finding]:
    config = installation.config
    line = config.settings.get("maxnodecount")
    # A MaxNodeCount that is no number or too low, or a file with no node at all, stops the controller.
    if not (line.value.isdecimal() if line else config.layout.nodes):
        return
    room = int(line.value) - len(config.layout.nodes) if line else 0
    if not 0 <= room < len(hosts):
        return
    for host in hosts:
        yield Finding(
            at=place_on(installation.source, line) if line else installation.source.at(config.path),
            message=f"MaxNodeCount leaves {'too little' if room else 'no'} room for nodes that register themselves.",
            subject=host.name,
            severity=Severity.WARNING if room else None,
            related=[host.at()],
            fix=manual(f"set MaxNodeCount to {len(config.layout.nodes) + len(hosts)} or more, and restart slurmctld"),
        )


@rule("slurm-dynamic-node-unused", Severity.WARNING, system=Slurm, needs=(SERVER_READ,))
def dynamic_nodes_get_jobs(cluster: Cluster) -> Iterator[Finding]:
    """A node registers itself with features that put it in no partition, so it gets no jobs.

    It is reported if one of them is a slip of a node set's feature, where letter case counts, or if
    hosts that are named and grouped like it are in a partition. Any other may be a login host.
    """
    slurm = cluster.system(Slurm)
    for installation, hosts in _dynamic_nodes(slurm):
        wanted = set().union(*installation.config.layout.takes_features.values())
        kinds = {likeness(host) for host in installation.compute_nodes if installation.partitions_of(host)}
        for host in hosts:
            facts = slurm.members[host].facts
            if facts.future_feature is not None:
                continue
            if facts.features is None:
                host.skip_rule("the features in slurmd's --conf are not known")
            elif not installation.partitions_of(host):
                meant = next(filter(None, (slip_for(each, wanted) for each in facts.features)), None)
                if meant or likeness(host) in kinds:
                    yield Finding(
                        at=_place(host, facts),
                        message="slurmd registers with no feature that a partition's node set asks for.",
                        detail=f"It has {', '.join(facts.features) or 'none'}.",
                        related=[installation.source.at(installation.config.path)],
                        fix=manual(f"write Feature={meant}" if meant else "give it a node set's feature in --conf"),
                    )
