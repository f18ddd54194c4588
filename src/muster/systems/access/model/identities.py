"""The users and groups that one host can see: its own, and SSSD's."""

from collections.abc import Callable, Collection, Hashable
from functools import cache, cached_property

from muster.formats import accounts, nsswitch
from muster.formats.sssd.sssd_loading import MAIN
from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.model.sssd import lookups, options, providers, responders, shells
from muster.systems.access.model.sssd.checks import Check, Request
from muster.systems.access.model.sssd.config import Cause, Config, Domain
from muster.systems.access.model.sssd.names import Names, is_named
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, all_of, any_of, has, unknown, when
from muster.systems.access.model.users.traits import BY_GID, GID, NAME, Match, Question, Trait

PASSWD, GROUP, NSSWITCH = "/etc/passwd", "/etc/group", "/etc/nsswitch.conf"
# pam_sss takes a user for unknown if there is no socket, and fails if there is one that nothing listens on.
NO_SOCKET = unknown("whether an earlier run of SSSD left its PAM socket behind is not known")

_LOCAL_SOURCES = frozenset({"files", "compat", "systemd", "altfiles", "cache", "db", "mymachines", "usrfiles"})
_ROOT = accounts.Account(0, "root", 0, "/root", "/bin/sh", "0")
_RELEVANT = frozenset({*options.ACCESS, *options.IDENTITY, "domain_type", "proxy_lib_name", "pwfield", *shells.OPTIONS})
_RELEVANT_STARTS = ("ldap_use", "ldap_group_", "ldap_ns_", "ad_gpo_", "ad_domain", "ipa_hbac_", "filter_", "full_name_")
_RELEVANT_ELSEWHERE = {
    "nss": ("filter_users", "filter_groups", "pwfield", *shells.OPTIONS),
    "sssd": ("services", "default_domain_suffix", "domain_resolution_order", "full_name_format", "override_space"),
}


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
        (each.header, each.failure, *(setting for key, setting in each.settings.items() if _is_relevant(key)))
        for each in config.domains
    )
    others = tuple(config.setting(section, key) for section, keys in _RELEVANT_ELSEWHERE.items() for key in keys)
    return domains, others, config.failure, tuple(config.unread)


def _is_relevant(key: str) -> bool:
    return key in _RELEVANT or key.startswith(_RELEVANT_STARTS)


