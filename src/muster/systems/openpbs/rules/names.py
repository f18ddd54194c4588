"""The names by which OpenPBS's hosts know their server, and the server its nodes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from muster.formats.torque.products import PBS_CONF
from muster.model.cluster import Cluster, System
from muster.model.host import Host, short
from muster.model.resolution import resolve
from muster.model.scheduler_view import STOPS_JOBS
from muster.model.terms import Answer, service
from muster.node.torque.services.pbs_node import NODE_NAME
from muster.rules.findings import Finding, Requirement, Severity, name_topic, rule
from muster.rules.fixes import Fix, FixClass, manual
from muster.rules.requirements import ADDRESSES, HOSTNAME, SERVER_READ
from muster.systems.openpbs.model.install import OpenPbsInstall
from muster.systems.openpbs.model.system import OpenPbs
from muster.systems.openpbs.rules.conf import conf_topic
from muster.systems.openpbs.rules.edits import assign
from muster.systems.torque import MOM, SERVER, ExpectedServer, Pbs, Server, Trust, qmgr


def _nodes_are_known(system: System, host: Host) -> bool:
    openpbs = system.cluster.system(OpenPbs)
    return any(openpbs.own_servers[each.host].are_nodes_known for each in openpbs.servers_of(host))


_NODES_KNOWN = Requirement(_nodes_are_known, "OpenPBS's nodes are known only from a running server", is_optional=True)


@rule(
    "openpbs-server-on-localhost",
    Severity.ERROR,
    "Could not find any usable IP address for host",
    system=OpenPbs,
    roles=(SERVER,),
    stops=("pbs_server", "pbs_server.bin"),
)
def servers_have_a_real_name(cluster: Cluster) -> Iterator[Finding]:
    """A server's pbs.conf calls it localhost. OpenPBS takes no loopback address, so its daemons exit."""
    openpbs = cluster.system(OpenPbs)
    for host in openpbs.servers:
        named = openpbs.registers_as(host)
        if named and (short(named.name) == "localhost" or named.name.startswith("127.")):
            fix = manual("give the name by which the nodes reach this host")
            message = f"The server calls itself {named.name}, and OpenPBS takes no loopback address."
            yield Finding(named.place, message, fix, explains=[name_topic(host)])


@rule("openpbs-server-spelling", Severity.WARNING, "job_state = H ... depend =", system=OpenPbs)
def hosts_spell_the_server_alike(cluster: Cluster) -> Iterator[Finding]:
    """PBS_SERVER has the domain on one host, and lacks it on the server, or the other way round.

    qsub completes a job's id with its own PBS_SERVER, and the server compares ids as text. So a job that is
    submitted there and depends on another is never released.
    """
    openpbs = cluster.system(OpenPbs)
    for host in openpbs.found_on():
        own, servers = openpbs.server_id(host), openpbs.servers_of(host)
        theirs = openpbs.server_id(servers[0].host) if len(servers) == 1 else None
        if own and theirs and short(own.name) == short(theirs.name) and ("." in own.name) != ("." in theirs.name):
            message = f"PBS_SERVER is {own.name} here and {theirs.name} on the server, so dependencies never match."
            yield Finding(own.place, message, manual(f"set PBS_SERVER={theirs.name}"), related=[theirs.place])


@rule("openpbs-server-mismatch", Severity.ERROR, "cannot connect to server", system=OpenPbs, needs=(SERVER_READ,))
def hosts_name_their_server(cluster: Cluster) -> Iterator[Finding]:
    """pbs.conf names a host that is not the server, so the MOM never registers and the commands fail.

    The server is `muster_torque_server`, or else the one that has the host as a node, or else the
    only one. A name that leads outside the inventory may be a second cluster's, and is a warning.
    So is a host that starts a server of its own under the name of another, as a clone does.
    A declared server that runs TORQUE is passed over, since one inventory may hold both.
    """
    openpbs = cluster.system(OpenPbs)
    trust = Trust(openpbs)
    others = {host for pbs in cluster.systems_of(Pbs) if pbs is not openpbs for host in pbs.servers}
    for host in openpbs.found_on():
        install = openpbs.own_installs[host]
        if not install.default_servers or not install.has_read_default_servers():
            continue
        if host in openpbs.servers:
            yield from _second_server(openpbs, install)
        elif expected := trust.expected(host):
            if any(each.is_declared and cluster.names.identify(host, each.name) in others for each in expected):
                continue
            answer = trust.any_means(host, install.default_servers, expected)
            if answer is Answer.NO:
                yield _mismatch(openpbs, trust, install, expected)
            elif answer is Answer.UNKNOWN:
                host.skip_rule("can't tell whether its pbs.conf names its server: an address is unknown")


