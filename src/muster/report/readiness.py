"""The report of `muster ready`, as plain data that a play's tasks can hand on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from muster.model import running
from muster.model.host import Host
from muster.model.host_ranges import fold
from muster.readiness.judging import HostReadiness, Judge, State
from muster.report import json_report, text_report
from muster.report.terminal import count, printable, wrap
from muster.rules.engine import Issue, Verdict

_LABELS = {State.NOT_READY: "not ready", State.UNKNOWN: "unknown", State.READY: "ready"}
_FILES_ALONE = "Judged from the files alone: no daemon or scheduler was asked."


@dataclass
class Readiness:
    hosts: list[HostReadiness]
    findings: list[dict[str, Any]]  # Those that count against a host, as the JSON report of `check` has them,
    blocks: list[list[str]]  # and as its text does.
    files_only: list[str]  # The hosts of which nothing running was read.
    job_as: str | None = None  # Set only where jobs may be submitted.
    no_job: str = "No test job was submitted."

    @classmethod
    def of(cls, verdict: Verdict, hosts: Sequence[Host]) -> Self:
        judge = Judge(verdict)
        judged = [judge.of(host) for host in hosts]
        counted: set[Issue] = {issue for _, issues in judged for issue in issues}
        issues = [issue for issue in (*verdict.issues, *verdict.elsewhere) if issue in counted]
        read = set(verdict.cluster.judged)
        return cls(
            [readiness for readiness, _ in judged],
            [json_report.finding_of(issue) for issue in issues],
            [text_report.lines_of(verdict, issue) for issue in issues],
            [host.name for host in hosts if host in read and not running.has_state(host)],
        )

    def named(self, state: State) -> list[str]:
        return [host.name for host in self.hosts if host.state is state]

    def as_document(self) -> dict[str, Any]:
        files_only = set(self.files_only)
        return {
            "version": json_report.VERSION,
            "ready": len(self.named(State.READY)) == len(self.hosts),
            "files_only": bool(files_only),
            "job_as": self.job_as,
            "hosts": [
                {"name": host.name, "state": host.state, "files_only": host.name in files_only} | asdict(host)
                for host in self.hosts
            ],
            "findings": self.findings,
        }

    def as_text(self) -> str:
        alike: dict[tuple[State, tuple[str, ...]], list[str]] = defaultdict(list)
        rules = {each["id"]: f"{each['severity']}[{each['rule']}]" for each in self.findings}
        for host in sorted(self.hosts, key=lambda host: list(State).index(host.state)):
            alike[host.state, tuple(_sentences(host, rules))].append(host.name)
        verdicts = [
            [f"{_LABELS[state]} {fold(names)}", *(line for each in sentences for line in wrap(each))]
            for (state, sentences), names in alike.items()
        ]
        blocks = [*self.blocks, *verdicts, list(self._summary())]
        return "\n\n".join("\n".join(map(printable, block)) for block in blocks)

    def _summary(self) -> Iterator[str]:
        if len(self.files_only) == len(self.hosts):
            yield _FILES_ALONE
        elif self.files_only:
            yield f"{fold(self.files_only)}: {_FILES_ALONE}"
        if not self.job_as:
            yield self.no_job
        others = [f"{len(names)} {_LABELS[state]}" for state in list(State)[:2] if (names := self.named(state))]
        yield ", ".join([f"{len(self.named(State.READY))} of {count(len(self.hosts), 'host')} ready", *others]) + "."


def _sentences(host: HostReadiness, rules: dict[str, str]) -> Iterator[str]:
    if host.findings:
        yield f"Findings: {', '.join(dict.fromkeys(rules[id] for id in host.findings))}."
    yield from host.missing
    yield from (f"Not known: {reason.rstrip('.')}." for reason in host.unread)
    yield from (job.text for job in host.jobs)
    yield from host.notes
