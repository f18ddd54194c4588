"""Which repairs to make on each host."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from muster.failure import MusterError
from muster.model.host import Host
from muster.rules.engine import Issue, Verdict, all_rules
from muster.rules.fixes import Edit, Fix, FixClass
from muster.snapshot.records import FileRecord

ALL = "all"


@dataclass(frozen=True)
class Repair:
    rule: str
    fix: Fix


@dataclass(frozen=True)
class Original:
    """A file as it was read, which is how it must still be."""

    record: FileRecord
    data: bytes


@dataclass
class HostPlan:
    host: str
    root: str | None
    is_copy: bool
    variables: dict[str, Any]
    repairs: list[Repair] = field(default_factory=list)
    originals: dict[str, Original] = field(default_factory=dict)

    @property
    def edits(self) -> list[Edit]:
        return [change for repair in self.repairs for change in repair.fix.changes if isinstance(change, Edit)]


def choose(verdict: Verdict, approved: Collection[str]) -> dict[str, HostPlan]:
    check_approvals(approved)
    plans: dict[str, HostPlan] = {}
    for issue in verdict.issues:
        for finding in issue.findings if is_allowed(issue, approved) else []:
            host = verdict.cluster.inventory[finding.at.host]
            plan = plans.setdefault(
                host.name, HostPlan(host.name, host.record.root, host.record.is_copy, host.record.variables)
            )
            # A repair that clashes waits for the next run, when its finding is made afresh.
            if not any(_clash(change, edit) for change in finding.fix.changes for edit in plan.edits):
                plan.repairs.append(Repair(issue.rule.id, finding.fix))
                plan.originals |= {each.path: _original(verdict, host, each.path) for each in finding.fix.changes}
    return plans


def is_allowed(issue: Issue, approved: Collection[str]) -> bool:
    kind = issue.first.fix.kind
    return kind is FixClass.SAFE or (kind is FixClass.REVIEW and bool({ALL, issue.rule.id, issue.id} & set(approved)))


def check_approvals(approved: Collection[str]) -> None:
    """An id that matches nothing is no mistake: its finding may be repaired already."""
    for name in approved:
        is_id = len(name) == 10 and set(name) <= set("0123456789abcdef")
        if name != ALL and name not in all_rules() and not is_id:
            raise MusterError(f"can't approve {name}: it is not a rule, a finding's id or `all`{suggest_rule(name)}")


def suggest_rule(name: str) -> str:
    close = difflib.get_close_matches(name, all_rules(), 1)
    return f". Did you mean {close[0]}?" if close else ""


def _clash(change: object, edit: Edit) -> bool:
    if not isinstance(change, Edit) or change.path != edit.path or change == edit:
        return False
    return "create" in (change.action, edit.action) or (
        change.action == edit.action == "replace" and change.line == edit.line
    )


def _original(verdict: Verdict, host: Host, path: str) -> Original:
    record = host.file(path)
    return Original(record, verdict.cluster.snapshot.contents[record.content] if record.content else b"")
