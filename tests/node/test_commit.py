import os
import shutil
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from systems.torque.sites import CONFIG, HOSTS, REPOSITORY

from muster.node import journal, secrets
from muster.node.commit import commit, recover, rollback
from muster.node.root import Root, digest
from muster.plan.hunks import hunks_between
from muster.plan.target import Run
from muster.plan.trees import apply_all
from muster.snapshot.tree import read_tree

KEY = "a key"


@pytest.fixture
def broken(site):
    """n2 needs two files changed."""
    site.swap("n2", HOSTS, "localhost", "localhost n2")
    site.swap("n2", CONFIG, "*:/home ", "*:/home/ ")
    return site


@pytest.fixture
def ask(tmp_path):
    def run(operation=commit, **more):
        state = {"state_directory": str(tmp_path / "state"), "run": os.urandom(4).hex(), "backup_days": 90}
        return operation(Root(), state | {"files": [], "services": [], "key": KEY} | more)

    return run


def change_of(path, new=b"new", **more):
    old = path.read_bytes() if path.exists() else None
    digests = {"digest": old and digest(old), "new_digest": digest(new)}
    return (
        {"path": str(path), "hunks": hunks_between(old or b"", new), "access": None, "removes": False} | digests | more
    )


def test_a_write_keeps_the_owner_mode_and_attributes_and_leaves_a_backup_for_root_alone(broken):
    path, old = broken.path("n2", CONFIG), broken.read("n2", CONFIG)
    path.chmod(0o640)
    os.chown(path, 3, 4)
    os.setxattr(path, "user.label", b"kept")
    before = broken.image()[path]
    with path.open() as reader:
        (outcome,) = broken.fix("name-on-loopback")
        assert reader.read() == old, "a reader of the old file must never see a mix"
    assert broken.image()[path] == (broken.path("n1", CONFIG).read_bytes(), *before[1:])
    assert os.listdir(path.parent) == ["config"]
    backup = broken.top / outcome.backup
    assert backup.is_relative_to(broken.top / ".muster")
    copy = backup / "files" / CONFIG[1:]
    assert (copy.read_text(), copy.stat().st_mode & 0o777, backup.stat().st_mode & 0o777) == (old, 0o600, 0o700)


def test_a_file_that_changed_since_it_was_read_stops_the_whole_host(broken):
    plan, snapshot = broken.plan("name-on-loopback"), read_tree(broken.top)
    broken.append("n2", CONFIG, "# just now\n")
    before = broken.image()
    assert apply_all(plan, snapshot, Run(KEY))[0].refused == f"{CONFIG} has changed since it was read"
    assert broken.image() == before


def test_a_hard_linked_file_is_refused(broken):
    os.link(broken.path("n2", CONFIG), broken.top / "other")
    assert "hard links" in broken.fix("name-on-loopback")[0].refused


def test_a_symbolic_link_is_written_through_and_never_leaves_its_root(site, tmp_path):
    outside = tmp_path / "config"
    outside.write_text("outside")
    site.write("n2", str(outside), site.read("n2", CONFIG).replace("*:/home ", "*:/home/ "))
    site.delete("n2", CONFIG)
    site.path("n2", CONFIG).symlink_to("../" * 20 + str(outside))
    site.heals()
    assert site.path("n2", CONFIG).is_symlink()
    assert (outside.read_text(), site.read("n2", str(outside))) == ("outside", site.read("n1", CONFIG))


def test_a_file_that_another_node_has_already_mended_is_no_refusal(tmp_path, ask):
    (tmp_path / "shared").write_text("old")
    files = [change_of(tmp_path / "shared")]
    assert ask(files=files)["backup"]
    assert ask(files=files, state_directory=str(tmp_path / "another node")) == {"notes": []}


