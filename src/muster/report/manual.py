"""The rules' own pages, for `muster explain` and docs/rules.md."""

from muster.rules.engine import all_rules
from muster.rules.findings import Rule

_INTRODUCTION = """\
# Rules

`make docs` writes this page from the rules themselves, and `muster explain RULE` prints one entry.
The severity is the rule's usual one. Each finding gives its own, and the class of its repair.
"""


def entry(rule: Rule) -> str:
    return rule.manual + (f"\n\nUsers see: {rule.symptom}" if rule.symptom else "")


def rules_page() -> str:
    sections = (f"## {rule.id} ({rule.severity})\n\n{entry(rule)}\n" for rule in all_rules().values())
    return "\n".join([_INTRODUCTION, *sections])


if __name__ == "__main__":
    print(rules_page(), end="")
