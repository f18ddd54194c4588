"""Every system decides who is right in the same way."""

import importlib
from pathlib import Path

import pytest

from muster.discovery import system_packages
from muster.model.cluster import Cluster
from muster.rules.engine import judge
from muster.rules.fixes import FixClass
from muster.snapshot.records import HostRecord
from muster.snapshot.tree import read_tree

COMPARE_NO_SETTINGS = {"dag", "names"}  # Their rules test invariants.
BY_SYSTEM = {
    path.parent.name: importlib.import_module(f"systems.{path.parent.name}.disagreements").DISAGREEMENTS
    for path in sorted(Path(__file__).parent.glob("*/disagreements.py"))
}
ALL = {f"{system}-{each.rule}-{n}": each for system, listed in BY_SYSTEM.items() for n, each in enumerate(listed)}


def over(wanted=lambda each: True):
    chosen = {name: each for name, each in ALL.items() if wanted(each)}
    return pytest.mark.parametrize("trial", chosen.values(), ids=chosen, indirect=True)


class Trial:
    """All peers start with value 0."""

    def __init__(self, disagreement, top):
        self.disagreement, self.site = disagreement, disagreement.make_site(top)
        self.peers = disagreement.peers.split()
        self.give(self.peers, 0)

    def give(self, hosts, value):
        for host in hosts:
            self.disagreement.give(self.site, host, value)

    def judge(self, variables=None, unread=(), strangers=0, absent=()):
        """The hosts that the rule blames. `strangers` are unread hosts of a group of their own."""
        snapshot = read_tree(self.site.top)
        for name in self.peers:
            snapshot.hosts[name].variables |= variables or {}
        for name in unread:
            read = snapshot.hosts[name]
            snapshot.hosts[name] = HostRecord(name, read.groups, read.variables, failure="unreachable")
        for name in (f"stranger{number}" for number in range(strangers)):
            snapshot.hosts[name] = HostRecord(name, ["strangers"], failure="unreachable")
        for name in absent:
            del snapshot.hosts[name]
        verdict = judge(Cluster(snapshot))
        assert verdict.failed == {}
        self.unknown = verdict.unknown
        rules = (self.disagreement.rule, self.disagreement.declared_rule)
        self.findings = [x for issue in verdict.issues if issue.rule.id in rules for x in issue.findings]
        return {finding.at.host for finding in self.findings}

    def undecided(self, words):
        return {host for each in self.unknown if words in each.reason for host in each.hosts}


@pytest.fixture
def trial(request, tmp_path):
    return Trial(request.param, tmp_path / "tree")


def test_every_system_takes_part():
    assert BY_SYSTEM.keys() | COMPARE_NO_SETTINGS == {name.rpartition(".")[2] for name in system_packages()}


@over()
def test_hosts_that_agree_are_left_alone(trial):
    assert (trial.judge(), trial.unknown) == (set(), [])


@over()
def test_one_host_that_differs_is_blamed_even_if_it_is_obeyed(trial):
    for odd in (trial.peers[0], trial.peers[-1]):
        trial.give(trial.peers, 0)
        trial.give([odd], 1)
        assert trial.judge() == {odd}
        assert not any("weak evidence" in each.detail for each in trial.findings)


@over(lambda each: each.declaration)
def test_a_declared_value_outranks_the_golden_host_and_the_majority(trial):
    *most, last = trial.peers
    trial.give([last], 1)
    assert trial.judge(trial.disagreement.declaration(1) | {"muster_golden_host": most[0]}) == set(most)


@over()
def test_the_golden_host_outranks_the_obeyed_host_and_the_majority(trial):
    *most, golden = trial.peers
    trial.give([golden], 1)
    assert trial.judge({"muster_golden_host": golden}) == set(most)


@over()
def test_nothing_takes_over_from_a_golden_host_that_was_not_read(trial):
    *_, agreeing, golden = trial.peers
    trial.give([agreeing, golden], 1)
    assert trial.judge({"muster_golden_host": golden}, unread=[golden]) == set()
    assert agreeing in trial.undecided(f"golden host {golden} could not be read")


@over(lambda each: each.obeyed)
def test_the_obeyed_host_outranks_a_majority_once_another_agrees_with_it(trial):
    trial.give(trial.peers[:2], 1)
    assert trial.judge() == set(trial.peers[2:])


@over()
def test_unread_peers_count_against_a_majority(trial):
    read = trial.peers[-3:]
    trial.give(read[1:], 1)
    assert trial.judge(unread=trial.peers[:-3]) == set()
    assert read[0] in trial.undecided("too few were read")


@over()
def test_unread_hosts_that_are_no_peers_do_not_count(trial):
    trial.give(trial.peers[:1], 1)
    assert trial.judge(strangers=2 * len(trial.peers)) == {trial.peers[0]}


@over(lambda each: not each.obeyed)
def test_a_tie_is_reported_on_all_and_never_repaired(trial):
    trial.give(trial.peers[:2], 1)
    assert trial.judge(absent=trial.peers[4:]) == set(trial.peers[:4])
    assert {each.fix.kind for each in trial.findings} == {FixClass.MANUAL}


@over(lambda each: not each.obeyed)
def test_a_majority_of_two_is_called_weak(trial):
    trial.give(trial.peers[:1], 1)
    assert trial.judge(absent=trial.peers[3:]) == {trial.peers[0]}
    assert all("Two hosts are weak evidence" in each.detail for each in trial.findings)
