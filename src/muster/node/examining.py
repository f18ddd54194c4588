"""Turn what a request wants into changes, and refuse whatever is not as it was read. Nothing is written here."""

import binascii
import os
import stat
from typing import Dict, List, Optional

from ..formats import lines, patch
from ..formats.secrets.digests import without
from . import owners, secrets
from .files import Refusal, State, look
from .root import Root, digest
from .survey import Json, with_parents
from .transaction import Change

_IN_THE_WAY = "{} has changed since it was read, or is a leftover that no configuration led to: move it away if so"


def examine(root: Root, files: List[Json], key: str, delivered: Optional[Dict[str, str]] = None) -> List[Change]:
    """The changes that are still to make. `delivered` has the secrets in base64, by their digests."""
    changes = []
    for wanted in files:
        if wanted.get("if_missing") and root.exists(wanted["path"]):
            continue
        real_path = _real_path(root, wanted)
        if wanted.get("makes_directory"):
            change = _new_directory(root, wanted)
        else:
            given = {each: binascii.a2b_base64((delivered or {})[each]) for each in wanted.get("secrets", ())}
            change = _file(root, wanted, key, given)
        if change:
            changes.append(change._replace(real_path=real_path))
    if any(each.get("if_missing") for each in files):
        for new in [each for each in changes if each.before is None]:
            changes += _missing_parents(root, new.path, [each.real_path for each in changes])
    made = [each.real_path or "" for each in changes if each.makes_directory]
    for parent in map(os.path.dirname, made):
        if parent not in made and not os.path.isdir(root.top + parent):
            raise _stale(parent)
    return changes


def _missing_parents(root: Root, path: str, planned: List[Optional[str]]) -> List[Change]:
    state = State(None, 0o755, os.geteuid(), os.getegid(), {}, is_directory=True)
    parents = with_parents(root.resolve(path))[:-1]
    return [Change(each, None, state, each) for each in parents if each not in planned and not root.exists(each)]


def _real_path(root: Root, wanted: Json) -> str:
    now = root.resolve(wanted["path"])
    if (wanted["access"] or {}).get("real_path") not in (None, now):
        raise Refusal("{} has changed since it was read: it leads to {} now".format(wanted["path"], now))
    return now


def _new_directory(root: Root, wanted: Json) -> Optional[Change]:
    path, access = wanted["path"], wanted["access"]
    state = State(None, 0, os.geteuid(), os.getegid(), {}, is_directory=True)
    if access.get("owner"):
        state = state._replace(gid=owners.user(root, access["owner"])[1])
    state = _with_access(root, state, access)
    before = look(root, path, False)
    if before is None:
        return Change(path, None, state)
    if before._replace(xattrs={}) != state:
        raise _stale(path)
    return None


def _file(root: Root, wanted: Json, key: str, given: Dict[str, bytes]) -> Optional[Change]:
    path, access = wanted["path"], wanted["access"]
    has_content = bool(wanted["hunks"] or wanted["removes"])
    before = look(root, path, has_content)
    if before is None:
        if wanted["removes"]:
            return None
        if wanted["digest"] or not has_content:
            raise _stale(path)
        empty = State(b"", 0o644, os.geteuid(), os.getegid(), {})
        return Change(path, None, _changed(root, empty, wanted, given))
    data = before.data or b""
    if wanted.get("is_key"):
        has_new_content = data in given.values()
    else:
        masked = data
        for each, secret in given.items():
            masked = masked.replace(secret, each.encode())
        has_new_content = not has_content or (not wanted["removes"] and digest(masked) == wanted["new_digest"])
    if has_new_content and before == _with_access(root, before, access):
        return None
    if access:
        _check_access(root, path, before, access)
    if has_content and wanted["digest"] is None:
        raise Refusal(_IN_THE_WAY.format(path))
    # HTCondor's keys are compared up to their first zero byte.
    read = [data, data.partition(b"\0")[0]] if wanted.get("is_key") else [data]
    if has_content and wanted["digest"] not in [digest(data), *(secrets.keyed_digest(key, each) for each in read)]:
        raise _stale(path)
    if has_content and os.stat(root.real(path)).st_nlink > 1:
        raise Refusal("{} has other hard links, which would keep the old content".format(path))
    if wanted["removes"] and os.path.islink(os.path.join(root.real(os.path.dirname(path)), os.path.basename(path))):
        raise Refusal("{} is a symbolic link: remove it by hand".format(path))
    return Change(path, before, None if wanted["removes"] else _changed(root, before, wanted, given))


def _check_access(root: Root, path: str, before: State, access: Json) -> None:
    if access["old_mode"] not in (None, before.mode):
        raise _stale(path)
    for was, now in ((access.get("old_owner"), before.uid), (access.get("old_group"), before.gid)):
        if was and was.isdecimal() and int(was) != now:  # Only a copy gives names, and it is repaired in host.yml.
            raise _stale(path)
    status = os.stat(root.real(path))
    if before.is_directory:
        return
    if not stat.S_ISREG(status.st_mode):  # To open a device can act on it, and its mode would not outlast a boot.
        raise Refusal("{} is neither a file nor a directory: change it by hand".format(path))
    if status.st_nlink > 1 and (access.get("owner") or access.get("group")):
        raise Refusal("{} has other hard links, which would get the new owner too".format(path))


def _changed(root: Root, state: State, wanted: Json, given: Dict[str, bytes]) -> State:
    def filled(line: str) -> str:
        if not line.startswith("+"):
            return line
        if secrets.MARK in without(line, given):
            raise Refusal("{} would get a digest in place of a secret".format(wanted["path"]))
        return secrets.PATTERN.sub(lambda match: lines.decode(given[match.group()]), line)

    if wanted.get("is_key"):
        data: Optional[bytes] = next(iter(given.values()))
    else:
        hunks = [[filled(line) for line in hunk] for hunk in wanted["hunks"]]
        data = None if state.data is None else patch.apply(state.data, hunks)
    return _with_access(root, state._replace(data=data), wanted["access"])


def _with_access(root: Root, state: State, access: Optional[Json]) -> State:
    if not access:
        return state
    owner = "root" if access["to_root"] else access.get("owner")
    uid = owners.user(root, owner)[0] if owner else state.uid
    gid = owners.group(root, access["group"]) if access.get("group") else state.gid
    return state._replace(mode=access["mode"], uid=uid, gid=gid)


def _stale(path: str) -> Refusal:
    return Refusal("{} has changed since it was read".format(path))
