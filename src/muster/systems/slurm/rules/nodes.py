"""NodeName lines that no host answers to, and hosts that no line names."""

import re
from collections import defaultdict
from collections.abc import Iterator

from muster.formats.slurm.slurm_nodes import Assignment, Machine
from muster.model.cluster import Cluster
from muster.model.host import short
from muster.model.peers import likeness
from muster.model.resolution import resolve
from muster.model.terms import Answer
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.rules.joining.newcomers import Newcomers
from muster.rules.requirements import ADDRESSES, HOSTNAME, SERVER_READ
from muster.systems.slurm.messages import NO_NODE_ADDRESS, NO_NODE_NAME
from muster.systems.slurm.model.config import place_on
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.roles import CONTROLLER
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.rules.new_nodes import NewNodes
from muster.variables.general import ROLES

_TOPIC = "slurm-node-name"
_NETWORK_ADDRESS = re.compile(r"(?!127\.)[0-9]+(\.[0-9]+){3}")  # IPv4, and not loopback.


def _fully_known(slurm: Slurm) -> Iterator[Installation]:
    """The installations whose controller's file is known in full."""
    return (each for each in slurm.installations if each.source in each.controllers and each.config.is_whole)


def _address_line(node: Machine) -> Assignment:
    options = node.record.options
    return options.get("nodeaddr") or options.get("nodehostname") or node.record.head


@rule("slurm-node-unresolved", Severity.ERROR, NO_NODE_ADDRESS, system=Slurm, roles=(CONTROLLER,), needs=(SERVER_READ,))
def nodes_resolve(cluster: Cluster) -> Iterator[Finding]:
    """slurm.conf has a node that the controller can't resolve, and that is no host of the inventory.

    slurmctld takes such a node out of service. One that resolves is healthy, since the inventory
    may not hold every node, and so is one whose state is CLOUD or FUTURE. One marked DOWN or DRAIN
    is advice. So is a placeholder in no partition, which could get no job, unless a partition lists a
    name that no NodeName has. In a tree, a name that would go on to DNS is unknown.
    """
    for installation in _fully_known(cluster.system(Slurm)):
        controller = installation.source
        known = {node.name for nodes in installation.nodes.values() for node in nodes}
        layout = installation.config.layout
        # Where a partition lists a name that is not defined, a node outside it may be that name, misspelt.
        placeholders = set() if layout.undefined else layout.in_no_partition
        missing: dict[tuple[Assignment, bool], list[Machine]] = defaultdict(list)
        for node in layout.nodes.values():
            if node.name not in known and not node.may_be_absent and ":" not in node.address:
                found = resolve(controller, node.address)
                if found.doubt:
                    controller.skip_rule(f"can't tell whether its Slurm nodes resolve: {found.doubt}")
                elif found.is_missing and not _may_use_ipv6(installation):
                    missing[_address_line(node), node.name in placeholders].append(node)
        for (line, is_placeholder), (node, *others) in missing.items():
            state = node.record.options.get("state")
            is_out = is_placeholder or (state and state.value.upper().startswith(("DOWN", "DRAIN", "FAIL")))
            more = f", nor {len(others)} more on this line" if others else ""
            yield Finding(
                at=place_on(controller, line),
                message=f"The controller can't resolve {node.address}{more}, and no host answers to it.",
                detail="It is in no partition, so no job could go there." if is_placeholder else "",
                severity=Severity.INFO if is_out else None,
                fix=manual("correct the name, add it to the name service, or give the node State=FUTURE"),
                explains=[] if is_out else [_TOPIC],
            )


def _may_use_ipv6(installation: Installation) -> bool:
    """Muster resolves names to IPv4 addresses alone."""
    return installation.config.has_flag("communicationparameters", "enableipv6")


@rule("slurm-node-wrong-address", Severity.ERROR, NO_NODE_ADDRESS, system=Slurm, needs=(SERVER_READ, ADDRESSES))
def node_addresses_are_their_hosts(cluster: Cluster) -> Iterator[Finding]:
    """A node's NodeAddr is an address that the host of that name does not have.

    slurmctld then sends the node's jobs to another machine, or to none. The address that Ansible
    reaches the host at is right too. A NodeAddr that is a name is judged by the name rules.
    """
    for installation in _fully_known(cluster.system(Slurm)):
        for host, nodes in installation.nodes.items():
            for node in nodes:
                if not _NETWORK_ADDRESS.fullmatch(node.address):
                    continue
                is_lacking = host.has_address(node.address) is Answer.NO and not node.may_be_absent
                if is_lacking and node.address != host.facts.reached_at:
                    yield Finding(
                        at=place_on(installation.source, _address_line(node)),
                        message=f"The NodeAddr of {node.name} is {node.address}, which that host does not have.",
                        detail=f"It has {', '.join(host.interfaces or ()) or 'no address'}.",
                        related=[host.at()],
                        affects=[host.name],
                        fix=manual("correct NodeAddr on every host, or give the host its address back"),
                    )


