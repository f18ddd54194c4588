"""Say how two hosts, or two snapshots, differ in meaning.

A and B are two hosts of SOURCE or of an inventory, or else two snapshots or trees. With -i, a lone A
is a snapshot, and is compared with the cluster as it is now. Comments, order, spelling, and a host's
own name and address are no difference. Secrets are compared, and never shown.

exit codes: 0 no difference; 1 they differ; 2 could not run; 3 no difference in what could be read
"""

import argparse
from pathlib import Path

from muster.cli import judging, sources
from muster.cli.status import NO_ERRORS, NOT_ALL_READ
from muster.compare import comparison
from muster.compare.comparison import Comparison
from muster.failure import MusterError
from muster.report import comparison as report
from muster.report import json_report
from muster.report.terminal import paint
from muster.rules.engine import Verdict

EXAMPLES = """\
muster compare node13 node14 -i site.yml
muster compare node13 node14 friday.snapshot
muster compare friday.snapshot today.snapshot --format json
muster compare friday.snapshot -i site.yml --host node14"""

DIFFERENT = 1  # As with diff.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("one", metavar="A")
    parser.add_argument("other", nargs="?", metavar="B")
    sources.add_arguments(parser)
    judging.add_arguments(parser)
    parser.add_argument("--host", action="append", default=[], help="of two snapshots, only this host")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    found = _of_hosts(options) if _names_hosts(options) else _of_clusters(options)
    print(json_report.dumps(report.as_document(found)) if options.format == "json" else paint(report.render(found)))
    is_unsure = found.unknown or any(found.findings)
    return DIFFERENT if found.has_differences else NOT_ALL_READ if is_unsure else NO_ERRORS


def _names_hosts(options: argparse.Namespace) -> bool:
    if options.other is None:
        if not options.inventory and not Path(options.one).exists():
            raise MusterError("name two hosts, two snapshots, or a snapshot and an inventory with -i")
        return False
    are_paths = any("/" in each or Path(each).exists() for each in (options.one, options.other))
    if options.source or options.inventory or not are_paths:
        if "/" in options.one + options.other:
            raise MusterError("with SOURCE or -i, A and B are hosts. To compare a snapshot with -i, leave B out")
        return True
    return False


def _of_hosts(options: argparse.Namespace) -> Comparison:
    if options.host:
        raise MusterError("--host is for two snapshots, and can't go with two hosts")
    return comparison.of_hosts(judging.verdict_of(options), options.one, options.other)


def _of_clusters(options: argparse.Namespace) -> Comparison:
    if options.other and options.limit:
        raise MusterError("--limit is for an inventory. Of two snapshots, choose hosts with --host")
    one = _verdict_at(options.one, options)
    other = _verdict_at(options.other, options) if options.other else judging.verdict_of(options)
    names = Path(options.one).absolute().name, Path(options.other).absolute().name if options.other else "the cluster"
    labels = names if names[0] != names[1] else (options.one, options.other or "now")
    return comparison.of_clusters(one, other, labels, options.host)


def _verdict_at(path: str, options: argparse.Namespace) -> Verdict:
    own = argparse.Namespace(**vars(options))
    own.source, own.inventory, own.limit = Path(path), [], None
    return judging.verdict_of(own)
