"""What sshd asks of a user before PAM does."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from muster.formats import sshd_config, sshd_keywords
from muster.formats.sshd_config import PATH, Directive
from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.model.identities import Identities
from muster.systems.access.model.sssd.checks import Check
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.users.conditions import (
    EVERYONE,
    NOBODY,
    Condition,
    all_of,
    any_of,
    constant,
    has,
    unknown,
    when,
)
from muster.systems.access.model.users.directory import Directory
from muster.systems.access.model.users.traits import NAME, Circumstance, Match

_LISTS = ("denyusers", "allowusers", "denygroups", "allowgroups")
_DEEPEST, _MOST_FILES = 16, 500  # The first is sshd's own.
_ORIGINS = {
    "address": "it comes from",
    "host": "it comes from",
    "localaddress": "it comes to the address",
    "localport": "it comes to the port",
    "rdomain": "it comes through the routing domain",
}


class _Line(NamedTuple):
    path: str
    directive: Directive
    matches: tuple[Directive, ...]  # Each Match that it stands under, through includes too.

    def cause(self, text: str) -> Cause:
        return Cause(self.path, self.directive.line, text)

    @property
    def value(self) -> str:
        return " ".join(self.directive.arguments).lower()


class Sshd:
    """Where there is no sshd_config to read, sshd is taken to leave everything to PAM."""

    def __init__(self, host: Host, identities: Identities, directory: Directory | None) -> None:
        self._host, self._identities, self._directory = host, identities, directory
        self._files = 0
        self._is_whole = True  # Nothing that was not read, or that a copy may have left out, can say more.
        self.unread: list[str] = []
        self._lines: dict[str, list[_Line]] = {}
        options = [(path, host.peek(path, sshd_config.options_in)) for path in sshd_config.OPTION_FILES]
        self.path = next((each.config for _, each in options if each.config), PATH)
        given = [_Line(path, directive, ()) for path, each in options for directive in each.directives]
        for line in (*given, *self._read(self.path, (), 0)):
            self._lines.setdefault(line.directive.keyword, []).append(line)

    @property
    def bypass(self) -> Cause | None:
        """The line by which sshd doesn't ask PAM at all, or the file that never tells it to."""
        first = next(iter(self._lines.get("usepam", ())), None)
        if first:
            return first.cause("sshd does not ask PAM") if first.value == "no" else None
        is_default = self._is_whole and self._host.file(self.path).content
        return Cause(self.path, None, "sshd does not ask PAM, since nothing says UsePAM yes") if is_default else None

    @cached_property
    def slips(self) -> list[Cause]:
        """The lines with a misspelt keyword, each with the keyword that was meant for its text."""
        meant = {keyword: sshd_keywords.meant_by(keyword) for keyword in self._lines}
        return [line.cause(name) for keyword, name in meant.items() if name for line in self._lines[keyword]]

    @property
    def takes_passwords(self) -> Condition:
        """Whom sshd lets give a password, or answer PAM's questions."""
        ways = (("passwordauthentication",), ("kbdinteractiveauthentication", "challengeresponseauthentication"))
        is_off = all_of(any_of(self._is_set(each, lambda value: value == "no") for each in way) for way in ways)
        return ~is_off & ~self._is_set("authenticationmethods", lambda value: not re.search("any|pass|keyb", value))

    def checks(self) -> Iterator[Check]:
        for path in self.unread:
            yield Check(unknown(f"{path} was not read"), Cause(path, None, "it was not read"))
        for slip in self.slips:
            reason = f"{slip.path}:{slip.line} misspells {slip.text}, so sshd does not start, though one may still run"
            yield Check(unknown(reason), slip._replace(text="sshd does not start"))
        for keyword in _LISTS:
            yield from self._list_checks(keyword)
        is_root = has(NAME, Match.IS, ["root"])
        refusals = (
            ("refuseconnection", r"yes", EVERYONE, "sshd refuses the connection"),
            ("permitrootlogin", r"no|forced-commands-only", is_root, "sshd gives root no shell"),
            ("forcecommand", r"(\S*/)?(internal-sftp|sftp-server|nologin|false)\b.*", EVERYONE, "sshd gives no shell"),
        )
        for keyword, pattern, users, text in refusals:
            for line, in_force in self._in_force(keyword):
                if re.fullmatch(pattern, line.value):
                    yield Check(~(in_force & users), line.cause(text))

    def _in_force(self, keyword: str) -> Iterator[tuple[_Line, Condition]]:
        """For whom each line holds: the first whose Match applies, and otherwise the first that is under none."""
        left = EVERYONE
        for line in sorted(self._lines.get(keyword, ()), key=lambda each: not each.matches):
            applies = self._applies(line)
            yield line, left & applies
            left &= ~applies

    def _is_set(self, keyword: str, test: Callable[[str], bool]) -> Condition:
        return any_of(users for line, users in self._in_force(keyword) if test(line.value))

    def _list_checks(self, keyword: str) -> Iterator[Check]:
        """The lines of a list add up. Those under a Match that applies, `Match all` too, replace the others."""
        found = self._lines.get(keyword, [])
        is_replaced = any_of(self._applies(each) for each in found if each.matches)
        holds = [(each, self._applies(each) if each.matches else ~is_replaced) for each in found]
        matching = self._in_groups if keyword.endswith("groups") else self._are_users
        listed = [(line, users & matching(line.directive.arguments)) for line, users in holds]
        if keyword.startswith("deny"):
            for line, users in listed:
                yield Check(
                    ~users, line.cause("sshd's list has the user"), line.cause("sshd's list does not have the user")
                )
            return
        is_listed = any_of(users for _, users in listed)
        for users, line in {users: line for line, users in reversed(holds)}.items():
            approval = line.cause("sshd's list has the user") if users is EVERYONE else None
            yield Check(~users | is_listed, line.cause("sshd's list does not have the user"), approval)

    def _applies(self, line: _Line) -> Condition:
        return all_of(self._criterion(*pair) for each in line.matches for pair in sshd_config.criteria(each))

    def _criterion(self, name: str, patterns: str) -> Condition:
        if name in ("all", "invalid-user"):
            return constant(name == "all")
        if name in ("user", "group"):
            return _listed(patterns, _named if name == "user" else self._in_groups)
        if name in _ORIGINS:
            return _from(_ORIGINS[name], patterns)
        return unknown(f"whether sshd's Match {name} holds is not known", patterns)

    def _are_users(self, words: list[str]) -> Condition:
        split = (word.rpartition("@") for word in words if "@" in word)
        from_afar = any_of(_named([user]) & _from(_ORIGINS["host"], origins) for user, _, origins in split)
        return _named([word for word in words if "@" not in word]) | from_afar

    def _in_groups(self, words: list[str]) -> Condition:
        identities, directory = self._identities, self._directory
        if "*" in words:
            return EVERYONE
        patterns = [_as_glob(word) for word in words if _has_wildcard(word)]
        names = [word for word in words if not _has_wildcard(word)]
        doubt = NOBODY
        if patterns:
            exported = directory.group_names if directory else []
            spellings = map(identities.names, identities.domains)
            known = [*identities.local_groups, *(each.shown(name) for each in spellings for name in exported)]
            names += [name for name in known if any(fnmatchcase(name, each) for each in patterns)]
            if not exported and identities.uses_sssd("group"):
                reason = "no export of the directory shows which groups match a pattern in sshd_config"
                doubt = identities.in_sssd & unknown(reason, tuple(patterns))
            doubt |= identities.elsewhere("group", tuple(patterns))
        return (identities.in_group(names, is_by_name=True) if names else NOBODY) | doubt

    def _read(self, path: str, above: tuple[Directive, ...], depth: int) -> Iterator[_Line]:
        host, matches = self._host, above
        self._files += 1
        if host.file(path).error or depth > _DEEPEST or self._files > _MOST_FILES:
            self._is_whole = False
            self.unread = self.unread or [path]
            return
        for directive in host.peek(path, sshd_config.parse).directives:
            if directive.keyword == "match":
                matches = (*above, directive)
            yield _Line(path, directive, matches)
            for pattern in sshd_config.include_patterns(directive):
                paths = sshd_config.included(pattern, self._names_in)
                if host.record.is_partial or (not paths and not host.is_live):
                    self._is_whole = False
                for each in paths:
                    yield from self._read(each, matches, depth + 1)

    def _names_in(self, directory: str) -> set[str]:
        found = (
            each for each in self._host.paths_in(directory.rstrip("/")) if self._host.exists(each) is not Answer.NO
        )
        return {posixpath.relpath(each, directory).partition("/")[0] for each in found}