def test_an_edit_of_a_redacted_copy_leaves_the_secret_in_place(tmp_path, ask):
    path, token = tmp_path / "conf", secrets.keyed_digest(KEY, b"hidden").encode()
    path.write_bytes(b"password = hidden\na = 1\n")
    change = change_of(path, digest=secrets.keyed_digest(KEY, path.read_bytes()))
    seen = b"password = %s\na = 1\n" % token
    moved = ask(files=[change | {"hunks": hunks_between(seen, b"# " + seen)}])
    assert moved["refused"] == f"{path} would get a digest in place of a secret"
    ask(files=[change | {"hunks": hunks_between(seen, seen.replace(b"a = 1", b"a = 2"))}])
    assert path.read_bytes() == b"password = hidden\na = 2\n"


def test_a_removal_and_a_creation_are_rolled_back_whole(tmp_path, ask):
    stale, fresh = tmp_path / "x.bak", tmp_path / "new/deeper/y"
    stale.write_text("old")
    stale.chmod(0o604)
    private = {"mode": 0o600, "to_root": False, "old_mode": None}
    ask(run="one", files=[change_of(stale, hunks=[], removes=True), change_of(fresh, access=private)])
    assert (stale.exists(), fresh.read_text(), fresh.stat().st_mode & 0o777) == (False, "new", 0o600)
    ask(rollback, of="one", force=False, is_preview=False)
    assert (stale.read_text(), stale.stat().st_mode & 0o777, (tmp_path / "new").exists()) == ("old", 0o604, False)


def test_removing_a_symbolic_link_would_remove_its_target_and_is_refused(tmp_path, ask):
    (tmp_path / "x").write_text("old")
    (tmp_path / "x.bak").symlink_to("x")
    assert "symbolic link" in ask(files=[change_of(tmp_path / "x.bak", hunks=[], removes=True)])["refused"]


def test_a_file_does_not_pick_up_its_directorys_default_acl(tmp_path, ask):
    (tmp_path / "conf").write_text("old")
    entries = [(0x01, 6, -1), (0x02, 4, 1001), (0x04, 4, -1), (0x10, 4, -1), (0x20, 0, -1)]  # User 1001 may read.
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
    os.setxattr(tmp_path, "system.posix_acl_default", acl)
    assert ask(files=[change_of(tmp_path / "conf")])["backup"]
    assert os.listxattr(tmp_path / "conf") == []


@pytest.mark.parametrize("meddle", [Path.unlink, lambda path: path.chmod(0o400)])
def test_recovery_leaves_a_file_whose_mode_someone_else_has_set_or_that_is_gone(tmp_path, ask, meddle):
    path = tmp_path / "conf"
    path.write_text("old")
    ask(files=[change_of(path, hunks=[], access={"mode": 0o600, "to_root": False, "old_mode": None})])
    journal.journals(str(tmp_path / "state"))[0].update(state=journal.OPEN)
    meddle(path)
    assert ask(recover)["notes"][1:] == [f"left {path} as someone else has edited it"]


def test_a_second_run_is_refused_while_the_first_holds_the_host(tmp_path, ask, monkeypatch):
    monkeypatch.setattr(journal, "_LOCK_WAIT", 0)
    with journal.lock(str(tmp_path / "state")):
        assert ask(files=[change_of(tmp_path / "x")])["refused"] == "another run is writing to this host"
    assert not (tmp_path / "x").exists()


