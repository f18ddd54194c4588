"""Lines that HTCondor accepts, and that do not mean what they seem to."""

import re
from collections.abc import Iterator

from muster.formats.condor.macros import Assignment
from muster.formats.condor.statements import Statement
from muster.model.cluster import Cluster
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Fix, FixClass, held, manual
from muster.systems.htcondor import settings
from muster.systems.htcondor import value_kinds as kinds
from muster.systems.htcondor.checked_kinds import Scalar
from muster.systems.htcondor.model.config import Config
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.system import HTCondor
from muster.systems.htcondor.rules.edits import (
    class_for,
    condor_fix,
    dependent_topics,
    held_unless_refused,
    indented,
    is_editable,
    rewrite,
    topic,
    topics_of,
)
from muster.systems.htcondor.rules.fatal import continue_past_comment
from muster.systems.htcondor.rules.refused import severity_of_refusal

_UNTIL_HASH = re.compile(r'(?:[^"#]|"(?:[^"\\]|\\.)*")*(?=#)')
_QUOTES = "\"'\u201c\u201d\u2018\u2019"
_STRICT_KINDS = (kinds.HOST_LIST, kinds.IDENTITY, kinds.PATH, kinds.DAEMON_LIST)
_SECURITY_KINDS = (kinds.ACCESS_LIST, kinds.METHOD_LIST, kinds.DEMAND)


def _is_strict(name: str) -> bool:
    """Whether one word too many, or one character, changes what the setting does."""
    kind = settings.row(name).kind
    if isinstance(kind, kinds.Policy):
        return True
    return settings.is_known(name) and (kind in _STRICT_KINDS or isinstance(kind, Scalar))


def _surely_fails(config: Config, name: str) -> bool:
    """For a value that is spoilt. A daemon exits at such a number or boolean only once it reads it."""
    kind = settings.row(name).kind
    if not isinstance(kind, Scalar):
        return True
    values = (config.value(name, view) for view in config.views)
    return any(severity_of_refusal(config, name, kind.readers, value) is Severity.ERROR for value in values)


def _own_lines(config: Config) -> Iterator[Assignment]:
    """The site's own `NAME = value` lines that are certainly in force."""
    return (each for each in config.live if not each.template and each.statement.kind != "@=" and not each.doubt)


def _reached(config: Config, at: Assignment, marks: str) -> list[str]:
    """The settings that take in that line, and whose values have one of the characters in `marks`."""
    names = config.affected_by(at.path, at.statement.line)
    return [
        name for name in names if any(mark in config.value(name, view).text for view in config.views for mark in marks)
    ]


def _replace(member: Member, at: Assignment, kind: FixClass, summary: str, *new_lines: str) -> Fix:
    if not is_editable(at):
        return manual(summary)
    changes = rewrite(member, at.path, at.statement, *indented(member, at.path, at.statement, *new_lines))
    return condor_fix(member, kind, summary, changes, member.config.affected_by(at.path, at.statement.line))


def _with_value(statement: Statement, value: str) -> str:
    return (statement.text.removesuffix(statement.value) + value).rstrip()


@rule("condor-comment-in-value", Severity.ERROR, system=HTCondor)
def comments_have_lines_of_their_own(cluster: Cluster) -> Iterator[Finding]:
    """A `#` after a value starts no comment: it and all that follows are part of the value.

    It is an error in a host, a domain, a path or a policy expression, and in a number or a boolean that a
    daemon of the host surely reads. It is a warning in another setting, and advice in free text or in a macro
    that no setting uses. A comment line inside a continued value ends the value there, and leaves its last
    character in it.
    """
    for config, members in cluster.system(HTCondor).sound_configs.items():
        for at in _own_lines(config):
            match = _UNTIL_HASH.match(at.statement.value) if "#" in at.written else None
            if not match and not at.statement.ends_in_comment:
                continue
            names = _reached(config, at, "#") if match else config.affected_by(at.path, at.statement.line)
            is_grave = any(map(_is_strict, names))
            is_inside_a_word = bool(match and match[0][-1:].strip())
            if is_inside_a_word and (not is_grave or at.written.startswith("/")):  # A path may hold a `#`.
                continue
            is_read = any(settings.is_known(name) and settings.row(name).kind is not kinds.FREE_TEXT for name in names)
            lesser = Severity.WARNING if is_read else Severity.INFO
            is_error = any(_is_strict(name) and _surely_fails(config, name) for name in names)
            for member in members:
                if match:
                    new_lines = at.statement.value[match.end() :], _with_value(at.statement, match[0])
                    fix = _replace(member, at, class_for(names), "move the comment to a line of its own", *new_lines)
                    fix = held(fix) if is_inside_a_word else held_unless_refused(fix, names)
                else:
                    fix = _cut_value_fix(member, at)
                yield Finding(
                    at=member.at(at),
                    message=f"The comment is part of the value of {at.name}."
                    if match
                    else f"A comment line ends {at.name} early, and leaves its last character in the value.",
                    severity=None if is_error else lesser,
                    related=[] if match else [member.host.at(at.path, at.statement.last_line)],
                    fix=fix,
                    explains=[topic(name) for name in names],
                )


