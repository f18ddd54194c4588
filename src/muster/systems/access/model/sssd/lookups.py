"""Which of the directory's users and groups an SSSD domain finds, and which ids it gives them."""

from collections.abc import Iterable

from muster.systems.access.model.sssd import meanings, options, values
from muster.systems.access.model.sssd.checks import Check
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.users import dn, filters, groups, traits
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, all_of, any_of, has, unknown, when
from muster.systems.access.model.users.traits import ENTRY, GID, MEMBER_OF, UID, GroupView, Match, Question, Trait

_IS_FOR_SECURITY = str(0x80000000)  # A bit of groupType. Other groups are for mail.


def known(domain: Domain) -> list[Check]:
    """What a user must pass for the domain to know them."""
    provider = domain.value("id_provider")
    if domain.failure or not domain.has_directory:
        return [Check(NOBODY, domain.failure or domain.cause("id_provider", "this domain has only local users"))]
    if domain.value("domain_type").lower() == "application":
        return [Check(NOBODY, domain.cause("domain_type", "the users of such a domain have no accounts"))]
    if provider not in ("ldap", "ad", "ipa"):
        reason = f"the users of id_provider = {provider} are not known"
        return [Check(unknown(reason), domain.cause("id_provider", "this provider does not know the user"))]
    checks = _searches(domain, "user")
    if provider != "ipa":
        key = "ldap_user_object_class"
        object_class = domain.value(key, "user" if domain.schema == "ad" else "posixAccount")
        refusal = domain.cause(key if key in domain.settings else "ldap_schema", f"the user is no {object_class}")
        checks.append(Check(has("objectclass", Match.EQUALS, [dn.fold(object_class)]), refusal))
    ids = [_id_attribute(domain, UID)] + ([] if _has_private_groups(domain) else [_id_attribute(domain, GID)])
    if domain.schema == "ad" and not maps_ids(domain):
        has_ids = all_of(has(each, Match.LIKE, "*") for each in ids)
        checks.append(Check(has_ids, domain.cause("ldap_id_mapping", "the user has no uidNumber or no gidNumber")))
    for key in ("min_id", "max_id"):
        passes = all_of(_in_range(domain, key, each) for each in ids)
        checks += [Check(passes, domain.cause(key, "the user's uid or gid is out of range"))] * (passes is not EVERYONE)
    return checks


def in_group(domain: Domain, names: Iterable[str], needs_gid: bool = True) -> Condition:
    """`names` have no domain's name in them. SSSD's own lists may name a group that has no gid."""
    view = group_view(domain, needs_gid)
    listed = frozenset(map(view.spelt, names))
    return when(Trait(MEMBER_OF, Match.GROUP, listed, view)) if listed else NOBODY


def group_view(domain: Domain, needs_gid: bool = True) -> GroupView:
    schema, nesting = domain.schema, domain.value("ldap_group_nesting_level")
    object_class = domain.value("ldap_group_object_class", "posixGroup" if "2307" in schema else "")
    searched = all_of(check.passes for check in _searches(domain, "group"))
    searched &= has("objectclass", Match.EQUALS, [dn.fold(object_class)]) if object_class else EVERYONE
    served, followed, sure_depth = searched, searched, None
    depth = min(int(nesting), groups.DEEPEST) if traits.is_number(nesting) else 2
    if schema == "ad":
        is_for_mail = has("grouptype", Match.LIKE, "*") & ~has("grouptype", Match.HAS_BITS, [_IS_FOR_SECURITY])
        is_account = ~is_for_mail & ~has(ENTRY, Match.LIKE, ["*,cn=builtin,dc=*"])
        has_token = domain.flag("ldap_use_tokengroups", domain.value("id_provider") == "ad")
        served &= is_account if has_token or needs_gid else is_account | unknown("the group may be cached by name")
        followed = is_account if has_token else searched
        # A user's token has all their groups, but the lookup of a group drops those members that it does not reach.
        is_exact = has_token and (not needs_gid or domain.flag("ignore_group_members"))
        sure_depth, depth = None if is_exact else depth, groups.DEEPEST
    elif schema == "ipa":
        depth = groups.DEEPEST  # The server lists nested groups in memberOf.
    if needs_gid and not maps_ids(domain):
        served &= has(GID, Match.LIKE, "*") if schema in ("ad", "ipa") else EVERYONE
        served &= _in_range(domain, "min_id", GID) & _in_range(domain, "max_id", GID)
    by_dn = schema != "rfc2307" and domain.value("ldap_group_member").lower() != "memberuid"
    return GroupView(
        looks_up_primary_alone=not needs_gid and _readable(domain) is not None,
        served=served,
        followed=followed,
        readable=_readable(domain) if by_dn else None,
        by_dn=by_dn,
        nesting=depth,
        sure_nesting=sure_depth,
        name_attribute=domain.value("ldap_group_name", "samaccountname" if schema == "ad" else "cn").lower(),
        is_case_sensitive=is_case_sensitive(domain),
        has_gids=not maps_ids(domain),
        has_primary_group_ids=schema == "ad",
    )


