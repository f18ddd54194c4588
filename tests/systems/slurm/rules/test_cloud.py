"""The answers on registering and on keys are those of Slurm 24.11.5."""

import base64
import json

import pytest
from rules.running.told import Running, scontrol_nodes
from systems.slurm.sites import COMPUTE, CONF, EVERY, KEY

from muster.cli.status import status_of
from muster.node.slurm.view import nodes_in
from muster.snapshot.records import HostRecord

OPTIONS, JWKS = "/etc/default/slurmd", "/etc/slurm/slurm.jwks"
REFUSED, UNUSED = "slurm-dynamic-node-refused", "slurm-dynamic-node-unused"
STATIC = "NodeName=c[1-4] CPUs=16\nPartitionName=main Nodes=ALL Default=YES\n"
SETS = """\
MaxNodeCount=9
NodeSet=pool Feature=elastic
NodeSet=doors Feature=door
PartitionName=main Nodes=pool Default=YES
PartitionName=hidden Nodes=doors RootOnly=YES
"""


def start(site, hosts, options):
    site.write(hosts, OPTIONS, f"SLURMD_OPTIONS='{options}'\n")


def partitions(site, name):
    slurm = site.slurm()
    return [each.name for each in slurm.partitions(slurm.cluster.inventory[name])]


@pytest.fixture
def dynamic(site):
    site.swap(EVERY, CONF, STATIC, SETS)
    start(site, COMPUTE, '-Z --conf "CPUs=16 Features=fast,elastic"')
    return site


def test_features_put_a_dynamic_node_in_partitions_and_a_login_host_stays_one(dynamic):
    start(dynamic, "login", "-sZ --conf=Feature=door")
    assert (partitions(dynamic, "c1"), partitions(dynamic, "login")) == (["main"], ["hidden"])
    assert (dynamic.roles()["c1"], dynamic.roles()["login"]) == ("compute", "submit_host")
    dynamic.silent(REFUSED)
    start(dynamic, "login", "-Z")
    dynamic.silent(UNUSED)


def test_a_node_set_of_all_nodes_takes_any(dynamic):
    dynamic.append(EVERY, CONF, "NodeSet=every Nodes=ALL\nPartitionName=wide Nodes=every\n")
    assert partitions(dynamic, "c1") == ["main", "wide"]


@pytest.mark.parametrize(("hosts", "feature"), [(COMPUTE, "Elastic"), ("c2", "other")])
def test_a_feature_that_no_partition_asks_for(dynamic, hosts, feature):
    start(dynamic, hosts, f"-Z --conf Feature={feature}")
    dynamic.fires(UNUSED, hosts, OPTIONS, 1)


def test_features_that_are_filled_in_later_are_unknown(dynamic):
    start(dynamic, "c2", "-Z --conf Feature=$KIND")
    assert dynamic.roles()["c2"] == "compute"
    assert dynamic.unknown() == ["c2: the features in slurmd's --conf are not known"]


@pytest.mark.parametrize(("count", "line", "severity"), [("", None, "error"), ("MaxNodeCount=3", 6, "warning")])
def test_too_little_room(site, count, line, severity):
    site.swap(EVERY, CONF, "c[1-4]", "c[1-2]")
    site.append(EVERY, CONF, count + "\n")
    start(site, "c3 c4", "-Z")
    site.fires(REFUSED, "ctl", CONF, line, severity)


def test_a_future_node_is_taken_by_its_feature(site):
    site.swap(EVERY, CONF, "c[1-4]", "c[1-3]")
    site.append(EVERY, CONF, "NodeName=f[1-2] State=FUTURE Feature=big\nPartitionName=later Nodes=f[1-2]\n")
    start(site, "c4", "-Fbig")
    site.silent(REFUSED)
    assert partitions(site, "c4") == ["main", "later"]
    running = Running(site)
    shown = "NodeName=f1 CPUAlloc=0 NodeHostName=c4 Version=1 State=DOWN+DYNAMIC_FUTURE Reason=Not responding\n"
    running.tell(EVERY)
    running.tell("ctl", slurm_nodes=nodes_in(scontrol_nodes(c4=None) + shown))
    site.fires("node-down", "c4", None)
    running.answers.clear()
    for options in ("-Fsmall", "-F -N own"):
        start(site, "c4", options)
        site.fires(REFUSED, "c4", None)


