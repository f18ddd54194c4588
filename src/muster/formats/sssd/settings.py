"""SSSD's options in any release from 1.16 to 2.14: a table for a domain, and one for each other kind of section.

SSSD has no reload, so every change needs a restart.
"""

import re
from functools import lru_cache
from typing import Dict, Mapping, Optional, Tuple

from ..settings import TEXT, Agreement, Kind, Setting, Table
from ..versions import Version
from . import names, typed
from .conflicts import CONFLICTS
from .kinds import (
    ACCESS_RULES,
    BOOLEAN,
    DN,
    FREE_TEXT,
    KEY_FILE,
    LDAP_FILTER,
    NAMES,
    NAMES_IN_ANY_CASE,
    PLAIN,
    SEARCH_BASES,
    TEXT_OR_BOOLEAN,
    Choice,
    Provider,
)
from .machine_settings import USES
from .servers import KDCS, LDAP_URIS, SERVERS

NEWEST = (2, 14)
DOMAIN = "domain/"  # The kind of a domain's section, and how its name starts.
UNCHECKED = ""  # The kind of a section that SSSD has, and whose options are not listed.


def _peers_share(name: str, kind: Kind = PLAIN, default: Optional[str] = None) -> Setting:
    return Setting(name, kind, default, agreement=Agreement.PEERS, restart=True)


def _all_share(name: str, kind: Kind = PLAIN, default: Optional[str] = None, secret: bool = False) -> Setting:
    return Setting(name, kind, default, secret=secret, agreement=Agreement.REQUIRED, restart=True)


def _may_differ(name: str, kind: Kind = PLAIN, secret: bool = False) -> Setting:
    return Setting(name, kind, secret=secret, agreement=Agreement.NONE, restart=True)


# A default that follows from another option is not given here.
_ROWS_THAT_CONTROL_ACCESS = (
    _may_differ("enabled", BOOLEAN),
    _peers_share("ldap_default_bind_dn", DN),
    _peers_share("id_provider", Provider("ldap ad ipa proxy files local idp")),
    _peers_share("auth_provider", Provider("ldap krb5 ad ipa proxy files local idp none")),
    # Who is admitted.
    _peers_share("access_provider", Provider("permit deny ldap simple ad ipa krb5 proxy local none"), "permit"),
    _peers_share("ldap_access_filter", LDAP_FILTER),
    _peers_share("ldap_access_order", ACCESS_RULES, "filter"),
    _peers_share("ldap_account_expire_policy", Choice("shadow ad rhds ipa 389ds nds", stops=False)),
    _peers_share("simple_allow_users", NAMES),
    _peers_share("simple_allow_groups", NAMES),
    _peers_share("simple_deny_users", NAMES),
    _peers_share("simple_deny_groups", NAMES),
    _peers_share("ad_access_filter"),
    _peers_share("ad_gpo_access_control"),
    _peers_share("ad_gpo_implicit_deny"),
    _peers_share("ipa_access_order"),
    # Which users and groups are found.
    _peers_share("ldap_search_base", SEARCH_BASES),
    _peers_share("ldap_user_search_base", SEARCH_BASES),
    _peers_share("ldap_group_search_base", SEARCH_BASES),
    _peers_share("ldap_user_search_filter"),
    _peers_share("ldap_group_search_filter"),
    _peers_share("ldap_schema", Choice("rfc2307 rfc2307bis ipa ad")),
    _peers_share("ldap_user_name"),
    _peers_share("ldap_user_object_class"),
    _peers_share("ldap_group_object_class"),
    _peers_share("ldap_group_member"),
    _peers_share("ldap_group_nesting_level", default="2"),
    _peers_share("min_id", default="1"),
    _peers_share("max_id", default="0"),
    _peers_share("filter_users", NAMES_IN_ANY_CASE, "root"),
    _peers_share("use_fully_qualified_names", BOOLEAN, "false"),
    _peers_share("case_sensitive"),
    _peers_share("override_shell", TEXT),
    # Which ids they get. Files on a shared disk have the wrong owners where these differ.
    _all_share("ldap_id_mapping", BOOLEAN),
    _all_share("ldap_idmap_range_min", default="200000"),
    _all_share("ldap_idmap_range_max", default="2000200000"),
    _all_share("ldap_idmap_range_size", default="200000"),
    _all_share("ldap_idmap_autorid_compat", BOOLEAN, "false"),
    _all_share("ldap_idmap_default_domain_sid"),
    _all_share("ldap_user_uid_number", default="uidnumber"),
    _all_share("ldap_user_gid_number", default="gidnumber"),
    _all_share("override_gid"),
    _all_share("auto_private_groups", default="false"),
)
_DOMAIN_ROWS = (
    *(row._replace(controls_access=True) for row in _ROWS_THAT_CONTROL_ACCESS),
    # Which servers are asked, and with which credentials.
    _peers_share("ldap_uri", LDAP_URIS),
    _peers_share("ldap_backup_uri", LDAP_URIS),
    _peers_share("ad_server", SERVERS),
    _peers_share("ad_backup_server", SERVERS),
    _peers_share("ipa_server", SERVERS),
    _peers_share("ipa_backup_server", SERVERS),
    _peers_share("krb5_server", KDCS),
    _peers_share("krb5_backup_server", KDCS),
    _peers_share("krb5_realm", TEXT),
    _peers_share("ad_domain"),
    _peers_share("ipa_domain"),
    _all_share("ldap_default_authtok", TEXT, secret=True),
    _may_differ("idp_client_secret", TEXT, secret=True),
    _may_differ("ldap_tls_cert", KEY_FILE),
    _may_differ("ldap_tls_key", KEY_FILE),
    _may_differ("krb5_keytab", KEY_FILE),
    _may_differ("ldap_krb5_keytab", KEY_FILE),
    # Others whose kind is known.
    _may_differ("description", FREE_TEXT),
    _may_differ("krb5_ccname_template", FREE_TEXT),
)
_SECTION_ROWS = {
    "sssd": (_may_differ("services", typed.SERVICES),),
    "nss": (_may_differ("filter_users", NAMES), _may_differ("filter_groups", NAMES)),
}

