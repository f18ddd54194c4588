"""slurmctld's view of its nodes and settings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from muster.formats.slurm.slurm_nodes import Machine
from muster.model import running
from muster.model.cluster import Cluster
from muster.model.host import Host, short
from muster.model.scheduler_view import Difference, NodeState, Standing, View, is_timeout, unread_by_label
from muster.node.slurm.view import NODES, PARTITIONS, SETTINGS
from muster.systems.slurm.facts import SlurmFacts
from muster.systems.slurm.messages import NO_NODE_ADDRESS
from muster.systems.slurm.model.config import Configs, place_on
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.resuming import is_foreseen_back, resume_of

_OF_SILENCE = (
    *("munge-key-differs", "munge-key-refused", "slurm-conf-refused", "slurm-conf-missing"),
    *("slurm-node-wrong-address", "slurm-node-hostname", "slurm-controller-wrong-address"),
)
_OF_GRES = ("slurm-gres-mismatch", "slurm-gres-device-missing", "slurm-gres-types", "slurm-gres-conf-ignored")
_OF_PATHS = ("path-missing", "path-denied", "path-insecure", "path-mount-forbids", "disk-full")
_SILENT = re.compile(r"Not responding|NO NETWORK ADDRESS FOUND|ResumeTimeout reached|(.* : )?reboot timed out")
# The reasons that Slurm itself gives, each with the rules that may explain it. Who set a reason does not tell: slurmd
# sets some as root, and an administrator may work as SlurmUser. So each is matched whole, but for its figures.
_OWN_REASONS = {
    r"Low (socket\*core\*thread count|CPUs|RealMemory|TmpDisk)|Bad core count|CoreSpec differ": (
        "slurm-node-too-small",
    ),
    r"gres/\S+ (count|type) [^:]*": _OF_GRES,
    r"(Pro|Epi)log error|Prolog/Epilog failure|SlurmdSpoolDir is full|batch job complete failure": _OF_PATHS,
    r"Kill task failed|Duplicate jobid|Node unexpectedly rebooted( boot_time=.*)?": (),
    r"Job env setup error": ("sssd-job-refused", "user-missing"),
}
_OUT = frozenset(("DOWN", "DRAIN", "DRAINED", "DRAINING", "FAIL", "FAILING", "ERROR"))
_POWERED_DOWN = re.compile(r"POWERED_DOWN|POWERING_|[~#%]")  # POWER_DOWN alone is only a wish.
_RESTING = ("POWER", "REBOOT", "FUTURE", "MAINT")


def view_of(installation: Installation, cluster: Cluster) -> View | None:
    """A backup's scontrol asks the controller in charge too, so any one answer will do."""
    asked = {host: told for host in installation.controllers if (told := running.answer(host, NODES)) is not None}
    if not asked:
        return None
    server = min(asked, key=lambda host: "error" in asked[host])
    error = asked[server].get("error", "")
    return View(
        server,
        "slurmctld",
        "scontrol",
        node_daemons=("slurmd", "munged"),
        helpers=("munged",),
        error=error,
        is_error_fatal=not is_timeout(error) and "permission denied" not in error.lower(),
        nodes=[] if error else list(_nodes(installation, server, asked[server]["nodes"], unread_by_label(cluster))),
        differences=[*_differences(installation, server), *_all_closed(installation, server)],
        down_symptom=NO_NODE_ADDRESS[0],
    )


def _nodes(
    installation: Installation, server: Host, groups: Sequence[Mapping[str, Any]], unread: Mapping[str, Host]
) -> Iterator[NodeState]:
    layout, states = installation.config.layout, _partition_states(server)
    hosts = {node.name: host for host, nodes in installation.nodes.items() for node in nodes}
    dynamic = {short(host.hostname or host.name): host for host in installation.dynamic_nodes}
    hostnames = (running.answer(server, NODES) or {}).get("hostnames", {})  # With -N or -F, the node's name is another.
    hosts |= dynamic | {name: dynamic[short(each)] for name, each in hostnames.items() if short(each) in dynamic}

    def state_of(
        name: str, standing: Standing, state: str, reason: str, causes: Sequence[str], by: str = ""
    ) -> NodeState:
        node: Machine | None = layout.nodes.get(name)
        host = hosts.get(name) or unread.get(short(name)) or (unread.get(short(node.hostname)) if node else None)
        line = place_on(installation.source, node.record.head) if node else None
        if standing is Standing.WORKS:  # A node that was resumed may still show its last reason.
            own = {states.get(each.name, "UP") for each in installation.partitions_of(host)} if host else set()
            if own and "UP" not in own:
                return NodeState(name, host, Standing.SET_ASIDE, state, f"its partitions are {min(own)}", line)
            return NodeState(name, host, standing, state, line=line)
        if standing not in (Standing.DOWN, Standing.REFUSED):
            return NodeState(name, host, standing, state, reason, line, causes)
        if is_foreseen_back(host, name):
            return NodeState(name, host, Standing.WORKS, line=line)
        is_by_slurm = by == (installation.config.value("slurmuser") or "root")
        resume = resume_of(host, name, state, reason) if is_by_slurm else None
        return NodeState(name, host, standing, state, reason, line, causes, resume)

    listed = set(layout.in_no_partition)  # No job could go to those.
    for group in groups:
        standing, causes = standing_of(group["state"], group["reason"])
        for name in group["names"]:
            if name not in listed:
                listed.add(name)
                found = state_of(name, standing, group["state"], group["reason"], causes, group.get("by", ""))
                is_quoted = group.get("log") and name == group["names"][0]
                yield replace(found, log=running.Log.of(server, group["log"])) if is_quoted else found
    for name, node in layout.nodes.items():
        if name not in listed and not node.may_be_absent and installation.config.is_whole:
            yield state_of(name, Standing.MISSING, "", "", ())


