"""The steps of a join that run a program, with a script in that program's place."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from muster.node import commit, machine, programs, services
from muster.node.root import Root

SCRIPTS = {
    "systemctl": """case $1 in
is-enabled) cat state ;;
enable | disable) echo "$1"d >state ;;
esac""",
    "authselect": """case $1 in
check) ! test -e edited || { echo "was changed outside of authselect"; exit 3; } ;;
current) cat state ;;
select) shift; echo "$@" >state ;;
esac""",
    "qmgr": """case $2 in
"list node"*) test -s state && cat state ;;
create*) echo "Node n6 state = free" >state ;;
delete*) : >state ;;
esac""",
}


@pytest.fixture
def host(tmp_path, monkeypatch):
    for name, script in SCRIPTS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(programs, "find", lambda name, *_: str(tmp_path / name))
    monkeypatch.setattr(machine, "daemon", lambda *_: SimpleNamespace(pid=os.getpid()))
    base = {"key": "k", "backup_days": 1, "state_directory": str(tmp_path / "kept")}

    def repair(name, /, **options):
        wanted = [{"name": name, "options": options}]
        return commit.commit(Root(), base | {"run": "first", "files": [], "services": wanted})

    def roll_back():
        return commit.rollback(Root(), base | {"run": "second", "of": "first", "force": False, "is_preview": False})

    return SimpleNamespace(repair=repair, roll_back=roll_back, state=Path(tmp_path, "state"))


@pytest.mark.parametrize(
    ("name", "options", "before", "after"),
    [
        ("unit", {"action": "enable", "unit": "slurmd"}, "disabled", "enabled"),
        ("unit", {"action": "disable", "unit": "slurmctld"}, "enabled", "disabled"),
        ("authselect", {"profile": "sssd with-mkhomedir"}, "local with-silent-lastlog", "sssd with-mkhomedir"),
        ("pbs_node", {"name": "n6", "attributes": "np=4"}, "", "Node n6 state = free"),
    ],
)
def test_a_step_is_made_and_taken_back(host, name, options, before, after):
    host.state.write_text(before)
    assert "backup" in host.repair(name, **options)
    assert host.state.read_text().strip() == after
    assert host.roll_back().keys().isdisjoint({"failures", "refused"})
    assert host.state.read_text().strip() == before


def test_a_node_that_has_jobs_outlasts_a_rollback(host):
    host.repair("pbs_node", name="n6")
    host.state.write_text("Node n6 state = job-exclusive jobs = 0/7.head")
    assert "n6 has jobs" in host.roll_back()["failures"][0]
    assert host.state.read_text()


def test_stacks_that_were_edited_by_hand_are_not_forced_away(host):
    host.state.write_text("local")
    host.state.with_name("edited").touch()
    assert "changed outside of authselect" in host.repair("authselect", profile="sssd")["refused"]
    assert host.state.read_text() == "local"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("unit", {"action": "mask", "unit": "sshd"}),
        ("unit", {"action": "enable", "unit": "--now"}),
        ("authselect", {"profile": "sssd --force"}),
        ("pbs_node", {"name": "n6; delete queue batch"}),
    ],
)
def test_an_edited_plan_gets_no_other_action(name, options):
    with pytest.raises(ValueError, match=r"can't|no profile"):
        services.kind_of(name)(options)
