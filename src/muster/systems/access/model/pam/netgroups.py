"""Who is in a netgroup, by /etc/netgroup and by the directory."""

from collections.abc import Callable
from functools import cached_property

from muster.formats import netgroup, nsswitch
from muster.formats.netgroup import Netgroup, Triple
from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.model.identities import NSSWITCH, Identities
from muster.systems.access.model.sssd import values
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
from muster.systems.access.model.users.directory import Directory
from muster.systems.access.model.users.traits import NAME, Circumstance, Match

_EMPTY = Netgroup((), ())


class _NotKnown(Exception):
    pass


class Netgroups:
    """A triple's NIS domain is taken to be the host's, as it is wherever the host has none."""

    def __init__(self, host: Host, identities: Identities, directory: Directory | None) -> None:
        self._host, self._identities, self._directory = host, identities, directory
        self.was_asked = False

    def has_user(self, name: str, machine: str | None = None) -> Condition:
        """Who is listed: for one machine, or for any."""
        return self._ask(name, lambda triples: _users([each for each in triples if _is_for(each, machine)]))

    def has_user_from_afar(self, name: str) -> Condition:
        """Who is listed for the machine that the login comes from."""

        def listed(triples: list[Triple]) -> Condition:
            named = [each for each in triples if each.host not in ("", "-")]
            origin = when(Circumstance(f"it comes from a host that the netgroup {name} lists for the user"))
            return _users([each for each in triples if not each.host]) | _users(named) & origin

        return self._ask(name, listed)

    def has_machine(self, name: str, machine: str | None) -> Condition:
        """Whether a machine is listed. None stands for the one that the login comes from."""

        def listed(triples: list[Triple]) -> Condition:
            if machine is not None or any(not each.host for each in triples):
                return constant(any(_is_for(each, machine) for each in triples))
            has_hosts = any(each.host != "-" for each in triples)
            return when(Circumstance(f"it comes from @{name}")) if has_hosts else NOBODY

        return self._ask(name, listed)

    def _ask(self, name: str, listed: Callable[[list[Triple]], Condition]) -> Condition:
        self.was_asked = True
        triples: list[Triple] = []
        doubts, names = [], [name]
        for each in names:
            try:
                found = self._find(each)
            except _NotKnown as reason:
                doubts.append(unknown(f"who is in the netgroup {each} is not known: {reason}"))
                continue
            triples += found.triples
            names += [inner for inner in dict.fromkeys(found.netgroups) if inner not in names]
        return listed(triples) | any_of(doubts)

    def _find(self, name: str) -> Netgroup:
        """The first source that has the name answers alone."""
        host = self._host
        database = host.peek(NSSWITCH, nsswitch.parse).databases.get("netgroup")
        if not host.file(NSSWITCH).content:
            raise _NotKnown(f"{NSSWITCH} was not read")
        for source in [each.name for each in database.sources] if database else ["files"]:
            if source == "files":
                if not host.has_read(netgroup.PATH) or host.exists(netgroup.PATH) is Answer.UNKNOWN:
                    raise _NotKnown(f"{netgroup.PATH} was not read")
                found = host.peek(netgroup.PATH, netgroup.parse).get(name)
            elif source == "sss":
                found = self._in_sssd(name)
            elif self._is_in_use(source):
                raise _NotKnown(f"the name service {source} may hold it")
            else:
                continue
            if found:
                return found
        return _EMPTY

    def _is_in_use(self, source: str) -> bool:
        """Stock files name nis and nisplus for netgroups on hosts that have neither."""
        passwd = self._host.peek(NSSWITCH, nsswitch.parse).databases.get("passwd")
        for_users = {each.name for each in passwd.sources} if passwd else set()
        return source not in ("nis", "nisplus") or not for_users.isdisjoint((source, "compat"))

    def _in_sssd(self, name: str) -> Netgroup | None:
        if self._identities.doubt is not None:
            raise _NotKnown("SSSD's files were not read")
        for domain in self._identities.domains:
            if not domain.has_directory:
                continue
            if domain.value("id_provider") != "ldap":
                raise _NotKnown(f"the server of the domain {domain.name} may hold it")
            if not self._exported:
                raise _NotKnown("no export of the directory has its netgroups")
            written = domain.value("ldap_netgroup_search_base") or domain.value("ldap_search_base")
            bases = [dn.normal(base) for base, _, _ in values.search_bases(written)]
            for entry, found in self._exported.get(name, ()):
                if not bases or any(base and dn.is_under(entry, base) for base in bases):
                    return found
        return None

    @cached_property
    def _exported(self) -> dict[str, list[tuple[str, Netgroup]]]:
        return self._directory.netgroups if self._directory else {}


def _is_for(triple: Triple, machine: str | None) -> bool:
    return machine is None or triple.host.lower() in ("", machine.lower())


def _users(triples: list[Triple]) -> Condition:
    names = {each.user for each in triples}
    return EVERYONE if "" in names else has(NAME, Match.IS, names - {"-"})
