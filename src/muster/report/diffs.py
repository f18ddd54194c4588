"""Render a plan's changes as unified diffs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from muster.formats import patch
from muster.model.host_ranges import fold
from muster.plan.plan import FileChange
from muster.plan.target import Outcome
from muster.report.terminal import printable


def of_hosts(outcomes: Iterable[Outcome]) -> str:
    """One diff for all the hosts that get the same change."""
    alike: dict[tuple[str, tuple[str, ...]], list[tuple[str, FileChange]]] = defaultdict(list)
    remarks: dict[str, list[str]] = defaultdict(list)
    for outcome in outcomes:
        for change in outcome.changes:
            alike[change.path, tuple(_body(change))].append((outcome.host, change))
        for remark in remarks_on(outcome):
            remarks[remark].append(outcome.host)
    blocks = [_with_header(fold(host for host, _ in each), each[0][1], body) for (_, body), each in alike.items()]
    if remarks:
        blocks.append([f"{fold(hosts)}: {remark}" for remark, hosts in remarks.items()])
    return "\n".join("".join(printable(line) + "\n" for line in block) for block in blocks)


def remarks_on(outcome: Outcome) -> list[str]:
    if outcome.refused:
        return [f"refused: {outcome.refused}", *outcome.notes]
    verb = "restored" if outcome.is_applied else "would restore"
    return [*(f"{verb} {path}" for path in outcome.restored), *outcome.notes]


def _with_header(hosts: str, change: FileChange, body: Iterable[str]) -> list[str]:
    name = f"{hosts}:{change.path}"
    is_new = change.creates or change.makes_directory
    old, new = ("/dev/null" if is_missing else name for is_missing in (is_new, change.removes))
    return [f"--- {old}", f"+++ {new}  ({', '.join(change.rules)})", *body]


def _range(start: int, length: int) -> str:
    """A unified diff numbers an empty range by the line before it."""
    return f"{start if length else start - 1},{length}"


def _access(mode: int, owner: str | None, group: str | None) -> str:
    return ", ".join(filter(None, (f"mode {mode:04o}", owner and f"owner {owner}", group and f"group {group}")))


def _body(change: FileChange) -> Iterator[str]:
    if change.removes:
        yield "moved into the run's backup"
    if access := change.access:
        gives_to_root = access.to_root and (change.makes_directory or access.old_owner not in (None, "0", "root"))
        owner = "root" if gives_to_root else access.owner
        if access.old_mode is not None:
            yield "-" + _access(access.old_mode, owner and access.old_owner, access.group and access.old_group)
        kind = "directory if it is missing, " if change.if_missing else "directory, " * change.makes_directory
        yield "+" + kind + _access(access.mode, owner, access.group)
    if change.is_key:
        yield f"+the key that {', '.join(change.secrets.values())} gives"
        return
    shift = 0
    for hunk in change.hunks:
        start = patch.first_line(hunk)
        old = sum(not line.startswith("+") for line in hunk[1:])
        new = sum(not line.startswith("-") for line in hunk[1:])
        yield f"@@ -{_range(start, old)} +{_range(start + shift, new)} @@"
        shift += new - old
        for line in hunk[1:]:
            yield line.removesuffix("\n")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"
