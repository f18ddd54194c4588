"""Whom an SSSD domain's access provider refuses."""

import re
from collections.abc import Iterator
from dataclasses import replace

from muster.formats.sssd.kinds import words
from muster.systems.access.model.sssd import expiry, lookups, names, server_rules
from muster.systems.access.model.sssd.checks import Check, Request
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.sssd.options import ALLOW_LISTS, DENY_LISTS, EXPIRY, FILTER, ORDER, PROVIDER
from muster.systems.access.model.users import filters
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, all_of, any_of, has, unknown, when
from muster.systems.access.model.users.traits import Circumstance, Match

_FROM_A_LISTED_HOST = Circumstance("it comes from a host that the user's rhost attribute allows")


def checks(domain: Domain, request: Request) -> list[Check]:
    """What the domain's access provider asks of a user whom the domain knows, in order."""
    provider = domain.provider
    if request.verdict:
        told = domain.cause(PROVIDER, f"the running SSSD was asked, and says {request.verdict} for {request.service}")
        return [Check(EVERYONE if request.verdict == "success" else NOBODY, told, told, request.verdict)]
    if provider == "permit":
        text = "this admits everyone" if PROVIDER in domain.settings else "no access_provider, so everyone is admitted"
        return [Check(EVERYONE, domain.cause(PROVIDER, ""), domain.cause(PROVIDER, text))]
    if provider == "deny":
        return [Check(NOBODY, domain.cause(PROVIDER, "this refuses everyone"))]
    if provider == "simple":
        return list(_simple(domain))
    if provider == "ldap":
        return [check for rule in domain.rules for check in _checks_of_rule(domain, rule, request)]
    if provider == "ad":
        return server_rules.of_ad(domain, request)
    return server_rules.of_ipa(domain, request) if provider == "ipa" else [server_rules.on_server(domain)]


def admits(domain: Domain, request: Request) -> Condition:
    return all_of(check.passes for check in checks(domain, request))


def with_filter(domain: Domain, text: str) -> Domain:
    """The domain as it would be with this filter in force."""
    wanted = {PROVIDER: "ldap", FILTER: text}
    if "filter" not in domain.access_order:
        wanted[ORDER] = f"filter, {domain.value(ORDER)}"
    return with_values(domain, wanted)


def with_values(domain: Domain, wanted: dict[str, str]) -> Domain:
    settings = domain.settings | {key: domain.where(key)._replace(value=value) for key, value in wanted.items()}
    return replace(domain, settings={key: each for key, each in settings.items() if each.value})


def _simple(domain: Domain) -> Iterator[Check]:
    def listed(key: str) -> Condition:
        bare = [names.unqualified(domain, name) for name in words(domain.value(key))]
        foreign = tuple(name for name in bare if re.search(r"[@\\]", name))
        doubt = unknown(f"{key} has names of another domain", foreign) if foreign else NOBODY
        if key.endswith("groups"):
            return lookups.in_group(domain, bare, needs_gid=False) | doubt
        return names.is_named(domain, bare) | doubt

    allowing = [key for key in ALLOW_LISTS if key in domain.settings]
    for key in DENY_LISTS:
        if key in domain.settings:
            yield Check(~listed(key), domain.cause(key, "this list has the user"))
    if not allowing:
        yield Check(EVERYONE, domain.cause(PROVIDER, ""), domain.cause(PROVIDER, "no allow list shuts anyone out"))
        return
    refusal = domain.cause(allowing[-1], "no allow list has the user")
    yield Check(any_of(map(listed, allowing)), refusal, refusal._replace(text="an allow list has the user"))


def _checks_of_rule(domain: Domain, rule: str, request: Request) -> list[Check]:
    if rule == "expire" and EXPIRY in domain.settings:
        return expiry.checks(domain, EXPIRY, domain.value(EXPIRY).lower(), request.today)
    return [_rule(domain, rule, request)]


def _rule(domain: Domain, rule: str, request: Request) -> Check:
    def check(key: str, passes: Condition, refusal: str, approval: str = "") -> Check:
        return Check(passes, domain.cause(key, refusal), domain.cause(key, approval) if approval else None)

    if rule == "filter" and FILTER not in domain.settings:
        return check(PROVIDER, NOBODY, "with no ldap_access_filter, this refuses everyone")
    if rule == "filter":
        text = domain.value(FILTER)
        refusal = "this is no valid filter" if filters.problem(text) else "the user's entry does not match"
        return check(FILTER, filters.condition(text), refusal, "the user's entry matches")
    if rule == "expire":
        return check(ORDER, NOBODY, f"with no {EXPIRY}, the expire rule refuses everyone")
    if rule == "authorized_service":
        passes = _authorises(domain.value("ldap_user_authorized_service", "authorizedService"), request.service)
        return check(ORDER, passes, f"the user's authorizedService does not allow {request.service}")
    if rule == "host":
        passes = _allows_host(domain.value("ldap_user_authorized_host", "host").lower(), request)
        return check(ORDER, passes, "the user's host attribute does not allow this host")
    if rule == "rhost":
        passes = _allows_origin(domain.value("ldap_user_authorized_rhost", "rhost").lower())
        return check(ORDER, passes if request.service == "sshd" else EVERYONE, "the user's rhost allows no such login")
    if rule == "pwd_expire_policy_warn":
        return check(ORDER, EVERYONE, "")
    return check(ORDER, unknown(f"the access rule {rule} depends on state in the directory"), f"{rule} refuses")


def _authorises(attribute: str, name: str) -> Condition:
    attribute, name = attribute.lower(), name.lower()
    return has(attribute, Match.EQUALS, [name, "*"]) & ~has(attribute, Match.EQUALS, ["!" + name])


def _allows_host(attribute: str, request: Request) -> Condition:
    """The canonical name counts only for a user whose values say nothing of the hostname."""
    name = request.hostname.lower()
    if request.canonical_name is None:
        by_other_name = has(attribute, Match.LIKE, [name + ".*"])
        by_other_name &= unknown("the host's canonical name is not known", name)
    else:
        by_other_name = _authorises(attribute, request.canonical_name)
    return _authorises(attribute, name) | by_other_name & ~has(attribute, Match.EQUALS, ["!" + name])


def _allows_origin(attribute: str) -> Condition:
    from_anywhere = has(attribute, Match.EQUALS, "*") & ~has(attribute, Match.LIKE, ["!*"])
    return from_anywhere | has(attribute, Match.LIKE, "*") & when(_FROM_A_LISTED_HOST)