def _second_server(openpbs: OpenPbs, install: OpenPbsInstall) -> Iterator[Finding]:
    named = install.default_servers[0]
    owners = openpbs.cluster.names.owners.get(named.name.lower(), [])
    if not install.has_failover and len(owners) == 1 and owners[0] is not install.host and owners[0] in openpbs.servers:
        message = f"This host starts a server of its own, though its server is {named.name} and there is no failover."
        fix = manual("set PBS_START_SERVER=0, if it is no spare")
        yield Finding(install.place_of("PBS_START_SERVER"), message, fix, Severity.WARNING, "", related=[named.place])


def _mismatch(openpbs: OpenPbs, trust: Trust, install: OpenPbsInstall, expected: list[ExpectedServer]) -> Finding:
    host, named, setting = install.host, install.default_servers[0], install.server_setting
    is_stranger = not resolve(host, named.name).is_missing and not openpbs.cluster.names.identify(host, named.name)
    is_certain = not is_stranger or expected[0].is_declared or bool(openpbs.listing(host))
    name = trust.name_to_write(host, expected[0]) if len(expected) == 1 and not install.has_failover else None
    port = "".join(install.value(setting).partition(":")[1:])
    return Finding(
        at=named.place,
        message=f"pbs.conf names {named.name}, but the server is {' and '.join(each.name for each in expected)}.",
        severity=None if is_certain else Severity.WARNING,
        fix=assign(install, setting, name + port) if name else manual("name the server, by a name that resolves here"),
        follows=conf_topic(setting),
    )


@rule(
    "openpbs-server-wrong-network",
    Severity.ERROR,
    ("bad connect from", "received noroute to dest"),
    system=OpenPbs,
    roles=(SERVER,),
    needs=(ADDRESSES,),
    omits="a failover pair",
)
def server_registers_the_address_that_moms_use(cluster: Cluster) -> Iterator[Finding]:
    """MOMs know their server by one of its addresses, and the server registers with pbs_comm under another.

    The server goes by what `PBS_LEAF_NAME`, or else its own name, resolves to on its own host. Those
    MOMs stay down, though they reach it.
    """
    openpbs = cluster.system(OpenPbs)
    cut_off: dict[tuple[Host, str], list[str]] = defaultdict(list)
    for mom in openpbs.moms.values():
        servers = openpbs.meant_by(mom.host, mom.servers[0]) if len(mom.servers) == 1 else []
        if len(servers) != 1 or servers[0].host is mom.host:
            continue
        server, used = servers[0].host, resolve(mom.host, mom.servers[0].name)
        leaves = [resolve(server, each.name) for each in openpbs.leaf_names(server)]
        registered = {address for each in leaves for address in each.addresses}
        if used.doubt or any(each.doubt for each in leaves):
            server.skip_rule("can't tell by which of its addresses the MOMs know it: a name was not looked up")
        elif used.address and registered.isdisjoint(used.addresses):
            # A name that leads to loopback, or to no address of the host's, is for the rules on names.
            both = (used.address, *(each.address for each in leaves[:1]))
            if leaves and all(_is_network_address_of(server, each) for each in both):
                cut_off[server, used.address].append(mom.name)
    for (server, address), names in cut_off.items():
        leaf = openpbs.leaf_names(server)[0]
        yield Finding(
            at=leaf.place,
            message=f"MOMs know the server as {address}, and it registers as {resolve(server, leaf.name).address}.",
            affects=names,
            fix=manual(f"add a name for {address} to PBS_LEAF_NAME in {PBS_CONF}, and restart the server"),
            explains=[name_topic(server), STOPS_JOBS],
        )


