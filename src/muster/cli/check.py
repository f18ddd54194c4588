"""`muster check` and `muster collect`."""

import argparse
import sys
from pathlib import Path

from muster.cli import sources
from muster.cli.status import NO_ERRORS, NOT_ALL_READ, status_of
from muster.model.cluster import Cluster
from muster.report import json_report, text_report
from muster.report.terminal import count, printable
from muster.rules.engine import judge
from muster.snapshot import store
from muster.snapshot.job import read_job


def check(options: argparse.Namespace) -> int:
    job = read_job(Path(options.job)) if options.job else None
    verdict = judge(Cluster(sources.load(options), job))
    print(
        json_report.dumps(json_report.as_document(verdict)) if options.format == "json" else text_report.render(verdict)
    )
    return status_of(verdict)


def collect(options: argparse.Namespace) -> int:
    snapshot = sources.load(options)
    store.save(snapshot, Path(options.output))
    failed = [host for host in snapshot.hosts.values() if host.failure]
    for host in failed:
        print(printable(f"{host.name} was not read: {host.failure}"), file=sys.stderr)
    read = sum(not host.failure and not host.is_skipped for host in snapshot.hosts.values())
    print(printable(f"Saved {count(read, 'host')} in {options.output}."), file=sys.stderr)
    return NOT_ALL_READ if failed else NO_ERRORS
