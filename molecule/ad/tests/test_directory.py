"""Muster's answers against pamtester's, with a real domain controller and SSSD's ad provider.

MUSTER_AD_CONFIGS sets how many sssd.conf files are drawn, and MUSTER_SEED the seed.
"""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from ad.tests import draws
from lab import product

from muster.model.cluster import Cluster
from muster.model.terms import Answer
from muster.snapshot.tree import read_tree
from muster.systems.access.model.inquiry import Inquiry

SEARCH = (
    "ldapsearch -x -LLL -E pr=500/noprompt -H ldap://dc.cluster.test -D Administrator@cluster.test -w Lab-password-1"
    f" -b {draws.BASE} '(|(objectClass=user)(objectClass=group))'"
)
# As if each group had more members than the server gives at once.
IN_RANGES = """objectClass cn sAMAccountName objectSid groupType primaryGroupID memberOf 'member;range=0-0'
    uid uidNumber gidNumber loginShell userAccountControl accountExpires department"""


@pytest.fixture
def ask_pam(cluster, tmp_path):
    def ask(configs):
        (tmp_path / "order.json").write_text(json.dumps(configs))
        for file in (tmp_path / "order.json", Path(__file__).with_name("ask_pam.py")):
            subprocess.run(["podman", "cp", file, f"{cluster['dc'].backend.name}:/root/"], check=True)
        return json.loads(cluster["dc"].check_output("python3 /root/ask_pam.py /root/order.json"))

    return ask


def write_tree(top, configs, cluster):
    """One host for each pair of an sssd.conf and a stack."""
    common = {path: cluster.read(path, on="dc") for path in ("/etc/passwd", "/etc/group", "/etc/nsswitch.conf")}
    facts = {"versions": {"sssd": cluster["dc"].check_output("sssd --version")}}
    facts["modes"] = {"/etc/sssd/sssd.conf": "0600 root:root"}
    for number, config in enumerate(configs):
        for index, (_, stack) in enumerate(config["stacks"]):
            root = top / "hosts" / f"h{number}-{index}"
            for path, text in (config["files"] | stack | common | {"/host.yml": json.dumps(facts)}).items():
                (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
                (root / path[1:]).write_text(text)


def compare(top, configs, real):
    judged, counts, wrong = Cluster(read_tree(top, key="a key for this test alone")), Counter(), []
    for number, config in enumerate(configs):
        for index, (service, _) in enumerate(config["stacks"]):
            host = judged.inventory[f"h{number}-{index}"]
            for user, gets_in in real[number][index].items():
                answer = Inquiry(judged, user, host).through(service).answer
                counts[answer.value] += 1
                if answer not in (Answer.UNKNOWN, Answer.of(gets_in)):
                    wrong.append(f"{user} by {service} on {host.record.root}: Muster says {answer.value}")
    print(f"{counts.total()} combinations, {dict(counts)}, {len(wrong)} wrong")
    return counts, wrong


def test_every_yes_and_no_is_pamtesters(cluster, ask_pam, tmp_path):
    draw = random.Random(int(os.environ.get("MUSTER_SEED", "4102")))
    configs = [draws.config(draw) for _ in range(int(os.environ.get("MUSTER_AD_CONFIGS", "8")))]
    real, top = ask_pam(configs), tmp_path / "tree"
    write_tree(top, configs, cluster)
    for attributes in ("'*'", " ".join(IN_RANGES.split())):
        (top / "directory.ldif").write_text(cluster["dc"].check_output(f"{SEARCH} {attributes}") + "\n")
        counts, wrong = compare(top, configs, real)
        assert wrong == []
        assert counts["unknown"] <= counts.total() * 0.05
        assert min(counts["yes"], counts["no"]) >= counts.total() * 0.1
    assert "member;range=0-0:" in (top / "directory.ldif").read_text()


@pytest.mark.parametrize(("user", "answer", "said"), [("ann", "yes", "success"), ("ben", "no", "perm_denied")])
def test_why_asks_the_running_sssd_where_group_policy_may_decide(cluster, ask_pam, user, answer, said):
    conf = draws.sssd_conf("access_provider = ad", "ad_access_filter = (department=physics)")
    [[real]] = ask_pam([{"files": {"/etc/sssd/sssd.conf": conf}, "stacks": [draws.stack("sshd")], "users": [user]}])
    assert real == {user: answer == "yes"}
    why = product.run("muster", "why", user, "dc", "-i", cluster.inventory, "--format", "json")
    login = json.loads(why.stdout)["login"]
    assert login["answer"] == answer
    assert f"the running SSSD was asked, and says {said} for sshd" in [each["result"] for each in login["chain"]]
