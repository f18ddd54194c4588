"""Show the repairs as diffs or, with --apply, make them."""

import argparse

from muster.cli import repairing, sources

EXAMPLES = """\
muster fix -i site.yml
muster fix -i site.yml --apply --approve torque-server-mismatch"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--apply", action="store_true", help="write the changes, with backups")
    repairing.add_choices(parser)


def run(options: argparse.Namespace) -> int:
    choice = repairing.choice_of(options)
    result = repairing.repair(options, choice, writes=options.apply)
    if options.apply:
        repairing.print_applied(result)
    else:
        repairing.print_previewed(result, choice, "--apply would change {}.")
    return result.status
