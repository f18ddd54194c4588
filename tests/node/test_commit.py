import errno
import fcntl
import json
import os
import signal
import subprocess

import pytest
from sites import CONFIG, HOSTS, REPOSITORY

from muster.node import commit as committing
from muster.node.commit import commit
from muster.node.root import Root, digest
from muster.plan.apply import apply
from muster.plan.choose import choose
from muster.plan.stage import stage_all


@pytest.fixture
def broken(site):
    """n2 needs two files changed."""
    site.swap("n2", HOSTS, "localhost", "localhost n2")
    site.swap("n2", CONFIG, "*:/home ", "*:/home/ ")
    return site


def hosts_only(contents):
    return {path: data for path, data in contents.items() if ".muster" not in path.parts}


def request(tmp_path, **more):
    state = str(tmp_path / "state")
    return {"state_directory": state, "backup_name": "run", "files": [], "follow_ups": [], "unless_running": []} | more


def change_of(path):
    keys = dict.fromkeys(("expected_mode", "mode", "uid", "gid"))
    return keys | {"path": str(path), "rules": [], "expected_digest": digest(path.read_bytes()), "content": "new"}


def test_a_write_keeps_the_owner_mode_and_attributes_and_leaves_a_backup(broken):
    path, old = broken.path("n2", CONFIG), broken.read("n2", CONFIG)
    path.chmod(0o640)
    os.chown(path, 3, 4)
    os.setxattr(path, "user.label", b"kept")
    with path.open() as reader:
        (outcome,) = broken.fix()
        assert reader.read() == old, "a reader of the old file must never see a mix"
    status = path.stat()
    assert (status.st_mode & 0o7777, status.st_uid, status.st_gid, os.getxattr(path, "user.label")) == (
        0o640,
        3,
        4,
        b"kept",
    )
    assert os.listdir(path.parent) == ["config"]
    backup = broken.top / outcome.backup
    assert backup.is_relative_to(broken.top / ".muster/backups")
    assert (backup / "files" / CONFIG[1:]).read_text() == old
    manifest = json.loads((backup / "manifest.json").read_text())
    stored = json.loads((REPOSITORY / "tests/stored/backup-manifest-1.json").read_text())
    assert manifest | {"time": 0} == stored | {"time": 0, "files": manifest["files"]}
    assert manifest["files"][-1] == stored["files"][-1]


def test_a_file_that_changed_since_it_was_read_stops_the_whole_host(broken):
    plan = choose(broken.verdict(), [])["n2"]
    broken.append("n2", CONFIG, "# just now\n")
    before = broken.contents()
    assert apply(plan, stage_all(plan), "run").refused == f"{CONFIG} has changed since it was read"
    assert hosts_only(broken.contents()) == before


def test_a_failed_write_undoes_the_earlier_ones(broken, monkeypatch):
    before, rename = broken.contents(), os.rename

    def full_disk(source, target):
        if target == str(broken.path("n2", CONFIG)):
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "rename", full_disk)
    assert [each.refused for each in broken.fix()] == [f"{CONFIG}: No space left on device"]
    assert hosts_only(broken.contents()) == before


def test_a_hard_linked_file_is_refused(broken):
    os.link(broken.path("n2", CONFIG), broken.top / "other")
    assert "hard links" in broken.fix()[0].refused


def test_a_symbolic_link_is_written_through_and_never_leaves_its_root(site, tmp_path):
    outside = tmp_path / "config"
    outside.write_text("outside")
    site.write("n2", str(outside), site.read("n2", CONFIG).replace("*:/home ", "*:/home/ "))
    site.delete("n2", CONFIG)
    site.path("n2", CONFIG).symlink_to("../" * 20 + str(outside))
    site.heals()
    assert site.path("n2", CONFIG).is_symlink()
    assert (outside.read_text(), site.read("n2", str(outside))) == ("outside", site.read("n1", CONFIG))


def test_a_file_that_another_node_has_already_mended_is_no_refusal(tmp_path):
    shared = tmp_path / "shared"
    shared.write_text("old")
    files = [change_of(shared)]
    assert commit(Root(), request(tmp_path, files=files))["backup"]
    assert commit(Root(), request(tmp_path, files=files)) == {"backup": None, "notes": []}


def test_two_runs_never_write_at_once(tmp_path):
    (tmp_path / "state").mkdir()
    with (tmp_path / "state/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert commit(Root(), request(tmp_path)) == {"refused": "another run is writing to this host"}


@pytest.fixture
def sleeper():
    process = subprocess.Popen(["sleep", "60"])
    yield process
    process.kill()
    process.wait()


def test_a_running_program_can_forbid_an_edit(tmp_path, sleeper):
    nodes = tmp_path / "nodes"
    nodes.write_text("old")
    answer = commit(Root(), request(tmp_path, files=[change_of(nodes)], unless_running=["sleep"]))
    assert (answer, nodes.read_text()) == ({"refused": "sleep is running, and would undo the edit"}, "old")


def test_sighup_goes_to_the_pid_in_the_lock_file_only_if_it_is_that_program(tmp_path, sleeper, monkeypatch):
    monkeypatch.setattr(committing, "STATE_DIRECTORY", str(tmp_path / "state"))
    (tmp_path / "lock").write_text(f"{sleeper.pid}\n\0")

    def hang_up(name):
        step = {"action": "hang_up", "name": name, "pid_file": str(tmp_path / "lock")}
        return commit(Root(), request(tmp_path, follow_ups=[step]))["notes"]

    assert hang_up("pbs_mom") == ["pbs_mom is not running, so it was not reloaded"]
    assert sleeper.poll() is None
    assert hang_up("sleep") == ["sent SIGHUP to sleep"]
    assert sleeper.wait() == -signal.SIGHUP
    assert committing.last_hang_up(Root(), "sleep") is not None
