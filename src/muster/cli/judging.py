"""From a command line to a verdict."""

import argparse
from pathlib import Path

from muster.cli import sources
from muster.model.cluster import Cluster
from muster.rules import site_rules
from muster.rules.engine import Verdict, judge
from muster.snapshot.job import read_job
from muster.variables.general import JOB_SCRIPT, RULE_FILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--job", metavar="SCRIPT", help="also follow this job script's output on every MOM")
    parser.add_argument("--rules", action="append", default=[], metavar="PATH", help="a site's own rules, in Python")


def load_rules(options: argparse.Namespace) -> None:
    site_rules.load([*options.rules, *sources.run_variables(options).get(RULE_FILES.name, [])])


def verdict_of(options: argparse.Namespace) -> Verdict:
    load_rules(options)
    job = read_job(Path(options.job)) if options.job else None
    snapshot = sources.load(options)
    if not job and (declared := sources.run_variables(options).get(JOB_SCRIPT.name)):
        job = read_job(Path(declared))
    return judge(Cluster(snapshot, job))
