"""FreeIPA's host-based access rules, from an export."""

from collections.abc import Hashable, Iterable
from functools import cache
from typing import NamedTuple

from muster.systems.access.model.users import dn
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, any_of, has
from muster.systems.access.model.users.entries import Entry
from muster.systems.access.model.users.traits import ENTRY, MEMBER_OF, WITHIN, Match


class Rule(NamedTuple):
    """A rule that applies to one host and service."""

    name: str
    users: Condition


class Hbac:
    def __init__(self, entries: list[Entry]) -> None:
        """`entries` are the rules, the hosts, the services, and the groups of each."""
        self._rules = [each for each in entries if _is_a(each, "ipahbacrule")]
        self._hosts = {name.lower(): each for each in entries for name in each.get("fqdn", ())}
        self._listed_in: dict[str, set[str]] = {}
        for entry in entries:
            own = _dns(entry, ENTRY)[0]
            self._listed_in.setdefault(own, set()).update(_dns(entry, MEMBER_OF))
            for member in _dns(entry, "member"):
                self._listed_in.setdefault(member, set()).add(own)
        self._known = {_dns(each, ENTRY)[0] for each in entries}
        self._for_host: dict[Hashable, list[int]] = {}
        for number, rule in enumerate(self._rules):
            if _says(rule, "ipaenabledflag", "true") and not _says(rule, "accessruletype", "deny"):
                for key in ["all"] if _says(rule, "hostcategory", "all") else _dns(rule, "memberhost"):
                    self._for_host.setdefault(key, []).append(number)
        self._for_service = cache(self._rules_for_service)

    def rules(self, hostname: str, service: str) -> tuple[Rule, ...] | None:
        """The enabled rules for this service on this host. None if the export does not show them all."""
        host = self._hosts.get(hostname.lower())
        if not self._rules or (host is None and self._for_host.keys() != {"all"}):
            return None
        keys = ["all", *(self._with_groups(_dns(host, ENTRY)) if host else ())]
        return self._for_service(frozenset(each for key in keys for each in self._for_host.get(key, ())), service)

    def _rules_for_service(self, numbers: frozenset[int], service: str) -> tuple[Rule, ...] | None:
        found = []
        for rule in (self._rules[number] for number in sorted(numbers)):
            listed = set(_dns(rule, "memberservice"))
            if any(",cn=hbacservicegroups," in each for each in listed - self._known):
                return None
            own = (each for each in (*listed, *self._listed_in) if each.startswith(f"cn={service},cn=hbacservices,"))
            if _says(rule, "servicecategory", "all") or not listed.isdisjoint(self._with_groups(own)):
                found.append(Rule(next(iter(rule["cn"]), rule[ENTRY][0]), _users_of(rule)))
        return tuple(found)

    def _with_groups(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        todo = list(found)
        while todo:
            outer = self._listed_in.get(todo.pop(), set()) - found
            found |= outer
            todo += outer
        return found


def admitted(rules: Iterable[Rule]) -> Condition:
    return any_of(rule.users for rule in rules)


def _users_of(rule: Entry) -> Condition:
    if _says(rule, "usercategory", "all"):
        return EVERYONE
    listed = _dns(rule, "memberuser")
    users = [each for each in listed if each.startswith("uid=")]
    groups = [each for each in listed if each not in users]
    return has(ENTRY, Match.EQUALS, users) | has(WITHIN, Match.EQUALS, groups) if listed else NOBODY


def _dns(entry: Entry, attribute: str) -> list[str]:
    return [dn.normal(each) or each for each in entry.get(attribute, ())]


def _says(entry: Entry, attribute: str, value: str) -> bool:
    return value in map(str.lower, entry.get(attribute, ()))


def _is_a(entry: Entry, object_class: str) -> bool:
    return _says(entry, "objectclass", object_class)
