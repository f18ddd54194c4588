"""The lines that make a new host a node: its own, from its hardware, and its place in the partitions of its peers."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property

from muster.formats import hostlist
from muster.formats.etc_hosts import is_ipv4
from muster.formats.slurm import slurm_nodes, spans
from muster.formats.slurm.companions import GRES
from muster.formats.slurm.slurm_nodes import Assignment, Machine
from muster.model import hardware
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.peers import PeerGroup, closest, likeness, series
from muster.model.reference import NoVote, Question, Right, decide
from muster.model.terms import Answer, Place
from muster.rules.fixes import Edit, Fix, FixClass, manual, once_manual, text
from muster.rules.joining.copying import NoAddress, own_label, renamed
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.member import Member
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.rules import ROLE, edits
from muster.variables.general import GOLDEN_HOST, ROLES

_SIZE = ("cpus", "procs", "boards", "sockets", "socketsperboard", "corespersocket", "threadspercore", "realmemory")
_OF_ONE_HOST = ("state", "reason", "cpuspeclist", "tmpdisk")
_NAMES = ("nodeaddr", "nodehostname", "bcastaddr")
_SHARE_OF_MEMORY = 0.98  # The kernel keeps a little more or less from boot to boot, and too little drains the node.
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]*")
_GPUS = re.compile(r"(gpu(?::[A-Za-z][\w.-]*)?):(\d+)")


class NewNodes:
    """All of an installation's new nodes go into one repair, since they share the lines of their partitions."""

    def __init__(self, cluster: Cluster, installation: Installation, hosts: Sequence[Host]) -> None:
        self._cluster, self._installation, self._hosts = cluster, installation, hosts
        self._slurm = cluster.system(Slurm)
        self._question = cache(self._ask)
        self._copies = self._find_copies  # Findings must share one object.

    def repair(self, host: Host) -> Fix:
        found = self._lines[host]
        if isinstance(found, str):
            return manual(found)
        summary = f"add it to slurm.conf on every host, in the partitions of {found[0].name}"
        return once_manual(Fix(FixClass.REVIEW, summary, ROLE, in_copies=self._copies))

    @cached_property
    def _lines(self) -> dict[Host, tuple[Machine, dict[str, str]] | str]:
        """For each host: the node that it is like and its own line's pairs, or what someone must do."""
        return {host: self._line_for(host) for host in self._hosts}

    def _line_for(self, host: Host) -> tuple[Machine, dict[str, str]] | str:
        name = own_label(self._cluster, host)
        is_own = self._cluster.names.has_right_hostname(host) is not Answer.NO and name != "localhost"
        if not is_own or not _NAME.fullmatch(name) or name in self._installation.config.layout.nodes:
            return "give it a name of its own: the same run, or the next, then adds it to slurm.conf"
        right = decide(self._question(likeness(host), series(host)), host)
        if not isinstance(right, Right) or not right.witness:
            return f"add it to slurm.conf on every host, or give it a {GOLDEN_HOST.name} or {ROLES.name}"
        like = self._installation.nodes[right.witness][0]
        if self._has_other_gpus(host, right.witness, like):
            return f"add it to slurm.conf and {GRES} on every host: its GPUs are not those of {like.name}"
        try:
            return like, {"NodeName": name, **self._options(host, right.witness, like)}
        except NoAddress as lack:
            return str(lack)

    def _has_other_gpus(self, host: Host, model: Host, like: Machine) -> bool:
        """Where gres.conf names the devices, or the line has several kinds, no count alone can be put right."""
        gres, line, gpus = (
            self._slurm.members[model].companion(GRES),
            like.record.options.get("gres"),
            hardware.of(host).gpus,
        )
        if not line or gpus is None or "gpu" not in line.value:
            return False
        stated = _GPUS.fullmatch(line.value)
        if stated and int(stated[2]) == len(gpus):
            return False
        names_devices = any(
            pair.key.lower() == "file" for record in (gres.described if gres else ()) for pair in record
        )
        return gpus != hardware.of(model).gpus and (names_devices or not stated)

    def _ask(self, like: Hashable, own: Hashable) -> Question:
        installation = self._installation
        nodes = [host for host in reversed(installation.nodes) if installation.partitions_of(host)]

        def vote_of(host: Host) -> Hashable:
            return frozenset(installation.partitions_of(host)) if host in installation.nodes else NoVote.NO_PEER

        peers = PeerGroup(closest(like, own, nodes) or nodes, 0)
        return Question(self._cluster, "their partitions", "a Slurm node", peers, vote_of)

    def _options(self, host: Host, model: Host, like: Machine) -> dict[str, str]:
        """Those of the node that it is like, but for what its own machine says. A DEFAULT line holds for both."""
        options, machine = like.record.options, hardware.of(host)
        found = _size(machine, like) if machine.cpus else {}
        head = like.record.head
        for each in (each for each in options.values() if each.path == head.path and each.line >= head.line):
            key = each.key.lower()
            if key in _NAMES:
                given = {"nodeaddr": like.address, "nodehostname": like.hostname}.get(key, each.value)
                if (own := renamed(self._cluster, given, model, host)) != given:
                    found[each.key] = own
                elif is_ipv4(given):
                    raise NoAddress(f"add it to slurm.conf on every host, with its {each.key}")
            elif (key == "realmemory" and not machine.memory_mib) or (
                key not in ("nodename", *_OF_ONE_HOST) and not (key in _SIZE and machine.cpus)
            ):
                found[each.key] = each.value
        if "gres" in options and machine.gpus is not None and (gpus := _GPUS.fullmatch(options["gres"].value)):
            found[options["gres"].key] = f"{gpus[1]}:{len(machine.gpus)}"
        return found

    def _find_copies(self) -> Iterator[tuple[Place, Fix]]:
        added = [each for each in self._lines.values() if not isinstance(each, str)]
        for host in self._installation.hosts:
            member = self._slurm.members[host]
            if (
                member.local
                and member.local.is_whole
                and all(like.name in member.local.layout.nodes for like, _ in added)
            ):
                fix = edits.repair(self._cluster, host, "add the new nodes", *_edits(member, added))
                yield host.at(member.local.path), fix


