"""List each finding under the one that explains it."""

from collections.abc import Hashable, Iterable

from muster.model.cluster import Cluster
from muster.rules.findings import Severity
from muster.rules.fixes import FixClass
from muster.rules.issues import Issue
from muster.rules.waivers import waiver_of

Explainers = dict[tuple[str, Hashable], list[Issue]]  # By host and topic.


def rule_topic(rule: str) -> tuple[str, str]:
    """What every finding of a rule explains, on the host that it is about."""
    return "rule", rule


def blank_topic(system: type | None) -> Hashable:
    """What a finding explains if a host lacks a system's configuration: all else that its rules find there."""
    return "blank", system


def group_under_causes(found: list[Issue], cluster: Cluster) -> list[Issue]:
    """The findings that have no other as their cause. A cause is as grave as the worst of its consequences."""
    of_files = _explainers(issue for issue in found if issue.first.follows is None)
    causes = {issue: next(iter(of_files.get((issue.first.at.host, issue.first.follows), ())), None) for issue in found}
    for issue in (each for each in found if _may_follow_blankness(each)):
        blank = of_files.get((issue.first.at.host, blank_topic(issue.rule.system)), ())
        causes[issue] = causes[issue] or next((each for each in blank if _root(each, causes) is not issue), None)
    if any(issue.first.caused_by for issue in found):
        reported = _explainers(issue for issue in found if _can_carry_an_outage(_root(issue, causes), cluster))
        for issue in found:
            candidates = (each for topic in issue.first.caused_by for each in reported.get(topic, ()))
            # One that already hangs under this finding is passed over, or neither would be reported.
            others = (each for each in candidates if _root(each, causes) is not issue)
            causes[issue] = causes[issue] or next(others, None)
    roots = []
    for issue in found:
        root = _root(issue, causes)
        if root is issue:
            roots.append(issue)
            continue
        root.consequences.append((issue.rule.id, issue.first.message))
        root.followers.append(issue)
        if issue.severity.rank < root.severity.rank or not root.symptom:
            root.symptom = issue.symptom
        root.severity = min(root.severity, issue.severity, key=lambda severity: severity.rank)
    return roots


def _may_follow_blankness(issue: Issue) -> bool:
    """A safe repair stays in sight, since a scheduled run makes it."""
    return issue.first.fix.kind is not FixClass.SAFE and blank_topic(issue.rule.system) not in issue.first.explains


def _explainers(issues: Iterable[Issue]) -> Explainers:
    found: Explainers = {}
    for issue in issues:
        for topic in issue.first.explains:
            found.setdefault((issue.first.at.host, topic), []).append(issue)
        found.setdefault((issue.first.subject or issue.first.at.host, rule_topic(issue.rule.id)), []).append(issue)
    return found


def _root(issue: Issue, causes: dict[Issue, Issue | None]) -> Issue:
    while cause := causes[issue]:
        issue = cause
    return issue


def _can_carry_an_outage(issue: Issue, cluster: Cluster) -> bool:
    """A stopped daemon must not vanish under advice, a waived finding, or a host that is outside the run."""
    host = cluster.inventory.get(issue.first.at.host)
    if host is None or host.record.is_remembered or issue.severity is Severity.INFO:
        return False
    return waiver_of(host, issue.rule.id) is None
