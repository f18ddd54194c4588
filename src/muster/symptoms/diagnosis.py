"""Which of a symptom's causes a cluster has."""

from collections.abc import Callable
from dataclasses import dataclass

from muster.model.cluster import Cluster
from muster.rules.engine import Issue, Unknown, Verdict
from muster.rules.findings import Rule, Severity
from muster.symptoms.catalogue import Symptom


def _has_dag(cluster: Cluster) -> bool:
    return any(host.record.variables.get("muster_dag_files") for host in cluster.judged)


# By the start of a rule's id: whether it had anything to look at, and what it lacks if not.
_NEEDS: dict[str, tuple[Callable[[Cluster], bool], str]] = {
    "job-": (lambda cluster: cluster.job is not None, "give the job's script with --job"),
    "dag-": (_has_dag, "name the DAG in muster_dag_files, or run muster dag"),
    "mom-config-stale": (lambda cluster: any(host.is_live for host in cluster.judged), "only a live node can tell"),
}


@dataclass(frozen=True)
class Diagnosis:
    present: list[Issue]
    ruled_out: list[Rule]
    unchecked: dict[str, list[Rule]]  # By the reason.
    unknown: list[Unknown]  # Nothing is ruled out on these hosts.


def diagnose(symptom: Symptom, verdict: Verdict) -> Diagnosis:
    cluster, causes = verdict.cluster, symptom.causes
    ids = {rule.id for rule in causes}

    def rules_of(issue: Issue) -> set[str]:
        return {issue.rule.id, *(rule for rule, _ in issue.consequences)}

    present = [
        issue
        for issue in (*verdict.issues, *verdict.waived)
        if issue.severity is not Severity.INFO and (rules_of(issue) & ids or symptom.is_said_in(issue.symptom))
    ]
    found = {rule for issue in present for rule in rules_of(issue)}
    systems = [each for each in cluster.systems if not symptom.systems or each.name in symptom.systems]
    concerned = {host.name for host in cluster.judged if any(system.roles(host) for system in systems)}
    ruled_out: list[Rule] = []
    unchecked: dict[str, list[Rule]] = {}
    for rule in (rule for rule in causes if rule.id not in found):
        lacks = [why for start, (is_met, why) in _NEEDS.items() if rule.id.startswith(start) and not is_met(cluster)]
        if not concerned:
            lacks = [f"no host that was read has {' or '.join(symptom.systems) or 'a system that Muster knows'}"]
        (unchecked.setdefault(lacks[0], []) if lacks else ruled_out).append(rule)
    unknown = [each for each in verdict.unknown if each.is_unread or concerned.intersection(each.hosts)]
    return Diagnosis(present, ruled_out, unchecked, unknown)