@pytest.mark.parametrize(
    ("state", "failure", "status"),
    [
        ("IDLE+CLOUD+POWERED_DOWN", "unreachable: no route", 0),
        ("IDLE~", "unreachable: no route", 0),
        (None, "unreachable: no route", 0),
        ("IDLE+CLOUD", "unreachable: no route", 3),
        ("MIXED+CLOUD+POWER_DOWN", "unreachable: no route", 3),
        ("IDLE+CLOUD+POWERED_DOWN", "it has no Python 3", 3),
    ],
)
def test_a_node_that_its_controller_has_powered_down_is_not_unread(site, state, failure, status):
    site.swap(EVERY, CONF, "CPUs=16", "CPUs=16 State=CLOUD")
    running = Running(site)
    running.tell(EVERY)
    running.tell("ctl", slurm_nodes=nodes_in(scontrol_nodes(c2=state, c3=state)))
    running.edits.append(
        lambda hosts: hosts.update({n: HostRecord(n, ["compute"], failure=failure) for n in ("c2", "c3")})
    )
    verdict = site.verdict()
    assert status_of(verdict) == status
    assert running.outcome("munge-key-differs", "c2") == "not_checked"
    assert len(verdict.cluster.unread_voters) == (2 if status else 0)
    running.tell("ctl", slurm_nodes={"error": "no answer in 9 s"})
    assert status_of(site.verdict()) == 3


def test_a_placeholder_is_not_missing_from_the_inventory(site):
    site.swap(EVERY, CONF, "Nodes=ALL", "Nodes=c[1-4]")
    site.append(EVERY, CONF, "NodeName=nonesuch\n")
    assert site.verdict().outcomes.not_in_inventory == {}


def key(kid, letter=None, **more):
    secret = base64.urlsafe_b64encode((letter or kid).encode() * 32).decode().rstrip("=")
    return {"kty": "oct", "alg": "HS256", "kid": kid, "k": secret, **more}


def give(site, hosts, *keys):
    site.write(hosts, JWKS, json.dumps({"keys": keys}))


@pytest.fixture
def keyed(site):
    site.append(EVERY, CONF, "AuthType=auth/slurm\nCredType=cred/slurm\n")
    site.write(EVERY, "/etc/slurm/slurm.key", "old" * 20)
    give(site, EVERY, key("a"), key("b"))
    return site


@pytest.mark.parametrize("keys", [[key("b"), key("a")], [key("a")], [key("c", exp=5), key("a", use="default")]])
def test_key_sets_may_differ_while_keys_are_rotated(keyed, keys):
    give(keyed, "c1 c2 c3", *keys)
    keyed.write("c1", "/etc/slurm/slurm.key", "unused")
    keyed.silent("munge-key-differs")
    keyed.silent("slurm-key-set-refused")
    assert keyed.unknown() == []
    assert key("a")["k"] not in str(keyed.cluster().snapshot)


@pytest.mark.parametrize("keys", [[key("b")], [key("a", "x")], [key("x", "a")], [key("c"), key("a")]])
def test_key_sets_that_can_not_verify_each_other(keyed, keys):
    give(keyed, "c2", *keys)
    keyed.fires("munge-key-differs", "c2", JWKS)


def test_a_host_without_the_set_uses_its_old_key_as_does_an_old_release(keyed):
    keyed.delete("c2", JWKS)
    keyed.fires("munge-key-differs", "c2", "/etc/slurm/slurm.key")
    keyed.facts(EVERY, versions={"slurm": "23.11.4"})
    keyed.silent("munge-key-differs")


def test_a_configless_node_has_its_keys_in_etc(keyed):
    keyed.go_configless("c1 c2")
    give(keyed, "c2", key("a", "x"))
    keyed.fires("munge-key-differs", "c2", JWKS)


@pytest.mark.parametrize(
    "keys", [[], [key("a"), key("a", "x")], [key("a", exp=5)], [key("a", alg="RS256")], [key("a", k="AAAA")], [7]]
)
def test_key_sets_that_slurm_refuses(keyed, keys):
    give(keyed, "c2", *keys)
    keyed.fires("slurm-key-set-refused", "c2", JWKS)


def test_a_key_set_that_is_not_strict_json_is_unknown(keyed):
    keyed.swap(EVERY, JWKS, "}]", "},]")
    keyed.silent("slurm-key-set-refused")
    assert "strict JSON" in keyed.unknown()[0]


def test_without_authentication_only_jobs_credentials_need_a_key(site):
    site.silent("slurm-auth-none")
    site.append(EVERY, CONF, "AuthType=auth/none\n")
    site.delete("login", KEY)
    site.fires("slurm-auth-none", "ctl", CONF, 6)
    site.append("c2", KEY, "x")
    site.fires("munge-key-differs", "c2", KEY)
    site.append(EVERY, CONF, "CredType=cred/none\n")
    site.silent("munge-key-differs")
    assert site.unknown() == []
