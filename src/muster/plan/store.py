"""A plan on disk: JSON for people to review, described in docs/formats.md."""

import json
import re
import time
from dataclasses import asdict, replace
from pathlib import Path

from muster.failure import MusterError
from muster.formats import lines
from muster.model.terms import service
from muster.node import services
from muster.node.shapes import NOTHING, IfPresent
from muster.node.stores import Store
from muster.node.survey import Json
from muster.plan.plan import FileChange, FixedFinding, HostPlan, NewAccess, Plan
from muster.snapshot.store import write_output

STORE = Store(
    noun="plan",
    format="muster-plan",
    version=4,
    shape={"source": {"inventory": IfPresent([str])}, "changes": [{"hosts": [str]}]},
    error=MusterError,
    if_damaged="make it again",
    if_other_kind="`muster plan` makes one",
)
_OPTIONAL_ACCESS = ("owner", "group", "old_group", "real_path")
_ACCESS = {
    "mode": str,
    "to_root": bool,
    "old_mode": (str, NOTHING),
    "old_owner": (str, NOTHING),
    **dict.fromkeys(_OPTIONAL_ACCESS, IfPresent(str)),
}
_FILE = {
    "path": str,
    "rules": [str],
    "digest": (str, NOTHING),
    "new_digest": IfPresent((str, NOTHING)),
    "hunks": IfPresent([[str]]),
    "access": (_ACCESS, NOTHING),
    "removes": IfPresent(bool),
    "shared": IfPresent(str),
    "makes_directory": IfPresent(bool),
    "if_missing": IfPresent(bool),
    "secrets": IfPresent({str: str}),
    "is_key": IfPresent(bool),
}
_CHANGE = {
    "findings": [{"id": str, "cause": str, "rule": str, "message": str, "fix_class": str}],
    "effects": [str],
    "files": [_FILE],
    "services": [{"name": str, "options": {str: str}}],
    "afterwards": [str],
    "fingerprints": IfPresent({str: [str]}),
}


def save(plan: Plan, source: Json, path: Path) -> None:
    """Write a plan. Hosts that get the very same change share an entry."""
    groups: dict[str, Json] = {}
    for part in plan.hosts.values():
        body = _describe(part)
        groups.setdefault(json.dumps(body), {"hosts": [], **body})["hosts"].append(part.host)
    made = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    header = STORE.header(max(map(_version_for, plan.hosts.values()), default=1))
    document = {**header, "made": made, "source": source, "changes": list(groups.values())}
    write_output(path, json.dumps(document, indent=1).encode() + b"\n")


def load(path: Path) -> tuple[Plan, Json]:
    """The plan, and what it was made from."""
    document = _open(path)
    STORE.check_shape(document, {"changes": [_CHANGE]}, path)
    with STORE.restoring(path):
        lines.encode(json.dumps(document, ensure_ascii=False))  # JSON can hold surrogates that stand for no byte.
        bodies = [(each["hosts"], _restore(each)) for each in document["changes"]]
        parts = [replace(body, host=host) for hosts, body in bodies for host in hosts]
        if len({part.host for part in parts}) < len(parts):
            raise ValueError("a host is in two entries")
    return Plan({part.host: part for part in parts}), document["source"]


def hosts_in(path: Path) -> set[str]:
    """A plan's hosts. The rest is not checked, since each host's fork asks."""
    return {host for each in _open(path)["changes"] for host in each["hosts"]}


def _open(path: Path) -> Json:
    if path.exists() and not path.is_file():
        raise MusterError(f"can't read the plan {path}: it is not a regular file")
    try:
        return STORE.load(path.read_bytes(), path)
    except OSError as error:
        raise MusterError(f"can't read the plan {path}: {error.strerror}") from None


def _version_for(part: HostPlan) -> int:
    """The first release would set the mode of a change, and pass over its owner."""
    has_owner = any(each.access and (each.access.owner or each.access.group) for each in part.files)
    is_new = has_owner or any(each.makes_directory for each in part.files)
    return max(
        [
            2 if is_new else 1,
            *(4 for each in part.files if each.secrets or each.if_missing),
            *(services.kind_of(each.name)(dict(each.options)).format_version for each in part.services),
        ]
    )


def _describe(part: HostPlan) -> Json:
    def file(change: FileChange) -> Json:
        fields = change.as_json()
        access = fields["access"]
        for key in ("mode", "old_mode"):
            if access and access[key] is not None:
                access[key] = f"{access[key]:04o}"
        return fields

    return {
        "findings": [asdict(fixed) for fixed in part.findings],
        "effects": part.effects,
        "files": [file(change) for change in part.files],
        "services": [{"name": each.name, "options": dict(each.options)} for each in part.services],
        "afterwards": part.afterwards,
        "fingerprints": part.fingerprints,
    }


def _restore(body: Json) -> HostPlan:
    for each in body["services"]:
        services.kind_of(each["name"])(each["options"]).intent()  # Raises for an unknown service or a missing option.
    files = [_restore_file(each) for each in body["files"]]
    if len({change.path for change in files}) < len(files):
        raise ValueError("a file is in one entry twice")
    return HostPlan(
        "",
        [FixedFinding(**each) for each in body["findings"]],
        files,
        [service(each["name"], **each["options"]) for each in body["services"]],
        body["effects"],
        body["afterwards"],
        body.get("fingerprints", {}),
    )


def _restore_file(body: Json) -> FileChange:
    access = body["access"]
    if access is not None:
        old_mode = None if access["old_mode"] is None else _mode(access["old_mode"])
        optional = {key: access.get(key) for key in _OPTIONAL_ACCESS}
        access = NewAccess(_mode(access["mode"]), access["to_root"], old_mode, access["old_owner"], **optional)
    change = FileChange(**body | {"access": access})
    if change.makes_directory and (not access or change.hunks or change.removes):
        raise ValueError(f"the directory {change.path} must have `access`, and no other change")
    if change.is_key and change.hunks != [["@@ 1", "+" + "".join(change.secrets)]]:
        raise ValueError(f"the key {change.path} must have its digest as its one line")
    if not change.path.startswith("/") or "\0" in change.path:
        raise ValueError(f"{change.path} is not an absolute path")
    for head, *rest in change.hunks:
        if not re.fullmatch(r"@@ [1-9]\d{0,8}", head) or not all(re.match(r"[ +-]", line) for line in rest):
            raise ValueError(f"a hunk of {change.path} is malformed")
    return change


def _mode(text: str) -> int:
    if not re.fullmatch(r"[0-7]{3,4}", text):
        raise ValueError(f"{text} is not a mode")
    return int(text, 8)
