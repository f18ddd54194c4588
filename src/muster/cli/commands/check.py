"""Report what is wrong, and change nothing."""

import argparse
from pathlib import Path

from muster.cli import judging, sources
from muster.cli.status import status_of
from muster.report import formats
from muster.report.terminal import paint
from muster.rules.findings import Severity
from muster.rules.selection import Selection
from muster.snapshot.store import write_output
from muster.variables.general import FAIL_ON

EXAMPLES = """\
muster check -i site.yml
muster check -i site.yml --output report.html
muster check -i site.yml --select 'usecp-*' --job run.pbs
muster check friday.snapshot --format json --fail-on warning"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    judging.add_arguments(parser)
    parser.add_argument("--format", choices=formats.NAMES, help="by default, text, or as --output's suffix says")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the report there, and print the text")
    sources.add_selection(parser)
    parser.add_argument(
        "--fail-on", choices=[*map(str, Severity), "never"], help="exit 1 at this severity or worse (default error)"
    )


def run(options: argparse.Namespace) -> int:
    whole = judging.verdict_of(options)
    settings = sources.run_variables(options)
    verdict = Selection.of(settings).apply(whole)
    if options.output:
        report = formats.render(verdict, options.format or formats.name_for(options.output))
        write_output(options.output, report.encode("utf-8", "backslashreplace") + b"\n")
    shown = "text" if options.output else options.format or "text"
    print(paint(formats.render(verdict, shown)) if shown == "text" else formats.render(verdict, shown))
    return status_of(verdict, options.fail_on or settings.get(FAIL_ON.name, "error"))
