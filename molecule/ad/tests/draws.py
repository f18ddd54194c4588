"""Seeded sssd.conf files and PAM stacks for the users and groups of files/domain.ldif."""

import random

DOMAIN, BASE = "cluster.test", "DC=cluster,DC=test"
USERS = ["ann", "ben", "cy", "dee", "eve", "fay", "gus"]
GROUPS = ["team", "inner", "lab", "faculty", "hpc-users", "news", "everybody", "night shift", "domain users"]
_COMMON_NAMES = ["team", "lab", "faculty", "Cluster people", "news", "Domain Users"]
_NO_GROUPS = ["Cluster people", "users"]  # A common name, and a built-in group that has Domain Users in it.
_STOCK_STACK = """\
account required pam_unix.so broken_shadow
account sufficient pam_localuser.so
account sufficient pam_usertype.so issystem
account [default=bad success=ok user_unknown=ignore] pam_sss.so
account required pam_permit.so
"""


def sssd_conf(*lines: str, common: str = "") -> str:
    return "\n".join(
        [
            "[pam]\npam_id_timeout = 0",  # Or an answer would depend on the questions of the last five seconds.
            f"[sssd]\nservices = nss, pam\ndomains = {DOMAIN}\n{common}\n[domain/{DOMAIN}]\nid_provider = ad",
            f"ad_server = dc.{DOMAIN}\nad_hostname = dc.{DOMAIN}\nad_enable_dns_sites = false\ndyndns_update = false",
            "ad_maximum_machine_account_password_age = 0\nsudo_provider = none\nautofs_provider = none",
            *lines,
            "",
        ]
    )


def stack(service: str, test: str = "") -> tuple[str, dict[str, str]]:
    first = f"account required pam_succeed_if.so {test}\n" if test else ""
    others = "auth sufficient pam_rootok.so\nauth required pam_sss.so\nsession required pam_permit.so\n"
    return service, {f"/etc/pam.d/{service}": others + first + _STOCK_STACK}


def config(draw: random.Random) -> dict:
    settings = _identity(draw)
    common = draw.choice([""] * 6 + ["override_space = _", f"default_domain_suffix = {DOMAIN}"])
    if "suffix" in common:
        settings = [line for line in settings if "qualified" not in line]
    is_qualified = "use_fully_qualified_names = true" in settings
    users = [_spelt(draw, name, 0.85 if is_qualified else 0.15) for name in USERS]
    groups = [each.replace(" ", "_") if "space" in common else each for each in GROUPS]
    tests = [f"user ingroup [{_spelt(draw, each, 0.7 if is_qualified else 0.2)}]" for each in draw.sample(groups, 2)]
    tests.append(draw.choice(["", "uid > 5001", "gid = 7001", "user ingroup users", "user notingroup lab"]))
    return {
        "files": {"/etc/sssd/sssd.conf": sssd_conf(*settings, *_access(draw), common=common)},
        "stacks": [stack("su-l"), *(stack("sshd", test) for test in tests)],
        "users": users,
    }


def _spelt(draw: random.Random, name: str, share_qualified: float) -> str:
    name = name.title() if draw.random() < 0.15 else name
    return f"{name}@{DOMAIN}" if draw.random() < share_qualified else name


def _identity(draw: random.Random) -> list[str]:
    choices = {
        "ldap_id_mapping = false": 0.3,
        "use_fully_qualified_names = true": 0.3,
        "ldap_use_tokengroups = false": 0.15,
        "auto_private_groups = true": 0.1,
        "min_id = 1000": 0.1,
        f"ldap_user_search_base = CN=Users,{BASE}": 0.1,
        f"ldap_user_search_filter = {_filter(draw)}": 0.1,
        f"filter_users = {_spelt(draw, draw.choice(USERS), 0.3)}": 0.1,
        f"filter_groups = {draw.choice(GROUPS)}": 0.1,
        "override_shell = /bin/sh": 0.3,
        "default_shell = /usr/sbin/nologin": 0.05,
    }
    return [line for line, share in choices.items() if draw.random() < share]


def _filter(draw: random.Random, depth: int = 1) -> str:
    if depth and draw.random() < 0.35:
        operator = draw.choice("&||!")
        return f"({operator}{''.join(_filter(draw, depth - 1) for _ in range(1 if operator == '!' else 2))})"
    group = f"CN={draw.choice(_COMMON_NAMES)},CN=Users,{BASE}"
    tests = [f"memberOf={group}", f"memberOf:1.2.840.113556.1.4.1941:={group}"] * 2
    tests += ["department=Physics", "sAMAccountName=*e*", "primaryGroupID=513", "uidNumber=*"]
    return f"({draw.choice([*tests, '!(userAccountControl:1.2.840.113556.1.4.803:=2)'])})"


def _access(draw: random.Random) -> list[str]:
    provider = draw.choice(["ad"] * 5 + ["simple"] * 4 + ["permit"])
    lines = [f"access_provider = {provider}"]
    if provider == "simple":
        key = draw.choice(["allow_groups"] * 3 + ["deny_groups"] * 2 + ["allow_users", "deny_users"])
        names = draw.sample(USERS if "users" in key else GROUPS + _NO_GROUPS, 3 if "allow" in key else 1)
        lines.append(f"simple_{key} = {', '.join(_spelt(draw, name, 0.3) for name in names)}")
    if provider == "ad":
        without_policy = ["ad_gpo_access_control = disabled"] * 4 + ["ad_gpo_access_control = permissive"]
        mapped = ["ad_gpo_map_interactive = -su-l", "ad_gpo_map_remote_interactive = -sshd"]
        mapped.append(draw.choice(["ad_gpo_map_permit = +sshd", "ad_gpo_default_right = permit"]))
        lines.append(draw.choice([*without_policy, "\n".join(mapped)]))
        scopes = ["", "", f"DOM:{DOMAIN}:", f"DOM:{DOMAIN}:", f"{DOMAIN}:", f"FOREST:{DOMAIN}:", "DOM:other.test:"]
        parts = [draw.choice(scopes) + _filter(draw) for _ in range(draw.choice([0, 1, 1, 2]))]
        lines += [f"ad_access_filter = {'?'.join(parts)}"] * bool(parts)
    return lines
