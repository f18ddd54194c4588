"""The users and groups that one host can see: its own, and SSSD's."""

import posixpath
from collections.abc import Callable, Collection, Hashable
from functools import cached_property

from muster.formats import accounts, nsswitch
from muster.formats.sssd.kinds import words
from muster.formats.sssd.sssd_loading import MAIN
from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.model.sssd import options, providers
from muster.systems.access.model.sssd.config import Cause, Config, Domain
from muster.systems.access.model.sssd.providers import Check
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, all_of, any_of, has, unknown
from muster.systems.access.model.users.traits import BY_GID, GID, NAME, Match

PASSWD, GROUP, NSSWITCH = "/etc/passwd", "/etc/group", "/etc/nsswitch.conf"
NO_SHELLS = ("nologin", "false")

_LOCAL_SOURCES = frozenset({"files", "compat", "systemd", "altfiles", "cache", "db", "mymachines", "usrfiles"})
_ROOT = accounts.Account(0, "root", 0, "/root", "/bin/sh", "0")
_RELEVANT = frozenset({*options.ACCESS, *options.IDENTITY, "proxy_lib_name", "pwfield"})


def sources(host: Host, database: str) -> list[str] | None:
    """The sources beyond the host's own files that a lookup reaches. None if nsswitch.conf was not read."""
    if not host.file(NSSWITCH).content:
        return None
    databases = host.peek(NSSWITCH, nsswitch.parse).databases
    if database not in databases:
        return []
    reached: list[str] = []
    for source in databases[database].sources:
        compat = databases.get(f"{database}_compat") if source.name == "compat" else None
        reached += [each.name for each in compat.sources] if compat else [source.name]
        if source.ends_search and source.name in ("files", "compat"):
            break
    return [name for name in reached if name not in _LOCAL_SOURCES]


def key_of(config: Config | None) -> Hashable:
    """A key that is equal for configurations that admit the same users by the same lines."""
    if config is None:
        return None
    domains = tuple(
        (each.header, each.failure, *(s for key, s in each.settings.items() if key in _RELEVANT or "ldap_user" in key))
        for each in config.domains
    )
    hidden = config.setting("nss", "filter_users"), config.setting("nss", "pwfield")
    return domains, hidden, config.failure, tuple(config.unread)


class Identities:
    def __init__(self, host: Host, config: Config | None) -> None:
        self.config = config
        self.local = {"root": _ROOT} | host.peek(PASSWD, accounts.parse).by_name
        self.is_local = has(NAME, Match.IS, self.local)
        self.local_groups = {"root": _ROOT} | host.peek(GROUP, accounts.parse).by_name
        self._host = host
        self._is_unread = bool(config.unread) if config else host.exists(MAIN) is Answer.UNKNOWN

    @cached_property
    def domains(self) -> list[Domain]:
        return self.config.domains if self.config and not self.failure and not self._is_unread else []

    @cached_property
    def failure(self) -> Cause | None:
        """Why SSSD answers nothing."""
        if self._is_unread:
            return None
        return self.config.failure if self.config else Cause(MAIN, None, "SSSD has no configuration")

    @cached_property
    def doubt(self) -> Condition | None:
        """An unknown that stands for all that SSSD would say, where SSSD's files were not read."""
        return unknown(f"{MAIN} or a snippet was not read", self._host.name) if self._is_unread else None

    def checks_to_know(self, domain: Domain) -> list[Check]:
        assert self.config
        setting = domain.settings.get("filter_users") or self.config.setting("nss", "filter_users")
        hidden = has(NAME, Match.IS, ["root", *words(setting.value if setting else "")])
        refusal = Cause(setting and setting.path, setting and setting.line, "SSSD does not serve this user")
        return [*providers.known(domain), Check(~hidden, refusal)]

    def knows(self, domain: Domain) -> Condition:
        return all_of(check.passes for check in self.checks_to_know(domain))

    @cached_property
    def in_sssd(self) -> Condition:
        return any_of(map(self.knows, self.domains)) if self.doubt is None else self.doubt

    def uses_sssd(self, database: str) -> bool:
        found = sources(self._host, database)
        return self.config is not None if found is None else "sss" in found

    @cached_property
    def exists(self) -> Condition:
        return self.is_local | (self.in_sssd if self.uses_sssd("passwd") else NOBODY) | self.elsewhere("passwd", ())

    @cached_property
    def existence(self) -> list[Check]:
        """`exists`, as checks that say which line loses the user."""
        line = self._host.peek(NSSWITCH, nsswitch.parse).databases.get("passwd")
        cause = Cause(NSSWITCH, line and line.line, "the user is not in /etc/passwd, and SSSD is not asked")
        checks = []
        if self.uses_sssd("passwd"):
            cause = self.failure or cause._replace(text="no source knows the user")
            served = [domain for domain in self.domains if domain.has_directory]
            if served:
                checks = [Check(self.exists | each.passes, each.refusal) for each in self.checks_to_know(served[0])]
        shell_less = (name for name, each in self.local.items() if posixpath.basename(each.shell) in NO_SHELLS)
        has_shell = Check(~has(NAME, Match.IS, shell_less), Cause(PASSWD, None, "the account has no shell"))
        return [*checks, Check(self.exists, cause), has_shell]

    def where(self, local: Callable[[accounts.Account], bool], remote: Condition) -> Condition:
        """The local accounts that pass one test, and the other users who pass another."""
        return has(NAME, Match.IS, (name for name, each in self.local.items() if local(each))) | ~self.is_local & remote

    def in_group(self, names: Collection[str], is_by_name: bool = False) -> Condition:
        """PAM and Slurm look a name up and go by its gid, so a local group hides the directory's. sshd goes by name."""
        groups = [self.local_groups[name] for name in names if name in self.local_groups]
        ids = {str(group.id) for group in groups}
        found = has(NAME, Match.IS, (member for group in groups for member in group.members))
        found |= self.where(lambda account: account.gid in ids, has(GID, Match.EQUALS, ids))
        if self.uses_sssd("group"):
            hiding = {group.name: group.id for group in groups if not is_by_name and self._asks_files_first}
            for domain in self.domains:
                member = providers.in_group(domain, (name for name in names if name not in hiding))
                for name, gid in hiding.items():
                    member |= providers.in_group(domain, [name]) & providers.in_group(domain, [f"{BY_GID}{gid}"])
                found |= self.knows(domain) & member
            if self.doubt is not None:
                found |= unknown(f"{MAIN} or a snippet was not read", tuple(names))
        return found | self.elsewhere("group", tuple(names))

    @cached_property
    def _asks_files_first(self) -> bool:
        database = self._host.peek(NSSWITCH, nsswitch.parse).databases.get("group")
        return not (database and database.sources and database.sources[0].name == "sss")

    def elsewhere(self, database: str, names: tuple[str, ...]) -> Condition:
        found = sources(self._host, database)
        if found is None and self.config is None:
            return unknown(f"{NSSWITCH} was not read", (database, names))
        others = [name for name in found or () if name != "sss"]
        reason = f"what the name service {', '.join(others)} holds is not known"
        return unknown(reason, (database, names)) & ~self.is_local if others else NOBODY

    def admitted_by_sssd(self, request: providers.Request) -> Condition:
        """The first domain that knows a user decides."""
        admitted, left = NOBODY, EVERYONE
        for domain in self.domains:
            admitted |= left & self.knows(domain) & providers.admits(domain, request)
            left &= ~self.knows(domain)
        return admitted if self.doubt is None else self.doubt
