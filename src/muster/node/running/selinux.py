"""What SELinux has against a daemon that is not running: its denials, and the labels of the daemon's files."""

import contextlib
import os
from typing import Dict, List, Optional, Sequence

from ...formats import lines, selinux
from ..root import Root
from ..survey import Json

_TAIL_BYTES, _MOST_DENIALS, _LONGEST_COMMAND = 1 << 20, 3, 15
# A file keeps these when it is moved, and neither systemd nor a confined daemon may use it then.
_STRAY_LABELS = ("admin_home_t", "user_home_t", "user_tmp_t", "unlabeled_t")


def evidence(root: Root, program: str, paths: Sequence[str], since: float) -> Optional[Json]:
    """None unless SELinux is enforcing, and there is something to tell."""
    if root.read_or_nothing(selinux.ENFORCE).strip() != b"1":
        return None
    found = {"denials": _denials(root, program, since), "labels": _stray_labels(root, paths)}
    return found if any(found.values()) else None


def _denials(root: Root, program: str, since: float) -> List[List[str]]:
    try:
        with open(root.readable(selinux.AUDIT_LOG), "rb") as log:
            log.seek(max(0, os.fstat(log.fileno()).st_size - _TAIL_BYTES))
            tail = lines.decode(log.read(_TAIL_BYTES))
    except OSError:
        return []
    found: List[List[str]] = []
    for denial in filter(None, map(selinux.denial_in, tail.split("\n"))):
        told = [denial.access, denial.target, denial.label]
        if denial.time >= since - 1 and _is_of(denial.command, program) and told not in found:
            found.append(told)
    return found[-_MOST_DENIALS:]


def _is_of(command: str, program: str) -> bool:
    """systemd names its child by the last 8 characters of the program. SSSD's parts are sssd_be and so on."""
    names = (program[:_LONGEST_COMMAND], "({})".format(program[-8:]))
    return command in names or command.startswith(program + "_")


def _stray_labels(root: Root, paths: Sequence[str]) -> Dict[str, str]:
    found = {}
    for path in paths:
        with contextlib.suppress(OSError):
            label = selinux.type_of(lines.decode(os.getxattr(root.readable(path), "security.selinux")))
            if label in _STRAY_LABELS:
                found[path] = label
    return found
