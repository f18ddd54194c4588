"""Faults in the server's nodes file."""

from collections import defaultdict
from collections.abc import Iterator

from muster.formats import lines
from muster.formats.spelling import nearest
from muster.formats.torque import nodes_file
from muster.formats.torque.nodes_file import NodeLine
from muster.formats.torque.qmgr_settings import NODE
from muster.formats.torque.releases import spell_release
from muster.model.cluster import Cluster
from muster.model.host import Host, short
from muster.model.resolution import resolve
from muster.model.setting_faults import faults_of
from muster.model.settings import Written
from muster.model.terms import Answer, service
from muster.node.torque.services.pbs_node import NODE_NAME
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import (
    Edit,
    Fix,
    FixClass,
    Text,
    append,
    create,
    disabled,
    held,
    manual,
    once_manual,
    replace,
    text,
)
from muster.rules.one_cause import About, as_one
from muster.rules.requirements import SERVER_READ
from muster.systems.torque.messages import NODE_DOWN, SERVER_EXITS
from muster.systems.torque.model.pbs import MOM, SERVER
from muster.systems.torque.model.server import Node, Server
from muster.systems.torque.model.system import Torque
from muster.systems.torque.rules.qmgr_commands import qmgr
from muster.systems.torque.rules.requirements import NODE_CPUS


def _nodes_fix(
    torque: Torque, server: Server, kind: FixClass, summary: str, commands: list[str], *changes: Edit
) -> Fix:
    """Edit the file only while the servers are stopped: each rewrites it from memory, and a failover pair shares it."""
    if any(each.install.is_running("pbs_server") is Answer.YES for each in torque.pair_of(server)):
        instead = f"Run {'; '.join(commands)}" if commands else "Stop it first"
        return manual(f"pbs_server is running, and would undo an edit. {instead}")
    return Fix(kind, summary, "torque_server", changes, (service("pbs_server"),))


def _node_text(entry: NodeLine, name: str | None = None, **attributes: str) -> Text:
    return text("node", name=name or entry.name, attributes=entry.attributes | attributes, properties=entry.properties)


def _rewrite_command(server: Server, entry: NodeLine) -> list[str]:
    """Any change to a node makes the server write the whole file afresh, so setting what is already set will do."""
    for each in (entry, *server.entries):
        if each.nodes and each.np:
            return [qmgr("set node {} np = {}", each.nodes[0], str(each.np))]
    return []


@rule("nodes-file-fatal", Severity.ERROR, SERVER_EXITS, system=Torque, roles=(SERVER,), stops=("pbs_server",))
def nodes_file_loads(cluster: Cluster) -> Iterator[Finding]:
    """A line of server_priv/nodes makes pbs_server exit when it starts.

    `#` starts a comment only in the first column. An illegal character, a byte order mark, a name
    that does not start with a letter, and a node that is listed twice are fatal too. A running
    server is unharmed until its next start. The file is edited only while the server is stopped:
    otherwise the finding gives a qmgr command, which makes the server write the file afresh.
    """
    torque = cluster.system(Torque)
    for server in torque.servers.values():
        yield from as_one(_fatal_lines(torque, server))


def _fatal_lines(torque: Torque, server: Server) -> Iterator[About]:
    seen: dict[str, NodeLine] = {}
    repeats: dict[int, list[tuple[NodeLine, str]]] = defaultdict(list)  # By the line that they repeat.
    for entry in server.entries:
        again = [name for name in entry.nodes if name in seen and not resolve(server.host, name).is_missing]
        if again:
            repeats[seen[again[0]].line].append((entry, again[0]))
        elif "[" in entry.name and server.install.is_before(2, 5, 2):
            message = f"pbs_server can't load this line: TORQUE {server.install.version_text} has no ranges."
            finding = Finding(server.place_of(entry), message, manual("give each node a line of its own"))
            yield About(entry.name, finding, message)
        elif entry.fatal:
            cause = entry.fatal.replace(f"the name {entry.name} ", "each one's name ")
            yield About(entry.name, _illegal(torque, server, entry), f"pbs_server can't load several lines: {cause}.")
        seen |= {name: entry for name in entry.nodes if name not in seen and not entry.dropped}
    for later in repeats.values():
        first = seen[later[0][1]]
        for (entry, name), fix in zip(later, _merge(torque, server, first, [each for each, _ in later]), strict=True):
            message = f"pbs_server can't load this line: {name} is listed twice."
            finding = Finding(server.place_of(entry), message, fix, related=[server.place_of(first)])
            yield About(name, finding, "pbs_server can't load the file: several nodes are listed twice.")


