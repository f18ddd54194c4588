"""Seeded stacks in the manner of Red Hat 7 to 10, with authselect's features and the edits that sites make."""

import random

_SSS = "[default=bad success=ok user_unknown=ignore] pam_sss.so"
_SKIP_ONE_UNLESS = "[default=1 ignore=ignore success=ok]"


def _typed(kind: str, *lines: str | bool) -> list[str]:
    return [f"{kind} {line}" for line in lines if line]


def _shared(draw: random.Random, release: int) -> list[str]:
    """Nothing waits after a failure, and no failure locks an account for the next question."""
    features = {each for each in ("faillock", "access", "mkhomedir", "homed", "files") if draw.random() < 0.35}
    is_regular = "pam_succeed_if.so uid >= 1000 quiet" if release == 7 else "pam_usertype.so isregular"
    is_system = "pam_succeed_if.so uid < 1000 quiet" if release == 7 else "pam_usertype.so issystem"
    return [
        *_typed(
            "auth",
            "required pam_env.so",
            "required pam_faildelay.so delay=0",
            "faillock" in features and "required pam_faillock.so preauth silent nodelay deny=0",
            f"{_SKIP_ONE_UNLESS} {is_regular}",
            f"{_SKIP_ONE_UNLESS} pam_localuser.so",
            "sufficient pam_unix.so nodelay",
            f"requisite {is_regular}" if release == 7 else f"{_SKIP_ONE_UNLESS} {is_regular}",
            "sufficient pam_sss.so forward_pass",
            "faillock" in features and "required pam_faillock.so authfail nodelay deny=0",
            "required pam_deny.so",
        ),
        *_typed(
            "account",
            "access" in features and "required pam_access.so",
            "faillock" in features and "required pam_faillock.so",
            "homed" in features and release == 10 and "sufficient pam_systemd_home.so",
            "required pam_unix.so" + " broken_shadow" * (release == 7),
            not ("files" in features and release in (8, 9)) and "sufficient pam_localuser.so",
            f"sufficient {is_system}",
            _SSS,
            "required pam_permit.so",
        ),
        *_typed("session", "optional pam_keyinit.so revoke", "required pam_limits.so"),
        "-session optional pam_systemd.so",
        *_typed(
            "session",
            "mkhomedir" in features and "optional pam_oddjob_mkhomedir.so",
            "[success=1 default=ignore] pam_succeed_if.so service in crond quiet use_uid",
            "required pam_unix.so",
            "optional pam_sss.so",
        ),
    ]


def _sshd(release: int) -> list[str]:
    return [
        *_typed("auth", release == 7 and "required pam_sepermit.so", "substack password-auth", "include postlogin"),
        *_typed(
            "account", release > 7 and "required pam_sepermit.so", "required pam_nologin.so", "include password-auth"
        ),
        *_typed(
            "session",
            "required pam_selinux.so close",
            "required pam_selinux.so open env_params",
            "required pam_namespace.so",
            "include password-auth",
            "include postlogin",
        ),
    ]


def _su(release: int) -> list[str]:
    return [
        *_typed("auth", release > 7 and "required pam_env.so", "sufficient pam_rootok.so", "substack system-auth"),
        *_typed("account", "sufficient pam_succeed_if.so uid = 0 use_uid quiet", "include system-auth"),
        *_typed("session", "include system-auth", "include postlogin"),
    ]


def _edited(draw: random.Random, lines: list[str], added: str) -> str:
    """The file as it came, or with one line lost, added or misspelt."""
    lines, index = list(lines), draw.randrange(len(lines))
    kind = lines[index].split()[0].lstrip("-")
    match draw.choice(["none"] * 3 + ["lose", "lose", "account", "account", "any"]):
        case "lose":
            del lines[index]
        case "account":
            lines.insert(draw.choice([n for n, line in enumerate(lines) if line.startswith("account")]), added)
        case "any":
            strays = ["pam_absent.so", "pam_limits.so", "pam_nologin.so", "pam_localuser.so", "pam_sss.so"]
            lines.insert(index, f"{draw.choice([kind] * 6 + ['acount'])} required {draw.choice(strays)}")
    return "".join(f"{line}\n" for line in lines)


def stacks(draw: random.Random, added: str) -> dict[str, str]:
    """The files, by their paths under /etc. `added` is a line that the site may have put in an account stack."""
    release = draw.choice([7, 8, 9, 10])
    shared = _edited(draw, _shared(draw, release), added)
    su = [line for line in _su(release) if "use_uid" not in line or draw.random() < 0.5]
    limits = draw.choice(
        ["UID_MIN 1000\nSYS_UID_MIN 201\nSYS_UID_MAX 999\n"] * 3
        + ["", "UID_MIN\t500 # As of old.\n", "uid_min=5003\nUID_MIN 1000\n", "UID_MIN 1000\nSYS_UID_MAX 499\n"]
    )
    return {
        "pam.d/system-auth": shared,
        "pam.d/password-auth": shared,
        "pam.d/postlogin": "session optional pam_umask.so silent\n",
        "pam.d/sshd": _edited(draw, _sshd(release), added),
        "pam.d/su": _edited(draw, su, added),
        "pam.d/su-l": "auth include su\naccount include su\nsession include su\n",
        "security/sepermit.conf": draw.choice(["# Nobody.\n"] * 4 + ["ben\n", " @staff:ignore\n", "loc:exclusive\n"]),
        "login.defs": limits,
    }
