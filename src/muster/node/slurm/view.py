"""What slurmctld says of its nodes and partitions, and of the settings in force."""

import re
from typing import Dict, List, Sequence, Tuple

from ...formats.slurm import slurm_nodes
from ...formats.slurm.slurm_conf import Step
from ..running import asking, logs, ports
from ..survey import Json, Survey
from . import checking, running

NODES, PARTITIONS, SETTINGS = "slurm_nodes", "slurm_partitions", "slurm_settings"
# scontrol prints these as they are written, or as a number with its unit. It rewrites most others.
COMPARED = """
    AccountingStorageHost AccountingStoragePort AuthType ClusterName CompleteWait FirstJobId InactiveLimit KillWait
    MaxArraySize MaxStepCount MessageTimeout MinJobAge PriorityWeightAge PriorityWeightFairShare PriorityWeightJobSize
    PriorityWeightPartition PriorityWeightQOS ProctrackType ReturnToService SchedulerType SlurmctldTimeout SlurmdPort
    SlurmdSpoolDir SlurmdTimeout StateSaveLocation TmpFS UnkillableStepTimeout WaitTime
"""
_MOST_QUOTED = 10
_NODE = re.compile(r"(?m)^NodeName=(\S+) .*? State=(\S+) (.*)")
_DYNAMIC = re.compile(r"(?m)^NodeName=(\S+) .*? NodeHostName=(\S+) .*? State=\S*DYNAMIC")
_REASON = re.compile(r"(?:^| )Reason=(.*?)(?: \[([^\[\]@]+)@[\dT:-]+\]| Comment=| Extra=|$)")


def ask_about(survey: Survey, config: str, steps: List[Step]) -> None:
    """Only a host where slurmctld runs asks. The others may knock at it, if they have a daemon running."""
    if not checking.find("scontrol"):
        return
    settings = slurm_nodes.sort_out(steps)[0]
    values = {each.key.lower(): each.value for each in settings}
    if not running.find("slurmctld"):
        is_node = survey.facts["slurm"]["is_running"]
        if is_node or survey.facts["slurm"]["munged"]:
            port, shared = _port(values, "slurmctldport", 6817), values.get("slurmctldaddr")
            named = slurm_nodes.controllers(settings)
            wishes = [ports.wish("slurmctld", each.name, port, shared or each.address) for each in named]
            ports.want(survey, "slurmd" if is_node else "sbatch", wishes)
        return
    if "slurmdbd" in values.get("accountingstoragetype", "") and "accountingstoragehost" in values:
        port = _port(values, "accountingstorageport", 6819)
        ports.want(
            survey, "slurmctld", [ports.wish("slurmdbd", values["accountingstoragehost"], port, is_optional=True)]
        )

    def scontrol(seconds: float, *arguments: str) -> str:
        environment = ["SLURM_CONF=" + config, "SLURM_TIME_FORMAT=standard"]
        return asking.output_of(checking.find("scontrol"), arguments, seconds, environment)

    def nodes(seconds: float) -> Json:
        output = scontrol(seconds, "--all", "--oneliner", "show", "nodes")
        shown = with_logs(nodes_in(output), survey.watched["slurmctld"].logs, seconds / 5)
        return dict(shown, **{ports.WANTED: wishes_in(output, _port(values, "slurmdport", 6818))})

    survey.ask(NODES, nodes)
    survey.ask(
        PARTITIONS, lambda seconds: partitions_in(scontrol(seconds, "--all", "--oneliner", "show", "partitions"))
    )
    survey.ask(SETTINGS, lambda seconds: settings_in(scontrol(seconds, "show", "config")))


def _port(values: Dict[str, str], key: str, default: int) -> int:
    """Of a range, the first."""
    written = re.match(r"[0-9]{1,5}", values.get(key, ""))
    return int(written.group()) if written else default


def wishes_in(output: str, usual_port: int) -> List[Json]:
    """Nodes that don't respond, and a few that are in service."""
    found = []
    for line in output.splitlines():
        told = dict(reversed(re.findall(r"(?:^| )(NodeHostName|NodeAddr|Port|State|Reason)=(\S+)", line)))
        state, port = told.get("State", ""), _port(told, "Port", usual_port)
        is_out = re.search(r"POWER|FUTURE|REBOOT|[~#%]", state) or told.get("Reason", "Not") != "Not"
        if "NodeAddr" in told and "NodeHostName" in told and not is_out:
            is_silent = "NOT_RESPONDING" in state or "*" in state
            found.append(
                ports.wish("slurmd", told["NodeHostName"], port, told["NodeAddr"], is_doubted=is_silent, is_node=True)
            )
    return ports.some_of(found)


def nodes_in(output: str) -> Json:
    """The nodes, in groups of one state and one reason, with the user who gave that, and dynamic nodes' hosts."""
    groups: Dict[Tuple[str, str, str], List[str]] = {}
    for name, state, rest in _NODE.findall(output):
        match = _REASON.search(rest)
        reason, user = match.groups("") if match else ("", "")
        groups.setdefault((state, reason.strip(), user), []).append(name)
    nodes = [dict(zip(("state", "reason", "by"), key), names=names) for key, names in groups.items()]
    return {"nodes": nodes, "hostnames": dict(_DYNAMIC.findall(output))}


def partitions_in(output: str) -> Json:
    return {"states": dict(re.findall(r"(?m)^PartitionName=(\S+) .*? State=(\w+)", output))}


def with_logs(shown: Json, paths: Sequence[str], seconds: float) -> Json:
    """Add the controller's last errors about the first node of a few groups that are out of service."""
    out = [group for group in shown["nodes"] if group["reason"]][:_MOST_QUOTED]
    for group in out:
        group["log"] = logs.last_errors(paths, seconds / len(out), about=group["names"][0])
    return shown


def settings_in(output: str) -> Json:
    shown = {name.lower(): value for name, value in re.findall(r"(?m)^(\w+) *= (\S+)(?: sec)? *$", output)}
    return {"settings": {name: shown[name.lower()] for name in COMPARED.split() if name.lower() in shown}}