def _line(server: Server, entry: NodeLine) -> str:
    return server.host.line_text(server.install.nodes_path, entry.line) or ""


def _illegal(torque: Torque, server: Server, entry: NodeLine) -> Finding:
    written = _line(server, entry)
    fix = manual("correct the line")
    uncommented = lines.encode(written.lstrip(lines.BYTE_ORDER_MARK).partition("#")[0])
    if not any(each.fatal for each in nodes_file.parse(uncommented).entries):
        comment, texts = lines.trailing_comment(written), []
        if comment:
            texts.append(text("comment", comment=comment))
        if entry.name:
            texts.append(_node_text(entry))
        summary = "give the comment a line of its own" if comment else "remove the mark"
        change = replace(server.place_of(entry), *texts)
        fix = _nodes_fix(torque, server, FixClass.SAFE, summary, _rewrite_command(server, entry), change)
        if comment and not _is_plainly_a_comment(entry, written):
            fix = held(fix)
    return Finding(server.place_of(entry), f"pbs_server can't load this line: {entry.fatal}.", fix)


def _is_plainly_a_comment(entry: NodeLine, written: str) -> bool:
    """A `#` inside a word or after a note may be part of a value, and attributes may follow it."""
    before, _, after = written.partition("#")
    starts_a_word = not before.lstrip(lines.BYTE_ORDER_MARK)[-1:].strip()
    return starts_a_word and "note" not in entry.attributes and not (entry.name and "=" in after)


def _merge(torque: Torque, server: Server, first: NodeLine, later: list[NodeLine]) -> list[Fix]:
    """A repair for each later line. The first of them also moves what all those lines add to the node's first line."""
    merged = first._replace(
        attributes=first.attributes
        | {key: value for each in reversed([first, *later]) for key, value in each.attributes.items()},
        properties=list(dict.fromkeys(word for each in (first, *later) for word in each.properties)),
    )
    adds = merged.attributes != first.attributes or set(merged.properties) != set(first.properties)
    differing = sorted(
        {key for each in later for key, value in each.attributes.items() if merged.attributes[key] != value}
    )
    can_merge = all(each.nodes == first.nodes and not (each.fatal or each.dropped) for each in (first, *later))
    if any(not set(each.nodes) <= set(first.nodes) for each in later) or (adds and not can_merge):
        return [manual("list each node once, with all its properties")] * len(later)
    summary = "merge the second line into the first" if adds else "comment out the second line"
    if differing:
        summary += f", keeping the first line's {', '.join(differing)}"
    commands = _settings_commands(first.name, merged, first) if adds else _rewrite_command(server, first)
    fixes: list[Fix] = []
    for entry in later:
        changes = [replace(server.place_of(entry), disabled(_line(server, entry)))]
        if adds and not fixes:
            changes.append(replace(server.place_of(first), _node_text(merged)))
        is_same = (entry.attributes, entry.properties) == (first.attributes, first.properties)
        kind = FixClass.SAFE if is_same and not adds else FixClass.REVIEW
        fixes.append(_nodes_fix(torque, server, kind, summary, commands, *changes))
    return fixes


def _settings_commands(name: str, wanted: NodeLine, present: NodeLine) -> list[str]:
    """The commands that give a running server's node what it lacks of a line."""
    attributes = ((key, value) for key, value in wanted.attributes.items() if key not in present.attributes)
    properties = (word for word in wanted.properties if word not in present.properties)
    return [
        *(qmgr("set node {} {} = {}", name, key, value) for key, value in attributes),
        *(qmgr("set node {} properties += {}", name, word) for word in properties),
    ]


@rule("node-dropped", Severity.ERROR, NODE_DOWN, system=Torque, roles=(SERVER,))
def nodes_are_created(cluster: Cluster) -> Iterator[Finding]:
    """pbs_server reads a line of the nodes file, fails to create its nodes, and goes on without them.

    The causes are an `np` that is not a positive number, a space before `=`, an attribute that nodes
    don't have in this release, a count or port that is no number, a range that is not like `n[01-16]`
    and, from 4.2.10, `:ts`.
    """
    for server in cluster.system(Torque).servers.values():
        yield from as_one(_dropped(server))


