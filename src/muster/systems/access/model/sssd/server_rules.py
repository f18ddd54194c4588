"""Whom the ad and ipa access providers refuse."""

from muster.formats.sssd.kinds import words
from muster.systems.access.model.sssd import expiry
from muster.systems.access.model.sssd.checks import Check, Request
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.sssd.options import AD_FILTER, GPO, PROVIDER
from muster.systems.access.model.users import filters, hbac
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, unknown

SERVER_DECIDES = "access_provider = {} decides from data on its server, so who is admitted is not known"

_RIGHTS = ("interactive", "remote_interactive", "network", "batch", "service", "permit", "deny")
_USUAL_RIGHTS = {"sshd": "remote_interactive", "su-l": "interactive"}
_MOST_RULES_NAMED = 5


def of_ad(domain: Domain, request: Request) -> list[Check]:
    checks = expiry.checks(domain, PROVIDER, "ad", request.today)
    if AD_FILTER in domain.settings:
        passes = ad_filter(domain)
        refusal = "no valid filter is for this domain" if passes is NOBODY else "the user's entry does not match"
        approval = domain.cause(AD_FILTER, "the user's entry matches")
        checks.append(Check(passes, domain.cause(AD_FILTER, refusal), approval))
    return [*checks, _group_policy(domain, request.service)]


def of_ipa(domain: Domain, request: Request) -> list[Check]:
    checks = expiry.checks(domain, PROVIDER, "ipa", request.today)
    others = set(words(domain.value("ipa_access_order").lower())) - {"expire", "pwd_expire_policy_warn"}
    if others:
        passes = unknown("whether the user's password has expired is not known", frozenset(others))
        checks.append(Check(passes, domain.cause("ipa_access_order", "the user's password has expired")))
    if request.hbac is None or domain.flag("ipa_hbac_support_srchost") or "ipa_hbac_search_base" in domain.settings:
        return [*checks, on_server(domain)]
    names = ", ".join(rule.name for rule in request.hbac[:_MOST_RULES_NAMED])
    listed = f"the HBAC rules for {request.service} on this host ({names})"
    refusal = f"none of {listed} has the user" if names else f"no HBAC rule allows {request.service} on this host"
    approval = domain.cause(PROVIDER, f"one of {listed} has the user")
    return [*checks, Check(hbac.admitted(request.hbac), domain.cause(PROVIDER, refusal), approval)]


def on_server(domain: Domain) -> Check:
    """Hosts with the same settings are taken to get the same answer, for either service."""
    passes = unknown(SERVER_DECIDES.format(domain.provider), domain.flag("ad_gpo_implicit_deny"))
    return Check(passes, domain.cause(PROVIDER, "the server refuses the user"))


def is_left_to_server(domain: Domain, request: Request) -> bool:
    """Whether a group policy, or an HBAC rule that no export shows, may refuse a user."""
    if domain.provider not in ("ad", "ipa"):
        return False
    return (of_ad if domain.provider == "ad" else of_ipa)(domain, request)[-1] == on_server(domain)


def ad_filter(domain: Domain) -> Condition:
    """Of filters parted by ?, the first for this domain holds, else that for its forest, else the first for any."""
    by_scope: dict[str, Condition] = {}
    for part in filter(None, map(str.strip, domain.value(AD_FILTER).split("?"))):
        scope, name, text = _scoped(part)
        passes = filters.condition(text)
        if scope == "FOREST" and name.lower() != domain.value("ad_domain", domain.name).lower():
            by_scope.setdefault("another", unknown("the name of the domain's forest is not known", part))
        elif scope != "DOM" or name.lower() == domain.name.lower():
            by_scope.setdefault(scope, passes)
    return next((by_scope[scope] for scope in ("DOM", "FOREST", "another", "any") if scope in by_scope), NOBODY)


def _scoped(part: str) -> tuple[str, str, str]:
    """The scope, the name and the filter. SSSD takes any colon for a scope's, even that of a matching rule."""
    pieces = part.split(":", 2)
    if len(pieces) == 1:
        return "any", "", part
    scope, name, text = pieces if len(pieces) == 3 else ("DOM", *pieces)
    return (scope, name, text) if scope in ("DOM", "FOREST") and text.startswith("(") else ("malformed", "", part)


def _group_policy(domain: Domain, service: str) -> Check:
    mode = domain.value(GPO, "enforcing").lower()
    if mode != "enforcing":
        return Check(EVERYONE, domain.cause(GPO, ""), domain.cause(GPO, "no group policy is enforced"))
    key, right = _logon_right(domain, service)
    if right == "permit":
        return Check(EVERYONE, domain.cause(key, ""), domain.cause(key, f"no group policy applies to {service}"))
    if right == "deny":
        return Check(NOBODY, domain.cause(key, f"this leaves {service} with no logon right, so everyone is refused"))
    return on_server(domain)


def _logon_right(domain: Domain, service: str) -> tuple[str, str]:
    """The option that gives a PAM service its right in group policy, and that right."""
    for right in _RIGHTS:
        if f"+{service}" in words(domain.value(f"ad_gpo_map_{right}")):
            return f"ad_gpo_map_{right}", right
    usual = _USUAL_RIGHTS[service]
    if f"-{service}" not in words(domain.value(f"ad_gpo_map_{usual}")):
        return GPO, usual
    return f"ad_gpo_map_{usual}", domain.value("ad_gpo_default_right", "deny").lower()
