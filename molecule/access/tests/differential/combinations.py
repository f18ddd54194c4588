"""Seeded directories of users, sssd.conf files and PAM stacks, faulty ones among them."""

import random

from access.tests.differential import red_hat, sssd_settings

BASE, URI = "dc=example,dc=test", "ldap://127.0.0.1:3890"
# By name: uid, primary gid, where the entry is, and further attributes.
PEOPLE = {
    "ann": (5001, 7001, "people", "host: *\nauthorizedService: *\nemployeeType: staff"),
    "ben": (5002, 7002, "people", "host: elsewhere\nauthorizedService: sshd\nemployeeType: Student"),
    "cy": (5003, 7003, "people", "shadowExpire: 10000\nhost: *\nauthorizedService: !sshd\nauthorizedService: *"),
    "dee": (900, 7003, "people", "employeeType: staff"),
    "eve": (5005, 7003, "guests", "shadowExpire: 99999"),
}
GROUPS = {
    "staff": (7001, ["ann", "dee"]),
    "lab": (7002, ["ann", "cy", "team"]),
    "all": (7003, ["ben"]),
    "team": (7004, ["eve"]),
}
NETGROUPS = {"admins": ["(,ann,)", "(-,dee,)"], "users": ["(,ben,)", "(elsewhere,cy,)", "admins", "mine"]}
LOCAL_NETGROUPS = "mine (,loc,) \\\n  ( , eve , )\nanyone (somewhere,,)\n"
USERS = [*PEOPLE, "root", "loc"]
_GROUP_NAMES = [*GROUPS, "wheelers", "nosuchgroup"]
_SSS = "[default=bad success=ok user_unknown=ignore] pam_sss.so"
_LAYOUTS = [
    [
        "[success=1 new_authtok_reqd=done default=ignore] pam_unix.so",
        "requisite pam_deny.so",
        "required pam_permit.so",
        "sufficient pam_localuser.so",
        _SSS,
    ],
    [
        "required pam_unix.so",
        "sufficient pam_localuser.so",
        "sufficient pam_usertype.so issystem",
        _SSS,
        "required pam_permit.so",
    ],
    [
        "required pam_unix.so broken_shadow",
        "sufficient pam_succeed_if.so uid < 1000 quiet",
        _SSS,
        "required pam_permit.so",
    ],
    ["sufficient pam_localuser.so", "required pam_sss.so"],
    ["sufficient pam_sss.so", "required pam_deny.so"],
]


def directory() -> str:
    def dn_of(name: str) -> str:
        return f"uid={name},ou={PEOPLE[name][2]},{BASE}" if name in PEOPLE else f"cn={name},ou=groups,{BASE}"

    entries = [f"dn: {BASE}\nobjectClass: domain\ndc: example"]
    entries += [f"dn: ou={name},{BASE}\nobjectClass: organizationalUnit" for name in ("people", "guests", "groups")]
    for name, (uid, gid, _, more) in PEOPLE.items():
        classes = "".join(f"objectClass: {each}\n" for each in ("account", "posixAccount", "extensibleObject"))
        entries.append(
            f"dn: {dn_of(name)}\n{classes}cn: {name}\nuidNumber: {uid}\ngidNumber: {gid}\nhomeDirectory: /\n"
            f"userPassword: lab\n{sssd_settings.ATTRIBUTES.get(name, '')}{more}"
        )
    for name, (gid, members) in reversed(GROUPS.items()):
        # memberUid has only the first member, so that the schema makes a difference.
        listed = "".join(f"member: {dn_of(each)}\n" for each in members) + f"memberUid: {members[0]}"
        entries.append(
            f"dn: {dn_of(name)}\nobjectClass: groupOfNames\nobjectClass: posixGroup\ngidNumber: {gid}\n{listed}"
        )
    for name, members in NETGROUPS.items():
        listed = "\n".join(f"{'nisNetgroupTriple' if '(' in each else 'memberNisNetgroup'}: {each}" for each in members)
        entries.append(f"dn: cn={name},{BASE}\nobjectClass: nisNetgroup\n{listed}")
    return "\n\n".join(entries) + "\n"