def _is_network_address_of(host: Host, address: str | None) -> bool:
    return address is not None and not address.startswith("127.") and host.has_address(address) is Answer.YES


@rule(
    "openpbs-node-not-created",
    Severity.WARNING,
    "bad attempt to connect",
    system=OpenPbs,
    roles=(MOM,),
    needs=(SERVER_READ, _NODES_KNOWN),
)
def moms_are_nodes(cluster: Cluster) -> Iterator[Finding]:
    """A host starts a MOM, and its server has no node for it, so it gets no jobs.

    It is advice where the server has nodes and none is in the host's inventory groups, since the
    package may start a MOM on a login host too. The repair creates the node on a running server.
    """
    openpbs = cluster.system(OpenPbs)
    groups = {each: {host.group_label for host in each.node_of} for each in openpbs.servers.values()}
    doubts = {
        each: any(node.host is None and resolve(each.host, node.name).doubt for node in each.nodes)
        for each in openpbs.servers.values()
    }
    for host, mom in openpbs.own_moms.items():
        known = [each for each in openpbs.servers_of(host) if openpbs.own_servers[each.host].are_nodes_known]
        if (
            not known
            or openpbs.listing(host)
            or set(known[0].install.facts.foreseen_nodes) & set(cluster.names.of(host))
        ):
            continue
        if doubts[known[0]]:
            host.skip_rule("can't tell whether it is a node: some of its server's nodes were not looked up")
            continue
        is_like_nodes = not known[0].nodes or host.group_label in groups[known[0]]
        yield Finding(
            at=mom.install.place_of("PBS_START_MOM"),
            message="This host starts a MOM, and its server has no node for it.",
            severity=None if is_like_nodes else Severity.INFO,
            related=[known[0].host.at()],
            fix=_creation(cluster, known[0], host, mom.node_name or host.name, is_like_nodes),
            follows="hostname",
        )


def _creation(cluster: Cluster, server: Server, host: Host, name: str, is_like_nodes: bool) -> Fix:
    """Only a running server can be told, and only of a name that it resolves."""
    is_own = name in cluster.names.of(host) and NODE_NAME.fullmatch(name)
    is_running = server.install.is_running("pbs_server") is Answer.YES
    if not (is_like_nodes and is_own and is_running and resolve(server.host, name).address):
        return manual(f"run {qmgr('create node {}', name)} on the server")
    step = Fix(FixClass.REVIEW, f"create {name} with qmgr", "torque_server", (), (service("pbs_node", name=name),))
    return replace(step, services=(), in_copies=lambda: [(server.host.at(), step)])


@rule(
    "openpbs-node-name-differs",
    Severity.ERROR,
    "Could not find hostname ... in vnode_list",
    system=OpenPbs,
    roles=(MOM,),
    needs=(SERVER_READ, _NODES_KNOWN, HOSTNAME),
)
def moms_know_their_node_names(cluster: Cluster) -> Iterator[Finding]:
    """The server has a node under another name than its MOM has for itself, so the cgroups hook fails there.

    The MOM goes by `PBS_MOM_NODE_NAME`, or else by its hostname up to the first dot. Jobs run without
    that hook, so this is advice where it is known to be off. In a copy that lacks the hook's file, a
    name that differs only by a domain is advice too.
    """
    openpbs = cluster.system(OpenPbs)
    for server in openpbs.own_servers.values():
        for host, node in server.node_of.items():
            mom, names = openpbs.own_moms.get(host), server.vnodes[node.name]
            if not mom or not mom.node_name or mom.node_name.lower() in map(str.lower, names):
                continue
            has_hook = mom.runs_cgroups_hook
            is_other_name = short(mom.node_name) not in map(short, names)
            is_fatal = has_hook is Answer.YES or (has_hook is Answer.UNKNOWN and is_other_name)
            yield Finding(
                at=mom.install.place_of("PBS_MOM_NODE_NAME"),
                message="The server has this node under another name than its MOM's, which the cgroups hook fails at.",
                detail=f"The server says {names[0]}, and the MOM {mom.node_name}.",
                severity=None if is_fatal else Severity.INFO,
                related=[server.host.at()],
                fix=assign(mom.install, "PBS_MOM_NODE_NAME", names[0]),
                follows="hostname",
            )
