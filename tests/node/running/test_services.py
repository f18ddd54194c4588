"""Starts and resumes, with stand-ins for systemd and scontrol. The Molecule scenario `access` has the real ones."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from muster.node import commit, machine, programs, services
from muster.node.root import Root
from muster.node.running import logs, systemctl
from muster.node.running.services import daemon
from muster.node.slurm import checking, running


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = SimpleNamespace(up={}, done=[], failing=set(), pulls_along=[])

    def run(arguments, time_limit=10):
        _, action, unit = arguments
        if action != "reset-failed":
            host.done.append(f"{action} {unit}")
            if unit not in host.failing:
                host.up[unit.removesuffix(".service")] = 100 + len(host.done)
        return unit not in host.failing, ""

    def show(units, seconds=10):
        pids = {unit: host.up.get(unit, 0) for unit in units}
        return {
            unit: {"active": "active" if pid else "failed", "main_pid": pid, "pulls_along": host.pulls_along}
            for unit, pid in pids.items()
        }

    def repair(*wanted, **more):
        request = {"run": f"run{len(host.done)}", "key": "k", "files": [], "backup_days": 1, "services": wanted}
        return commit.commit(Root(), request | {"state_directory": str(tmp_path)} | more)

    monkeypatch.setattr(programs, "run", run)
    monkeypatch.setattr(systemctl, "show", show)
    monkeypatch.setattr(machine, "process", lambda pid, *_: SimpleNamespace(pid=pid) if pid else None)
    monkeypatch.setattr(machine, "daemon", lambda *_: None)
    monkeypatch.setattr(logs, "last_errors", lambda *_: {"lines": ["fatal: no luck"]})
    monkeypatch.setattr(daemon, "_SETTLE_TIME", 0)
    host.repair = repair
    return host


def step(action, name, rank=0):
    return {"name": "daemon", "options": {"action": action, "program": name, "unit": name, "rank": str(rank)}}


def test_daemons_go_by_rank_and_the_journal_keeps_the_restarts_that_are_left(host):
    host.up["a"] = 7
    answer = host.repair(step("start", "b", 4), step("restart", "a", 1), afterwards=["restart c", "tell the users"])
    assert (host.done, answer["notes"]) == (["restart a.service", "start b.service"], ["restarted a", "started b"])
    journal = json.loads(Path(answer["backup"], "journal.json").read_text())
    assert (journal["version"], journal["restarts_left"]) == (3, ["restart c"])


def test_a_daemon_that_runs_already_is_left_alone(host):
    host.up["a"] = 7
    assert (host.repair(step("start", "a")), host.done) == ({"notes": []}, [])


def test_a_failed_start_halts_with_the_log_and_stops_no_daemon(host):
    host.failing.add("b.service")
    answer = host.repair(step("start", "a", 1), step("start", "b", 2))
    assert (answer["refused"], answer["halts"]) == ("b does not stay up: fatal: no luck; a was left running", True)
    assert host.done == ["start a.service", "start b.service"]


def test_a_restart_that_would_take_another_service_along_is_refused(host):
    host.pulls_along = ["slurmd.service"]
    assert ("would restart slurmd.service too" in host.repair(step("restart", "a"))["refused"], host.done) == (True, [])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("daemon", {"action": "stop", "program": "a", "unit": "a"}),
        ("daemon", {"action": "start", "program": "a", "unit": "--all"}),
        ("slurm_resume", {"config": "/c", "node": "ALL", "reason": ""}),
        ("slurm_resume", {"config": "/c", "node": "c[1-9]", "reason": ""}),
    ],
)
def test_an_edited_plan_gets_no_other_action(name, options):
    with pytest.raises(ValueError, match=r"can't|not one node"):
        services.kind_of(name)(options)


@pytest.mark.parametrize(
    ("state", "reason", "note"),
    [
        ("DOWN", "Not responding [slurm@2030-01-01T10:00:00]", "resumed c1"),
        ("DOWN", "Not responding [root@2030-01-01T10:00:00]", "root took it out"),
        ("DOWN+DRAIN", "Not responding [slurm@2030-01-01T10:00:00]", "it is now DOWN+DRAIN"),
        ("DOWN", "new disk [slurm@2030-01-01T10:00:00]", "it is now DOWN, for new disk"),
        ("DOWN+INVALID_REG", "Not responding [slurm@2030-01-01T10:00:00]", "still refuses"),
        ("IDLE", "", "back in service"),
    ],
)
def test_a_node_is_resumed_only_as_it_was_judged(monkeypatch, state, reason, note):
    updates = []

    def ask(config, name, *arguments):
        if arguments[0] == "update":
            updates.append(arguments)
        node = f"NodeName=c1\n   State={state} Weight=1\n" + (reason and f"   Reason={reason}\n")
        return True, "SlurmUser               = slurm(401)\n" if arguments[1] == "config" else node

    monkeypatch.setattr(checking, "ask", ask)
    monkeypatch.setattr(running, "find", lambda name: object())
    assert note in services.kind_of("slurm_resume")({"config": "/c", "node": "c1", "reason": "Not responding"}).reload()
    assert updates == ([("update", "NodeName=c1", "State=RESUME")] if note == "resumed c1" else [])


def for_files(name, **more):
    return {"name": "daemon", "options": step("restart", name)["options"] | {"for_files": "yes", **more}}


def test_a_daemon_that_was_restarted_for_its_files_is_restarted_again_by_an_undo(host):
    host.up["a"] = 7
    host.failing.add("b.service")
    assert host.repair(for_files("a"), step("start", "b", 2))["refused"].endswith("restarted a again")


def test_a_restart_that_would_end_a_job_is_refused(host, monkeypatch):
    host.up["a"] = 7
    monkeypatch.setattr(machine, "runs_anywhere", lambda name: name == "starter")
    assert ("would end a job" in host.repair(for_files("a", unless_running="starter"))["refused"], host.done) == (
        True,
        [],
    )
    assert host.repair(for_files("a", unless_running="shadow"))["notes"] == ["restarted a"]
