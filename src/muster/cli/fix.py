"""`muster fix`."""

import argparse
import os

from muster.cli import sources
from muster.cli.status import COULD_NOT_RUN, status_of
from muster.failure import MusterError
from muster.model.cluster import Cluster
from muster.plan.apply import Outcome, apply, new_run_id, preview
from muster.plan.choose import check_approvals, choose, is_allowed
from muster.plan.stage import stage_all
from muster.report import diffs, text_report
from muster.report.terminal import count, fold, printable
from muster.rules.engine import Verdict, judge
from muster.rules.fixes import FixClass
from muster.variables import schema
from muster.variables.general import APPROVE


def fix(options: argparse.Namespace) -> int:
    approved = [name for each in options.approve for name in schema.words(each)]
    approved += sources.run_variables(options).get(APPROVE.name, [])
    check_approvals(approved)
    repair = _through_ansible if sources.is_inventory(options) else _on_disk
    outcomes, verdict = repair(options, approved)
    outcomes = [each for each in outcomes if not each.is_empty]
    if outcomes:
        print(diffs.of_hosts(outcomes))
    if options.apply:
        print(_applied(outcomes), end="\n\n")
        print(text_report.render(verdict))
    else:
        print("\n".join(map(printable, _previewed(outcomes, verdict, approved))))
    return COULD_NOT_RUN if any(each.refused for each in outcomes) else status_of(verdict)


def _through_ansible(options: argparse.Namespace, approved: list[str]) -> tuple[list[Outcome], Verdict]:
    variables = {APPROVE.name: approved} if approved else {}
    with sources.play(options, "remediate.yml", variables, *([] if options.apply else ["--check"])) as directory:
        snapshot = directory.snapshot(*directory.get("hosts"))
        return sorted(directory.all("outcome"), key=lambda each: each.host), judge(Cluster(snapshot))


def _on_disk(options: argparse.Namespace, approved: list[str]) -> tuple[list[Outcome], Verdict]:
    if options.apply and options.source.is_file():
        raise MusterError("a snapshot can't be repaired: apply to its tree, or to its inventory with -i")
    verdict = judge(Cluster(sources.load(options)))
    # Every host's templates are rendered first, so that a broken one leaves all hosts as they were.
    staged = [(plan, stage_all(plan)) for plan in choose(verdict, approved).values()]
    if not options.apply or not staged:
        return [preview(*each) for each in staged], verdict
    run_id = new_run_id()
    return [apply(*each, run_id) for each in staged], judge(Cluster(sources.load(options)))


def _applied(outcomes: list[Outcome]) -> str:
    done = [each for each in outcomes if each.is_applied]
    if not done:
        return "Nothing was changed."
    backups = [each.backup for each in done if each.backup]
    where = f" Backups are in {os.path.commonpath(backups)}." if backups else ""
    return printable(f"Repaired {fold(each.host for each in done)}.{where}")


def _previewed(outcomes: list[Outcome], verdict: Verdict, approved: list[str]) -> list[str]:
    said = [f"--apply would change {count(len(outcomes), 'host')}." if outcomes else "There is nothing to apply."]
    for issue in verdict.issues:
        place = " ".join(filter(None, (fold(issue.hosts), issue.first.at.path)))
        if issue.first.fix.kind is FixClass.REVIEW and not is_allowed(issue, approved):
            said.append(f"Needs --approve {issue.rule.id} (or {issue.id}): {place}: {issue.first.fix.summary}")
        elif issue.first.fix.kind is FixClass.MANUAL and issue.severity != "info":
            said.append(f"By hand, for {issue.rule.id}: {place}: {issue.first.fix.summary}")
    return said + [f"Unknown: {fold(each.hosts)}: {each.reason}" for each in verdict.unknown if each.is_unread]
