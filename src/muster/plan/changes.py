"""Turn staged repairs into each file's new content and mode."""

from dataclasses import dataclass, field

from muster.formats import lines
from muster.plan.choose import HostPlan, Original
from muster.plan.stage import Staged
from muster.rules.fixes import Access, Edit


@dataclass
class FileChange:
    path: str
    original: Original
    rules: list[str] = field(default_factory=list)
    content: bytes | None = None  # None: it stays.
    access: Access | None = None


def file_changes(plan: HostPlan, staged: list[Staged]) -> list[FileChange]:
    changes: dict[str, FileChange] = {}
    edits: list[tuple[Edit, list[str]]] = []
    for each in staged:
        edits += [edit for edit in each.rendered if edit not in edits]
        for step in each.repair.fix.changes:
            change = changes.setdefault(step.path, FileChange(step.path, plan.originals[step.path]))
            change.rules = list(dict.fromkeys([*change.rules, each.repair.rule]))
            if isinstance(step, Access):
                change.access = step
    for change in changes.values():
        content = edited(change.original.data, [each for each in edits if each[0].path == change.path])
        change.content = content if content != change.original.data else None
    return [change for change in changes.values() if change.content is not None or change.access]


def edited(data: bytes, edits: list[tuple[Edit, list[str]]]) -> bytes:
    """Lines that no edit names keep every byte. Line numbers are those of `data`."""
    old = lines.split(data)
    usual = "\r\n" if sum(line.ending == "\r\n" for line in old) * 2 > sum(bool(line.ending) for line in old) else "\n"
    by_place: dict[tuple[str, int | None], list[tuple[str, bool]]] = {}
    for edit, texts in edits:
        action = "append" if edit.action == "create" else edit.action
        by_place.setdefault((action, edit.line), []).extend((text, edit.drop_cr) for text in texts)

    new: list[tuple[str, str]] = []
    for line in old:
        new += [(text, usual) for text, _ in by_place.get(("insert", line.number), [])]
        replacement = by_place.get(("replace", line.number), [(line.text, False)])
        new += [(text, "\n" if drop_cr else line.ending) for text, drop_cr in replacement]
    new += [(text, usual) for text, _ in by_place.get(("append", None), [])]
    # Only the last line may go without an end.
    return lines.encode(
        "".join(text + (ending or usual * (index < len(new))) for index, (text, ending) in enumerate(new, 1))
    )
