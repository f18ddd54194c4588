"""Check and replace one file, keeping everything about it but what was asked."""

import contextlib
import errno
import os
import stat
from typing import Dict, NamedTuple, Optional

from ..formats import lines
from .root import Root, digest
from .survey import Json

_SIGNATURES = ("security.ima", "security.evm")  # They vouch for the old content.


class Refusal(Exception):
    """Why nothing was written."""


class Before(NamedTuple):
    real: str
    exists: bool
    data: Optional[bytes]  # None for a missing file, and where only the mode or owner changes.
    mode: int
    uid: int
    gid: int
    xattrs: Dict[str, bytes]


def examine(root: Root, change: Json) -> Optional[Before]:
    """The file as it is, or None if it is already as wanted, as when nodes share it. Refuses if it has changed."""
    path = change["path"]
    real = root.real(path)
    stale = Refusal("{} has changed since it was read".format(path))
    if not os.path.exists(real):
        if change["expected_digest"] or change["content"] is None:
            raise stale
        return Before(real, False, None, 0o644, os.geteuid(), os.getegid(), {})
    status = os.stat(real)
    access = {"mode": stat.S_IMODE(status.st_mode), "uid": status.st_uid, "gid": status.st_gid}
    data = None if change["content"] is None else root.read(path)
    has_content = data is None or data == lines.encode(change["content"])
    if has_content and all(change[key] in (None, value) for key, value in access.items()):
        return None
    if change["expected_mode"] not in (None, access["mode"]):
        raise stale
    if data is not None and digest(data) != change["expected_digest"]:
        raise stale
    if data is not None and status.st_nlink > 1:
        raise Refusal("{} has other hard links, which would keep the old content".format(path))
    return Before(real, True, data, access["mode"], access["uid"], access["gid"], _xattrs(real))


def replace(
    real: str, data: bytes, mode: int, uid: int = -1, gid: int = -1, xattrs: Optional[Dict[str, bytes]] = None
) -> None:
    """Atomically: a reader sees the old file or the new. The dot keeps daemons from reading the temporary one."""
    directory, name = os.path.split(real)
    temporary = os.path.join(directory, ".{}.muster-{}".format(name, os.urandom(4).hex()))
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fchown(descriptor, uid, gid)
            for attribute, value in (xattrs or {}).items():
                os.setxattr(descriptor, attribute, value)
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.rename(temporary, real)
    except OSError as error:
        os.unlink(temporary)
        if error.errno == errno.EBUSY:
            raise OSError(error.errno, "it is a mount point, and can't be replaced atomically") from None
        raise
    with contextlib.suppress(OSError):  # Some file systems can't sync a directory.
        parent = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(parent)
        finally:
            os.close(parent)


def set_access(real: str, mode: int, uid: int, gid: int) -> None:
    descriptor = os.open(real, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        os.fchown(descriptor, uid, gid)
        os.fchmod(descriptor, mode)
    finally:
        os.close(descriptor)


def _xattrs(real: str) -> Dict[str, bytes]:
    """Extended attributes, which hold the SELinux label and the ACL."""
    try:
        names = os.listxattr(real) if hasattr(os, "listxattr") else []
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        names = []
    return {name: os.getxattr(real, name) for name in names if name not in _SIGNATURES}
