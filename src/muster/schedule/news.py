"""Which errors and warnings have appeared or cleared, host by host."""

from collections import defaultdict
from dataclasses import replace

from muster.report.places import evidence
from muster.rules.engine import Verdict
from muster.rules.findings import Severity
from muster.schedule.state import Known

NO_HOST = ""  # Stands in `hosts` for a finding about the cluster as a whole.
Findings = dict[str, Known]


def standing(verdict: Verdict, known: Findings, mended: set[tuple[str, str]]) -> Findings:
    """What is found now, and what was known and can't be seen to have gone. `mended` holds ids and hosts."""
    doubts: dict[str, set[str]] = defaultdict(set)
    unread: dict[str, set[str]] = defaultdict(set)
    for unknown in verdict.unknown:
        for host in unknown.hosts:
            doubts[host].add(unknown.reason)
            unread[host] |= {unknown.reason} if unknown.is_unread else set()
    unjudged = verdict.cluster.inventory.keys() - {host.name for host in verdict.cluster.judged}

    found: Findings = {}
    for issue in verdict.issues:
        if issue.severity is not Severity.INFO:
            witnesses = sorted({place.host for place in evidence(issue)} - {*issue.hosts, NO_HOST})
            reasons = sorted({reason for host in (*issue.hosts, *witnesses) for reason in doubts[host]})
            told = issue.rule.id, issue.severity.value, issue.first.message, issue.first.fix.kind.value
            found[issue.id] = Known(*told, issue.hosts or [NO_HOST], witnesses, reasons)
    for id, old in known.items():
        # A doubt that was there while the finding showed does not hide it now.
        is_hidden = any(unread[host].difference(old.doubts) for host in old.witnesses)
        held = {
            host
            for host in old.hosts
            if (id, host) not in mended and (is_hidden or host in unjudged or doubts[host].difference(old.doubts))
        }
        seen = set(found[id].hosts if id in found else ())
        if held - seen:
            found[id] = replace(old, hosts=sorted(held | seen))
    return found


def pairs(findings: Findings) -> set[tuple[str, str]]:
    return {(id, host) for id, each in findings.items() for host in each.hosts}


def without(findings: Findings, dropped: set[tuple[str, str]]) -> Findings:
    left = {id: [host for host in each.hosts if (id, host) not in dropped] for id, each in findings.items()}
    return {id: replace(findings[id], hosts=hosts) for id, hosts in left.items() if hosts}
