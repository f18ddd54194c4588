"""The tests of pam_succeed_if."""

import re
from fnmatch import fnmatchcase

from muster.systems.access.model.pam.call import Call, always
from muster.systems.access.model.pam.stack import Outcome
from muster.systems.access.model.pam.user_tests import has_shell
from muster.systems.access.model.users import people
from muster.systems.access.model.users.conditions import EVERYONE, Condition, constant, has, unknown, when
from muster.systems.access.model.users.traits import GID, NAME, UID, Circumstance, Match

_FLAGS = ("debug", "use_uid", "quiet", "quiet_fail", "quiet_success", "audit")
_OPPOSITES = {
    ">=": "<",
    ">": "<=",
    "ne": "eq",
    "!=": "=",
    "!~": "=~",
    "notin": "in",
    "notingroup": "ingroup",
    "notinnetgr": "innetgr",
}
_SYNONYMS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "glob": "=~", "noglob": "!~"}
_OPERATORS = {*_OPPOSITES, *_OPPOSITES.values(), *_SYNONYMS}
_NAMES, _HOMES = ("user", "login", "name"), ("home", "dir", "homedir")
_OF_THE_ACCOUNT = ("uid", "gid", "shell", *_HOMES)
_FIELDS = (*_NAMES, *_OF_THE_ACCOUNT, "service", "ruser", "rhost", "tty")


def outcomes(call: Call) -> list[Outcome]:
    """The first test that fails ends the line, so a malformed one after it is never seen."""
    words = [word for word in call.step.entry.arguments if word not in _FLAGS]
    found: list[Outcome] = []
    for index in range(0, len(words), 3):
        field, operator, value = (*words[index : index + 3], "", "")[:3]
        field, operator = field.lower(), operator.lower()
        if not value or field not in _FIELDS or operator not in _OPERATORS:
            return [*found, *always("service_err")]
        passes = _test(call, field, _SYNONYMS.get(operator, operator), value)
        if call.has("use_uid"):
            passes = passes.given(people.local("root"))
        elif field in _OF_THE_ACCOUNT:
            found.append(Outcome(~call.identities.exists, "user_unknown"))
        found.append(Outcome(~passes, "auth_err"))
    return [*found, Outcome(EVERYONE, "success")]


def _test(call: Call, field: str, operator: str, value: str) -> Condition:
    if operator in _OPPOSITES:
        return ~_test(call, field, _OPPOSITES[operator], value)
    identities = call.identities
    listed = value.split(":") if operator in ("in", "ingroup") else [value]
    if field in _NAMES and operator == "ingroup":
        return identities.in_group(listed)
    if field in _NAMES and operator == "innetgr":
        return call.netgroups.has_user_from_afar(value) if call.is_remote else call.netgroups.has_user(value)
    if operator in ("=", "in", "=~"):
        if (known := _item(call, field)) is not None:
            return constant(fnmatchcase(known, value) if operator == "=~" else known in listed)
        if field == "rhost":
            return EVERYONE if value == "*" and operator == "=~" else when(Circumstance(f"it comes from {value}"))
    if field in _NAMES and operator in ("=", "in"):
        return has(NAME, Match.IS, listed)
    if field in _NAMES and operator == "=~" and value == value.lower():
        return has(NAME, Match.LIKE, listed)
    if field in ("uid", "gid") and all(re.fullmatch(r"0|[1-9][0-9]{0,9}", each) for each in listed):
        attribute = UID if field == "uid" else GID
        ids = {name: str(each.id) if field == "uid" else each.gid for name, each in identities.local.items()}
        if operator in ("=", "eq", "in"):
            return identities.where(lambda account: ids[account.name] in listed, has(attribute, Match.EQUALS, listed))
        if operator in ("<", "<="):
            most = int(value) - 1 if operator == "<" else int(value)
            low = {name for name, each in ids.items() if each.isdecimal() and len(each) < 12 and int(each) <= most}
            return identities.where(lambda account: account.name in low, has(attribute, Match.AT_MOST, [str(most)]))
    if field == "shell" and operator in ("=", "in"):
        return has_shell(call, listed)
    if field in _HOMES and operator in ("=", "in"):
        return identities.where(lambda account: account.home in listed, has("homedirectory", Match.EQUALS, listed))
    return unknown(f"pam_succeed_if's test of {field} is not worked out", (operator, value))


def _item(call: Call, field: str) -> str | None:
    """What the caller has told PAM, where that is always the same. slurmd's su has no terminal."""
    items = {"tty": "ssh", "ruser": ""} if call.is_remote else {"tty": "", "rhost": ""}
    return {"service": call.request.service, **items}.get(field)
