"""What pbs_server says of its nodes."""

import os
import re
from typing import Any, Dict, List, Mapping, Sequence, Tuple

from .. import machine, programs
from ..running import asking, ports
from ..survey import Json, Survey

NODES = "pbs_nodes"
_SERVER_PORT = 15001


def ask_about(survey: Survey, server: machine.Process, directories: Sequence[str], silence: str = "") -> None:
    """`silence` says how long qmgr has waited in vain. pbsnodes would wait as long again, so it is not run."""
    if silence:
        survey.ask(NODES, lambda seconds: {"error": silence + " to qmgr, so it was not tried"})
        return
    beside = os.path.join(os.path.dirname(os.path.dirname(machine.executable(server.pid))), "bin")
    program = programs.find("pbsnodes", [beside, *directories])
    if program:
        survey.ask(NODES, lambda seconds: nodes_in(_listing(program, seconds)))


def _listing(program: str, seconds: float) -> str:
    """`pbsnodes -l` would cut names at 20 characters."""
    try:
        return asking.output_of(program, ["-a"], seconds)
    except ValueError as error:
        if "node list" in str(error):  # It fails where the server has no nodes.
            return ""
        raise


def nodes_in(output: str) -> Json:
    """The nodes, in groups that are alike. A MOM's status has a message if its health check has failed."""
    groups: Dict[Tuple[str, ...], List[str]] = {}
    for name, body in re.findall(r"(?m)^(\S+)\n((?:[ \t]+.*\n?)+)", output):
        told = dict(re.findall(r"(?m)^[ \t]+(\w+) = (.*)", body))
        message = re.search(r"(?:^|,)message=(ERROR.*?)(?:,\w+=|$)", told.get("status", ""))
        values = [told.get(key, "") for key in ("state", "note", "power_state", "np", "mom_service_port")]
        groups.setdefault((*values, message.group(1).strip() if message else ""), []).append(name)
    keys = ("state", "reason", "power", "np", "port", "message")
    nodes: List[Json] = [dict(zip(keys, values), names=names) for values, names in groups.items()]
    # A MOM behind a closed port still reports, so it is free but for a while after each job that is sent to it.
    in_use = (each for each in nodes if "offline" not in each["state"] and each["power"] in ("", "Running"))
    wishes = [
        ports.wish("pbs_mom", name, int(each["port"]), is_doubted="down" in each["state"], is_node=True)
        for each in in_use
        if each["port"].isdecimal()
        for name in each["names"]
    ]
    return {"nodes": nodes, ports.WANTED: ports.some_of(wishes)}


def is_powered_down(group: Mapping[str, Any]) -> bool:
    """TORQUE has a state of power for that, and OpenPBS a state of the node."""
    return group["power"] not in ("", "Running") or "sleep" in group["state"].split(",")


def want_server(survey: Survey, is_mom: bool, servers: Sequence[str]) -> None:
    """Each server is `HOST` or `HOST:PORT`. Only an installed program tells its version."""
    if (is_mom and "torque" in survey.facts.get("versions", {})) or machine.daemon("trqauthd"):
        named = (re.match(r"([\w.-]+)(?::([0-9]{1,5}))?\Z", each.strip()) for each in servers)
        wishes = [ports.wish("pbs_server", each.group(1), int(each.group(2) or _SERVER_PORT)) for each in named if each]
        ports.want(survey, "pbs_mom" if is_mom else "qsub", wishes)
