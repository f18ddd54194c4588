"""Write one host's staged changes: all of them, or none."""

import contextlib
import fcntl
import json
import os
import signal
import socket
import time
from typing import Iterator, List, Optional

from ..formats import lines
from . import machine
from .files import Before, Refusal, examine, replace, set_access
from .root import Root, digest
from .survey import Json

STATE_DIRECTORY = "/var/lib/muster"
BACKUP_FORMAT_VERSION = 1


def commit(root: Root, request: Json) -> Json:
    """A refusal is an answer, not an exception: {"refused": why}."""
    state = request.get("state_directory", STATE_DIRECTORY)
    backup = os.path.join(state, "backups", request["backup_name"])
    try:
        with _lock(state):
            for program in request["unless_running"] if root.is_live else []:
                if machine.daemon(program):
                    raise Refusal("{} is running, and would undo the edit".format(program))
            examined = [(change, examine(root, change)) for change in request["files"]]
            changes = [change for change, before in examined if before]
            befores = [before for _, before in examined if before]
            if changes:
                _back_up(backup, changes, befores)
                _write_all(root, changes, befores)
            notes = [_follow_up(state, step) for step in request["follow_ups"]] if root.is_live else []
    except Refusal as refusal:
        return {"refused": str(refusal)}
    except OSError as error:
        return {"refused": _describe(error)}
    return {"backup": backup if changes else None, "notes": notes}


@contextlib.contextmanager
def _lock(state: str) -> Iterator[None]:
    os.makedirs(state, mode=0o700, exist_ok=True)
    with open(os.path.join(state, "lock"), "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal("another run is writing to this host") from None
        yield


def _describe(error: OSError) -> str:
    return "{}: {}".format(error.filename, error.strerror) if error.filename else str(error.strerror)


def _back_up(directory: str, changes: List[Json], befores: List[Before]) -> None:
    os.makedirs(directory, mode=0o700)
    entries = []
    for change, before in zip(changes, befores):
        if before.data is not None:
            copy = os.path.join(directory, "files", os.path.normpath("/" + change["path"]).lstrip("/"))
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            replace(copy, before.data, 0o600)
        entries.append(
            {
                "path": change["path"],
                "existed": before.exists,
                "mode": before.mode,
                "uid": before.uid,
                "gid": before.gid,
                "xattrs": {name: value.hex() for name, value in before.xattrs.items()},
                "digest_before": None if before.data is None else digest(before.data),
                "digest_after": None if change["content"] is None else digest(lines.encode(change["content"])),
                "rules": change["rules"],
            }
        )
    manifest = {"format": "muster-backup", "version": BACKUP_FORMAT_VERSION, "time": time.time(), "files": entries}
    replace(os.path.join(directory, "manifest.json"), json.dumps(manifest, indent=1).encode(), 0o600)


def _write_all(root: Root, changes: List[Json], befores: List[Before]) -> None:
    done: List[Before] = []
    for change, before in zip(changes, befores):
        try:
            if examine(root, change):  # Again: the backups took time.
                _write(change, before)
                done.append(before)
        except (OSError, Refusal) as error:
            reason = "{}: {}".format(change["path"], error.strerror) if isinstance(error, OSError) else str(error)
            raise Refusal(reason + "".join(_restore(each) for each in reversed(done))) from None


def _write(change: Json, before: Before) -> None:
    mode, uid, gid = (getattr(before, key) if change[key] is None else change[key] for key in ("mode", "uid", "gid"))
    if change["content"] is None:
        set_access(before.real, mode, uid, gid)
    else:
        os.makedirs(os.path.dirname(before.real), mode=0o755, exist_ok=True)
        replace(before.real, lines.encode(change["content"]), mode, uid, gid, before.xattrs)


def _restore(before: Before) -> str:
    """Nothing, or what to add to the refusal if the file could not be put back."""
    try:
        if not before.exists:
            os.unlink(before.real)
        elif before.data is None:
            set_access(before.real, before.mode, before.uid, before.gid)
        else:
            replace(before.real, before.data, before.mode, before.uid, before.gid, before.xattrs)
    except OSError as error:
        return "; {} stays changed, and is in the backup ({})".format(before.real, error.strerror)
    return ""


def _follow_up(state: str, step: Json) -> str:
    """The files are written by now, so a failure is reported and undoes nothing."""
    try:
        if step["action"] == "set_hostname":
            socket.sethostname(step["name"])
            return "set the running hostname to {}".format(step["name"])
        return _hang_up(state, step["name"], step["pid_file"])
    except OSError as error:
        return "could not {} {}: {}".format(step["action"].replace("_", " "), step["name"], _describe(error))


def _hang_up(state: str, program: str, pid_file: str) -> str:
    """Only the pid in the lock file: a daemon's children share its name, and run the jobs."""
    pid = b"".join(Root().read_or_nothing(pid_file).split()[:1])
    process = machine.process(int(pid), program) if pid.isdigit() else None
    if not process or machine.process(process.parent, program):
        return "{} is not running, so it was not reloaded".format(program)
    os.kill(process.pid, signal.SIGHUP)
    replace(os.path.join(state, program + ".reloaded"), b"", 0o600)
    return "sent SIGHUP to " + program


def last_hang_up(root: Root, program: str) -> Optional[float]:
    try:
        return os.stat(root.real("{}/{}.reloaded".format(STATE_DIRECTORY, program))).st_mtime
    except OSError:
        return None
