"""Queues that take no job, or whose jobs never run."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from muster.formats.spelling import nearest
from muster.model.cluster import Cluster
from muster.model.host import short
from muster.model.terms import Answer
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.systems.torque.model.pbs import SERVER, Pbs
from muster.systems.torque.model.queues import Queue, Queues
from muster.systems.torque.model.server import Server
from muster.systems.torque.model.system import Torque
from muster.systems.torque.rules.qmgr_commands import qmgr
from muster.systems.torque.rules.requirements import QMGR_READ, QUEUES_READ

_STAY_QUEUED = "Jobs stay queued"
_NO_DEFAULT, _REJECTED = "No default queue specified", "Job rejected by all possible destinations"


def _servers(cluster: Cluster) -> Iterator[tuple[Pbs, Server, Queues]]:
    for pbs in cluster.systems_of(Pbs):
        for server in pbs.servers.values():
            if server.queues and server.queues.are_known:
                yield pbs, server, server.queues


@rule("queue-undefined", Severity.ERROR, (_NO_DEFAULT, _REJECTED), system=Pbs, roles=(SERVER,), needs=(QUEUES_READ,))
def named_queues_exist(cluster: Cluster) -> Iterator[Finding]:
    """The server has no queue, or `default_queue` or a route leads to no queue that runs jobs.

    One undefined destination among others is a warning, and so is a queue that takes jobs only from
    routes, when none leads to it. With no `default_queue`, users must name a queue: that is a warning
    where there is only one, and otherwise advice.
    """
    for _, server, queues in _servers(cluster):
        yield from _default_faults(server, queues)
        for queue in queues.by_name.values():
            if queue.is_on("enabled") or queue in queues.vital:
                yield from _route_faults(server, queues, queue)


def _default_faults(server: Server, queues: Queues) -> Iterator[Finding]:
    at, name = server.host.at(), queues.default_name
    if not queues.by_name:
        yield Finding(at, "The server has no queue.", manual("create one with qmgr, and enable and start it"))
        return
    meant = nearest(name, queues.by_name) or (next(iter(queues.by_name)) if len(queues.by_name) == 1 else "QUEUE")
    fix = manual(qmgr("set server default_queue = {}", meant))
    if not name:
        severity = Severity.WARNING if queues.is_whole and len(queues.by_name) == 1 else Severity.INFO
        yield Finding(
            at, "There is no default_queue, so a job that names no queue is refused.", fix, severity, _NO_DEFAULT
        )
    elif not queues.default:
        yield Finding(at, f"default_queue is {name}, and there is no such queue.", fix, symptom=_NO_DEFAULT)
    elif queues.default.is_on("from_route_only"):
        message = f"default_queue is {name}, which takes jobs only from a routing queue."
        yield Finding(at, message, manual("make the routing queue the default"), symptom="Access to queue is denied")


def _route_faults(server: Server, queues: Queues, queue: Queue) -> Iterator[Finding]:
    at, is_dead = server.host.at(), queue.is_route and queues.ends_of(queue) == []
    if undefined := queues.undefined(queue):
        meant = nearest(undefined[0], queues.by_name.keys() - {queue.name})
        yield Finding(
            at=at,
            message=f"Queue {queue.name} routes to {', '.join(undefined)}, and there is no such queue.",
            severity=None if is_dead else Severity.WARNING,
            symptom=_REJECTED,
            fix=manual(qmgr("set queue {} route_destinations += {}", queue.name, meant or "QUEUE")),
        )
    elif is_dead and not any(map(queues.undefined, queues.beyond(queue))):
        fix = manual(qmgr("set queue {} route_destinations += {}", queue.name, "QUEUE"))
        yield Finding(at, f"Queue {queue.name} routes to no execution queue.", fix, symptom=_REJECTED)
    is_misspelt_somewhere = any(map(queues.undefined, queues.by_name.values()))
    is_cut_off = queue.is_on("from_route_only") and queue.name not in queues.routed_to
    if is_cut_off and queue is not queues.default and not is_misspelt_somewhere:
        message = f"Queue {queue.name} takes jobs only from a routing queue, and none of this server's leads to it."
        yield Finding(at, message, manual("add it to a route, or unset from_route_only"), Severity.WARNING, "")


@rule(
    "queue-closed",
    Severity.ERROR,
    ("Queue is not enabled", _STAY_QUEUED),
    system=Pbs,
    roles=(SERVER,),
    needs=(QUEUES_READ,),
)
def queues_are_open(cluster: Cluster) -> Iterator[Finding]:
    """A queue is not enabled, is not started, or admits none of the submit hosts.

    It is an error where that stops every job, or every job that names no queue. Another queue gets a
    warning if the switch was never set, and only advice if someone set it to False. A queue's `acl_hosts`
    lists where jobs come from: Maui and Moab take it for the nodes only while `acl_host_enable` is off.
    """
    for pbs, server, queues in _servers(cluster):
        origins = [pbs.origin_name(host) for host in pbs.origins(server)]
        for queue in queues.by_name.values():
            if off := queue.switched_off:
                is_meant = any(name in queue.attributes for name in off)
                lesser = Severity.INFO if is_meant else Severity.WARNING
                yield Finding(
                    at=server.host.at(),
                    message=f"Queue {queue.name} is not {' or '.join(off)}.",
                    severity=None if queue in queues.vital else lesser,
                    symptom="Queue is not enabled" if "enabled" in off else _STAY_QUEUED,
                    fix=manual("; ".join(qmgr("set queue {} {} = True", queue.name, name) for name in off)),
                )
            elif _admits_no_origin(queue, origins):
                yield Finding(
                    at=server.host.at(),
                    message=f"Queue {queue.name} has acl_host_enable on, and its acl_hosts has no submit host.",
                    severity=None if queue in queues.vital else Severity.WARNING,
                    symptom="Access from host not allowed",
                    fix=manual(f"list the submit hosts, or run {qmgr('unset queue {} acl_host_enable', queue.name)}"),
                )


def _admits_no_origin(queue: Queue, origins: list[str | None]) -> bool:
    entries = [each.lower().lstrip("+") for each in queue.attributes.get("acl_hosts", [])]
    if (
        not queue.is_on("acl_host_enable")
        or not entries
        or any(not each or "[" in each or "/" in each for each in entries)
    ):
        return False
    return not any(
        name is None or fnmatchcase(name.lower(), entry) or short(entry) == short(name)
        for name in origins
        for entry in entries
    )


@rule("scheduling-off", Severity.ERROR, _STAY_QUEUED, system=Pbs, roles=(SERVER,), needs=(QMGR_READ,))
def server_calls_its_scheduler(cluster: Cluster) -> Iterator[Finding]:
    """The server's `scheduling` is off, so it never calls its scheduler.

    It is an error where pbs_sched runs, which waits to be called. Maui and Moab poll the server, so
    elsewhere False is a warning, and a setting that was never made gets only advice.
    """
    for server in (each for pbs in cluster.systems_of(Pbs) for each in pbs.servers.values()):
        is_set = "scheduling" in (server.settings or {})
        if not server.queues or server.is_on("scheduling") or not (is_set or server.queues.is_whole):
            continue
        lesser = Severity.WARNING if is_set else Severity.INFO
        yield Finding(
            at=server.host.at(),
            message="scheduling is off, so pbs_server never calls its scheduler.",
            severity=None if server.install.has_scheduler is Answer.YES else lesser,
            fix=manual(qmgr("set server scheduling = True")),
        )


@rule(
    "queue-matches-no-node",
    Severity.ERROR,
    ("cannot locate feasible nodes", "job is deferred.  Reason:  NoResources"),
    system=Torque,
    roles=(SERVER,),
    needs=(QMGR_READ,),
)
def queues_ask_for_what_nodes_have(cluster: Cluster) -> Iterator[Finding]:
    """A queue or the server gives jobs a default that no node can meet: a property, or more slots or GPUs.

    `neednodes`, `nodes` and `default_node` are errors. `feature`, `features_required` and `ncpus` are
    warnings, since a scheduler's own configuration may give nodes features, or spread CPUs over nodes.
    """
    for server in cluster.system(Torque).servers.values():
        if not server.queues or not server.entries:
            continue
        offers = _offers(server)
        enabled = (each for each in server.queues.by_name.values() if each.is_on("enabled"))
        subjects = [
            ("The server", server.settings or {}),
            *((f"Queue {each.name}", each.attributes) for each in enabled),
        ]
        for title, attributes in subjects:
            for name, (template, severity) in _REQUESTS.items():
                value = ",".join(attributes.get(name, []))
                if value and (lack := _lack(server, offers, template.format(value))):
                    yield Finding(
                        at=server.host.at(),
                        message=f"{title} has {name} = {value}, and {lack}.",
                        severity=severity,
                        related=[server.host.at(server.install.nodes_path)],
                        fix=manual("correct the setting, or the nodes that it is meant for, with qmgr"),
                    )


# Each setting, as a request for nodes.
_REQUESTS = {
    "resources_default.neednodes": ("{}", None),
    "resources_default.nodes": ("{}", None),
    "default_node": ("{}", None),
    "resources_default.feature": ("{}", Severity.WARNING),
    "features_required": ("{}", Severity.WARNING),
    "resources_default.ncpus": ("ppn={}", Severity.WARNING),
}
_GPU_MODES = {"shared", "exclusive", "exclusive_process", "exclusive_thread", "default", "reseterr"}
_Offer = tuple[frozenset[str], int, int]  # Properties, slots and GPUs.


def _offers(server: Server) -> set[_Offer]:
    """Lines that another rule reports count too, so that their fault is not reported twice."""
    found = set()
    for entry in server.entries:
        given = server.listing.nodes.get(entry.name, {}) if server.listing else {}
        more = [*entry.attributes.get("properties", "").split(","), *given.get("properties", [])]
        found.add((frozenset([*entry.properties, *more]) - {""}, entry.np or 1, entry.number("gpus") or 0))
    return found


def _lack(server: Server, offers: set[_Offer], request: str) -> str | None:
    """What no node has, of a request such as `2:ppn=8:fast+n1`."""
    names = {short(name) for entry in server.entries for name in entry.nodes}
    known = {each for properties, _, _ in offers for each in properties}
    # The server may learn a node's slots, and a MOM may report its GPUs.
    are_slots_fixed = not server.is_on("auto_node_np") and "np_default" not in (server.settings or {})
    for part in request.partition("#")[0].split("+"):
        words = [word for word in re.split("[:,]", part) if word]
        counts = dict(word.partition("=")[::2] for word in words if re.fullmatch(r"\w+=[0-9]{1,9}", word))
        plain = {word for word in words if re.fullmatch(r"[A-Za-z][\w.-]*", word)} - _GPU_MODES
        wanted = {word for word in plain if short(word) not in names}
        if missing := sorted(wanted - known):
            meant = nearest(missing[0], known)
            return f"no node has the property {missing[0]}" + (f" (some have {meant})" if meant else "")
        fitting = [each for each in offers if wanted <= each[0]]
        if not fitting:
            return "no node has all of those properties"
        if are_slots_fixed and int(counts.get("ppn", 0)) > max(slots for _, slots, _ in fitting):
            return f"no such node has {counts['ppn']} slots"
        if 0 < max(gpus for _, _, gpus in fitting) < int(counts.get("gpus", 0)):
            return f"no such node has {counts['gpus']} GPUs"
    return None
