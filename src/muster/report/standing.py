"""What a verdict says about each host."""

from dataclasses import dataclass, field
from enum import StrEnum

from muster.rules.engine import Issue, Unknown, Verdict
from muster.rules.findings import Finding


class State(StrEnum):
    """A host is in the first that fits."""

    ERROR = "error"
    WARNING = "warning"
    UNKNOWN = "unknown"
    WAIVED = "waived"
    INFO = "info"
    HEALTHY = "healthy"
    OUTSIDE = "outside"  # In the inventory, and not in this run.


@dataclass
class Standing:
    is_in_run: bool = True
    found: list[tuple[Issue, Finding]] = field(default_factory=list)  # To be mended on this host, waived or not.
    felt: list[tuple[Issue, Finding]] = field(default_factory=list)  # About this host, and to be mended on another.
    unknown: list[Unknown] = field(default_factory=list)

    @property
    def state(self) -> State:
        if not self.is_in_run:
            return State.OUTSIDE
        states = {state_of(issue) for issue, _ in (*self.found, *self.felt)}
        states.add(State.UNKNOWN if self.unknown else State.HEALTHY)
        return next(state for state in State if state in states)


def state_of(issue: Issue) -> State:
    return State.WAIVED if issue.waiver else State(issue.severity)


def standings(verdict: Verdict) -> dict[str, Standing]:
    """By host. What belongs to no host is under the empty name, if there is any."""
    hosts = {
        name: Standing(not (host.record.is_skipped or host.record.is_remembered))
        for name, host in verdict.cluster.inventory.items()
    }
    for issue in (*verdict.issues, *verdict.waived):
        for finding in issue.findings:
            hosts.setdefault(finding.at.host, Standing()).found.append((issue, finding))
            if finding.subject and finding.subject != finding.at.host and finding.subject in hosts:
                hosts[finding.subject].felt.append((issue, finding))
    for unknown in verdict.unknown:
        for name in unknown.hosts:
            hosts.setdefault(name, Standing()).unknown.append(unknown)
    return hosts
