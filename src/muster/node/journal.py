"""A host's record of its transactions, with the files that they replaced. docs/formats.md describes it."""

import contextlib
import fcntl
import json
import os
import time
from typing import Iterator, List, Optional

from .files import Refusal, State, discard, make_directory, replace, sync_directory
from .root import digest
from .shapes import NOTHING, NUMBER, IfPresent
from .stores import Store
from .survey import Json

OPEN, COMMITTED, UNDONE, LEFT = "open", "committed", "undone", "left"
ALWAYS_KEPT = 10
STORE = Store(
    noun="journal",
    format="muster-journal",
    version=4,
    shape={"time": NUMBER, "state": str, "reloaded": bool, "files": [{"path": str}], "restarts_left": IfPresent([str])},
    error=Refusal,
    if_damaged="check that run's files, and move its directory away",
)
_STATE = ({"digest": (str, NOTHING), "mode": int, "uid": int, "gid": int, "xattrs": {str: str}}, NOTHING)
_DETAILS = {
    "files": [{"before": _STATE, "after": _STATE, "new_directories": [str], "real_path": IfPresent(str)}],
    "services": [{"name": str, "options": {str: str}, "before": dict}],
    "unwritten": IfPresent([str]),
}
_SPARE_ROOM = 128 * 1024  # For the journal itself, and for rounding up to blocks.
_LOCK_WAIT = 2  # Seconds. Validation holds the lock for an instant.


class Journal:
    def __init__(self, directory: str, document: Json) -> None:
        self.directory = directory
        self.document = document
        self.run = os.path.basename(directory)
        self._path = os.path.join(directory, "journal.json")

    @classmethod
    def begin(cls, state: str, run: str, version: int = 1, **fields: object) -> "Journal":
        directory = os.path.join(state, "backups", run)
        make_directory(os.path.dirname(directory), 0o700)
        os.mkdir(directory, 0o700)
        sync_directory(os.path.dirname(directory))
        journal = cls(directory, dict(STORE.header(version), time=time.time(), reloaded=False))
        journal.update(**dict({"state": OPEN, "files": [], "services": []}, **fields))
        return journal

    @property
    def is_open(self) -> bool:
        return self.document.get("state") == OPEN

    def check_version(self) -> None:
        STORE.checked(self.document, self._path)

    def check_details(self) -> None:
        """Check the whole journal, before any file is restored from it."""
        self.check_version()
        STORE.check_shape(self.document, _DETAILS, self._path)

    def update(self, **fields: object) -> None:
        document = dict(self.document, **fields)
        replace(self._path, json.dumps(document, indent=1).encode(), 0o600)
        self.document = document

    def keep(self, path: str, data: bytes) -> None:
        make_directory(os.path.dirname(self._copy_of(path)), 0o700)
        replace(self._copy_of(path), data, 0o600)

    def reserve(self, size: int) -> None:
        """Hold room, so that a full disk can't keep the transaction from being undone."""
        with open(os.path.join(self.directory, "reserve"), "wb") as file:
            file.write(bytes(size + _SPARE_ROOM))

    def release(self) -> None:
        discard(os.path.join(self.directory, "reserve"))

    def kept(self, entry: Json) -> Optional[State]:
        """One of the transaction's files, as it was before."""
        before, data = entry["before"], None
        if before is None:
            return None
        if before["digest"]:
            with contextlib.suppress(FileNotFoundError), open(self._copy_of(entry["path"]), "rb") as file:
                data = file.read()
            if data is None or digest(data) != before["digest"]:
                raise Refusal("the backup of {} in {} is damaged or gone".format(entry["path"], self.directory))
        xattrs = {name: bytes.fromhex(value) for name, value in before["xattrs"].items()}
        return State(data, before["mode"], before["uid"], before["gid"], xattrs, bool(before.get("is_directory")))

    def may_have_written(self) -> bool:
        """Whether the run came as far as changing a file. It changes none until all have a backup."""
        if self.document["state"] == COMMITTED or self.document["reloaded"]:
            return True
        kept = [each["path"] for each in self.document["files"] if each["before"] and each["before"]["digest"]]
        return all(os.path.exists(self._copy_of(path)) for path in kept)

    def written(self) -> List[Json]:
        """The entries of the files that the run may have changed."""
        if self.document["state"] == UNDONE and not self.may_have_written():
            return []
        return [each for each in self.document["files"] if each["path"] not in self.document.get("unwritten", [])]

    def _copy_of(self, path: str) -> str:
        return os.path.join(self.directory, "files", os.path.normpath("/" + path).lstrip("/"))


def summary(state: Optional[State]) -> Optional[Json]:
    """A file's state, as a journal holds it."""
    if state is None:
        return None
    return {
        "digest": None if state.data is None else digest(state.data),
        "mode": state.mode,
        "uid": state.uid,
        "gid": state.gid,
        "xattrs": {name: value.hex() for name, value in state.xattrs.items()},
        **({"is_directory": True} if state.is_directory else {}),
    }


def journals(state: str) -> List[Journal]:
    """The host's journals, oldest first. One from a later release is refused only when it is needed."""
    top, found = os.path.join(state, "backups"), []
    if not os.path.exists(top):
        return []
    for run in sorted(os.listdir(top)):
        path = os.path.join(top, run, "journal.json")
        try:
            with open(path, "rb") as file:
                document = STORE.parse(file.read(), path)
        except (FileNotFoundError, NotADirectoryError):  # The run was killed before it began.
            continue
        if not STORE.is_newer(document):
            STORE.checked(document, path)
        found.append(Journal(os.path.dirname(path), document))
    return found


def interrupted(state: str) -> List[Journal]:
    """The journals that are open, and whose run is dead."""
    suspects = {each.run for each in journals(state) if each.is_open}
    if not suspects or is_locked(state):
        return []
    # Again, since a run may have ended and let go of the lock in between.
    return [each for each in journals(state) if each.is_open and each.run in suspects]


def prune(state: str, days: int) -> None:
    """Remove old backups, but not the newest. Failed attempts don't count among those, or they could push all out."""
    import shutil  # Slow to import, and validation never prunes.

    limit = time.time() - days * 86400
    ended = [each for each in journals(state) if not STORE.is_newer(each.document) and not each.is_open]
    committed = [each for each in ended if each.document["state"] == COMMITTED]
    newest, rolled_back = committed[-ALWAYS_KEPT:], {each.document.get("rolls_back") for each in committed}
    for journal in ended:
        if journal.document["state"] == LEFT and journal.run not in rolled_back:
            continue  # Its backup is the only way back.
        if journal not in newest and journal.document["time"] < limit:
            shutil.rmtree(journal.directory, ignore_errors=True)


@contextlib.contextmanager
def lock(state: str) -> Iterator[None]:
    """Be the only writer on the host. The kernel frees the lock when its holder dies, so a dead run blocks nothing."""
    make_directory(state, 0o700)
    deadline = time.monotonic() + _LOCK_WAIT
    with open(os.path.join(state, "lock"), "ab") as file:
        while not _take(file.fileno(), fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise Refusal("another run is writing to this host")
            time.sleep(0.05)
        yield


def is_locked(state: str) -> bool:
    try:
        with open(os.path.join(state, "lock"), "rb") as file:
            return not _take(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def _take(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
