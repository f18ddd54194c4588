"""pbs_server's view of its nodes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from muster.model import running
from muster.model.host import Host, short
from muster.model.scheduler_view import Difference, NodeState, Standing, View, is_timeout, unread_by_label
from muster.model.terms import Answer
from muster.node.running.state import SECTION
from muster.node.torque.view import NODES, is_powered_down
from muster.systems.torque.messages import NODE_DOWN
from muster.systems.torque.model.pbs import Pbs
from muster.systems.torque.model.server import Server

_CAUSES: tuple[str, ...] = (
    *("torque-server-mismatch", "torque-server-wrong-network", "torque-server-malformed", "mom-config-missing"),
    *("mom-config-insecure", "server-name-wrong", "name-on-loopback", "hostname-wrong", "address-shared"),
)
_TIME_TO_REGISTER = 150  # Seconds. Every node is down when the server starts, until its MOM's next update.
_TIME_TO_REPORT = 60  # Seconds. A MOM that starts is down until its first update, and sends one every 45.
_FULL_SPOOL = "spool filesystem full"
_LINGERS = " (without a $node_check_script, pbs_mom says so until it is restarted)"


def views_of(pbs: Pbs, helper: str = "trqauthd", causes: Sequence[str] = _CAUSES) -> Iterator[View]:
    """One for each server or failover pair. `causes` are the rules that may explain a node that is down."""
    asked = {each: told for each in pbs.servers.values() if (told := running.answer(each.host, NODES)) is not None}
    unread, done = unread_by_label(pbs.cluster), set()
    for server in sorted(asked, key=lambda each: "error" in asked[each]):
        if server in done:
            continue
        done.update(pbs.pair_of(server))
        error = asked[server].get("error", "")
        is_fatal = not is_timeout(error) and "Unauthorized" not in error
        daemons = ("pbs_mom",), (helper,)
        view = View(server.host, "pbs_server", "pbsnodes", *daemons, error, is_fatal, down_symptom=NODE_DOWN)
        if not error:
            _fill(view, server, asked[server], unread, causes)
        yield view


def _fill(
    view: View, server: Server, told: Mapping[str, Any], unread: Mapping[str, Host], usual: Sequence[str]
) -> None:
    written = {node.name.lower(): node for node in server.nodes}
    started = server.install.daemon("pbs_server").get("started", 0)
    is_new = server.host.record.facts[SECTION]["at"] - started < _TIME_TO_REGISTER
    sets_np = server.settings is None or server.is_on("auto_node_np") or "np_default" in server.settings
    listed = set()
    for group in told["nodes"]:
        for name in group["names"]:
            # A NUMA host's boards are listed in its place, as NAME-0 and so on.
            node = written.get(name.lower()) or written.get(name.lower().rpartition("-")[0])
            listed.add(node.name.lower() if node else name.lower())
            host = (node.host if node else None) or unread.get(short(name))
            line, port = node.place if node else None, int(group["port"]) if group["port"].isdecimal() else None
            is_stopped = host is not None and running.is_running(host, "pbs_mom") is Answer.NO
            has_new_mom = _has_new_mom(host, server.host)
            # The server keeps a MOM's last message until the next one reports.
            message = "" if is_stopped or has_new_mom else group["message"]
            standing = _standing(group, message, is_new or has_new_mom)
            reason, causes = (message + _LINGERS, ("disk-full",)) if _FULL_SPOOL in message else (message, usual)
            reason = reason or group["reason"]
            view.nodes.append(NodeState(name, host, standing, group["state"], reason, line, causes, port=port))
            is_plain = node and node.name == name and not sets_np
            if node and is_plain and node.entry.np and group["np"].isdecimal() and node.entry.np != int(group["np"]):
                view.differences.append(Difference("np", str(node.entry.np), group["np"], node.place))
    for name, node in written.items():
        if name not in listed and node.host and not node.entry.dropped and not node.entry.fatal:
            view.nodes.append(NodeState(node.name, node.host, Standing.MISSING, line=node.place))


def _has_new_mom(host: Host | None, server: Host) -> bool:
    mom = running.daemon(host, "pbs_mom") if host else None
    return bool(host and mom and mom.pid is not None and running.age(host, mom, seen_from=server) < _TIME_TO_REPORT)


def _standing(group: Mapping[str, Any], message: str, is_early: bool) -> Standing:
    states = set(group["state"].split(","))
    if states & {"offline", "maintenance"}:
        return Standing.SET_ASIDE
    if is_powered_down(group) or states & {"provisioning", "wait-provisioning"}:
        return Standing.ASLEEP
    if "down" in states and message:
        return Standing.REFUSED
    if states & {"down", "state-unknown", "Stale", "unresolvable"}:
        return Standing.UNSETTLED if is_early else Standing.DOWN
    return Standing.UNSETTLED if states & {"MOM-list-not-sent", "initializing"} else Standing.WORKS
