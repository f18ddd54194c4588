"""The modules that the stacks of sshd and su name, and the files that their arguments name."""

from collections.abc import Iterator

from muster.formats import pam, pam_needs
from muster.formats.uses import Use
from muster.model.claims import Claim
from muster.model.host import Host
from muster.model.settings import Written
from muster.systems.access.facts import PamFacts
from muster.systems.access.messages import ADMITS, MODULE_MISSING
from muster.systems.access.model.pam.stack import actions

_SERVICES = ("sshd", "su-l")
# These are missed even where the stack goes on. Stock stacks name others, such as pam_fprintd, that seldom exist.
_LET_USERS_IN = ("pam_sss.so", "pam_unix.so", "pam_slurm.so", "pam_slurm_adopt.so", "pam_pbssimpleauth.so")


def claims_for(host: Host, facts: PamFacts) -> Iterator[Claim[Use]]:
    for path, entry in _entries(host):
        control = actions(entry.control) or {}
        name = entry.module.rpartition("/")[2]
        if not control or not name.endswith(".so"):
            continue  # The line is broken in itself.
        line = Written(f"the {entry.type} stack", entry.module, path, entry.line)
        module = entry.module if entry.module.startswith("/") else facts.path_of(entry.module)
        is_fatal = _fails(entry, control, "module_unknown")
        if module and (is_fatal or (name in _LET_USERS_IN and not entry.may_be_missing)):
            yield Claim(
                pam_needs.MODULE._replace(is_fatal=is_fatal), (module,), "PAM", line, explains=(ADMITS, MODULE_MISSING)
            )
        for named, use in pam_needs.files_named(entry):
            is_fatal = use.is_fatal and _fails(entry, control, "default")
            yield Claim(use._replace(is_fatal=is_fatal), (named,), "PAM", line._replace(name=name.removesuffix(".so")))


def _fails(entry: pam.Entry, control: dict[str, str], code: str) -> bool:
    """Whether a login fails on that answer. A stack for changing passwords is no part of one."""
    return entry.type != "password" and control.get(code, control.get("default", "bad")) in ("bad", "die")


def _entries(host: Host) -> Iterator[tuple[str, pam.Entry]]:
    """The lines that either service runs. An include brings in only the lines of its own type."""
    todo = [(service, kind) for service in _SERVICES for kind in pam.TYPES]
    if not any(host.file(path).content for path in pam.paths_of("su-l")):
        todo += [("su", kind) for kind in pam.TYPES]
    seen = set(todo)
    for name, kind in todo:
        path = next((each for each in pam.paths_of(name) if host.file(each).content), None)
        if path is None:
            continue
        for entry in host.peek(path, pam.parse).entries:
            if entry.type not in (kind, pam.INCLUDE_ALL):
                continue
            if not entry.includes:
                yield path, entry
            elif (entry.module, kind) not in seen:
                seen.add((entry.module, kind))
                todo.append((entry.module, kind))