def ldap_filter(draw: random.Random, depth: int = 2) -> str:
    if depth and draw.random() < 0.5:
        operator = draw.choice("&||!")
        return f"({operator}{''.join(ldap_filter(draw, depth - 1) for _ in range(1 if operator == '!' else 2))})"
    group = draw.choice(list(GROUPS))
    return draw.choice(
        [
            f"(memberOf=cn={group},ou=groups,{BASE})",
            f"(MEMBEROF=CN={group.upper()}, OU=Groups, {BASE})",
            f"(uid={draw.choice(USERS).title()})",
            f"(uid=*{draw.choice('ney')})",
            f"(employeeType={draw.choice(['staff', 'student', '*', 'st*'])})",
            f"(uidNumber{draw.choice('<>')}={draw.choice([1000, 5002])})",
            f"(gidNumber={GROUPS[group][0]})",
            f"(memberOf={group})",
        ]
    )


def _access_lines(draw: random.Random) -> list[str]:
    provider = draw.choice(["ldap"] * 6 + ["simple"] * 4 + ["permit", "deny", ""])
    lines = [f"access_provider = {provider}"] * bool(provider)
    if provider == "simple":
        for key in draw.sample(["allow_users", "allow_groups", "deny_users", "deny_groups"], draw.randint(1, 3)):
            names = draw.sample(
                [*PEOPLE, "Ann", "ben@site"] if "users" in key else _GROUP_NAMES, 2 if "allow" in key else 1
            )
            lines.append(f"simple_{key} = {', '.join(names)}")
        return lines
    text = ldap_filter(draw)
    spoilt = draw.choice([f'"{text}"', f"{text} # staff", text[:-1], text + ")", "", text[1:-1], text + "(uid=*)"])
    lines.append(f"ldap_access_filter = {spoilt if draw.random() < 0.25 else text}")
    if draw.random() < 0.4:
        lines.append(
            f"ldap_access_order = {', '.join(draw.sample(['filter', 'expire', 'host', 'authorized_service'], 2))}"
        )
        lines += ["ldap_account_expire_policy = shadow"] * (draw.random() < 0.8)
    return lines


def sssd_files(draw: random.Random) -> dict[str, tuple[str, int]]:
    """Each file's text and mode."""
    lines = [
        "[sssd]",
        "services = nss, pam",
        "domains = site",
        "[domain/site]",
        "id_provider = ldap",
        f"ldap_uri = {URI}",
    ]
    lines += ["ldap_id_use_start_tls = false", f"ldap_search_base = {BASE}"]
    lines += ["ldap_auth_disable_tls_never_use_in_production = true"]
    lines += [f"ldap_schema = {draw.choice(['rfc2307', 'rfc2307bis', 'rfc2307bis'])}"]
    lines += draw.choice(
        [[]] * 6 + [[f"ldap_user_search_base = ou=people,{BASE}"], ["min_id = 1000"], ["case_sensitive = false"]]
    )
    lines += sssd_settings.of_domain(draw, BASE, ldap_filter(draw, 1), list(PEOPLE), list(GROUPS))
    access, files = _access_lines(draw), dict(sssd_settings.FILES)
    if draw.random() < 0.25:
        snippet = "\n".join(["[domain/site]", *access, *["junk"] * (draw.random() < 0.2), ""])
        files["/etc/sssd/conf.d/" + draw.choice(["a.conf"] * 4 + ["a.conf.old"])] = (
            snippet,
            draw.choice([0o600] * 3 + [0o644]),
        )
        access = draw.choice([[], ["access_provider = deny"]])
    text = "\n".join([*lines, *access, *sssd_settings.of_name_service(draw, list(PEOPLE), list(GROUPS)), ""])
    harmless = [
        ("\n", "\r\n"),
        ("\nldap", "\n  ldap"),
        ("access_provider", "Access_Provider"),
        ("[sssd]", "\ufeff[sssd]"),
    ]
    harmful = [
        ("access_provider", "acces_provider"),
        ("provider = simple", "provider = Simple"),
        ("domains = site", "domains = other"),
        ("\nldap_uri", "\n  # the server\nldap_uri"),
    ]
    text = text.replace(*draw.choice([("", "")] * 12 + harmless * 2 + harmful))
    return files | {"/etc/sssd/sssd.conf": (text, draw.choice([0o600] * 16 + [0o400, 0o640, 0o644]))}


