"""Whose shell, as SSSD gives it, refuses a login and `su -`."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from muster.formats import lines
from muster.formats.sssd.kinds import words
from muster.formats.sssd.sssd_loading import Assignment
from muster.model.host import Host
from muster.systems.access.model.sssd.checks import Check
from muster.systems.access.model.sssd.config import Cause, Config, Domain
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, any_of, has, unknown
from muster.systems.access.model.users.traits import SHELL, Match

SHELLS = "/etc/shells"
NO_SHELLS = ("nologin", "false")
OPTIONS = ("override_shell", "default_shell", "allowed_shells", "vetoed_shells", "shell_fallback")


def is_usable(shell: str) -> bool:
    return posixpath.basename(shell) not in NO_SHELLS


def lacks_own_shell(attribute: str = SHELL) -> Condition:
    return has(attribute, Match.LIKE, [f"*/{name}" for name in NO_SHELLS])


class Shells:
    """The shell that one domain gives each of its users."""

    def __init__(self, host: Host, config: Config, domain: Domain) -> None:
        override, default = (domain.settings.get(key) or config.setting("nss", key) for key in OPTIONS[:2])
        allowed, vetoed, fallback = (config.setting("nss", key) for key in OPTIONS[2:])
        self._attribute = attribute = domain.value("ldap_user_shell", SHELL).lower()
        self._keeps_own = has_own = has(attribute, Match.LIKE, "*")
        if override:
            self._keeps_own, self._given = NOBODY, [_given(EVERYONE, override, "", "every user gets this shell")]
            return
        self._given = [_given(~has_own, default, "", "the user's entry has no shell, and gets this one")]
        if listing := allowed or vetoed:
            is_vetoed = has(attribute, Match.IS, words(vetoed.value) if vetoed else ())
            is_listed = _is_listed(host, attribute)
            names = words(allowed.value) if allowed else []
            is_allowed = has_own if names[:1] == ["*"] else has(attribute, Match.IS, names)
            self._keeps_own = is_listed & ~is_vetoed
            refusal = Cause(*listing.place, f"the user's shell is not in {SHELLS}, so SSSD gives nologin")
            self._given += [
                _given(is_vetoed | is_allowed & ~is_listed, fallback, "/bin/sh", "this replaces the user's shell"),
                _Given(has_own & ~(is_vetoed | is_listed | is_allowed), "/sbin/nologin", refusal),
            ]

    def checks(self) -> list[Check]:
        refusal = Cause(None, None, "the shell in the user's entry is nologin or false")
        found = [Check(~each.users, each.cause) for each in self._given if not is_usable(each.shell)]
        return [*found, Check(~(self._keeps_own & lacks_own_shell(self._attribute)), refusal)]

    def among(self, shells: Collection[str]) -> Condition:
        """The users who get one of these shells. To have none is to have /bin/sh."""
        given = any_of(each.users for each in self._given if (each.shell or "/bin/sh") in shells)
        return given | self._keeps_own & has(self._attribute, Match.IS, shells)


class _Given(NamedTuple):
    users: Condition
    shell: str
    cause: Cause


def _given(users: Condition, setting: Assignment | None, default: str, text: str) -> _Given:
    if setting is None:
        return _Given(users, default, Cause(None, None, text))
    return _Given(users, setting.value, Cause(*setting.place, f"{text}, which runs nothing"))


def _is_listed(host: Host, attribute: str) -> Condition:
    if not host.file(SHELLS).content:
        is_absent = host.file(SHELLS).kind == "absent" and not host.record.is_copy
        return NOBODY if is_absent else unknown(f"{SHELLS} was not read") & has(attribute, Match.LIKE, "*")
    return has(attribute, Match.IS, (line.text.strip() for line in host.peek(SHELLS, lines.split)))