def _dropped(server: Server) -> Iterator[About]:
    hosts = {node.name: host.name for host, node in server.node_of.items()}
    for entry in server.entries:
        reason = entry.dropped or _unusable_attribute(server, entry)
        if entry.name.endswith(":ts") and server.install.version and not server.install.is_before(4, 2, 10):
            reason = "this version has no time-shared nodes, and takes :ts for part of the name"
        if reason and not entry.fatal:
            message = f"pbs_server leaves {entry.name} out: {reason}."
            fix = manual("correct the line while pbs_server is stopped")
            finding = Finding(server.place_of(entry), message, fix, affects=[hosts.get(x, x) for x in entry.nodes])
            yield About(entry.name, finding, f"pbs_server leaves several nodes out: {reason}.")


def _unusable_attribute(server: Server, entry: NodeLine) -> str | None:
    for fault in faults_of(NODE, [Written(*each) for each in entry.attributes.items()], server.install.version):
        if fault.release:
            return f"{fault.line.name} came in {spell_release(fault.release)}"
        return f"{fault.line.name}={fault.line.value} {fault.reason}"
    return None


def _unlisted(torque: Torque, server: Server) -> list[Host]:
    return [host for host in torque.moms if not torque.listing(host) and server in torque.servers_of(host)]


def _unresolved(server: Server) -> list[Node]:
    """Names that mean no host. Where one of the inventory's doesn't resolve, the name service is at fault."""
    return [
        node
        for node in server.nodes
        if not node.host and not node.entry.fatal and resolve(server.host, node.name).is_missing
    ]


def _misspelt(torque: Torque, server: Server) -> dict[str, Host]:
    """Unresolved names that are close to the name of a MOM that is not listed."""
    unlisted = {short(host.name): host for host in _unlisted(torque, server)}
    found: dict[str, Host] = {}
    if not unlisted:
        return found
    for node in _unresolved(server):
        if len(node.entry.nodes) == 1 and (meant := nearest(short(node.name), unlisted, 0.7)):
            found[node.name] = unlisted.pop(meant)
    return found


def _name_for(cluster: Cluster, server: Server, host: Host) -> str | None:
    """A name that the server resolves to the host, as long or short as the names in its nodes file."""
    is_full = bool(server.nodes) and "." in server.nodes[0].name
    names = sorted(cluster.names.of(host), key=lambda name: ("." in name) != is_full)
    usable = (name for name in names if NODE_NAME.fullmatch(name))
    return next((name for name in usable if not resolve(server.host, name).is_missing), None)


@rule("node-unresolved", Severity.ERROR, NODE_DOWN, system=Torque, roles=(SERVER,))
def nodes_resolve(cluster: Cluster) -> Iterator[Finding]:
    """The nodes file lists a name that the server can't resolve, and that no host of the inventory has.

    pbs_server leaves the node out, and tries again from time to time. Where the name is close to
    that of a MOM that is not listed, the repair corrects it.
    """
    torque = cluster.system(Torque)
    for server in torque.servers.values():
        misspelt = _misspelt(torque, server)
        for node in server.nodes:
            if doubt := resolve(server.host, node.name).doubt:
                server.host.skip_rule(f"can't tell whether its nodes resolve: {doubt}")
                break
        by_line: dict[int, list[Node]] = {}
        for node in _unresolved(server):
            by_line.setdefault(node.entry.line, []).append(node)
        found = []
        for node, *others in by_line.values():
            fix = manual("add it to the name service or, if the node is gone, remove it from the file")
            if node.name in misspelt and (name := _name_for(cluster, server, misspelt[node.name])):
                change = replace(node.place, _node_text(node.entry, name + node.entry.name.removeprefix(node.name)))
                commands = [qmgr("create node {} np={}", name, str(node.entry.np or 1))]
                commands += _settings_commands(
                    name, node.entry, node.entry._replace(attributes={"np": ""}, properties=[])
                )
                fix = _nodes_fix(torque, server, FixClass.REVIEW, f"write {name}", commands, change)
            what = f"{node.name} and {len(others)} more of its range" if others else node.name
            meant = [misspelt[node.name].name] if node.name in misspelt else []
            finding = Finding(node.place, f"The server can't resolve {what}, and leaves it out.", fix, affects=meant)
            found.append(
                About(node.entry.name, finding, "The server can't resolve several nodes, and leaves them out.")
            )
        yield from as_one(found)


