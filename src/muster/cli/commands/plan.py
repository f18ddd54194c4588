"""Save the repairs in a file, for review."""

import argparse
from pathlib import Path

from muster.cli import repairing, sources
from muster.plan import store

EXAMPLES = "muster plan -i site.yml --approve all --output repairs.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="PLAN")
    repairing.add_choices(parser)


def run(options: argparse.Namespace) -> int:
    choice = repairing.choice_of(options)
    result = repairing.repair(options, choice, writes=False)
    store.save(result.plan, sources.describe(options), options.output)
    repairing.print_previewed(result, choice, "The plan is saved. `muster apply` would change {}.")
    return result.status
