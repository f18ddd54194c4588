"""Commit one host's changes, to its tree or through a connection."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from muster.failure import MusterError
from muster.formats import lines
from muster.node.commit import commit
from muster.node.root import Root, digest
from muster.node.survey import Json
from muster.plan.changes import FileChange, file_changes
from muster.plan.choose import HostPlan
from muster.plan.stage import Staged
from muster.snapshot import host_file
from muster.snapshot.tree import top_of

Send = Callable[[Json], Json]


@dataclass
class Outcome:
    host: str
    changes: list[FileChange]
    steps: list[str]  # What follows the writing: as planned, or as it went.
    afterwards: list[str] = field(default_factory=list)
    is_applied: bool = False
    refused: str | None = None
    backup: str | None = None

    @property
    def is_empty(self) -> bool:
        return not self.changes and not self.steps


def new_run_id() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()) + os.urandom(3).hex()


def preview(plan: HostPlan, staged: list[Staged]) -> Outcome:
    words = {"hang_up": "send SIGHUP to {}, if it is running", "set_hostname": "set the running hostname to {}"}
    steps = [words[step["action"]].format(step["name"]) for step in _follow_ups(plan, staged)]
    afterwards = list(dict.fromkeys(each.repair.fix.afterwards for each in staged if each.repair.fix.afterwards))
    return Outcome(plan.host, file_changes(plan, staged), steps, afterwards if plan.root is None else [])


def apply(plan: HostPlan, staged: list[Staged], run_id: str, send: Send | None = None) -> Outcome:
    outcome = preview(plan, staged)
    if outcome.is_empty:
        return outcome
    request = {
        "operation": "commit",
        "backup_name": run_id,
        "files": [_file_request(change) for change in outcome.changes],
        "follow_ups": _follow_ups(plan, staged),
        "unless_running": sorted({each.repair.fix.unless_running or "" for each in staged} - {""}),
    }
    answer = send(request) if send and plan.root is None else _commit_to_tree(plan, outcome.changes, request)
    outcome.refused = answer.get("refused") or answer.get("failure")
    outcome.is_applied = not outcome.refused
    outcome.steps, outcome.backup = answer.get("notes", []), answer.get("backup")
    return outcome


def _follow_ups(plan: HostPlan, staged: list[Staged]) -> list[Json]:
    steps = {step for each in staged for step in each.repair.fix.follow_ups} if plan.root is None else set()
    # A daemon is told last, when all else is in place.
    return [vars(step) for step in sorted(steps, key=lambda step: (step.action == "hang_up", step.name))]


def _file_request(change: FileChange) -> Json:
    access = change.access
    return {
        "path": change.path,
        "rules": change.rules,
        "expected_digest": change.original.record.content,
        "content": None if change.content is None else lines.decode(change.content),
        "expected_mode": change.original.record.mode if access else None,
        "mode": access.mode if access else None,
        "uid": 0 if access and access.give_to_root else None,
        "gid": None,
    }


def _commit_to_tree(plan: HostPlan, changes: list[FileChange], request: Json) -> Json:
    assert plan.root is not None
    root = Root(plan.root)
    if plan.is_copy and any(change.access for change in changes):
        # A copy's owners and modes are in host.yml, and those of its files mean nothing.
        no_access = {"expected_mode": None, "mode": None, "uid": None, "gid": None}
        try:
            files = [each | no_access for each in request["files"] if each["content"] is not None]
            request = request | {"files": [*files, _host_file_request(root, changes) | no_access]}
        except (OSError, MusterError) as error:
            return {"refused": str(error)}
    state = top_of(Path(plan.root)) / ".muster"
    name = os.path.join(request["backup_name"], os.path.basename(plan.root))
    return commit(root, request | {"state_directory": str(state), "backup_name": name})


def _host_file_request(root: Root, changes: list[FileChange]) -> Json:
    before = data = root.read(host_file.PATH)
    for change in changes:
        if change.access:
            record = change.original.record
            owner = "root" if change.access.give_to_root and record.owner else record.owner
            data = host_file.with_access(data, change.path, host_file.Access(change.access.mode, owner, record.group))
    rules = [rule for change in changes if change.access for rule in change.rules]
    return {"path": host_file.PATH, "rules": rules, "expected_digest": digest(before), "content": lines.decode(data)}
