"""Whether it matters that a domain's provider never reads one of its access rules."""

from muster.systems.access.model.host_access import HostAccess
from muster.systems.access.model.overview import Access, ordinary
from muster.systems.access.model.sssd import lookups, providers, server_rules
from muster.systems.access.model.sssd.checks import Request
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.sssd.options import FILTER, LISTS, PROVIDER
from muster.systems.access.model.users import filters
from muster.systems.access.model.users.conditions import NOBODY, Condition, all_of
from muster.systems.access.model.users.examples import may_be_met
from muster.systems.access.model.users.traits import Question, Trait

# A filter that asks only for these classes is written because the ldap provider wants one, and keeps no group out.
_USUAL_CLASSES = frozenset(
    {"top", "account", "person", "organizationalperson", "inetorgperson", "posixaccount", "shadowaccount", "user"}
)


def refuses_nobody(access: Access, domain: Domain, key: str) -> bool:
    """Whether every user of the domain would pass the rule."""
    known = _known(domain)
    refused, directory = known & ~_passes(domain, key), access.directory
    if directory and directory.users(known).sure:
        users = directory.users(refused)
        if users.sure or not users.possible:
            return not users.sure
    return not may_be_met(refused.given(_has_usual_classes) & ordinary())


def is_guarded_otherwise(access: Access, host_access: HostAccess, domain: Domain, key: str) -> bool:
    """Whether PAM or sshd keeps out all whom the rule would refuse, unless they have a job on the host."""
    login, identities = host_access.login, host_access.identities
    is_broken = login.stack.faults or identities.failure or not identities.uses_sssd("passwd")
    if is_broken or providers.admits(domain, login.request) is NOBODY:
        return False  # A fault that keeps everyone out is no guard.
    let_in = access.difference(login.admits & _known(domain), _passes(domain, key), identities.is_local)
    return not let_in.exists and not let_in.is_open


def _known(domain: Domain) -> Condition:
    return all_of(check.passes for check in lookups.known(domain))


def _passes(domain: Domain, key: str) -> Condition:
    """Who would pass the rule."""
    if key in LISTS:
        return providers.admits(providers.with_values(domain, {PROVIDER: "simple"}), Request("sshd", "", 1))
    return filters.condition(domain.value(FILTER)) if key == FILTER else server_rules.ad_filter(domain)


def _has_usual_classes(question: Question) -> bool | None:
    if not isinstance(question, Trait) or question.attribute != "objectclass":
        return None
    is_usual = any(map(question.matches, _USUAL_CLASSES))
    return True if is_usual else None
