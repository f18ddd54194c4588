"""Who is in each group of a directory, as one host or another finds that out."""

from collections.abc import Iterable
from functools import cache, cached_property, reduce

from muster.systems.access.model.users import dn
from muster.systems.access.model.users.conditions import EVERYONE, Condition
from muster.systems.access.model.users.entries import NONE, Entries, Entry, Found
from muster.systems.access.model.users.traits import BY_GID, ENTRY, GID, MEMBER_OF, NAME, GroupView

DEEPEST = 50
IS_CUT = "is cut"  # An attribute that marks a group of which the export has only a range of members.

_DOMAIN_USERS = "513"
# The relative ids that every Active Directory gives these groups, for an export that has no objectSid.
_WELL_KNOWN = {"domain admins": "512", "domain users": _DOMAIN_USERS, "domain guests": "514"}


class Groups:
    """A group is named by its DN in normal form."""

    def __init__(self, groups: list[Entry], users: Entries) -> None:
        self._entries, self._users = Entries(groups), users
        self.by_dn = {dn.normal(group[ENTRY][0]) or group[ENTRY][0]: group for group in groups}
        self._numbers = {dn.normal(group[ENTRY][0]) or group[ENTRY][0]: number for number, group in enumerate(groups)}
        self._normal = cache(dn.normal)
        self._named = cache(self._by_name)
        self._listed = cache(self._listed_in)

    @cached_property
    def has_members(self) -> bool:
        return any("member" in each or "uniquemember" in each for each in self.by_dn.values())

    def members(self, names: Iterable[str], view: GroupView) -> Found:
        """The users whom a host finds in any of the groups that it knows by these names."""
        if not self.by_dn:
            return Found(0, self._users.all)
        found = NONE
        for group in (each for name in names for each in self._named(view).get(name, ())):
            is_served = self._meets(group, view.served)
            if is_served is not False:
                members = self._members(group, view)
                sure = members.sure if is_served else 0
                if not self._is_readable(group, view):
                    sure &= self.listing(group, view.nesting).sure if view.looks_up_primary_alone else 0
                found = found.union(Found(sure, members.possible))
        return found

    def listing(self, group: str, nesting: int = 0) -> Found:
        """The users whom `member` leads to. A primary group lists nobody."""
        return _union(map(self._listed, self._inside(group, nesting, EVERYONE)))

    def _members(self, group: str, view: GroupView) -> Found:
        by_gid = self._having_gid(group) if view.has_gids else NONE
        if not view.by_dn:
            names, users = map(dn.fold, self.by_dn[group].get("memberuid", ())), self._users
            return by_gid.union(users.exactly(each for name in names for each in users.index(NAME).get(name, ())))
        inside = self._inside(group, view.nesting, view.followed)
        found = _union(map(self._listed, inside))
        if view.has_primary_group_ids:
            found = _union([found, *map(self._having_as_primary, inside)])
            if view.has_gids:
                found = found.union(Found(0, _union(map(self._having_gid, inside)).possible))
        if view.sure_nesting is not None:
            near = _union(map(self._listed, self._inside(group, view.sure_nesting, view.followed)))
            found = Found(near.sure | (0 if view.has_gids else self._having_as_primary(group).sure), found.possible)
        if any(self._meets(each, view.followed) is None for each in inside if each != group):
            found = Found(self._listed(group).sure, found.possible)
        return found.union(by_gid)

    def _having_gid(self, group: str) -> Found:
        users = self._users
        return users.exactly(each for gid in self.by_dn[group].get(GID, ()) for each in users.index(GID).get(gid, ()))

    def _is_readable(self, group: str, view: GroupView) -> bool:
        if not isinstance(view.readable, Condition):
            return True
        inside = self._inside(group, view.nesting + 1, EVERYONE)
        hidden = self.listing(group, view.nesting).possible & ~self._users.meeting(view.readable).sure
        return not hidden and all(self._meets(each, view.followed) for each in inside)

    def _by_name(self, view: GroupView) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for group, entry in self.by_dn.items():
            names = entry.get(view.name_attribute) or entry["cn"] or [dn.first_value(group)]
            for name in (*names, *(BY_GID + gid for gid in entry.get(GID, ()) if view.has_gids)):
                found.setdefault(view.spelt(name), []).append(group)
        return found

    def _meets(self, group: str, condition: object) -> bool | None:
        assert isinstance(condition, Condition)
        found, bit = self._entries.meeting(condition), 1 << self._numbers[group]
        if found.sure & bit:
            return True
        return None if found.possible & bit else False

    def _inside(self, group: str, nesting: int, followed: object) -> list[str]:
        """The group, and those within it down to that depth."""
        found, level = {group: None}, [group]
        for _ in range(nesting):
            inner = dict.fromkeys(each for outer in level for each in self._inner_groups.get(outer, ()))
            level = [each for each in inner if each not in found and self._meets(each, followed) is not False]
            found |= dict.fromkeys(level)
        return list(found)

    def _member_dns(self, group: str) -> list[str]:
        entry = self.by_dn.get(group, {})
        return [self._normal(each) or each for each in (*entry.get("member", ()), *entry.get("uniquemember", ()))]

    @cached_property
    def _inner_groups(self) -> dict[str, list[str]]:
        found = {outer: [each for each in self._member_dns(outer) if each in self.by_dn] for outer in self.by_dn}
        for inner, entry in self.by_dn.items():
            for outer in map(self._normal, entry.get(MEMBER_OF, ())):
                if outer and self._is_told_by_members(outer):
                    found.setdefault(outer, []).append(inner)
        return found

    def _is_told_by_members(self, group: str) -> bool:
        """These servers keep memberOf true to `member`, which an export may have in part or not at all."""
        return group not in self.by_dn or not {"group", "ipausergroup"}.isdisjoint(self.by_dn[group]["objectclass"])

    def _listed_in(self, group: str) -> Found:
        users = self._users
        found = users.exactly(each for name in self._member_dns(group) for each in users.index(ENTRY).get(name, ()))
        if self._is_told_by_members(group) and users.index(MEMBER_OF):
            return found.union(users.exactly(users.index(MEMBER_OF).get(group, ())))
        return Found(found.sure, users.all) if IS_CUT in self.by_dn.get(group, ()) else found

    def _having_as_primary(self, group: str) -> Found:
        by_id, relative_id = self._users.index("primarygroupid"), _relative_id(self.by_dn[group])
        if not by_id:
            return Found(0, self._users.all) if relative_id == _DOMAIN_USERS else NONE
        if relative_id:
            return self._users.exactly(by_id.get(relative_id, ()))
        untraced = (each for key, users in by_id.items() if key not in _WELL_KNOWN.values() for each in users)
        return Found(0, self._users.exactly(untraced).possible)


def _relative_id(group: Entry) -> str | None:
    if sids := group.get("objectsid"):
        return sids[0].rpartition("-")[2]
    names = (name.lower() for name in (*group.get("samaccountname", ()), *group["cn"]))
    return next((_WELL_KNOWN[name] for name in names if name in _WELL_KNOWN), None)


def _union(parts: Iterable[Found]) -> Found:
    return reduce(Found.union, parts, NONE)
