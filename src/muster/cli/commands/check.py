"""Report what is wrong, and change nothing."""

import argparse
from pathlib import Path

from muster.cli import sources
from muster.cli.status import status_of
from muster.model.cluster import Cluster
from muster.report import json_report, text_report
from muster.rules.engine import judge
from muster.snapshot.job import read_job

EXAMPLES = """\
muster check -i site.yml
muster check -i site.yml --job run.pbs
muster check friday.snapshot --format json"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--job", metavar="SCRIPT", help="also follow this job script's output on every MOM")


def run(options: argparse.Namespace) -> int:
    job = read_job(Path(options.job)) if options.job else None
    verdict = judge(Cluster(sources.load(options), job))
    print(
        json_report.dumps(json_report.as_document(verdict)) if options.format == "json" else text_report.render(verdict)
    )
    return status_of(verdict)
