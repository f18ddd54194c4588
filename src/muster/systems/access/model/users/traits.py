"""The questions that a Condition asks about a user."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

from muster.systems.access.model.users import dn

NAME, ENTRY, MEMBER_OF, UID, GID = "uid", "dn", "memberof", "uidnumber", "gidnumber"
SHELL = "loginshell"
WITHIN = "within"  # No attribute: the DN of each group that the user is in, through any number of groups.
BY_GID = "gid:"  # Before a number, it stands for the name of whichever group has that gid.
DN_VALUED = frozenset({ENTRY, MEMBER_OF, WITHIN, "ismemberof", "manager", "seealso", "nsrole", "nsroledn"})
NUMERIC = frozenset({UID, GID, "shadowexpire", "accountexpires", "useraccountcontrol", "primarygroupid"})
CASE_EXACT = frozenset({"homedirectory", SHELL})
_SPELT = {WITHIN: "memberOf"} | {
    name.lower(): name
    for name in (
        "memberOf",
        "uidNumber",
        "gidNumber",
        "userAccountControl",
        "accountExpires",
        "shadowExpire",
        "nsAccountLock",
    )
}


class Match(Enum):
    EQUALS = auto()  # As the directory compares.
    IS = auto()  # Letter for letter.
    LIKE = auto()  # As a shell pattern.
    AT_MOST = auto()
    HAS_BITS = auto()  # All the bits of that number are set.
    UNDER = auto()
    CHILD_OF = auto()
    GROUP = auto()  # In a POSIX group of that name.


class GroupView(NamedTuple):
    """How a host finds a user's groups."""

    served: Hashable  # The Condition that a group's entry meets if the host has that group.
    followed: Hashable  # And the one that it meets if its members count for a group that it is in.
    readable: Hashable = None  # Where a lookup of a group may fail on a member: the Condition of users who are safe.
    by_dn: bool = True  # From `member`, and otherwise from `memberUid`.
    nesting: int = 2
    sure_nesting: int | None = None  # If set, the cache decides on deeper members, and on those by primaryGroupID.
    name_attribute: str = "cn"
    is_case_sensitive: bool = True
    looks_up_primary_alone: bool = False  # SSSD's own lists take the other groups from the user's entry.
    has_gids: bool = True  # The host takes gidNumber as it is, and does not map ids.
    has_primary_group_ids: bool = False  # As in Active Directory.

    def spelt(self, name: str) -> str:
        return name if self.is_case_sensitive else name.lower()


@dataclass(frozen=True)
class Trait:
    """Some value of the user's attribute matches one of `values`."""

    attribute: str
    match: Match
    values: frozenset[str]
    view: GroupView | None = None
    is_of_closed_accounts: bool = False  # An export that lacks the attribute is taken to be of open accounts.

    def matches(self, value: str) -> bool:
        return self.matches_normal(value if self.match is Match.IS else normal(self.attribute, value) or value)

    def matches_normal(self, value: str) -> bool:
        match self.match:
            case Match.EQUALS | Match.IS:
                return value in self.values
            case Match.LIKE:
                return any(fnmatchcase(value, pattern) for pattern in self.values)
            case Match.AT_MOST:
                return is_number(value) and any(int(value) <= int(limit) for limit in self.values)
            case Match.HAS_BITS:
                return is_number(value) and any(int(value) & int(bits) == int(bits) for bits in self.values)
            case Match.UNDER:
                return any(dn.is_under(value, base) for base in self.values)
            case Match.CHILD_OF:
                return value.partition(",")[2] in self.values
            case _:
                return dn.first_value(value) in map(dn.fold, self.values)


@dataclass(frozen=True)
class Unknown:
    """Something that no file tells. Equal ones have the same answer, wherever they are asked."""

    reason: str
    key: Hashable = None


@dataclass(frozen=True)
class Circumstance:
    """Something about the login, and not about the user."""

    text: str


Question = Trait | Unknown | Circumstance
HAS_JOB = Circumstance("the user has a job running there")


def normal(attribute: str, value: str) -> str | None:
    """A value as the directory compares it. None if the attribute can't have such a value."""
    if attribute in DN_VALUED:
        return dn.normal(value)
    if attribute in NUMERIC:
        return str(int(value)) if is_number(value.strip()) else None
    return value.strip() if attribute in CASE_EXACT else dn.fold(value)


def spelt(attribute: str) -> str:
    return _SPELT.get(attribute, attribute)


def is_number(text: str) -> bool:
    return re.fullmatch(r"-?[0-9]{1,19}", text) is not None
