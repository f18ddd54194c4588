"""A host that should be in the cluster, and has none of its configuration."""

from collections.abc import Iterator

from muster.model.claims import DaemonSystem
from muster.model.cluster import Cluster
from muster.model.reference import Right
from muster.rules.causes import blank_topic
from muster.rules.findings import Explained, Finding, Severity, comparison
from muster.rules.joining import supply
from muster.rules.joining.newcomers import Newcomer, Newcomers, Reason


@comparison("node-unconfigured", Severity.ERROR, "Jobs never run on the node", system=DaemonSystem)
def nodes_have_their_files(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """A host should be a node or a submit host, or should use SSSD, and has no configuration for that.

    Its role is that of `muster_roles`, of the server that lists it, or of most hosts in its inventory groups whose
    names differ only in their digits. The last is a warning or, where the inventory has no groups, advice. A group
    that holds nothing but nodes gives that role whatever the names. `muster_roles: []` says that a host is no node.

    The repair [writes the files](new-nodes.md) of its golden host or its peers, with its own name and address.
    """
    for host, newcomers in cluster.part(Newcomers).by_host.items():
        for each in newcomers:
            system = each.outfitter.system_type
            if explained.covers(host.name, blank_topic(system)) or not (fix := supply.repair(cluster, system, host)):
                continue
            kit, role = each.kit, " and ".join(sorted(each.roles))
            needs = f"should have the role {role}, and has" if role else "has, unlike its peers,"
            caveat = each.right.caveat if isinstance(each.right, Right) else ""
            yield Finding(
                at=host.at(kit.main if kit else None),
                message=f"This host {needs} no configuration for {system.title}.",
                severity=_severity(each),
                detail=(each.reason.value * bool(role) + caveat).strip(),
                related=[*kit.evidence, kit.model.at(kit.main)] if kit and kit.model else [],
                fix=fix,
                explains=supply.topics(cluster, system, host),
            )


def _severity(newcomer: Newcomer) -> Severity | None:
    if newcomer.reason is not Reason.PEERS:
        return Severity.WARNING if newcomer.kit and newcomer.kit.is_in_doubt else None
    return Severity.WARNING if newcomer.host.group_label else Severity.INFO