def _module(draw: random.Random) -> str:
    actions = ["ok", "done", "bad", "die", "ignore", "reset", "1", "2"]
    bracket = (
        f"[success={draw.choice(actions)} {draw.choice(['default', 'perm_denied', 'auth_err'])}={draw.choice(actions)}]"
    )
    control = draw.choice(["required", "requisite", "sufficient", "optional", bracket, bracket])
    test = draw.choice(
        [
            f"user {draw.choice(['ingroup', 'notingroup'])} {draw.choice(_GROUP_NAMES)}",
            f"uid {draw.choice(['<', '>=', '>', 'eq', 'ne'])} {draw.choice([0, 1000, 5002])}",
            f"user {draw.choice(['in', 'notin'])} ann:loc",
            "uid = 0 use_uid",
            "service = sshd",
            f"user {draw.choice(['innetgr', 'notinnetgr'])} {draw.choice(['admins', 'mine', 'nosuch'])}",
            "user =~ ?e* gid > 7001",
        ]
    )
    modules = [
        "pam_sss.so",
        "pam_sss.so ignore_unknown_user",
        "pam_localuser.so",
        "pam_rootok.so",
        "pam_unix.so",
        "pam_nologin.so",
        f"pam_usertype.so {draw.choice(['issystem', 'isregular', 'issystem use_uid', ''])}",
        draw.choice(["pam_faillock.so", "pam_sepermit.so", "pam_time.so", "pam_wheel.so use_uid trust"]),
        draw.choice(["pam_absent.so", "pam_limits.so", "pam_env.so", "pam_exec.so type=auth /bin/false"]),
    ]
    modules += [
        "pam_permit.so",
        "pam_deny.so",
        "pam_access.so",
        "pam_access.so nodefgroup",
        *[f"pam_succeed_if.so {test}"] * 4,
    ]
    modules += [
        f"pam_listfile.so item=user sense={draw.choice(['allow', 'deny'])} file=/etc/security/listed onerr=fail"
    ]
    return f"{control} {draw.choice(modules)}"


def _table(draw: random.Random) -> str:
    def who() -> str:
        group, netgroup = draw.choice(_GROUP_NAMES), draw.choice([*NETGROUPS, "mine", "anyone", "nosuch"])
        return draw.choice(["ALL", draw.choice(USERS), f"({group})", group, f"@{netgroup}", f"@@{netgroup}"])

    origins = ["ALL", "ALL", "LOCAL", "ALL EXCEPT LOCAL"]
    rules = (
        f"{draw.choice('+-')}:{who()}{draw.choice(['', f' {who()}', f' EXCEPT {who()}'])}:{draw.choice(origins)}\n"
        for _ in range(draw.randint(1, 3))
    )
    return "".join(rules)


def pam_files(draw: random.Random) -> tuple[str, dict[str, tuple[str, int]]]:
    """The service, and its files."""

    def account(lines: list[str]) -> str:
        return "".join(f"account {line}\n" for line in lines)

    def extra() -> str:
        return account([_module(draw) for _ in range(draw.choice([0, 0, 1, 1, 2]))])

    service, shared = draw.choice(["sshd", "su-l"]), list(draw.choice(_LAYOUTS))
    if draw.random() < 0.3:
        shared.insert(draw.randrange(len(shared) + 1), _module(draw))
    own = (
        extra() + draw.choice(["@include shared\n", "account include shared\n", "account substack shared\n"]) + extra()
    )
    files = {"pam.d/shared": account(shared), "pam.d/sshd": own, "pam.d/su": own, "pam.d/su-l": "account include su\n"}
    files |= {"login.defs": "", "security/sepermit.conf": ""}
    if draw.random() < 0.5:
        files = red_hat.stacks(draw, f"account {_module(draw)}")
    files |= {"security/access.conf": _table(draw), "security/listed": "\n".join(draw.sample(USERS, 3)) + "\n"}
    return service, {f"/etc/{path}": (text, 0o644) for path, text in files.items()}