def _has_wildcard(word: str) -> bool:
    return "*" in word or "?" in word


def _as_glob(word: str) -> str:
    """sshd has no classes of characters."""
    return word.replace("[", "[[]")


def _listed(patterns: str, matching: Callable[[list[str]], Condition]) -> Condition:
    """A list matches if one of its patterns does, and none of those with a ! does."""
    words = patterns.split(",")
    plain, negated = [word for word in words if word[:1] != "!"], [word[1:] for word in words if word[:1] == "!"]
    return matching(plain) & ~matching(negated)


def _from(text: str, patterns: str) -> Condition:
    def matching(words: list[str]) -> Condition:
        return EVERYONE if "*" in words else any_of(when(Circumstance(f"{text} {word}")) for word in words)

    return _listed(patterns, matching)


def _named(words: list[str]) -> Condition:
    if "*" in words:
        return EVERYONE
    patterns = [_as_glob(word) for word in words if _has_wildcard(word)]
    cased = tuple(each for each in patterns if each != each.lower())
    doubt = has(NAME, Match.LIKE, map(str.lower, cased)) & unknown("sshd_config has a pattern with capitals", cased)
    plain = has(NAME, Match.IS, (word for word in words if not _has_wildcard(word)))
    return plain | has(NAME, Match.LIKE, (each for each in patterns if each not in cased)) | doubt
