"""A plan on disk: JSON for people to review, described in docs/formats.md."""

import json
import pkgutil
import re
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from muster.failure import MusterError
from muster.model.terms import service
from muster.node import services
from muster.node.survey import Json
from muster.plan.plan import Cure, FileChange, HostPlan, NewAccess, Plan
from muster.snapshot.store import write_output

FORMAT, VERSION = "muster-plan", 1


def save(plan: Plan, source: Json, path: Path) -> None:
    """Hosts that get the very same change share an entry."""
    groups: dict[str, Json] = {}
    for part in plan.hosts.values():
        body = _describe(part)
        groups.setdefault(json.dumps(body), {"hosts": [], **body})["hosts"].append(part.host)
    made = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    document = {"format": FORMAT, "version": VERSION, "made": made, "source": source, "changes": list(groups.values())}
    write_output(path, json.dumps(document, indent=1).encode() + b"\n")


def load(path: Path) -> tuple[Plan, Json]:
    """The plan, and what it was made from."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise MusterError(f"can't read the plan {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise MusterError(f"{path} is not a plan, or is damaged: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise MusterError(f"{path} is not a plan: `muster plan` makes one")
    if document.get("version") != VERSION:
        found = document.get("version")
        raise MusterError(f"{path} is a version {found} plan, and this Muster reads version {VERSION}: upgrade it")
    try:
        parts = [
            _restore(_typed(host, str), each) for each in document["changes"] for host in _typed(each["hosts"], list)
        ]
        if len({part.host for part in parts}) < len(parts):
            raise ValueError("a host is in two entries")
        return Plan({part.host: part for part in parts}), _typed(document["source"], dict)
    except KeyError as error:
        raise MusterError(f"the plan {path} is damaged: {error} is missing") from None
    except (TypeError, ValueError) as error:
        raise MusterError(f"the plan {path} is damaged: {error}") from None


def _describe(part: HostPlan) -> Json:
    def file(change: FileChange) -> Json:
        access = change.access and asdict(change.access)
        for key in ("mode", "old_mode"):
            if access and access[key] is not None:
                access[key] = f"{access[key]:04o}"
        return asdict(change) | {"access": access}

    return {
        "findings": [asdict(cure) for cure in part.findings],
        "effects": part.effects,
        "files": [file(change) for change in part.files],
        "services": [{"name": each.name, "options": dict(each.options)} for each in part.services],
        "afterwards": part.afterwards,
    }


def _restore(host: str, body: Json) -> HostPlan:
    known = {module.name for module in pkgutil.iter_modules(services.__path__)}
    for each in body["services"]:
        if each["name"] not in known:
            raise ValueError(f"there is no service {each['name']!r}")
        services.kind_of(each["name"])(each["options"]).intent()
    files = [_restore_file(each) for each in body["files"]]
    if len({change.path for change in files}) < len(files):
        raise ValueError(f"a file of {host} is in it twice")
    return HostPlan(
        host,
        [Cure(**each) for each in body["findings"]],
        files,
        [service(each["name"], **each["options"]) for each in body["services"]],
        [_typed(each, str) for each in body["effects"]],
        [_typed(each, str) for each in body["afterwards"]],
    )


def _restore_file(body: Json) -> FileChange:
    access = body["access"]
    if access:
        modes = {key: access[key] and int(access[key], 8) & 0o7777 for key in ("mode", "old_mode")}
        access = NewAccess(**access | modes)
    change = FileChange(**body | {"access": access})
    if not _typed(change.path, str).startswith("/"):
        raise ValueError(f"{change.path} is not an absolute path")
    for head, *rest in change.hunks:
        if not re.fullmatch(r"@@ [1-9]\d{0,8}", head) or not all(re.match(r"[ +-]", line) for line in rest):
            raise ValueError(f"a hunk of {change.path} is malformed")
    return change


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r} stands where a {kind.__name__} should")
    return value