def _size(machine: hardware.Hardware, like: Machine) -> dict[str, str]:
    options = like.record.options
    found = {"CPUs": str(machine.cpus)}
    if machine.sockets and machine.cores and machine.threads_per_core and not machine.cores % machine.sockets:
        found |= {"Boards": "1"} if "boards" in options else {}
        found["SocketsPerBoard" if "socketsperboard" in options else "Sockets"] = str(machine.sockets)
        found |= {
            "CoresPerSocket": str(machine.cores // machine.sockets),
            "ThreadsPerCore": str(machine.threads_per_core),
        }
    if machine.memory_mib:
        given = options["realmemory"].value if "realmemory" in options else ""
        is_alike = given.isdecimal() and 0.85 * machine.memory_mib <= int(given) <= machine.memory_mib
        found["RealMemory"] = given if is_alike else str(int(machine.memory_mib * _SHARE_OF_MEMORY))
    return found


def _edits(member: Member, added: Sequence[tuple[Machine, dict[str, str]]]) -> Iterator[tuple[Edit, ...]]:
    host, config, gres = member.host, member.local, member.companion(GRES)
    assert config
    for like, pairs in added:
        line = text("node", pairs={key: spans.written(value) for key, value in pairs.items()})
        yield edits.add_after(host, config.layout.nodes[like.name].record.head, line)
    lists: list[Assignment] = []
    for key in ("nodeset", "partitionname"):
        lists += (
            each.options["nodes"] for each in slurm_nodes.records(config.described, key) if "nodes" in each.options
        )
    lists += (pair for record in (gres.described if gres else ()) for pair in record if pair.key.lower() == "nodename")
    for setting in dict.fromkeys(lists):
        listed = set(_expanded(setting.value))
        if names := [pairs["NodeName"] for like, pairs in added if like.name in listed]:
            yield edits.change(host, setting, value=",".join([setting.value, *names]))


def _expanded(value: str) -> list[str]:
    try:
        return list(hostlist.expand(value))
    except ValueError:  # Another rule reports it.
        return []
