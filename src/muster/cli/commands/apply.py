"""Do exactly what a saved plan says, on each host whose files have not changed since."""

import argparse
from pathlib import Path

from muster.cli import repairing, sources
from muster.plan import store

EXAMPLES = """\
muster apply repairs.json               the cluster that the plan was made from
muster apply repairs.json -i site.yml"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="PLAN")
    sources.add_arguments(parser)


def run(options: argparse.Namespace) -> int:
    sources.fall_back_on(options, store.load(options.plan)[1])
    result = repairing.repair(options, options.plan, writes=True)
    repairing.print_applied(result)
    return result.status
