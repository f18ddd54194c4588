"""Changes, as diffs."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from muster.formats import lines
from muster.plan.apply import Outcome
from muster.plan.changes import FileChange
from muster.report.terminal import fold, printable


def of_hosts(outcomes: list[Outcome]) -> str:
    """One diff for all the hosts that get the same change."""
    alike: dict[tuple[str, tuple[str, ...]], list[tuple[str, FileChange]]] = defaultdict(list)
    remarks: dict[str, list[str]] = defaultdict(list)
    for outcome in outcomes:
        for change in [] if outcome.refused else outcome.changes:
            alike[change.path, tuple(_body(change))].append((outcome.host, change))
        for remark in remarks_on(outcome):
            remarks[remark].append(outcome.host)
    blocks = [_with_header(fold(host for host, _ in each), each[0][1], body) for (_, body), each in alike.items()]
    blocks += [[f"{fold(hosts)}: {remark}" for remark, hosts in remarks.items()]] if remarks else []
    return "\n".join(map(_join, blocks))


def remarks_on(outcome: Outcome) -> list[str]:
    if outcome.refused:
        return [f"not repaired: {outcome.refused}"]
    return [*outcome.steps, *(f"left to do: {each}" for each in outcome.afterwards)]


def _join(texts: Iterable[str]) -> str:
    return "".join(printable(text) + "\n" for text in texts)


def _with_header(hosts: str, change: FileChange, body: Iterable[str]) -> list[str]:
    old = "/dev/null" if change.original.record.kind == "absent" else f"{hosts}:{change.path}"
    return [f"--- {old}", f"+++ {hosts}:{change.path}  ({', '.join(change.rules)})", *body]


def _body(change: FileChange) -> Iterator[str]:
    record = change.original.record
    if change.access:
        owner = record.owner or record.uid
        is_given = change.access.give_to_root and owner not in (None, 0, "root")
        yield f"-mode {record.mode or 0:04o}" + (f", owner {owner}" if is_given else "")
        yield f"+mode {change.access.mode:04o}" + (", owner root" if is_given else "")
    if change.content is not None:
        old, new = (
            [line.text + line.ending for line in lines.split(data)] for data in (change.original.data, change.content)
        )
        for line in list(difflib.unified_diff(old, new, n=2))[2:]:
            yield line.removesuffix("\n")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"
