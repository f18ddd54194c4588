"""The options of a domain that Muster reasons about, grouped by what they decide. Messages keep this order."""

PROVIDER = "access_provider"
FILTER = "ldap_access_filter"
ORDER = "ldap_access_order"
AD_FILTER = "ad_access_filter"
GPO = "ad_gpo_access_control"
EXPIRY = "ldap_account_expire_policy"
BIND_DN = "ldap_default_bind_dn"
PASSWORD = "ldap_default_authtok"

ALLOW_LISTS = ("simple_allow_users", "simple_allow_groups")
DENY_LISTS = ("simple_deny_users", "simple_deny_groups")
LISTS = (*ALLOW_LISTS, *DENY_LISTS)
ON_SERVER = (AD_FILTER, GPO, "ad_gpo_implicit_deny", "ipa_access_order")
ACCESS = (FILTER, *LISTS, PROVIDER, ORDER, EXPIRY, *ON_SERVER)
LDAP_SERVERS = ("ldap_uri", "ldap_backup_uri")
SERVERS = (*LDAP_SERVERS, "ad_server", "ad_backup_server", "ipa_server", "ipa_backup_server")
BASE = "ldap_search_base"
SPECIFIC_BASES = ("ldap_user_search_base", "ldap_group_search_base")  # Each defaults to BASE.
BASES = (BASE, *SPECIFIC_BASES)
ID_MAPPING = (
    "ldap_id_mapping",
    "ldap_idmap_range_min",
    "ldap_idmap_range_max",
    "ldap_idmap_range_size",
    "ldap_idmap_autorid_compat",
    "ldap_idmap_default_domain_sid",
    "ldap_user_uid_number",
    "ldap_user_gid_number",
    "override_gid",
    "auto_private_groups",
)
IDENTITY = (
    "id_provider",
    *BASES,
    "ldap_user_search_filter",
    "ldap_group_search_filter",
    "ldap_schema",
    "ldap_user_name",
    "ldap_user_object_class",
    "ldap_group_object_class",
    "ldap_group_member",
    "ldap_group_nesting_level",
    "min_id",
    "max_id",
    "filter_users",
    "case_sensitive",
    "use_fully_qualified_names",
    *ID_MAPPING,
)
# Losing one of these changes who can log in.
DECIDING = frozenset({*ACCESS, *IDENTITY, *SERVERS, "domains", PASSWORD})