@rule(
    "mom-not-listed",
    Severity.WARNING,
    "Jobs never run on the node",
    system=Torque,
    roles=(MOM, SERVER),
    needs=(SERVER_READ,),
)
def moms_are_listed(cluster: Cluster) -> Iterator[Finding]:
    """A MOM names a server whose nodes file does not list it.

    The server sends it no jobs. A server or a login host that merely has the package's MOM config
    is not taken for a node; `muster_roles` settles any doubt. The repair adds the node, or writes
    the whole file if it is missing. A server that runs is told with qmgr.
    """
    torque = cluster.system(Torque)
    for server in torque.servers.values():
        if server.nodes_file is None or any(entry.dropped and not entry.nodes for entry in server.entries):
            continue
        misspelt = _misspelt(torque, server).values()
        foreseen = set(server.install.facts.foreseen_nodes)
        hosts = [host for host in _unlisted(torque, server) if host not in misspelt]
        hosts = [host for host in hosts if foreseen.isdisjoint(cluster.names.of(host))]
        if hosts and any(not node.host and _may_be_alias(server, node, hosts) for node in server.nodes):
            for host in hosts:
                host.skip_rule(f"can't tell whether {server.name} lists it under another name")
            continue
        names = {host: _name_for(cluster, server, host) for host in hosts}
        new_nodes = [{"name": name, "np": host.facts.cpus} for host, name in names.items() if name]
        for host, name in names.items():
            fix = manual(f"make {host.name} resolve on the server, then add it")
            if name:
                fix = _add_node(torque, server, name, host.facts.cpus, whole_file=text("nodes", nodes=new_nodes))
            yield Finding(
                at=server.host.at(server.install.nodes_path),
                message="The nodes file does not list every MOM that names this server.",
                subject=host.name,
                related=[torque.moms[host].at()],
                fix=fix,
            )


def _add_node(torque: Torque, server: Server, name: str, cpus: int | None, whole_file: Text) -> Fix:
    path = server.install.nodes_path
    if server.host.exists(path) is Answer.NO:
        change = create(path, whole_file)
    else:
        change = append(path, text("node", name=name, attributes={"np": str(cpus)} if cpus else {}, properties=[]))
    if server.install.is_running("pbs_server") is Answer.YES:
        step = service("pbs_node", name=name, **({"attributes": f"np={cpus}"} if cpus else {}))
        return once_manual(Fix(FixClass.REVIEW, f"create {name} with qmgr", "torque_server", (), (step,)))
    command = qmgr("create node {} np={}", name, str(cpus)) if cpus else qmgr("create node {}", name)
    return _nodes_fix(torque, server, FixClass.REVIEW, "add it", [command], change)


def _may_be_alias(server: Server, node: Node, hosts: list[Host]) -> bool:
    found = resolve(server.host, node.name)
    return bool(found.doubt or (found.address and any(host.interfaces is None for host in hosts)))


@rule("node-np-mismatch", Severity.WARNING, system=Torque, roles=(SERVER,), needs=(NODE_CPUS,))
def slots_fit_the_cpus(cluster: Cluster) -> Iterator[Finding]:
    """A node's `np` is more than the CPUs that it has.

    Jobs then share CPUs, and run past their wall time. Fewer slots than CPUs is often meant, for
    hyperthreads or to keep a core free, and gets only advice. With `auto_node_np`, the server sets
    `np` itself.
    """
    torque = cluster.system(Torque)
    for server in torque.servers.values():
        if server.is_on("auto_node_np"):
            continue
        for host, node in server.node_of.items():
            entry, cpus, slots = node.entry, host.facts.cpus, node.entry.np or 1
            if not cpus or cpus in (slots, 2 * slots) or entry.dropped:
                continue
            commands = [qmgr("set node {} np = {}", node.name, str(cpus))]
            fix = manual("if that is not meant, run " + qmgr("set node NODE np = {}", str(cpus)))
            if slots > cpus and len(entry.nodes) == 1 and not entry.fatal:
                change = replace(node.place, _node_text(entry, np=str(cpus)))
                fix = _nodes_fix(torque, server, FixClass.REVIEW, f"np={cpus}", commands, change)
            yield Finding(
                at=node.place,
                message=f"np is {slots} where the node has {cpus} CPUs.",
                subject=host.name,
                severity=None if slots > cpus else Severity.INFO,
                related=[host.at()],
                fix=fix,
            )