def with_ids_of(domain: Domain, condition: Condition) -> Condition:
    """A condition on the uid and gid that a host sees, as one on the user's entry."""

    def translated(question: Question) -> Condition | None:
        if not isinstance(question, Trait) or question.attribute not in (UID, GID):
            return None
        attribute = question.attribute
        if attribute == GID and traits.is_number(fixed := domain.value("override_gid")) and int(fixed):
            return EVERYONE if question.matches(fixed) else NOBODY
        if maps_ids(domain):
            return _mapped(domain, question)
        source = UID if attribute == GID and _has_private_groups(domain) else attribute
        return has(_id_attribute(domain, source), question.match, question.values)

    return condition.replacing(translated)


def maps_ids(domain: Domain) -> bool:
    return domain.flag("ldap_id_mapping", domain.value("id_provider") == "ad")


def is_case_sensitive(domain: Domain) -> bool:
    return domain.flag("case_sensitive", True) and domain.value("id_provider") != "ad"


def _searches(domain: Domain, kind: str) -> list[Check]:
    """Where entries of users or of groups are looked for. A base that has a scope takes no search filter."""
    key = f"ldap_{kind}_search_base" if f"ldap_{kind}_search_base" in domain.settings else "ldap_search_base"
    bases = any_of(_within(*each) for each in values.search_bases(domain.value(key)))
    checks = [Check(bases, domain.cause(key, "the user's entry is not found from here"))]
    option = f"ldap_{kind}_search_filter"
    if option in domain.settings and "?" not in domain.value(key):
        refusal = domain.cause(option, "the user's entry does not match, so this host has no such user")
        checks.append(Check(filters.condition(domain.value(option)), refusal))
    return checks


def _readable(domain: Domain) -> Condition | None:
    """The lookup of a group fails on a member that a search filter hides, unless the cache spares it the search."""
    keys = ("ldap_user_search_filter", "ldap_group_search_filter")
    bases = (each for key in options.BASES for each in values.search_bases(domain.value(key)))
    is_filtered = any(key in domain.settings for key in keys) or any(extra for _, _, extra in bases)
    if not is_filtered or domain.flag("ldap_ignore_unreadable_references") or domain.flag("ignore_group_members"):
        return None
    return all_of(check.passes for check in _searches(domain, "user"))


def _within(base: str, scope: str, extra: str) -> Condition:
    normal = dn.normal(base)
    match = {"onelevel": Match.CHILD_OF, "one": Match.CHILD_OF, "base": Match.EQUALS}.get(scope.lower(), Match.UNDER)
    return (has(ENTRY, match, [normal]) if normal else EVERYONE) & (filters.condition(extra) if extra else EVERYONE)


def _id_attribute(domain: Domain, usual: str) -> str:
    return domain.value("ldap_user_uid_number" if usual == UID else "ldap_user_gid_number", usual).lower()


def _has_private_groups(domain: Domain) -> bool:
    return domain.flag("auto_private_groups")


def _in_range(domain: Domain, key: str, attribute: str) -> Condition:
    if not traits.is_number(domain.value(key)) or (limit := int(domain.value(key))) <= 1:
        return EVERYONE
    low = Trait(attribute, Match.AT_MOST, frozenset([str(limit - 1 if key == "min_id" else limit)]))
    is_low = _mapped(domain, low) if maps_ids(domain) else when(low)
    return ~is_low if key == "min_id" else is_low


def _mapped(domain: Domain, test: Trait) -> Condition:
    """A mapped id is not worked out, but is known to lie in the range for such ids."""
    ends = [
        domain.value(key) or meanings.default(domain, key) for key in ("ldap_idmap_range_min", "ldap_idmap_range_max")
    ]
    if all(map(traits.is_number, (*ends, *test.values))):
        least, most = map(int, ends)
        numbers = list(map(int, test.values))
        if test.match is Match.AT_MOST and max(numbers) >= most:
            return EVERYONE
        if not any(least <= each <= most for each in numbers):
            return NOBODY
    return unknown("mapped ids are not worked out", (test, *ends))
