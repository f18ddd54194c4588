"""Settings that differ from those in `muster_slurm_settings`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from muster.formats.secrets.digests import PATTERN
from muster.formats.settings import Agreement
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.reference import Basis, Right
from muster.model.setting_faults import Flaw, fault_of_name, fault_of_value
from muster.model.settings import Written
from muster.model.terms import Place
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Fix, FixClass, manual, with_right
from muster.systems.slurm.model.config import place_on
from muster.systems.slurm.model.declared import Departure, departures
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.rules import edits
from muster.systems.slurm.variables import SETTINGS, SLURM_CONF, TABLES

_ABOUT_ACCESS = re.compile(r"Auth|Cred|Cert|TLS|User|Root|PAM|Private|MCS|Plugin|Host|Addr")
_RELEASE_FAULTS = {
    Flaw.TOO_NEW: "does not have {} yet",
    Flaw.REMOVED: "no longer has {}",
    Flaw.IGNORED: "ignores {}",
    Flaw.BAD_VALUE: "does not take the declared value of {}",
}


@rule("slurm-drift", Severity.WARNING, system=Slurm)
def settings_are_as_declared(cluster: Cluster) -> Iterator[Finding]:
    """A setting of slurm.conf, or of a file beside it, differs from `muster_slurm_settings`.

    Values are compared by meaning, and a default need not be written out. What is declared for a controller's
    slurm.conf holds for its whole cluster. The repair changes the line that is in force, or adds one. There is none
    where it would give a host another slurm.conf than its controller's, or where the host's release refuses the value.
    """
    slurm = cluster.system(Slurm)
    for host in slurm.members:
        for each in _departures_on(slurm, host):
            yield Finding(
                at=_place(slurm, host, each),
                message=_message(each),
                detail=f"{SETTINGS.name} says that{'' if each.is_own else ' for its controller'}.",
                fix=with_right(_repair(slurm, host, each), Right(Basis.DECLARED)),
            )


def drifted_keys(slurm: Slurm, host: Host) -> set[str]:
    """The keys of slurm.conf that this rule reports on a host. The inventory outranks any other host in those."""
    return {TABLES[SLURM_CONF].key(each.key) for each in _departures_on(slurm, host) if each.name == SLURM_CONF}


def _departures_on(slurm: Slurm, host: Host) -> Iterator[Departure]:
    installation = slurm.installation_of(host)
    return departures(slurm.members[host], installation, slurm.members[installation.source] if installation else None)


def _place(slurm: Slurm, host: Host, departure: Departure) -> Place:
    member = slurm.members[host]
    if departure.file is None and member.local and not member.is_configless:
        return host.at(posixpath.join(posixpath.dirname(member.local.path), departure.name))
    if departure.file is None or (member.is_configless and departure.needs_controller):
        return host.at()
    return place_on(host, departure.lines[0]) if departure.lines else host.at(departure.file.path)


def _message(departure: Departure) -> str:
    wanted = _shown(departure.key, departure.wanted)
    if departure.file is None:
        return f"This node has no {departure.name}, which should have {wanted}."
    own = _shown(departure.key, [each.value for each in departure.lines])
    return f"{departure.name} has {own}, in place of {wanted}."


def _shown(key: str, values: Sequence[str]) -> str:
    return " and ".join(f"{key}={PATTERN.sub('...', each)}" for each in values) or f"no {key}"


def _repair(slurm: Slurm, host: Host, departure: Departure) -> Fix:
    file, key = departure.file, departure.key
    if refusal := _refusal_by_release(slurm, host, departure):
        return manual(f"correct {SETTINGS.name}: this host's Slurm {refusal}")
    if file is None:
        return manual(f"create {departure.name}, on the controller if this node is configless")
    if departure.needs_controller:
        return manual(f"declare the same for the controller, and include it in the run: all need one {departure.name}")
    changes = []
    for line, value in zip_longest(departure.lines, departure.wanted):
        if line is None:
            changes.append(edits.add_setting(host, file.path, key, value))
        elif value is None:
            changes.append(edits.comment_out(host, line))
        elif line.value != value:
            changes.append(edits.change(host, line, value=value))
    kind = FixClass.SAFE if departure.is_own and not _is_sensitive(departure) else FixClass.REVIEW
    return edits.repair(slurm.cluster, host, f"set {_shown(key, departure.wanted)}", *changes, kind=kind)


def _refusal_by_release(slurm: Slurm, host: Host, departure: Departure) -> str | None:
    table, release = TABLES[departure.name], slurm.version(host)
    for line in (Written(departure.key, value, "", 0) for value in departure.wanted):
        if fault := fault_of_name(table, line, release) or fault_of_value(table, line, release):
            return _RELEASE_FAULTS.get(fault.flaw, "has no {}").format(departure.key)
    return None


def _is_sensitive(departure: Departure) -> bool:
    """It needs a restart, names something that a daemon uses, or is about access, identity or trust."""
    row = departure.row
    is_vital = row.agreement is Agreement.REQUIRED
    return row.restart is not False or bool(row.uses) or is_vital or bool(_ABOUT_ACCESS.search(row.name))
