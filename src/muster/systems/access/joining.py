"""What a blank host needs to know the directory's users, and to admit those that its peers do."""

import re
from collections.abc import Collection, Hashable, Iterable
from functools import cached_property

from muster.formats import accounts, lines
from muster.formats.sssd.sssd_loading import MAIN
from muster.model.cluster import Cluster
from muster.model.host import Host, without_self
from muster.model.identities import PASSWD
from muster.model.terms import Answer, Service, service
from muster.node.access.pam_probe import AUTHSELECT_CONF
from muster.rules.commands import command
from muster.rules.fixes import text
from muster.rules.joining.outfitter import Kit, Outfitter
from muster.systems.access.facts import PamFacts, SssdFacts
from muster.systems.access.model.identities import NSSWITCH, sources
from muster.systems.access.model.sssd.config import Config, paths_of
from muster.systems.access.model.sssd.meanings import are_alike, meaning
from muster.systems.access.model.sssd.options import PASSWORD
from muster.systems.access.model.system import Sssd
from muster.systems.access.model.users.conditions import Condition
from muster.systems.access.rules.repairs import is_owned_by_authselect
from muster.systems.access.variables import ACCESS_FILTER, BIND_PASSWORD, DOMAIN, SETTINGS

_PROFILE_WORD = re.compile(r"\w[\w./-]*", re.ASCII)


class SssdOutfitter(Outfitter):
    system_type = Sssd
    system: Sssd
    packages = "SSSD, with its NSS and PAM modules"
    inline_secret = BIND_PASSWORD

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._filters: list[Condition] = []  # One of each meaning.
        self._meanings: dict[Config, Hashable] = {}

    def equipped(self) -> Iterable[Host]:
        return [host for host, config in self.system.configs.items() if config.domains and not config.failure]

    def is_blank(self, host: Host) -> bool:
        config = self.system.config(host)
        return host.exists(MAIN) is Answer.NO and not (config and (config.domains or config.unread))

    def goes_by_peers(self, host: Host, is_new: bool) -> bool:
        """A node that works with local accounts, or with another directory service, is left alone."""
        if asked := sources(host, "passwd"):
            return "sss" in asked
        return is_new or (bool(self.cluster.roles(host)) and _local_users(host) <= self._local_users_of_others)

    @cached_property
    def _local_users_of_others(self) -> frozenset[str]:
        return frozenset().union(*set(map(_local_users, self.equipped())))

    def is_declared(self, host: Host) -> bool:
        return bool(host.variable(DOMAIN)) and "id_provider" in (host.variable(SETTINGS) or {})

    def kit_of(self, model: Host, host: Host) -> Kit:
        facts, pam = model.facts_of(SssdFacts) or SssdFacts(), model.facts_of(PamFacts) or PamFacts()
        own = [path for path in (*paths_of(model), *facts.kerberos_files) if model.file(path).content]
        wiring = [path for path in (NSSWITCH, *pam.files) if model.file(path).content and _is_wiring(path)]
        if host.facts.os and model.facts.os and _family(host.facts.os) != _family(model.facts.os):
            wiring = []  # The rules on nsswitch.conf and PAM edit its own files.
        owned = [path for path in wiring if any(is_owned_by_authselect(each, path) for each in (model, host))]
        services, obstacle = _authselect(model, host) if owned else ((), "")
        wiring = [path for path in wiring if path not in owned]
        known = host.facts_of(PamFacts) or PamFacts()
        return Kit(
            MAIN,
            model,
            [*own, *wiring],
            facts={
                SssdFacts.section: {"kerberos_files": facts.kerberos_files},
                PamFacts.section: {"files": list(dict.fromkeys([*known.files, *pam.files]))},
            },
            assumed=[*owned, *(path for path in pam.files if path not in host.record.files and path not in wiring)],
            services=(*services, service("login")),
            obstacle=obstacle,
        )

    def meaning(self, model: Host) -> tuple[Hashable, Collection[str]]:
        def first_alike(found: Hashable) -> Hashable:
            if not isinstance(found, Condition):
                return found
            if not any(are_alike(found, each) for each in self._filters):
                self._filters.append(found)
            return next(each for each in self._filters if are_alike(found, each))

        config = self.system.configs[model]
        if config not in self._meanings:
            options = ((domain, key) for domain in config.domains for key in domain.settings)
            found = {(domain.name, key, first_alike(meaning(domain, key))) for domain, key in options}
            self._meanings[config] = frozenset(found)
        is_own = "\0" in without_self(
            model, " ".join(each.value(key) for each in config.domains for key in each.settings)
        )
        return (None, ()) if is_own else (self._meanings[config], paths_of(model))

    def kit_without_peers(self, host: Host, roles: Collection[str]) -> Kit | None:
        if not self.is_declared(host):
            return None
        options = dict(host.variable(SETTINGS))
        if access_filter := host.variable(ACCESS_FILTER):
            options = {"access_provider": "ldap", **options, "ldap_access_filter": access_filter}
        obstacle = ""
        if "ldap_default_bind_dn" in options:
            offer = host.facts.offers.get(BIND_PASSWORD.name, {})
            options[PASSWORD] = offer.get("digest", "")
            obstacle = "" if options[PASSWORD] else offer.get("error", f"set {BIND_PASSWORD.name}")
        content = text("sssd.conf", domain=host.variable(DOMAIN), options=options)
        return Kit(MAIN, declared={MAIN: content}, facts={SssdFacts.section: {}}, obstacle=obstacle)

    def readers(self, kit: Kit, changed: Collection[str]) -> Collection[str]:
        return ("sssd",)


def _local_users(host: Host) -> frozenset[str]:
    return host.peek(PASSWD, _ordinary_users)


def _ordinary_users(data: bytes) -> frozenset[str]:
    return frozenset(name for name, each in accounts.parse(data).by_name.items() if each.id >= 1000)


def _is_wiring(path: str) -> bool:
    """sshd's own configuration may hold the host's addresses and keys, and a package's files are its own."""
    return path.startswith("/etc/") and not path.startswith("/etc/ssh/")


def _family(system: str) -> bool:
    return system.lower().startswith(("debian", "ubuntu"))


def _authselect(model: Host, host: Host) -> tuple[tuple[Service, ...], str]:
    """The step that gives the host the model's profile, or what someone must do."""
    wanted, own = (each.peek(AUTHSELECT_CONF, _profile) for each in (model, host))
    if wanted == own and wanted:
        return (), ""
    if not wanted or not all(map(_PROFILE_WORD.fullmatch, wanted)):
        return (), f"have authselect select the profile that {model.name} has"
    if not host.is_live or not own:
        return (), "run there " + command("authselect", "select", *wanted, *([] if own else ["--force"]))
    return (service("authselect", profile=" ".join(wanted)),), ""


def _profile(data: bytes) -> tuple[str, ...]:
    """Its name, and then its features."""
    return tuple(word for line in lines.split(data) for word in lines.uncommented_words(line.text))
