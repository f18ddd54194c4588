"""What peers should agree on, by meaning. An aspect is a few options that make sense only together."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

from muster.formats.settings import Agreement
from muster.formats.sssd.servers import servers
from muster.formats.sssd.settings import DEFAULTS_BY_SCHEMA, DOMAIN, domain_row, table
from muster.systems.access.model.sssd import options, providers
from muster.systems.access.model.sssd.checks import Request
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.sssd.meanings import meaning


class Aspect(NamedTuple):
    name: str
    keys: tuple[str, ...]
    together: Callable[[Domain], Hashable] | None = None  # Otherwise each option counts by itself.

    @property
    def must_agree(self) -> bool:
        """Whether even hosts of different groups can't work together if they differ in this."""
        return any(domain_row(key).agreement is Agreement.REQUIRED for key in self.keys)

    def written(self, domain: Domain) -> tuple[str, ...]:
        return tuple(domain.value(key) for key in self.keys)

    def meaning(self, domain: Domain) -> Hashable:
        return self.together(domain) if self.together else tuple(meaning(domain, key) for key in self.keys)


def _servers_in_any_order(name: str, keys: tuple[str, ...]) -> Aspect:
    """Which server is tried first may well differ, to spread the load."""
    return Aspect(name, keys, lambda domain: servers(",".join(map(domain.value, keys))) - {"_srv_"})


def _admitted(domain: Domain) -> Hashable:
    # The groups' names count here, and how they are found is an aspect of its own.
    bare = {key: each for key, each in domain.settings.items() if key in options.ACCESS}
    return providers.admits(Domain(domain.name, domain.header, bare), Request("sshd", "this-host", 1))


def _searched(domain: Domain) -> Hashable:
    return tuple(meaning(domain, key) for key in options.SPECIFIC_BASES)


ADMISSION = Aspect("whom it admits", options.ACCESS, _admitted)
SERVERS = _servers_in_any_order("its servers", options.SERVERS)
SCHEMA = Aspect("its schema", ("ldap_schema", *DEFAULTS_BY_SCHEMA, "ldap_group_nesting_level"))
BIND = Aspect("whom it binds as", (options.BIND_DN,))
NAMED = (
    ADMISSION,
    SERVERS,
    Aspect("its search base", options.BASES, _searched),
    SCHEMA,
    Aspect("how it maps ids", options.ID_MAPPING),
    BIND,
    Aspect("its providers", ("id_provider", "auth_provider")),
    Aspect("its realm", ("krb5_realm", "ad_domain", "ipa_domain")),
    _servers_in_any_order("its Kerberos servers", ("krb5_server", "krb5_backup_server")),
    Aspect("which users it serves", ("min_id", "max_id", "filter_users")),
    Aspect("how it spells names", ("use_fully_qualified_names", "case_sensitive")),
)
_NAMED_BY_KEY = {key: aspect for aspect in NAMED for key in aspect.keys}


def aspect_of(key: str) -> Aspect:
    """An option that belongs to no named aspect is one by itself."""
    return _NAMED_BY_KEY.get(key) or Aspect(key, (key,))


@cache
def compared() -> tuple[Aspect, ...]:
    """The aspects of the options that the table has hosts agree on. Secrets have a rule of their own."""
    rows = (row for row in table(DOMAIN).rows if row.agreement is not Agreement.NONE and not row.secret)
    return tuple(dict.fromkeys(aspect_of(row.name) for row in rows))
