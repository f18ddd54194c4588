"""The order in which hosts are repaired: one canary for each kind of change, and then growing batches."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from muster.failure import MusterError
from muster.model.cluster import Cluster
from muster.model.scheduler import Scheduler
from muster.model.scheduler_view import Standing
from muster.node.services import STAGE
from muster.plan.groups import Duty, Groups
from muster.plan.plan import HostPlan, Plan
from muster.variables.general import MAX_SHARE, UNATTENDED

DEFAULT_BATCH_SIZE, UNATTENDED_SHARE = 50, 20


@dataclass(frozen=True)
class Rollout:
    canaries: list[str]  # One at a time.
    batches: list[list[str]]
    stages: Mapping[str, int] = field(default_factory=dict)  # Of the first canaries: servers that start a daemon.

    @property
    def waves(self) -> list[list[str]]:
        return [*([host] for host in self.canaries), *self.batches]


def kinds_of(part: HostPlan) -> set[str]:
    """A host's kinds of change. The same fault in another file or under another daemon is another kind."""
    daemons = sorted({each.name for each in part.services})
    return {" ".join([name, *daemons]) for name in part.shared_names} | {
        " ".join([fixed.cause, *sorted(each.path for each in part.files if fixed.rule in each.rules), *daemons])
        for fixed in part.findings
    }


def arrange(
    parts: Sequence[HostPlan],
    batch_size: int = DEFAULT_BATCH_SIZE,
    groups: Groups | None = None,
    has_stages: bool = False,
) -> Rollout:
    """Choose the canaries and the batches. Each keeps the order of `parts`, but for servers, which go by stage.

    The writer of a shared file is a canary, and its other readers never are, since they need the file written.
    """
    duties = groups.duties if groups else {}
    canaries: list[str] = []
    rest: list[str] = []
    tried: set[str] = set()
    stages = {part.host: stage for part in parts if has_stages and (stage := _stage_of(part, duties.get(part.host)))}
    for part in sorted(parts, key=lambda part: stages.get(part.host, math.inf)):
        is_new = part.host in stages or not kinds_of(part) <= tried
        is_canary = bool(duties[part.host].writes) if part.host in duties else is_new
        if is_canary:
            canaries.append(part.host)
            tried |= kinds_of(part)
        else:
            rest.append(part.host)
    batches: list[list[str]] = []
    while rest:
        size = min(2 * len(batches[-1]) if batches else 2, batch_size)
        batches.append(rest[:size])
        rest = rest[size:]
    return Rollout(canaries, batches, stages)


def _stage_of(part: HostPlan, duty: Duty | None) -> int | None:
    """A host that waits for another to write a shared file can't go first."""
    if duty and not part.shared_names <= duty.writes:
        return None
    return min((int(value) for each in part.services for key, value in each.options if key == STAGE), default=None)


def servers_to_ask_again(plan: Plan, cluster: Cluster) -> set[str]:
    """Those that were asked about nodes whose daemons the plan touches."""
    touched = {name for name, part in plan.hosts.items() if part.services}
    views = (view for system in cluster.systems_of(Scheduler) for view in system.views) if touched else ()
    return {
        view.server.name
        for view in views
        if any(node.host and node.host.name in touched and node.standing is not Standing.WORKS for node in view.nodes)
    }


def nodes_to_read_again(plan: Plan, cluster: Cluster) -> set[str]:
    """Those that fetch their files from a server whose files the plan changes."""
    changed = [cluster.inventory[name] for name, part in plan.hosts.items() if part.files and part.services]
    return {
        node.name for each in cluster.systems_of(Scheduler) for host in changed for node in each.fetching_from(host)
    }


def check_share(plan: Plan, hosts: int, settings: Mapping[str, Any]) -> None:
    """Refuse a plan for too large a share of the hosts. It is rounded up, so a small cluster can have one repaired."""
    share = settings.get(MAX_SHARE.name, UNATTENDED_SHARE if settings.get(UNATTENDED.name) else None)
    touched = len(plan.hosts) + len(plan.outside)
    if share is not None and touched > math.ceil(hosts * share / 100):
        raise MusterError(
            f"the repairs would touch {touched} of {hosts} hosts, more than {MAX_SHARE.name} allows "
            f"({share}%), so none was made: see them with `muster fix`, and make them with `muster fix --apply`"
        )
