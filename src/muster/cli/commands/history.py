"""Say what past runs have changed, where, when and why."""

import argparse
from dataclasses import replace

from muster.cli import sources
from muster.cli.status import NO_ERRORS
from muster.report import json_report, past
from muster.state import history

EXAMPLES = "muster history -i site.yml --host node07"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--host", help="only the runs that touched it")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    if sources.is_inventory(options):
        with sources.play(options, "history.yml", {}) as directory:
            runs = directory.get("history")
    else:
        runs = history.read([sources.tree_state(options)])
    if name := options.host:
        runs = [replace(each, hosts={name: each.hosts[name]}) for each in runs if name in each.hosts]
    print(json_report.dumps(past.as_document(runs)) if options.format == "json" else past.render(runs))
    return NO_ERRORS
