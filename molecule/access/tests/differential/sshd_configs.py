"""Seeded sshd_config files, with lists, wildcards, Match blocks and includes."""

import random

ORIGIN = "127.0.0.1"

_USERS = ["ann", "ben", "cy", "loc", "root", "*e*", "?nn", "Ann", "[ab]*", f"*@{ORIGIN}", "ann@192.0.2.7", "e*@*"]
_GROUPS = ["staff", "lab", "all", "team", "wheelers", "root", "*a*", "?ll", "wheel*", "st*", "nosuch*", "!staff"]


def _setting(draw: random.Random) -> str:
    kind, names = draw.choice([("Users", _USERS), ("Groups", _GROUPS)])
    return draw.choice(
        [f"Allow{kind} {' '.join(draw.sample(names, 3))}"] * 3
        + [f"deny{kind}={draw.choice(names)}"] * 3
        + ["PermitRootLogin no", "PermitRootLogin yes", "ForceCommand internal-sftp", "ForceCommand none"]
    )


def _match(draw: random.Random) -> str:
    criteria = [
        f"User {draw.choice(['ann,ben', '*,!ann', '!ann', '*e*', 'root,loc'])}",
        f"Group {draw.choice(['staff', '*,!lab', 'wheel*,all', '*a*,!staff'])}",
        f"Address {draw.choice([ORIGIN, '192.0.2.7', f'*,!{ORIGIN}'])}",
    ]
    return "Match " + " ".join(draw.choice([["all"], draw.sample(criteria, 1), draw.sample(criteria, 1), criteria[1:]]))


def files(draw: random.Random) -> dict[str, tuple[str, int]]:
    def blocks() -> list[str]:
        return [line for _ in range(draw.choice([0, 1, 1, 2])) for line in (_match(draw), _setting(draw))]

    def settings() -> list[str]:
        return [_setting(draw) for _ in range(draw.choice([0, 0, 1, 2]))]

    main = [*draw.choice([["UsePAM yes"]] * 4 + [["UsePAM no"], []]), "Include sshd_config.d/*.conf", *settings()]
    main += [*blocks(), *["Include /etc/ssh/*.d/late"] * (draw.random() < 0.4)]
    texts = {
        "sshd_config": main,
        "sshd_config.d/50-site.conf": [*settings(), *blocks()],
        "sshd_config.d/late": [*settings(), *blocks()],
    }
    return {f"/etc/ssh/{name}": ("".join(f"{line}\n" for line in lines), 0o644) for name, lines in texts.items()}
