"""Carry out one host's plan."""

from dataclasses import asdict, replace

from muster.failure import MusterError
from muster.node import owners, services
from muster.node.files import Refusal
from muster.node.root import Root, digest
from muster.node.survey import Json
from muster.plan.hunks import hunks_between
from muster.plan.plan import FileChange, HostPlan, NewAccess
from muster.plan.target import Outcome, Run, Target
from muster.snapshot import host_file
from muster.snapshot.offers import Secrets
from muster.state import history


def preview(plan: HostPlan) -> Outcome:
    intents = [services.kind_of(each.name)(dict(each.options)).intent() for each in plan.services]
    return Outcome(plan.host, plan.files, _with_remarks(plan, intents))


def apply(plan: HostPlan, target: Target, run: Run, awaited: Json | None = None) -> Outcome:
    """`awaited` has the signs of the shared files that other hosts have written, by path."""
    try:
        files = _for_copy(plan.files, Root(target.root)) if target.is_copy else plan.files
        wanted = {digest: name for change in files for digest, name in change.secrets.items()}
        secrets = (run.secrets or Secrets()).for_request(wanted, run.key)
    except (OSError, MusterError, Refusal) as error:
        return Outcome(plan.host, refused=str(error))
    request = {
        "operation": "commit",
        "files": [change.as_json() for change in files],
        "services": [{"name": each.name, "options": dict(each.options)} for each in plan.services],
        "afterwards": plan.afterwards,
        "key": run.key,
        "secrets": secrets,
        "backup_days": run.backup_days,
        "awaited": awaited or {},
    }
    answer = target.write(run, request, event_of(plan), history.REPAIRED)
    notes = answer.get("notes", [])
    if "refused" in answer:
        return Outcome(plan.host, notes=notes, refused=answer["refused"], halts=answer.get("halts", False))
    if "backup" not in answer:
        who = f"run {answer['made_by']}" if "made_by" in answer else "something else"
        notes.append(f"already repaired by {who}, so this run changed nothing")
        return Outcome(plan.host, notes=notes, is_already_repaired=True)
    remarks, signs = _with_remarks(plan, notes), answer.get("signs", {})
    outcome = Outcome(plan.host, plan.files, remarks, is_applied=True, backup=answer["backup"], signs=signs)
    return replace(outcome, holds_finish=answer.get("holds_finish", False))


def event_of(plan: HostPlan) -> Json:
    """What the history says of a host's repair, whatever its end."""
    return {
        "files": [change.path for change in plan.files],
        "findings": [asdict(each) for each in plan.findings],
        "fingerprints": plan.fingerprints,
    }


def _with_remarks(plan: HostPlan, steps: list[str]) -> list[str]:
    return [*plan.effects, *filter(None, steps), *(f"left to do: {each}" for each in plan.afterwards)]


def _for_copy(changes: list[FileChange], root: Root) -> list[FileChange]:
    """Turn changes of owner or mode into an edit of host.yml, which is where a copy keeps them."""
    changes = [each for each in changes if not (each.if_missing and root.exists(each.path))]
    listed = [each for each in changes if each.access and (not each.creates or each.access.owner or each.access.group)]
    if not listed:
        return changes
    old = new = root.read(host_file.PATH)
    for change in listed:
        new = _with_entry(new, change, root)
    kept = [replace(change, access=_on_disk(change)) if change in listed else change for change in changes]
    kept.append(FileChange(host_file.PATH, [], digest(old), digest(new), hunks_between(old, new)))
    return [change for change in kept if change.hunks or change.removes or change.makes_directory]


def _with_entry(data: bytes, change: FileChange, root: Root) -> bytes:
    access = change.access
    assert access
    modes = host_file.parse(data, "host.yml").get("modes", {})
    paths = [each for each in dict.fromkeys((change.path, access.real_path)) if each and each in modes]
    if not paths and access.old_mode is not None:
        raise MusterError(f"host.yml no longer lists {change.path} under modes")
    # An unknown owner is refused here. One that is taken from a peer's host.yml need not be in a copy's passwd.
    is_from_peer = access.group and (change.creates or change.if_missing)
    own_group = owners.own_group(root, access.owner) if access.owner and not is_from_peer else "root"
    for path in paths or [access.real_path or change.path]:
        old = modes.get(path, host_file.Access(0, None, None))
        owner = access.new_owner if old.owner or access.owner else None
        new = host_file.Access(access.mode, owner or old.owner, access.group or old.group or own_group)
        was_read = access.old_mode is None or (old.mode, old.owner) == (access.old_mode, access.old_owner)
        if path in paths[-1:] and not was_read and old[:2] != new[:2]:
            raise MusterError(f"{change.path} has changed since it was read")
        data = host_file.with_access(data, path, new)
    return data


def _on_disk(change: FileChange) -> NewAccess | None:
    """What a new file or directory gets in the copy itself. It stays with whoever owns the copy."""
    if not change.access or not (change.creates or change.makes_directory):
        return None
    return NewAccess(change.access.mode, False, None, None, real_path=change.access.real_path)
