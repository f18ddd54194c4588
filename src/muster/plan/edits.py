"""From edits to a file's new content, and from two contents to the hunks between them."""

import difflib
from functools import lru_cache

from muster.formats import lines, patch
from muster.rules.fixes import Edit

_CONTEXT = 2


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


@lru_cache(maxsize=64)
def hunks_between(before: bytes, after: bytes) -> list[patch.Hunk]:
    old, new = patch.whole_lines(before), patch.whole_lines(after)
    # difflib is slow on a long file, and a repair changes little of it.
    start = max(0, patch.common_start(old, new) - _CONTEXT)
    end = max(0, patch.common_start(old[start:][::-1], new[start:][::-1]) - 2 * _CONTEXT)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    hunks = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        hunk = [f"@@ {start + group[0][1] + 1}"]
        for tag, old_start, old_end, new_start, new_end in group:
            hunk += [(" " if tag == "equal" else "-") + line for line in old[old_start:old_end]]
            hunk += ["+" + line for line in new[new_start:new_end] if tag != "equal"]
        hunks.append(hunk)
    return hunks