class Identities:
    def __init__(self, host: Host, config: Config | None) -> None:
        self.config = config
        self.local = {"root": _ROOT} | host.peek(PASSWD, accounts.parse).by_name
        self.is_local = has(NAME, Match.IS, self.local)
        self.local_groups = {"root": _ROOT} | host.peek(GROUP, accounts.parse).by_name
        self._host = host
        self._unstarted = responders.unstarted(host, config)
        self.knows = cache(self._knows)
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

    def names(self, domain: Domain) -> Names:
        assert self.config
        return Names(self.config, domain)

    def checks_to_know(self, domain: Domain) -> list[Check]:
        text = "SSSD does not serve this user"
        hidden = [
            Check(~is_named(domain, listed), Cause(path, line, text))
            for path, line, listed in self.names(domain).hidden("filter_users")
        ]
        return [*lookups.known(domain), *hidden, Check(~has(NAME, Match.IS, ["root"]), Cause(None, None, text))]

    def _knows(self, domain: Domain) -> Condition:
        return all_of(check.passes for check in self.checks_to_know(domain))

    def checks_to_admit(self, domain: Domain, request: Request) -> list[Check]:
        """What pam_sss asks of a user whom the domain knows."""
        checks = providers.checks(domain, request)
        for starts in self._responder("pam", "pam_sss gets no answer"):
            refusal = starts._replace(passes=starts.passes | NO_SOCKET, code="authinfo_unavail")
            checks[:0] = [refusal, starts._replace(code="user_unknown")]
        return checks

    def _responder(self, name: str, effect: str) -> list[Check]:
        if name not in self._unstarted.names or not self.config:
            return []
        listing = self.config.setting("sssd", "services")
        refusal = Cause(
            listing.path if listing else MAIN, listing and listing.line, f"nothing starts {name}, so {effect}"
        )
        passes = NOBODY if self._unstarted.is_proved else unknown(f"whether sssd-{name}.socket is enabled is not known")
        return [Check(passes, refusal)]

    @cached_property
    def served(self) -> list[tuple[Domain, Condition]]:
        """Each domain, and the users for whom it is the first that knows them."""
        found, left = [], EVERYONE
        for domain in self.domains:
            found.append((domain, left & self.knows(domain)))
            left &= ~self.knows(domain)
        return found

    @cached_property
    def in_sssd(self) -> Condition:
        return any_of(map(self.knows, self.domains)) if self.doubt is None else self.doubt

    def uses_sssd(self, database: str) -> bool:
        found = sources(self._host, database)
        return self.config is not None if found is None else "sss" in found

    @cached_property
    def exists(self) -> Condition:
        found = self.in_sssd & all_of(each.passes for each in self._name_service)
        return self.is_local | (found if self.uses_sssd("passwd") else NOBODY) | self.elsewhere("passwd", ())

    @cached_property
    def _name_service(self) -> list[Check]:
        return self._responder("nss", "this host knows none of the directory's users")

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
                steps = (*self._name_service, *self.checks_to_know(served[0]))
                checks = [Check(self.exists | each.passes, each.refusal) for each in steps]
        return [*checks, Check(self.exists, cause), *self.shell_checks]

    @cached_property
    def shell_checks(self) -> list[Check]:
        shell_less = (name for name, each in self.local.items() if not shells.is_usable(each.shell))
        checks = [Check(~has(NAME, Match.IS, shell_less), Cause(PASSWD, None, "the account has no shell"))]
        for domain, users in self.served if self.uses_sssd("passwd") else ():
            is_other = self.is_local | ~users
            checks += [Check(is_other | each.passes, each.refusal) for each in self._shells(domain).checks()]
        return checks

    def _shells(self, domain: Domain) -> shells.Shells:
        assert self.config
        return shells.Shells(self._host, self.config, domain)

    def with_shell(self, listed: Collection[str]) -> Condition:
        remote = any_of(users & self._shells(domain).among(listed) for domain, users in self.served)
        if self.doubt is not None or self.elsewhere("passwd", ()) is not NOBODY:
            remote |= ~any_of(users for _, users in self.served) & unknown("the user's shell is not known", (*listed,))
        return self.where(lambda account: (account.shell or "/bin/sh") in listed, remote)

    def where(self, local: Callable[[accounts.Account], bool], remote: Condition) -> Condition:
        """The local accounts that pass one test, and the other users who pass another, with the ids that SSSD gives."""
        as_served = remote
        for domain, users in self.served:
            if (translated := lookups.with_ids_of(domain, remote)) is not remote:
                as_served = users & translated | ~users & as_served
        passing = (name for name, each in self.local.items() if local(each))
        return has(NAME, Match.IS, passing) | ~self.is_local & as_served

    def by_names_shown(self, condition: Condition) -> Condition:
        """PAM and sshd test the name that the host has for a user, which SSSD may have lowered or qualified."""
        changing = [(self.names(domain), users) for domain, users in self.served]
        changing = [(names, users & ~self.is_local) for names, users in changing if not names.are_unchanged]
        own = {*self.is_local.questions, *self.in_sssd.questions}

        def translated(question: Question) -> Condition | None:
            if not isinstance(question, Trait) or question.attribute != NAME or question in own:
                return None
            test = when(question)
            for names, users in changing:
                test = users & names.matching(question) | ~users & test
            return test

        return condition.replacing(translated) if changing else condition

    def in_group(self, names: Collection[str], is_by_name: bool = False) -> Condition:
        """PAM and Slurm look a name up and go by its gid, so a local group hides the directory's. sshd goes by name."""
        groups = [self.local_groups[name] for name in names if name in self.local_groups]
        ids = {str(group.id) for group in groups}
        found = has(NAME, Match.IS, (member for group in groups for member in group.members))
        found |= self.where(lambda account: account.gid in ids, has(GID, Match.EQUALS, ids))
        if self.uses_sssd("group"):
            hiding = {group.name: group.id for group in groups if not is_by_name and self._asks_files_first}
            for domain in self.domains:
                member = self._in_group_of(domain, [name for name in names if name not in hiding], is_by_name)
                for name, gid in hiding.items():
                    member |= self._in_group_of(domain, [name], False) & lookups.in_group(domain, [f"{BY_GID}{gid}"])
                found |= self.knows(domain) & member
            if self.doubt is not None:
                found |= unknown(f"{MAIN} or a snippet was not read", tuple(names))
        return found | self.elsewhere("group", tuple(names))

    def _in_group_of(self, domain: Domain, written: list[str], is_by_name: bool) -> Condition:
        spelling, view = self.names(domain), lookups.group_view(domain)
        hidden = {view.spelt(name) for _, _, listed in spelling.hidden("filter_groups") for name in listed}
        found = spelling.compared(written) if is_by_name else spelling.looked_up(written)
        return lookups.in_group(domain, (name for name in found if view.spelt(name) not in hidden))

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

    def admitted_by_sssd(self, request: Request) -> Condition:
        """The first domain that knows a user decides."""
        admitted = any_of(
            users & all_of(check.passes for check in self.checks_to_admit(domain, request))
            for domain, users in self.served
        )
        return admitted if self.doubt is None else self.doubt