def powered_down(server: Host) -> Iterator[str]:
    """The names of the nodes that a running controller has powered down, or does not have yet.

    It lists no future node, and before 23.02 no cloud node that is down.
    """
    told, facts = running.answer(server, NODES), server.facts_of(SlurmFacts)
    if not told or "error" in told or not facts or not facts.config or facts.config not in facts.files:
        return
    nodes = Configs().of(server, facts.config, facts.files[facts.config]).layout.nodes
    states = {name: group["state"] for group in told["nodes"] for name in group["names"]}
    off = [name for name, state in states.items() if _POWERED_DOWN.search(state)]
    off += [name for name, node in nodes.items() if node.may_be_absent and name not in states]
    for name in off:
        yield from (name, nodes[name].hostname, nodes[name].address) if name in nodes else (name,)


def standing_of(state: str, reason: str) -> tuple[Standing, Sequence[str]]:
    """Before 21.08, marks such as `*` and `~` stood for the flags."""
    flags = set(re.findall(r"[A-Z_]+", state))
    is_resting = any(flag.startswith(_RESTING) for flag in flags) or re.search("[~#%!@$^]", state)
    if flags & _OUT or "INVALID_REG" in flags:
        if _SILENT.fullmatch(reason):
            is_asleep = is_resting and reason == "Not responding"
            return Standing.SET_ASIDE if is_asleep else Standing.DOWN, _OF_SILENCE
        parts = [_own_causes(each) for each in re.sub(r" *\([^()]*[0-9][^()]*\)", "", reason).split(", ")]
        if None not in parts:
            return Standing.REFUSED, [cause for causes in parts for cause in causes or ()]
        if "INVALID_REG" in flags and re.match(r"$|gres/|Reported |RestrictedCoresPerGPU|Could not unpack", reason):
            return Standing.REFUSED, _OF_GRES
        return Standing.SET_ASIDE, ()
    if is_resting:
        return Standing.ASLEEP, ()
    if "NOT_RESPONDING" in flags or "*" in state:
        return Standing.DOWN, _OF_SILENCE
    return Standing.UNSETTLED if "UNKNOWN" in flags else Standing.WORKS, ()


def _own_causes(reason: str) -> Sequence[str] | None:
    return next((causes for pattern, causes in _OWN_REASONS.items() if re.fullmatch(pattern, reason)), None)


def _partition_states(server: Host) -> Mapping[str, str]:
    states: Mapping[str, str] = (running.answer(server, PARTITIONS) or {}).get("states", {})
    return states


def _all_closed(installation: Installation, server: Host) -> Iterator[Difference]:
    """To close one partition is routine. With all closed, no job starts."""
    states = _partition_states(server)
    for each in installation.partitions if "UP" not in states.values() else ():
        if each.name in states and each.value("State").upper() in ("", "UP"):
            place = place_on(installation.source, each.record.head)
            yield Difference(f"PartitionName={each.name} State", "UP", states[each.name], place)


def _differences(installation: Installation, server: Host) -> Iterator[Difference]:
    if server is not installation.source or not installation.config.is_whole:
        return
    for name, in_force in (running.answer(server, SETTINGS) or {}).get("settings", {}).items():
        line = installation.config.settings.get(name.lower())
        if line and _differ(line.value, in_force):
            yield Difference(name, line.value, in_force, place_on(server, line))


def _differ(written: str, in_force: str) -> bool:
    """Only plain values are compared: Slurm works out suffixes and words, and takes 0 for some defaults."""
    if in_force.isdecimal():
        return bool(re.fullmatch(r"[1-9][0-9]{0,8}|0", written)) and written not in (in_force, "0")
    if in_force == "(null)" or not re.fullmatch(r"[\w./-]+", written):
        return False
    ours, theirs = written.lower().rstrip("/"), in_force.lower().rstrip("/")
    return ours != theirs and not theirs.endswith(f"/{ours}")
