"""Accounts that are disabled or have expired, by each `ldap_account_expire_policy`."""

from muster.systems.access.model.sssd.checks import Check
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.users.conditions import Condition, unknown, when
from muster.systems.access.model.users.traits import Match, Trait

_DAYS_FROM_1601_TO_1970, _TICKS_A_DAY = 134_774, 86_400 * 10**7
_IS_DISABLED = "2"  # A bit of userAccountControl.


def checks(domain: Domain, key: str, policy: str, today: int) -> list[Check]:
    """`key` is the option that puts the policy in force."""

    def attribute(option: str, usual: str) -> str:
        return domain.value(option, usual).lower()

    def unexpired(name: str, now: int) -> Check:
        ended, unset = (_marked(name, Match.AT_MOST, str(each)) for each in (now, 0))
        refusal, approval = (domain.cause(key, f"the account has {text}") for text in ("expired", "not expired"))
        return Check(~ended | unset, refusal, approval, "acct_expired")

    def enabled(is_disabled: Condition) -> Check:
        return Check(~is_disabled, domain.cause(key, "the account is disabled"))

    if policy == "shadow":
        return [unexpired(attribute("ldap_user_shadow_expire", "shadowExpire"), today)]
    if policy == "ad":
        control = attribute("ldap_user_ad_user_account_control", "userAccountControl")
        now = (today + _DAYS_FROM_1601_TO_1970) * _TICKS_A_DAY
        ends = attribute("ldap_user_ad_account_expires", "accountExpires")
        return [enabled(_marked(control, Match.HAS_BITS, _IS_DISABLED)), unexpired(ends, now)]
    if policy in ("rhds", "ipa", "389ds"):
        return [enabled(_marked(attribute("ldap_ns_account_lock", "nsAccountLock"), Match.EQUALS, "true"))]
    return [enabled(unknown("the access rule expire depends on state in the directory", policy))]


def _marked(attribute: str, match: Match, value: str) -> Condition:
    return when(Trait(attribute, match, frozenset([value]), is_of_closed_accounts=True))