def _cut_value_fix(member: Member, at: Assignment) -> Fix:
    """Repair a value that a comment cut short, if a blank line follows. Other text would join the value."""
    if (member.host.line_text(at.path, at.statement.last_line + 1) or "").strip():
        return manual("move the comment above the setting, and take the backslash off the value's last line")
    return continue_past_comment(member, at.path, at.statement)


@rule("condor-quoted-value", Severity.ERROR, system=HTCondor)
def plain_values_have_no_quotes(cluster: Cluster) -> Iterator[Finding]:
    """Quotes are part of a value. `CONDOR_HOST = "cm"` names a host with quotes in its name.

    This is checked for hosts, domains, paths, numbers, booleans, access lists and security settings,
    and for a policy expression that is one string, such as `START = "TRUE"`. A string for an ad, as in
    `Rack = "r12"`, needs its quotes. It is a warning for a number or a boolean that no daemon of the host
    surely reads.
    """
    for config, members in cluster.system(HTCondor).sound_configs.items():
        for at in _own_lines(config):
            if not any(mark in at.written for mark in _QUOTES) or "#" in at.written:
                continue
            names = [name for name in _reached(config, at, _QUOTES) if _takes_no_quotes(config, name)]
            if not names:
                continue
            bare = at.statement.value.translate(dict.fromkeys(map(ord, _QUOTES)))
            # The same macro may also be an ad's string, which needs them.
            users = [each for each in _reached(config, at, _QUOTES) if each != at.name]
            is_shared = at.name not in names and len(names) < len(users)
            for member in members:
                summary, line = "take the quotes out", _with_value(at.statement, bare)
                yield Finding(
                    at=member.at(at),
                    message=f"The quotes are part of the value of {at.name}.",
                    severity=None if any(_surely_fails(config, name) for name in names) else Severity.WARNING,
                    fix=manual(f"give {names[0]} a value without quotes")
                    if is_shared
                    else held_unless_refused(_replace(member, at, class_for(names), summary, line), names),
                    explains=topics_of(member, at.path, at.statement.line),
                )


def _takes_no_quotes(config: Config, name: str) -> bool:
    kind, value = settings.row(name).kind, config.value(name, config.views[0]).text
    is_one_string = bool(re.fullmatch(f"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]", value))
    if isinstance(kind, kinds.Policy):
        return is_one_string and not name.endswith("_REASON")
    if isinstance(kind, Scalar):
        return is_one_string
    return _is_strict(name) or kind in _SECURITY_KINDS


@rule("condor-stray-words", Severity.WARNING, system=HTCondor)
def names_are_one_word(cluster: Cluster) -> Iterator[Finding]:
    """HTCondor skips whatever stands between a name and its `=`.

    `CONDOR HOST = cm` sets CONDOR, and `use ROLE = Execute` sets USE. Before 25.11, `A += x` is `A = x`,
    and throws the old value away.
    """
    for config, members in cluster.system(HTCondor).sound_configs.items():
        for at in _own_lines(config):
            statement = at.statement
            is_append = statement.between.startswith("+")
            if not statement.between or (is_append and (config.version or (25, 11)) >= (25, 11)):
                continue
            meant, name = _meant(statement)
            for member in members:
                yield Finding(
                    at=member.at(at),
                    message=f"This line sets {at.name}, and HTCondor skips its `{statement.between}`.",
                    fix=_replace(member, at, FixClass.REVIEW, member.spelt(meant), meant)
                    if meant
                    else manual("correct it"),
                    explains=[topic(name), *topics_of(member, at.path, statement.line), *dependent_topics(name)],
                )


def _meant(statement: Statement) -> tuple[str | None, str]:
    """The line that was meant, and the setting that it would set."""
    name, between, value = statement.name, statement.between, statement.value
    if between == "+":
        return f"{name} = $({name}) {value}", name.upper()
    if name.lower() == "use":
        return f"use {between} : {value}", "DAEMON_LIST" if between.upper() == "ROLE" else "USE"
    for meant in ("_".join([name, *between.split()]), between):
        if settings.is_known(meant.upper()):
            return f"{meant} = {value}", meant.upper()
    return None, name.upper()
