"""Check a saved plan against the cluster as it is now."""

from muster.formats import patch
from muster.model.host import Host
from muster.node import secrets
from muster.plan.plan import FileChange, HostPlan, Plan
from muster.plan.rehearse import flaws, rehearse
from muster.rules.engine import Verdict


def adopt(saved: Plan, verdict: Verdict) -> Plan:
    """Each host gets all of its part, or none. One that has had it already is left out."""
    plan = Plan()
    waived = {(issue.cause, host) for issue in verdict.waived for host in issue.hosts}
    for name, part in saved.hosts.items():
        host = verdict.cluster.inventory.get(name)
        if host is None:
            plan.refused[name] = "it is not among the hosts"
        elif host.record.is_skipped or host.record.is_remembered or _is_done(verdict, host, part):
            continue
        elif any((cure.cause, name) in waived for cure in part.findings):
            plan.refused[name] = "its finding has been waived since the plan was made"
        elif reason := _objection(host, part):
            plan.refused[name] = reason
        else:
            plan.hosts[name] = part
    if plan.hosts and (found := flaws(verdict, rehearse(verdict, plan.hosts.values()), plan.hosts.values())):
        reason = next(iter(found.uncleared.values()), f"the plan would now add an error, {found.new_error}")
        return Plan({}, plan.refused | dict.fromkeys(plan.hosts, reason))
    return plan


def _is_done(verdict: Verdict, host: Host, part: HostPlan) -> bool:
    def has(change: FileChange) -> bool:
        record = host.file(change.path)
        if change.removes:
            return record.kind == "absent"
        is_edited = not change.hunks or record.content == change.new_digest
        return is_edited and (not change.access or record.mode == change.access.mode)

    causes = {cure.cause for cure in part.findings}
    remains = any(issue.cause in causes and host.name in issue.hosts for issue in verdict.issues)
    return not host.record.failure and not remains and all(map(has, part.files))


def _objection(host: Host, part: HostPlan) -> str | None:
    if host.record.failure:
        return host.record.failure
    if "interrupted" in host.facts:
        return "an earlier run was interrupted there"
    for change in part.files:
        record = host.file(change.path)
        if record.error:
            return f"{change.path} was not read: {record.error}"
        if record.secret and secrets.key_id(change.digest or "") not in (None, secrets.key_id(record.secret)):
            return f"the plan was made with another digest key, so whether {change.path} has changed is unknown"
        has_other_mode = change.access is not None and record.mode != change.access.old_mode
        if (record.secret or record.content) != change.digest or has_other_mode:
            return f"{change.path} has changed since the plan was made"
        if not patch.fits(host.peek(change.path, bytes), change.hunks):
            return f"the plan shows lines that {change.path} does not have"
    return None
