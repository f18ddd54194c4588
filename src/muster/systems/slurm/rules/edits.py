"""Repairs to Slurm's files. An edit changes one `Key=value`, and keeps every other byte of its line.

A rule yields a finding on each host that has the file, with that host's own repair:

    repair(cluster, host, f"rename it to {name}", change(host, setting, key=name))
"""

from collections.abc import Sequence

from muster.formats import lines
from muster.formats.lines import Line
from muster.formats.slurm import spans
from muster.formats.slurm.slurm_nodes import Assignment
from muster.formats.slurm.spans import Span, WrittenPair
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.rules.fixes import Edit, Fix, FixClass, Text, append, disabled, held, insert_before, manual, replace, text
from muster.systems.slurm.model.reloads import RESTART
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.rules import ROLE

Edits = tuple[Edit, ...]  # Empty where the edit can't be made.


def repair(
    cluster: Cluster,
    host: Host,
    summary: str,
    *edits: Edits,
    kind: FixClass = FixClass.REVIEW,
    needs_restart: bool = False,
    effect: str = "",
) -> Fix:
    """The edits as one repair. No two of them may be on one line.

    It is manual where an edit can't be made, and in a copy that a configless node has fetched.
    model/reloads.py decides what puts it in force. `needs_restart` is for what that can't tell from the files.
    """
    changes = tuple(edit for each in edits for edit in each)
    replaced = [(each.path, each.line) for each in changes if each.action == "replace"]
    if not edits or not all(edits) or len(set(replaced)) < len(replaced):
        return manual(summary)
    if any(is_fetched(cluster, host, each.path) for each in changes):
        return manual(f"on the controller, from which this copy is fetched: {summary}")
    afterwards = RESTART if needs_restart else ""
    fix = Fix(kind, summary, ROLE, changes, afterwards=afterwards, effect=effect, needs_restart=needs_restart)
    return held(fix) if host.is_live else fix  # No run reconfigures a cluster unasked.


def is_fetched(cluster: Cluster, host: Host, path: str) -> bool:
    """Whether a file is a configless host's copy of the controller's, which slurmd overwrites."""
    cache = cluster.system(Slurm).members[host].facts.cache
    return cache is not None and path.startswith(cache.rpartition("/")[0] + "/")


def change(host: Host, setting: Assignment, *, key: str | None = None, value: str | None = None) -> Edits:
    """Give a setting, or an option on a line of several, another key, another value, or both."""
    joined, pair = _find(host, setting)
    if not pair or (value is not None and not _can_be_written(value)):
        return ()
    if value is None:
        return _rewrite(host, setting.path, joined, pair.key_span, key or pair.key)
    new = spans.written(value, pair.is_quoted)
    if key is None:
        return _rewrite(host, setting.path, joined, pair.value_span, new)
    return _rewrite(host, setting.path, joined, pair.span, f"{key}={new}")


def comment_out(host: Host, setting: Assignment) -> Edits:
    """Comment out a setting. A line's first pair takes the whole line with it; a later one moves to the comment."""
    joined, pair = _find(host, setting)
    if not pair:
        return ()
    if pair == spans.pairs_in(joined)[0]:
        return comment_out_line(host, setting.path, setting.line)
    old = f"{pair.key}={spans.written(pair.value, pair.is_quoted)}"
    return _rewrite(host, setting.path, joined, pair.span, "", f"# {old}")


def comment_out_line(host: Host, path: str, line: int) -> Edits:
    """Comment out a line, whatever it holds, with those that a backslash joins to it."""
    return tuple(replace(host.at(path, each.number), disabled(each.text)) for each in _joined(host, path, line))


def add_option(host: Host, after: Assignment, key: str, value: str) -> Edits:
    """Add an option to a line of several, behind one that it has."""
    joined, pair = _find(host, after)
    if not pair or not _can_be_written(value):
        return ()
    _, _, line, column = pair.span
    return _rewrite(host, after.path, joined, Span(line, column, line, column), f" {key}={spans.written(value)}")


def add_setting(host: Host, path: str, key: str, value: str) -> Edits:
    """Add a line at the end of a file."""
    physical = host.peek(path, lines.split)
    would_be_joined = physical and spans.goes_on(physical[-1])
    if would_be_joined or host.file(path).content is None or not _can_be_written(value):
        return ()
    return (append(path, text("setting", key=key, value=spans.written(value))),)


def add_after(host: Host, setting: Assignment, new: Text) -> Edits:
    """Add a line behind a setting's statement, where the same DEFAULT lines hold for it."""
    joined = _joined(host, setting.path, setting.line)
    if not joined or spans.goes_on(joined[-1]):
        return ()
    following = host.at(setting.path, joined[-1].number + 1)
    is_last = host.line_text(setting.path, joined[-1].number + 1) is None
    return (append(setting.path, new) if is_last else insert_before(following, new),)


def _can_be_written(value: str) -> bool:
    """Slurm has no escape for a line's end, nor for a quote inside quotes."""
    is_in_quotes = value.startswith('"') or spans.written(value).startswith('"')
    return "\n" not in value and not (is_in_quotes and '"' in value)


def _joined(host: Host, path: str, line: int) -> Sequence[Line]:
    physical = host.peek(path, lines.split)
    return spans.joined_with(physical, line) if 1 <= line <= len(physical) else ()


def _find(host: Host, setting: Assignment) -> tuple[Sequence[Line], WrittenPair | None]:
    """The lines of a setting's statement, and its pair there. Of two alike, Slurm uses the last."""
    joined = _joined(host, setting.path, setting.line)
    wanted = (setting.key.lower(), setting.value, setting.line)
    pairs = reversed(spans.pairs_in(joined))
    return joined, next(
        (each for each in pairs if (each.key.lower(), each.value, each.span.first_line) == wanted), None
    )


def _rewrite(host: Host, path: str, joined: Sequence[Line], span: Span, new: str, note: str = "") -> Edits:
    """Put text in a span's place. A span over several lines leaves one, with the comments of them all."""
    *earlier, last = (line for line in joined if span.first_line <= line.number <= span.last_line)
    before, after = (earlier[0] if earlier else last).text[: span.start], last.text[span.end :]
    if not new and before.strip(lines.BLANKS):
        before = before.rstrip(lines.BLANKS)
    comments = " ".join(filter(None, [*map(spans.comment_of, earlier), note]))
    rewritten = text("line", before=before, new=new, after=after, comments=comments)
    return (*(replace(host.at(path, line.number)) for line in earlier), replace(host.at(path, last.number), rewritten))
