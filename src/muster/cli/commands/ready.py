"""Say whether nodes can take jobs, and what each lacks.

The rest of the cluster is read too, since a node is judged against it. Only --job-as submits anything.

exit codes: 0 each has all that its role needs, and no error or warning; 1 one does not; 2 could not run;
3 one was not read, or something that its judgement needs was not"""

import argparse

from muster.cli import arguments, judging, sources
from muster.cli.arguments import Arguments
from muster.cli.sources import Source
from muster.cli.status import ERRORS_FOUND, NO_ERRORS, NOT_ALL_READ
from muster.failure import MusterError
from muster.readiness.choosing import hosts_named
from muster.readiness.judging import State
from muster.report import json_report
from muster.report.readiness import Readiness
from muster.report.terminal import paint
from muster.variables.readiness import JOB_AS, READY_HOSTS, job_user

EXAMPLES = """\
muster ready node17 -i site.yml
muster ready 'node[17-32],gpu' -i site.yml --job-as user1
muster ready node17 ./tree --format json"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hosts", metavar="HOSTS", help="hosts, ranges and groups, separated by commas")
    arguments.add_source(parser)
    parser.add_argument("--job-as", metavar="USER", help="also run a test job on each ready node, as this user")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Arguments) -> int:
    if not options.hosts.strip(", \t"):
        raise MusterError("name at least one host or group")
    if options.job_as is None:
        verdict = judging.judge_source(options.source, judging.JudgingOptions()).verdict
        readiness = Readiness.of(verdict, hosts_named(verdict.cluster, options.hosts))
    else:
        readiness = _with_jobs(options.source, options.hosts, options.job_as)
    print(json_report.dumps(readiness.as_document()) if options.format == "json" else paint(readiness.as_text()))
    if readiness.named(State.NOT_READY):
        return ERRORS_FOUND
    return NOT_ALL_READ if readiness.named(State.UNKNOWN) else NO_ERRORS


def _with_jobs(source: Source, hosts: str, user: str) -> Readiness:
    if source.path:
        raise MusterError("--job-as needs running hosts: give an inventory with -i, and no tree or snapshot")
    try:
        user = job_user(user)
    except ValueError as expected:
        raise MusterError(f"--job-as must be {expected}, and is {user!r}") from None
    variables = {READY_HOSTS.name: {"__ansible_unsafe": hosts}, JOB_AS.name: user}
    with sources.play(source, "ready.yml", variables) as directory:
        readiness: Readiness | None = directory.get("readiness")
        if readiness is None or directory.count("job_batches"):
            raise MusterError("Ansible stopped before the test jobs had ended")
        return readiness
