"""The modules that decide from a file of their own: pam_access and pam_listfile."""

import re
from collections.abc import Callable

from muster.formats import lines
from muster.model.terms import Answer
from muster.systems.access.model.pam.call import Call, always, any_answer
from muster.systems.access.model.pam.stack import Outcome
from muster.systems.access.model.pam.user_tests import has_shell
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.users import dn
from muster.systems.access.model.users.conditions import (
    EVERYONE,
    NOBODY,
    Condition,
    any_of,
    constant,
    has,
    unknown,
    when,
)
from muster.systems.access.model.users.traits import NAME, UID, Circumstance, Match

_MOST_RULES = 1000
_LOCAL_ORIGIN = re.compile(r"local|cron\w*|atd|console|ttyS?\d+|pts/\d+|vc/\d+|:\d[\d.]*", re.IGNORECASE)


def access_table(call: Call) -> list[Outcome]:
    """What pam_access answers: the first line that matches both the user and the origin decides."""
    step, host, identities = call.step, call.host, call.identities
    named = step.entry.option("accessfile")
    more = sorted(path for path in host.paths_in("/etc/security/access.d") if path.endswith(".conf"))
    paths = [named] if named else ["/etc/security/access.conf", *more]
    fields, items = (
        re.escape(step.entry.option(name) or usual) for name, usual in (("fieldsep", ":"), ("listsep", ", \t"))
    )
    found = [Outcome(~identities.exists, "user_unknown")]
    if named and host.is_live and host.has_read(named) and host.exists(named) is Answer.NO:
        return [*found, Outcome(EVERYONE, "abort")]
    for path in paths:
        rules = [line for line in host.peek(path, lines.split) if line.text.startswith(("+", "-"))]
        if host.file(path).error or host.exists(path) is Answer.UNKNOWN or len(rules) > _MOST_RULES:
            doubt = unknown(f"{path} was not read, or has over {_MOST_RULES} rules", host.file(path).content)
            return [*found, Outcome(doubt, "success"), Outcome(EVERYONE, "perm_denied")]
        for line in rules:
            parts = re.split(f"[{fields}]+", line.text.rstrip(), maxsplit=2)
            if len(parts) == 3 and line.ending:  # pam_access skips a last line that has no end.
                users, origins = (re.findall(f"[^{items}]+", part) for part in parts[1:])
                matches = _listed(users, lambda words: _users(call, words))
                matches &= _listed(origins, lambda words: _origins(call, words))
                code = "success" if line.text[0] == "+" else "perm_denied"
                found.append(Outcome(matches, code, (Cause(path, line.number, "the first line that matches"),)))
    return [*found, Outcome(EVERYONE, "success")]


def _listed(words: list[str], matching: Callable[[list[str]], Condition]) -> Condition:
    """A EXCEPT B EXCEPT C is A, less what is in B and not in C."""
    parts: list[list[str]] = [[]]
    for word in words:
        if word.upper() == "EXCEPT":
            parts.append([])
        else:
            parts[-1].append(word)
    matches = NOBODY
    for part in reversed(parts):
        matches = matching(part) & ~matches
    return matches


def _users(call: Call, words: list[str]) -> Condition:
    if "ALL" in map(str.upper, words):
        return EVERYONE
    groups = [word[1:-1] for word in words if word.startswith("(") and word.endswith(")")]
    rest = [word for word in words if not (word.startswith("(") and word.endswith(")"))]
    names = [word for word in rest if "@" not in word]
    found = has(NAME, Match.EQUALS, map(dn.fold, names)) | _by_number(call, names, groups)
    found |= call.identities.in_group(groups if call.has("nodefgroup") else groups + names)
    return found | any_of(_with_at_sign(call, word) for word in rest if "@" in word)


def _by_number(call: Call, names: list[str], groups: list[str]) -> Condition:
    """From Linux-PAM 1.7, a number stands for a uid or a gid too."""
    uids, gids = ([word for word in words if word.isdecimal()] for words in (names, groups))
    listed = call.identities.where(lambda account: str(account.id) in uids, has(UID, Match.EQUALS, uids))
    doubt = unknown("whether pam_access takes a number for an id depends on its release", (*uids, *gids))
    return doubt if gids else listed & doubt


def _with_at_sign(call: Call, word: str) -> Condition:
    """@NETGROUP, @@NETGROUP for this host alone, or USER@HOST, where the host is this one."""
    hostname, bare = call.request.hostname, word.lstrip("@")
    if "@" not in bare:
        return call.netgroups.has_user(bare, hostname if word.startswith("@@") else None)
    who, _, where = bare.partition("@")
    if where.startswith("@"):
        is_here = call.netgroups.has_machine(where[1:], hostname)
    elif where.lower() in ("all", hostname) or (where.startswith(".") and hostname.endswith(where.lower())):
        is_here = EVERYONE
    else:
        is_here = unknown(f"whether pam_access takes {where} for this host is not known")
    return _users(call, [word.removesuffix(bare) + who]) & is_here


def names_own_host(data: bytes) -> bool:
    """Whether a table of pam_access may depend on the name of the host that has it."""
    return re.search(rb"(?m)^[+-].*[^\s:,]@", data) is not None


def _origins(call: Call, words: list[str]) -> Condition:
    """slurmd's su has no remote host and no terminal, so its origin is the service's name."""
    if "ALL" in map(str.upper, words):
        return EVERYONE
    service = call.request.service
    netgroups = (word[1:] for word in words if word.startswith("@"))
    listed = any_of(call.netgroups.has_machine(name, None if call.is_remote else service) for name in netgroups)
    if not call.is_remote:
        return listed | constant(not {"local", service}.isdisjoint(map(str.lower, words)))
    remote = (word for word in words if not _LOCAL_ORIGIN.fullmatch(word) and not word.startswith("@"))
    return listed | any_of(when(Circumstance(f"it comes from {word}")) for word in remote)


def list_file(call: Call) -> list[Outcome]:
    host, identities = call.host, call.identities
    item, sense, path, whom = (call.step.entry.option(name) for name in ("item", "sense", "file", "apply"))
    on_error = "success" if call.step.entry.option("onerr") == "succeed" else "service_err"
    if item not in ("user", "group", "shell", "tty", "rhost", "ruser") or sense not in ("allow", "deny") or not path:
        return always(on_error)
    if item in ("tty", "ruser"):
        return any_answer(call)
    if host.file(path).error or host.exists(path) is Answer.UNKNOWN:
        return any_answer(call, f"{path} was not read")
    found = []
    if whom and item == "rhost":
        applies = identities.in_group([whom[1:]]) if whom.startswith("@") else has(NAME, Match.IS, [whom])
        found.append(Outcome(~applies, "ignore"))
    if_listed, otherwise = ("success", "auth_err") if sense == "allow" else ("auth_err", "success")
    if item == "rhost" and not call.is_remote:
        return [*found, *always(otherwise)]
    if host.exists(path) is Answer.NO:
        return [*found, Outcome(EVERYONE, on_error, (Cause(path, None, "there is no such file"),))]
    names = [line.text for line in host.peek(path, lines.split) if line.text]
    if item == "rhost":
        listed = when(Circumstance(f"it comes from a host that {path} lists"))
    elif item == "shell":
        found.append(Outcome(~identities.exists, on_error))
        listed = has_shell(call, names)
    else:
        listed = has(NAME, Match.IS, names) if item == "user" else identities.in_group(names)
    return [
        *found,
        Outcome(listed, if_listed, (Cause(path, None, "this list has the user"),)),
        Outcome(EVERYONE, otherwise, (Cause(path, None, "this list does not have the user"),)),
    ]