def test_a_run_that_changed_only_the_running_hostname_is_rolled_back_once(tmp_path):
    program = (
        "import socket, sys\n"
        "from muster.node.commit import commit, rollback, Root\n"
        "socket.sethostname('old')\n"
        "base = dict(state_directory=sys.argv[1], files=[], backup_days=1, of='1', force=False, is_preview=False)\n"
        "commit(Root(), dict(base, run='1', services=[{'name': 'hostname', 'options': {'name': 'new'}}]))\n"
        "print(socket.gethostname(), [rollback(Root(), dict(base, run=run))['notes'] for run in '23'])\n"
    )
    done = subprocess.run(["unshare", "--uts", sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert done.stdout == "new [['set the running hostname back to old'], []]\n", done.stderr


def test_failed_attempts_and_open_journals_push_no_backup_out(tmp_path):
    for number, state in enumerate([journal.COMMITTED, journal.OPEN, *[journal.UNDONE] * 12]):
        journal.Journal.begin(str(tmp_path), f"{number:02}").update(state=state, time=0)
    journal.prune(str(tmp_path), 90)
    assert [each.run for each in journal.journals(str(tmp_path))] == ["00", "01"]


def test_old_backups_are_pruned_and_the_newest_stay(tmp_path, ask):
    state = str(tmp_path / "state")
    for number in range(15):
        journal.Journal.begin(state, f"{number:02}").update(
            state=journal.COMMITTED, **{"time": 0} if number != 2 else {}
        )
    ask(run="15", files=[change_of(tmp_path / "x")])
    assert [each.run for each in journal.journals(state)] == [f"{number:02}" for number in [2, *range(6, 16)]]


def test_a_stored_version_1_journal_is_rolled_back_and_a_later_one_is_refused(site, muster):
    run, state = "20261225T030000Z-000000", site.top / ".muster/hosts/n2"
    shutil.copytree(REPOSITORY / "tests/stored/journal-1", state / "backups" / run)
    (stored,) = journal.journals(str(state))
    stored.update(version=5)
    status, output, _ = muster("rollback", run, site.top)
    assert (status, "a version 5 journal, and this Muster reads version 4: upgrade it" in output) == (2, True)
    stored.update(version=1)
    site.path("n2", CONFIG).chmod(0o644)
    assert muster("rollback", run, site.top)[0] == 0
    site.fires("usecp-slash-mismatch", "n2", CONFIG, 3)


@pytest.fixture
def sleeper(tmp_path):
    """A process that only bears a daemon's name."""
    started = []

    def start(name, ignores_sighup=False):
        shutil.copy(shutil.which("sleep"), tmp_path / name)
        wrapper = ["nohup"] if ignores_sighup else []
        started.append(subprocess.Popen([*wrapper, tmp_path / name, "60"], cwd=tmp_path))
        while Path(f"/proc/{started[-1].pid}/comm").read_text().strip() != name:
            pass
        (tmp_path / "lock").write_text(f"{started[-1].pid}\n\0")
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_the_nodes_file_is_not_edited_under_a_running_server(tmp_path):
    """In a PID namespace, so that no other test takes the process for this machine's pbs_server."""
    shutil.copy(shutil.which("sleep"), tmp_path / "pbs_server")
    program = (
        "import subprocess, sys\n"
        "from muster.node.commit import commit, Root\n"
        "subprocess.Popen(['./pbs_server', '60'])\n"
        "services = [{'name': 'pbs_server', 'options': {}}]\n"
        "print(commit(Root(), {'state_directory': sys.argv[1], 'files': [], 'services': services})['refused'])\n"
    )
    command = ["unshare", "--pid", "--fork", "--mount-proc", sys.executable, "-c", program, tmp_path / "state"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "pbs_server is running, and would undo the edit\n", done.stderr


def mom(tmp_path):
    return [{"name": "pbs_mom", "options": {"pid_file": str(tmp_path / "lock")}}]


def test_sighup_goes_to_the_pid_in_the_lock_file_only_if_it_is_a_mom(tmp_path, ask, sleeper):
    stranger = sleeper("stranger")
    assert ask(services=mom(tmp_path))["notes"] == ["pbs_mom is not running, so it was not reloaded"]
    assert stranger.poll() is None
    sleeper("pbs_mom", ignores_sighup=True)
    assert ask(services=mom(tmp_path))["notes"] == ["sent SIGHUP to pbs_mom"]


def test_a_mom_that_dies_of_its_sighup_undoes_the_repair_and_halts_the_rollout(tmp_path, ask, sleeper):
    (tmp_path / "config").write_text("old")
    process = sleeper("pbs_mom")
    answer = ask(files=[change_of(tmp_path / "config")], services=mom(tmp_path))
    assert (process.wait(), answer["halts"], (tmp_path / "config").read_text()) == (-signal.SIGHUP, True, "old")
    assert answer["refused"].startswith("pbs_mom stopped after its SIGHUP")