# For the schemas rfc2307, rfc2307bis or ipa, and ad.
DEFAULTS_BY_SCHEMA = {
    "ldap_user_name": ("uid", "uid", "samaccountname"),
    "ldap_user_object_class": ("posixaccount", "posixaccount", "user"),
    "ldap_group_object_class": ("posixgroup", "posixgroup", "group"),
    "ldap_group_member": ("memberuid", "member", "member"),
}

SECTION_KINDS = (DOMAIN, *names.NAMES_BY_SECTION)

_UNCHECKED_SECTION = r"secrets(/.*)?"  # Gone since 2.6.
# A name that a section doesn't take is judged by its look, so that a misspelt or misplaced password stays hidden.
_LOOKS_HARMLESS = (
    r"(?is).*(_type|_age|_opts|_prompt|_endpoint|_if_offline|_expiration|_files|_passwd|_passwords|_account_password"
    r"|tokengroups|kpasswd|_secrets)"
)
_LOOKS_SECRET = r"(?is).*(auth?t?ok|ldap_default_(?!bind)|passw|secret|b..?ndpw|token).*"


def kind_of(section: str) -> Optional[str]:
    """One of SECTION_KINDS, or UNCHECKED, or None if SSSD has no section of this name in lower case."""
    if section.startswith((DOMAIN, "application/")):
        return DOMAIN
    if re.fullmatch(r"prompting/.+|certmap/.+/.+", section):
        return section.partition("/")[0] + "/"
    if section in names.NAMES_BY_SECTION and "/" not in section:
        return section
    return UNCHECKED if re.fullmatch(_UNCHECKED_SECTION, section) else None


@lru_cache(maxsize=None)
def table(section_kind: str) -> Table:
    """Built on first use, since a node needs only the domain's."""
    if section_kind == DOMAIN:
        rows, usual = list(_DOMAIN_ROWS), PLAIN
        by_prefix = names.DOMAIN_NAMES_BY_PREFIX.items()
        listed = [prefix + name for prefix, endings in by_prefix for name in endings.split()]
    else:
        rows, usual = list(_SECTION_ROWS.get(section_kind, ())), TEXT_OR_BOOLEAN
        listed = names.NAMES_BY_SECTION.get(section_kind, "").split()
    if section_kind != UNCHECKED:
        described = {row.name for row in rows}
        rows += [_may_differ(name, usual) for name in listed + names.IN_EVERY_SECTION.split() if name not in described]
    kinds = typed.kinds_in(section_kind, section_kind == DOMAIN)
    added, removed = (_by_name(each) for each in (names.ADDED, names.REMOVED))
    rows = [
        row._replace(
            kind=kinds.get(row.name, row.kind),
            since=added.get(row.name, ()),
            removed=removed.get(row.name),
            successor=names.SUCCESSORS.get(row.name),
            uses=USES.get(section_kind, {}).get(row.name, ()),
        )
        for row in rows
    ]
    unlisted = (
        _may_differ(_LOOKS_HARMLESS, usual),
        _may_differ(_LOOKS_SECRET, TEXT, secret=True),
        _may_differ("(?s).*", usual),
    )
    return Table(rows, unlisted=unlisted, conflicts=CONFLICTS if section_kind == DOMAIN else (), newest=NEWEST)


def _by_name(by_release: Mapping[Tuple[int, int], str]) -> Dict[str, Version]:
    return {name: release for release, listed in by_release.items() for name in listed.split()}


def domain_row(name: str) -> Setting:
    return table(DOMAIN).row(name)


def is_secret(name: str) -> bool:
    """Whether to hide this option's value, in whichever section it stands. Only a domain has secret options."""
    return domain_row(name).secret


def is_public(name: str) -> bool:
    """Whether SSSD has this option, and its value is no secret."""
    return any(table(kind).knows(name) for kind in SECTION_KINDS) and not is_secret(name)
