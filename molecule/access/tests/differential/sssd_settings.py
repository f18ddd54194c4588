"""Seeded settings that decide which users and groups SSSD serves, and with which shell."""

import random

# The further attributes of some users.
ATTRIBUTES = {
    "ann": "loginShell: /bin/bash\n",
    "ben": "loginShell: /bin/dash\n",
    "cy": "loginShell: /usr/sbin/nologin\n",
    "dee": "loginShell: /bin/sh\n",
}
FILES = {"/etc/shells": ("# Login shells\n/bin/sh\n/bin/bash\n", 0o644)}
_SHELLS = ["/bin/sh", "/bin/bash", "/bin/dash", "/usr/sbin/nologin"]


def _some(draw: random.Random, choices: list[str]) -> list[str]:
    return draw.sample(choices, draw.choice([0, 1, 1, 2, 3]))


def _shell(draw: random.Random) -> str:
    return draw.choice(["/bin/sh", "/bin/bash", "/bin/false"])


def of_domain(draw: random.Random, base: str, user_filter: str, users: list[str], groups: list[str]) -> list[str]:
    return _some(
        draw,
        [
            f"ldap_user_search_filter = {user_filter}",
            f"ldap_user_search_base = ou=people,{base}?one?{user_filter}?ou=guests,{base}??",
            f"ldap_group_search_filter = (!(cn={draw.choice(groups)}))",
            f"ldap_group_search_base = {base}?{draw.choice(['sub', 'one'])}?(gidNumber>=7002)",
            f"ldap_group_nesting_level = {draw.choice([0, 1])}",
            f"max_id = {draw.choice([5002, 7001, 7002, 7003])}",
            f"filter_users = {draw.choice(users)}{draw.choice(['', '@site', '@other'])}",
            f"filter_groups = {draw.choice(groups)}",
            f"override_shell = {_shell(draw)}",
            f"default_shell = {_shell(draw)}",
            "auto_private_groups = true",
        ],
    )


def of_name_service(draw: random.Random, users: list[str], groups: list[str]) -> list[str]:
    choices = [
        f"filter_users = root, {draw.choice([str.lower, str.title])(draw.choice(users))}",
        f"filter_groups = {draw.choice(groups)}",
        f"override_shell = {_shell(draw)}",
        f"default_shell = {_shell(draw)}",
        f"allowed_shells = {draw.choice([*_SHELLS, '*'])}",
        f"vetoed_shells = {draw.choice(_SHELLS)}",
        f"shell_fallback = {_shell(draw)}\nvetoed_shells = {draw.choice(_SHELLS)}",
    ]
    return ["[nss]", *_some(draw, choices)]
