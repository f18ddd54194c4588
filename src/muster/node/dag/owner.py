"""Do a piece of work as a file's owner, in a child process that can be given up on."""

import contextlib
import errno
import json
import os
import pwd
import select
import signal
import stat
import time
from typing import Callable, Optional, Set

from ..files import Refusal
from ..survey import Json

_NOBODY = 65534
_LINK_LIMIT = 40


def as_owner_of(path: str, work: Callable[[], Json], time_limit: float, keeps_root: bool = False) -> Json:
    """`work`'s answer, or {"failure": why}. Unless `keeps_root`, a file of root's is handled as nobody.

    A process that is not root can't become another user, and stays itself.
    """

    def become_owner() -> None:
        uid = _owner(path)
        if uid or not keeps_root:
            _become(uid or _NOBODY)

    return _in_child(become_owner, work, time_limit)


def as_user(uid: int, work: Callable[[], Json], time_limit: float) -> Json:
    """As `as_owner_of`, for a user who is known."""
    return _in_child(lambda: _become(uid), work, time_limit)


def _in_child(become: Callable[[], None], work: Callable[[], Json], time_limit: float) -> Json:
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            signal.alarm(int(max(0, time_limit)) + 5)  # In case the parent is gone by then.
            _serve(writing, become, work)
        finally:
            os._exit(0)
    os.close(writing)
    answer = None
    try:
        answer = _read_until(reading, time.monotonic() + time_limit)
    finally:
        os.close(reading)
        if answer is None:
            os.kill(child, signal.SIGKILL)
        # A child that is stuck on a dead mount may outlast even that.
        os.waitpid(child, os.WNOHANG if answer is None else 0)
    if answer is None:
        return {"failure": "it took too long: a mount may be hung"}
    try:
        result: Json = json.loads(answer.decode())
    except ValueError:
        result = {"failure": "the process that read it was killed"}
    return result


def _serve(writing: int, become: Callable[[], None], work: Callable[[], Json]) -> None:
    # The user must not get hold of root's descriptors, and a stuck child must not keep the connection open.
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(writing, 3)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.closerange(4, min(os.sysconf("SC_OPEN_MAX"), 4096))
    try:
        if os.geteuid() == 0:
            become()
        answer = work()
    except Refusal as refusal:
        answer = {"failure": str(refusal)}
    except OSError as error:
        answer = {"failure": error.strerror or str(error)}
    except Exception as error:
        answer = {"failure": "a fault in Muster itself: {!r}".format(error)}
    with os.fdopen(3, "wb") as pipe:
        pipe.write(json.dumps(answer).encode())


def _owner(path: str) -> int:
    """The uid to read a path as. Under root_squash, that may be the owner of the last directory that root sees."""
    done, owner, links = "/", 0, 0
    todo = path.split("/")
    link_owners: Set[int] = set()  # The users who chose where the path leads.
    while todo:
        step = os.path.normpath(os.path.join(done, todo.pop(0)))
        try:
            status = os.lstat(step)
        except OSError:
            break
        if not stat.S_ISLNK(status.st_mode):
            done, owner = step, status.st_uid
            continue
        links += 1
        if links > _LINK_LIMIT:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        link_owners.add(status.st_uid)
        target = os.readlink(step)
        done, todo = "/" if target.startswith("/") else done, target.split("/") + todo
    link_owners.discard(0)
    if len(link_owners) > 1:
        raise Refusal("its path leads through symbolic links of several users")
    # Otherwise a link would let one user have another's files read.
    return link_owners.pop() if link_owners else owner


def _become(uid: int) -> None:
    try:
        account = pwd.getpwuid(uid)
        gid, groups = account.pw_gid, os.getgrouplist(account.pw_name, account.pw_gid)
    except KeyError:
        gid, groups = _NOBODY, []
    os.setgroups(groups)
    os.setresgid(gid, gid, gid)
    os.setresuid(uid, uid, uid)


def own_name() -> str:
    with contextlib.suppress(KeyError):
        return pwd.getpwuid(os.geteuid()).pw_name
    return "uid {}".format(os.geteuid())


def _read_until(descriptor: int, deadline: float) -> Optional[bytes]:
    chunks = []
    waiting = select.poll()
    waiting.register(descriptor, select.POLLIN)
    while time.monotonic() < deadline and waiting.poll(max(0, deadline - time.monotonic()) * 1000):
        chunks.append(os.read(descriptor, 1 << 20))
        if not chunks[-1]:
            return b"".join(chunks)
    return None
