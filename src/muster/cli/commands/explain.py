"""Describe a rule, or list the rules that cause a symptom."""

import argparse

from muster.cli.status import NO_ERRORS
from muster.failure import MusterError, suggestion
from muster.report import manual
from muster.rules.engine import all_rules
from muster.rules.findings import Rule

EXAMPLES = """\
muster explain usecp-shadowed
muster explain 'Post job file processing error'"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", metavar="RULE|TEXT", help="with none, list every rule")


def run(options: argparse.Namespace) -> int:
    topic, rules = " ".join(options.topic).strip(), all_rules()
    if topic in rules:
        rule = rules[topic]
        print(f"{rule.id} ({rule.severity})\n\n{manual.entry(rule)}")
        return NO_ERRORS
    found = [rule for rule in rules.values() if not topic or _is_symptom(rule, topic.lower())]
    if not found:
        raise MusterError(f"no rule has the name or the symptom {topic!r}{suggestion(topic, rules)}")
    width = max(len(rule.id) for rule in found)
    print("\n".join(f"{rule.id:<{width}}  {rule.manual.splitlines()[0]}" for rule in found))
    return NO_ERRORS


def _is_symptom(rule: Rule, text: str) -> bool:
    symptoms = [each for each in rule.symptom.lower().split("; or ") if each]
    return any(symptom in text or (len(text) >= 8 and text in symptom) for symptom in symptoms)
