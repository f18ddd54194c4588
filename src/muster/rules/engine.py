"""Run every rule, and gather what they find into one issue per cause."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache

from muster.discovery import members
from muster.formats import lines
from muster.model.cluster import Cluster
from muster.rules.findings import Explained, Finding, Rule, Severity


@dataclass(eq=False)
class Issue:
    """One cause, with its finding on each host."""

    rule: Rule
    severity: Severity
    symptom: str
    findings: list[Finding]
    consequences: list[tuple[str, str]] = field(default_factory=list)  # Rule id and message.

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def id(self) -> str:
        """The same in every run, whichever hosts and lines have the fault."""
        identity = "\n".join((self.rule.id, self.severity, self.first.fix.kind, self.first.message))
        return hashlib.sha256(lines.encode(identity)).hexdigest()[:10]

    @property
    def hosts(self) -> list[str]:
        return [host for host in dict.fromkeys(finding.at.host for finding in self.findings) if host]


@dataclass(frozen=True)
class Unknown:
    hosts: list[str]
    reason: str
    is_unread: bool


@dataclass(frozen=True)
class Verdict:
    cluster: Cluster
    issues: list[Issue]
    unknown: list[Unknown]

    def count(self, severity: Severity) -> int:
        return sum(issue.severity is severity for issue in self.issues)


@cache
def all_rules() -> dict[str, Rule]:
    found = {each.id: each for each in members("muster.rules") if isinstance(each, Rule)}
    return dict(sorted(found.items()))


def judge(cluster: Cluster) -> Verdict:
    found: list[Issue] = []
    explained = Explained()
    for rule in sorted(all_rules().values(), key=lambda rule: rule.runs_last):
        for finding in list(rule.check(cluster, explained)):
            symptom = rule.symptom if finding.symptom is None else finding.symptom
            found.append(Issue(rule, finding.severity or rule.severity, symptom, [finding]))
            explained.topics.setdefault(finding.at.host, set()).update(finding.explains)
    issues = _merge(_hang_under_causes(found))
    issues.sort(key=lambda issue: (issue.severity.rank, issue.hosts[:1], issue.rule.id, issue.first.message))
    gaps: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for gap in cluster.gaps:
        gaps[not gap.is_unread, gap.reason].append(gap.host)
    unknown = [Unknown(hosts, reason, not is_read) for (is_read, reason), hosts in sorted(gaps.items())]
    return Verdict(cluster, issues, unknown)


def _hang_under_causes(found: list[Issue]) -> list[Issue]:
    """A cause is as grave as the worst that follows from it."""
    causes: dict[tuple[str, Hashable], Issue] = {}
    for issue in found:
        for topic in issue.first.explains if issue.first.follows is None else ():
            causes.setdefault((issue.first.at.host, topic), issue)
    roots = []
    for issue in found:
        cause = causes.get((issue.first.at.host, issue.first.follows))
        if cause is None:
            roots.append(issue)
            continue
        cause.consequences.append((issue.rule.id, issue.first.message))
        if issue.severity.rank < cause.severity.rank or not cause.symptom:
            cause.symptom = issue.symptom
        cause.severity = min(cause.severity, issue.severity, key=lambda severity: severity.rank)
    return roots


def _merge(found: list[Issue]) -> list[Issue]:
    merged: dict[str, Issue] = {}
    for issue in found:
        kept = merged.setdefault(issue.id, issue)
        if kept is not issue:
            kept.findings += issue.findings
        kept.consequences = list(dict.fromkeys(kept.consequences + issue.consequences))
    return list(merged.values())
