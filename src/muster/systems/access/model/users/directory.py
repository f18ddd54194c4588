"""The directory's users. A set of them is an integer with one bit each, so a Condition costs a few operations."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from muster.formats import netgroup
from muster.systems.access.model.users import dn, traits
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, Person
from muster.systems.access.model.users.traits import (
    BY_GID,
    ENTRY,
    GID,
    MEMBER_OF,
    NAME,
    UID,
    GroupView,
    Match,
    Question,
    Trait,
)

Entry = dict[str, list[str]]

_SUPERCLASSES = {
    "inetorgperson": ["organizationalperson", "person"],
    "user": ["organizationalperson", "person"],
    "organizationalperson": ["person"],
}
# An export that has no value of any other attribute may simply have left it out.
_UNSET_IF_UNSEEN = frozenset({"shadowexpire", "loginshell"})


class Users(NamedTuple):
    sure: int
    possible: int  # With the sure ones.


@lru_cache(maxsize=2)
def parse(data: bytes) -> "Directory":
    document = json.loads(data)
    return Directory(document["users"], document["groups"])


class Directory:
    def __init__(self, users: list[Entry], groups: list[Entry]) -> None:
        for user in users:
            user.setdefault(NAME, user.get("samaccountname", []))
            classes = [each.lower() for each in user.get("objectclass", [])]
            user["objectclass"] = ["top", *classes, *(up for each in classes for up in _SUPERCLASSES.get(each, ()))]
        self._users = sorted(users, key=lambda user: user[NAME])
        self._groups = groups
        self._everyone = (1 << len(users)) - 1
        self._indexes: dict[str | GroupView, dict[str, list[int]]] = {}
        self._answers: dict[Question, Users] = {}
        self._results = {EVERYONE: Users(self._everyone, self._everyone), NOBODY: Users(0, 0)}

    def users(self, condition: Condition) -> Users:
        if condition not in self._results:
            asked, yes, no = self._answer(condition.question), self.users(condition.yes), self.users(condition.no)
            true, false = asked.sure, self._everyone & ~asked.possible
            sure = (true & yes.sure) | (false & no.sure) | (yes.sure & no.sure)
            possible = (~false & yes.possible) | (~true & no.possible)
            self._results[condition] = Users(sure, possible)
        return self._results[condition]

    def names(self, users: int, limit: int | None = None) -> list[str]:
        found: list[str] = []
        bits, index = f"{users:b}"[::-1], -1
        while len(found) != limit and (index := bits.find("1", index + 1)) >= 0:
            found.append(self._users[index][NAME][0])
        return found

    def uid_of(self, name: str) -> int | None:
        users = (self._users[each] for each in self._index(NAME).get(dn.fold(name), []))
        numbers = (number for user in users if name in user[NAME] for number in user.get(UID, []))
        return next((int(each) for each in numbers if each.isdecimal() and len(each) <= 10), None)

    def person(self, name: str) -> Person | None:
        indexes = self._index(NAME).get(dn.fold(name), [])
        index = next((each for each in indexes if name in self._users[each][NAME]), None)
        if index is None:
            return None

        def answer(question: Question) -> bool | None:
            users = self._answer(question)
            bit = 1 << index
            if users.sure & bit:
                return True
            return None if users.possible & bit else False

        return answer

    @cached_property
    def group_names(self) -> list[str]:
        return [name for group in self._groups for name in group["cn"]]

    @cached_property
    def netgroups(self) -> dict[str, list[tuple[str, netgroup.Netgroup]]]:
        """The DN and members of each entry of that name. Empty if the export shows no netgroup's members."""
        found: dict[str, list[tuple[str, netgroup.Netgroup]]] = {}
        for name, group in self._groups_by_dn.items():
            if "nisnetgroup" in map(str.lower, group.get("objectclass", ())):
                listed = " ".join((*group.get("nisnetgrouptriple", ()), *group.get("membernisnetgroup", ())))
                for cn in group["cn"]:
                    found.setdefault(cn, []).append((name, netgroup.members(listed)))
        return found if any("nisnetgrouptriple" in each for each in self._groups) else {}

    def lacks_group(self, name: str) -> bool:
        """Whether no entry has or mentions this DN, though the export has other groups under the same parent."""
        parents = {each.partition(",")[2] for each in self._groups_by_dn}
        is_beside = name.partition(",")[2] in parents
        return is_beside and name not in self._groups_by_dn and name not in self._index(MEMBER_OF)

    def _answer(self, question: Question) -> Users:
        if question not in self._answers:
            self._answers[question] = self._ask(question) if isinstance(question, Trait) else Users(0, self._everyone)
        return self._answers[question]

    def _ask(self, trait: Trait) -> Users:
        index = self._group_index(trait.view) if trait.view else self._index(trait.attribute)
        is_in_export = self._groups if trait.view else (index or trait.attribute in _UNSET_IF_UNSEEN)
        if not is_in_export:
            return Users(0, self._everyone)
        if trait.match is Match.IS:
            alike = (each for value in trait.values for each in index.get(dn.fold(value), ()))
            found = self._bits(each for each in alike if any(map(trait.matches, self._users[each][trait.attribute])))
        else:
            keys = trait.values if trait.match in (Match.EQUALS, Match.GROUP) else filter(trait.matches_normal, index)
            found = self._bits(each for key in keys for each in index.get(key, ()))
        return Users(found, found)

    def _bits(self, indexes: Iterable[int]) -> int:
        data = bytearray(len(self._users) // 8 + 1)
        for index in indexes:
            data[index >> 3] |= 1 << (index & 7)
        return int.from_bytes(data, "little")

    def _index(self, attribute: str) -> dict[str, list[int]]:
        """The users who have each value."""
        if attribute not in self._indexes:
            written: dict[str, list[int]] = defaultdict(list)
            for number, user in enumerate(self._users):
                for value in user.get(attribute, ()):
                    written[value].append(number)
            index = self._indexes[attribute] = {}
            for value, numbers in written.items():
                index.setdefault(traits.normal(attribute, value) or value, []).extend(numbers)
            if attribute == MEMBER_OF and not index:
                # The server works memberOf out from the groups, and a plain export leaves it out.
                index |= {name: found for name in self._groups_by_dn if (found := self._members(name, 0))}
        return self._indexes[attribute]

    def _group_index(self, view: GroupView) -> dict[str, list[int]]:
        if view not in self._indexes:
            index = self._indexes[view] = {}
            for name, group in self._groups_by_dn.items():
                if self._is_seen(name, view):
                    members = self._members(name, view.nesting, view) if view.by_dn else self._named(group)
                    members += [each for gid in group.get(GID, ()) for each in self._index(GID).get(gid, ())]
                    for cn in (*(group["cn"] or [dn.first_value(name)]), *(BY_GID + gid for gid in group.get(GID, ()))):
                        index.setdefault(cn if view.is_case_sensitive else cn.lower(), []).extend(members)
        return self._indexes[view]

    def _is_seen(self, name: str, view: GroupView) -> bool:
        classes = [each.lower() for each in self._groups_by_dn[name].get("objectclass", [])]
        is_in_reach = not view.bases or any(dn.is_under(name, base) for base in view.bases)
        return is_in_reach and view.object_class in ("", *classes)

    def _named(self, group: Entry) -> list[int]:
        return [each for name in group.get("memberuid", ()) for each in self._index(NAME).get(dn.fold(name), ())]

    def _members(self, name: str, nesting: int, view: GroupView | None = None) -> list[int]:
        found, seen, level = [], {name}, [name]
        for _ in range(nesting + 1):
            listed = [each for group in level for each in self._member_dns[group]]
            found += [each for member in listed for each in self._index(ENTRY).get(member, ())]
            inner = (each for each in listed if each in self._groups_by_dn and each not in seen)
            level = [each for each in dict.fromkeys(inner) if view and self._is_seen(each, view)]
            seen.update(level)
        return found

    @cached_property
    def _groups_by_dn(self) -> dict[str, Entry]:
        return {dn.normal(group[ENTRY][0]) or group[ENTRY][0]: group for group in self._groups}

    @cached_property
    def _member_dns(self) -> dict[str, list[str]]:
        normal = lru_cache(maxsize=None)(dn.normal)
        return {
            name: [normal(each) or each for each in (*group.get("member", ()), *group.get("uniquemember", ()))]
            for name, group in self._groups_by_dn.items()
        }
