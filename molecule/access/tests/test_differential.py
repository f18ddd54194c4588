"""Muster's answers against pamtester's and sshd's, with real SSSD and slapd.

It wrecks the node that it runs on.
MUSTER_SSSD_CONFIGS sets how many sssd.conf files are drawn, and MUSTER_SEED the seed.
"""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

from access.tests.differential import combinations, sshd_configs

from muster.model.cluster import Cluster
from muster.model.terms import Answer
from muster.snapshot.tree import read_tree
from muster.systems.access.model.system import Sssd
from muster.systems.access.model.users.traits import Circumstance

STACKS_PER_CONFIG = 4
CONFIGS_PER_SSHD = 4  # A real login takes long.
OPEN_STACK = {"/etc/pam.d/sshd": ("account required pam_permit.so\nsession required pam_permit.so\n", 0o644)}
MODULES = "/usr/lib64/security"


def ask_the_real_thing(node, configs, scratch):
    order = {"base": combinations.BASE, "uri": combinations.URI, "ldif": combinations.directory()}
    order["netgroups"] = combinations.LOCAL_NETGROUPS
    (scratch / "order.json").write_text(json.dumps(order | {"users": combinations.USERS, "configs": configs}))
    for file in (scratch / "order.json", Path(combinations.__file__).with_name("ask_pam.py")):
        subprocess.run(["podman", "cp", file, f"{node.backend.name}:/root/"], check=True)
    return json.loads(node.check_output("python3 /root/ask_pam.py /root/order.json"))


def as_cluster(top, configs, real):
    """One host for each pair of an sssd.conf and a stack."""
    for number, config in enumerate(configs):
        for index, (_, stack) in enumerate(config["stacks"]):
            root = top / "hosts" / f"h{number}-{index}"
            files = config["files"] | stack | {path: (text, 0o644) for path, text in real["files"].items()}
            stacks = "".join(text for text, _ in stack.values()) + "pam_unix.so"
            files |= {f"{MODULES}/{name}": ("\0", 0o644) for name in real["modules"] if name in stacks}
            for path, (text, _) in files.items():
                (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
                (root / path[1:]).write_bytes(text.encode())
            modes = {path: f"{mode:04o} root:root" for path, (_, mode) in files.items()}
            modes[MODULES] = "0755 root:root"
            (root / "host.yml").write_text(json.dumps({"versions": {"sssd": real["version"]}, "modes": modes}))
    (top / "directory.ldif").write_text(real["export"])
    return Cluster(read_tree(top, key="a key for this test alone"))


def from_loopback(person):
    def answer(question):
        if isinstance(question, Circumstance) and question.text.startswith("it comes from"):
            return question.text.endswith(sshd_configs.ORIGIN)
        return person(question)

    return answer


def musters_answers(service, person, by_sshd):
    """`whole` is what `muster why` says."""
    if by_sshd:
        return {"whole": service.trace(from_loopback(person)).answer}
    auth = service.others.auth
    return {
        "account": Answer.UNKNOWN if service.doubt else service.by_pam.answer(person),
        "whole": service.trace(person).answer,
        "password": service.others.through(auth).answer(person) if auth.is_whole else Answer.UNKNOWN,
    }


def test_every_yes_and_no_is_pamtesters(cluster, tmp_path):
    draw = random.Random(int(os.environ.get("MUSTER_SEED", "1")))
    configs = [
        {
            "files": combinations.sssd_files(draw),
            "stacks": [combinations.pam_files(draw) for _ in range(STACKS_PER_CONFIG)],
        }
        for _ in range(int(os.environ.get("MUSTER_SSSD_CONFIGS", "8")))
    ]
    for config in configs[::CONFIGS_PER_SSHD]:
        # Mostly PAM admits everyone, so that sshd_config decides.
        stack = combinations.pam_files(draw)[1] | draw.choice([{}, OPEN_STACK, OPEN_STACK])
        config["stacks"].append(("sshd", stack | sshd_configs.files(draw)))
    real = ask_the_real_thing(cluster["c3"], configs, tmp_path)
    access = as_cluster(tmp_path / "tree", configs, real).system(Sssd).access
    counts, wrong = {asked: Counter() for asked in ("account", "whole", "password", "sshd")}, []
    for number, config in enumerate(configs):
        for index, (name, files) in enumerate(config["stacks"]):
            host, by_sshd = access.cluster.inventory[f"h{number}-{index}"], "/etc/ssh/sshd_config" in files
            service = access.on(host).login if name == "sshd" else access.on(host).job
            for user, truths in real["answers"][number][index].items():
                answers = musters_answers(service, access.person(user, host), by_sshd)
                for asked, truth in truths.items():
                    given = answers[asked]
                    counts["sshd" if by_sshd else asked][given.value] += 1
                    if given not in (Answer.UNKNOWN, Answer.of(truth)):
                        wrong.append(f"{user} by {name} ({asked}) on {host.record.root}: Muster says {given.value}")
    print(f"SSSD {real['version']}: { ({asked: dict(each) for asked, each in counts.items()}) }, {len(wrong)} wrong")
    assert wrong == []
    total = sum(counts.values(), Counter())
    assert total["unknown"] <= total.total() * 0.05
    assert min(total["yes"], total["no"]) >= total.total() * 0.2
