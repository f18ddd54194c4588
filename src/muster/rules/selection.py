"""Which findings a run is about, and which of them fail it."""

import fnmatch
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from muster.failure import MusterError, suggestion
from muster.rules.engine import Issue, Verdict, all_rules
from muster.rules.findings import Severity
from muster.variables.general import IGNORE, SELECT


@dataclass(frozen=True)
class Selection:
    """Every rule still runs, since one rule's findings keep another from blaming the wrong line."""

    selected: frozenset[str] | None = None
    ignored: frozenset[str] = frozenset()

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Selection":
        return cls(_rules(settings.get(SELECT.name, [])) or None, _rules(settings.get(IGNORE.name, [])))

    def has(self, issue: Issue) -> bool:
        """A cause is selected for what follows from it, too."""
        rules = {issue.rule.id, *(rule for rule, _ in issue.consequences)}
        return issue.rule.id not in self.ignored and (self.selected is None or bool(rules & self.selected))

    def apply(self, verdict: Verdict) -> Verdict:
        issues, waived = (list(filter(self.has, each)) for each in (verdict.issues, verdict.waived))
        unselected = [issue for issue in verdict.issues if not self.has(issue)]
        return replace(verdict, issues=issues, waived=waived, unselected=unselected)


def fails(issue: Issue, fail_on: str) -> bool:
    return fail_on != "never" and issue.severity.rank <= Severity(fail_on).rank


def _rules(patterns: list[str]) -> frozenset[str]:
    matches = {pattern: fnmatch.filter(all_rules(), pattern) for pattern in patterns}
    for pattern in (pattern for pattern, rules in matches.items() if not rules):
        raise MusterError(f"no rule is named {pattern}{suggestion(pattern, all_rules())}")
    return frozenset(rule for rules in matches.values() for rule in rules)