@rule(
    "slurm-node-hostname", Severity.ERROR, NO_NODE_NAME, system=Slurm, needs=(SERVER_READ, HOSTNAME), stops=("slurmd",)
)
def nodes_know_their_names(cluster: Cluster) -> Iterator[Finding]:
    """The host that a NodeName leads to calls itself something else, so its slurmd exits.

    slurmd looks for its hostname, and for that name's aliases, among the NodeHostname values, which
    default to NodeName. A slurmd that is running, or that gets its name from `-N`, is healthy.
    """
    slurm = cluster.system(Slurm)
    for installation in _fully_known(slurm):
        for host, (node, *_) in installation.nodes.items():
            facts, hostname = slurm.members[host].facts, host.hostname
            if not hostname or facts.node_name or facts.is_running or node.may_be_absent:
                continue
            listed = installation.config.layout.by_hostname.keys()
            if listed & {short(hostname), hostname, "localhost"}:
                continue
            found = resolve(host, hostname)
            aliases = {name.lower() for name in (found.canonical, *(found.entry.names if found.entry else ()))}
            if found.doubt:
                host.skip_rule(f"can't tell whether {hostname} is an alias of its Slurm NodeName: {found.doubt}")
            elif not listed & aliases:
                yield Finding(
                    at=host.stored_hostname[1],
                    message=f"Slurm knows this host as {node.hostname}, and it calls itself {hostname}.",
                    related=[place_on(installation.source, node.record.head)],
                    fix=manual("correct the hostname, or give the node a NodeHostname in slurm.conf"),
                    follows="hostname",
                )


@rule("slurm-node-unlisted", Severity.WARNING, NO_NODE_NAME, system=Slurm, needs=(SERVER_READ,))
def nodes_are_listed(cluster: Cluster) -> Iterator[Finding]:
    """A host looks like a compute node, and no NodeName stands for it.

    It has Slurm, the inventory groups of a compute node, and a name that differs from that node's
    only in its digits. No job runs on it. A dynamic node (`slurmd -Z`) is healthy, and so is a host
    whose `muster_roles` say that it is no compute node. Without inventory groups it is advice.

    The repair gives it a line from its own hardware, and the partitions of most nodes like it, on every host.
    """
    slurm = cluster.system(Slurm)
    for installation in _fully_known(slurm):
        unlisted = [host for host in slurm.unlisted(installation) if not cluster.part(Newcomers).to(Slurm, host)]
        if not unlisted:
            continue
        by_kind = {likeness(each): each for each in installation.nodes}
        new_nodes = NewNodes(cluster, installation, unlisted)
        for host in unlisted:
            like = by_kind.get(likeness(host))
            head = installation.nodes[like][0].record.head if like else None
            yield Finding(
                at=place_on(installation.source, head) if head else installation.source.at(installation.config.path),
                message="No NodeName stands for a host that is like the compute nodes, so it gets no jobs.",
                subject=host.name,
                severity=None if host.record.groups or host.variable(ROLES) else Severity.INFO,
                related=[host.stored_hostname[1]],
                fix=new_nodes.repair(host),
                follows=_TOPIC,
            )


@rule("slurm-node-name-taken", Severity.ERROR, NO_NODE_NAME, system=Slurm, needs=(SERVER_READ,))
def nodes_register_as_themselves(cluster: Cluster) -> Iterator[Finding]:
    """slurmd's `-N` names a node that another host is, as when a clone keeps its original's options.

    Both then register as that node, and this host gets no jobs. A name that stands for no other host is healthy.
    """
    slurm = cluster.system(Slurm)
    for installation in _fully_known(slurm):
        for host in installation.hosts:
            node = installation.config.layout.nodes.get(slurm.members[host].facts.node_name or "")
            owner = slurm.membership.host_of(installation.source, node) if node else None
            if node and owner and owner is not host and node.hostname != "localhost":
                yield Finding(
                    at=host.at(),
                    message=f"slurmd is started with -N {node.name}, which is the node {owner.name}.",
                    related=[place_on(installation.source, node.record.head)],
                    fix=manual("correct or remove -N in /etc/sysconfig/slurmd, /etc/default/slurmd or its unit"),
                )
