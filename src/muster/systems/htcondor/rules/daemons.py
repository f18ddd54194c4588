"""A DAEMON_LIST that does not fit the host's role."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from muster.formats.condor.macros import Assignment
from muster.formats.condor.statements import items
from muster.model.cluster import Cluster
from muster.model.peers import SMALLEST_GROUP, as_one_group, majority
from muster.node.htcondor.condor_files import USUAL_DROP_INS, USUAL_ROOT
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Fix, FixClass, manual, text
from muster.systems.htcondor.model.config import Config
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.misspelling import is_typo
from muster.systems.htcondor.model.system import DAEMON_OF, HTCondor
from muster.systems.htcondor.rules.edits import condor_fix, disable, is_editable, override, set_value, topic
from muster.variables.general import ROLES

_SETTING = "DAEMON_LIST"
_MAIN = ("COLLECTOR", "NEGOTIATOR", "SCHEDD", "STARTD")
_OF_SLOTS = re.compile(r"START|NUM_SLOTS(_TYPE_\d+)?|SLOT_TYPE_\d+")


class _Missing(NamedTuple):
    daemons: list[str]
    why: str  # The reason that the host should run them.
    severity: Severity


def _with_known_list(condor: HTCondor) -> list[Member]:
    return [each for each in condor.sound if each.config.value(_SETTING, "MASTER").known is not None]


def _origin(config: Config) -> Assignment | None:
    return config.value(_SETTING, "MASTER").origin


def _all_lines(config: Config) -> list[Assignment]:
    """Every line that sets DAEMON_LIST, in the order in which they are read."""
    origin = _origin(config)
    return [*origin.history(), origin] if origin else []


@rule(
    "condor-daemon-missing",
    Severity.ERROR,
    ("The host is missing from condor_status", "Jobs stay idle"),
    system=HTCondor,
)
def hosts_run_the_daemons_of_their_role(cluster: Cluster) -> Iterator[Finding]:
    """DAEMON_LIST lacks a daemon that the host should run.

    It is an error where the pool's manager runs no collector, where the pool has no negotiator, and
    where `muster_roles` gives the host a role. It is a warning where a later `DAEMON_LIST =` undoes a
    `use ROLE`, and where most hosts of its inventory groups run the daemon. It is one too where no line gives
    the host a role, and either it sets up slots in a pool with no startd, or it reads nothing of its config.d.
    """
    condor = cluster.system(HTCondor)
    members = _with_known_list(condor)
    usual, labels_of_file = _usual_daemons(condor, members), _labels_by_file(members)
    with_unused_slots = set(_with_unused_slots(condor))
    for member in members:
        undone, undoing = _undone(member.config)
        lack = _lacks_for_role(cluster, condor, member)
        if not lack and (
            missing := [each for each in usual.get(member.host.group_label, ()) if each not in member.daemons]
        ):
            lack = _Missing(missing, "most hosts of its groups run that", Severity.WARNING)
        if not lack and undoing and not _is_specialised(member, undoing, labels_of_file):
            lack = _Missing(undone, "this line undoes the one that asks for that", Severity.WARNING)
        if not lack and member in with_unused_slots:
            lack = _Missing(["STARTD"], "this host sets up slots for a pool that has none", Severity.WARNING)
        if not lack:
            if _passes_over_drop_ins(member):
                yield Finding(
                    at=member.host.at(member.root_path),
                    message=f"No line gives this host a role, and HTCondor reads nothing in {USUAL_DROP_INS}.",
                    severity=Severity.WARNING,
                    fix=manual(f"name {USUAL_DROP_INS} in LOCAL_CONFIG_DIR"),
                    follows=topic("LOCAL_CONFIG_DIR"),
                )
            continue
        missing, why, severity = lack
        undoing = undoing if set(missing) & set(undone) else None
        at = undoing or _origin(member.config)
        yield Finding(
            at=member.at(at) if at else member.host.at(member.root_path),
            message=f"DAEMON_LIST has no {' and no '.join(missing)}, and {why}.",
            severity=severity,
            related=[member.at(undoing.overrode)] if undoing else [],
            fix=_add(member, missing, undoing),
            explains=[topic(_SETTING)],
            follows=topic(_SETTING),
        )


def _has_no_role(member: Member) -> bool:
    """Whether it runs the master alone, and neither a line nor the inventory says that it should."""
    listed = member.config.value(_SETTING, "MASTER")
    is_by_default = listed.known is not None and not listed.origin
    return is_by_default and set(member.daemons) <= {"MASTER"} and member.host.variable(ROLES) is None


def _with_unused_slots(condor: HTCondor) -> Iterator[Member]:
    """The hosts with no role that set up slots in a way that their manager does not, in a pool with no startd."""

    def slot_settings(member: Member) -> set[str]:
        return set(filter(_OF_SLOTS.fullmatch, member.config.names))

    if condor.cluster.unread:
        return
    for pool in condor.pools.members_of.values():
        if any("STARTD" in each.daemons for each in pool):
            continue
        for member in filter(_has_no_role, pool):
            if any(slot_settings(member) - slot_settings(each) for each in condor.pools.managers_of(member)):
                yield member


def _passes_over_drop_ins(member: Member) -> bool:
    if not member.facts.has_usual_drop_ins or member.facts.root != USUAL_ROOT or not _has_no_role(member):
        return False
    reading = member.config.reading(member.config.view_of("MASTER"))
    is_read = any(path.startswith(USUAL_DROP_INS) for path in (*reading.directories, *reading.paths))
    return not is_read and reading.value("COLLECTOR_HOST").known == ""


def _lacks_for_role(cluster: Cluster, condor: HTCondor, member: Member) -> _Missing | None:
    declared = [DAEMON_OF[role] for role in member.host.variable(ROLES) or () if role in DAEMON_OF]
    if missing := [each for each in declared if each not in member.daemons]:
        return _Missing(missing, f"{ROLES.name} gives the host that role", Severity.ERROR)
    pools = condor.pools
    if not pools.followers.get(member) or not pools.is_manager(member):
        return None
    pool = pools.members_of.get(pools.pool_of(member) or "", [])
    missing = [] if "COLLECTOR" in member.daemons else ["COLLECTOR"]
    # A collector with no startd, or one that relays to another, needs no negotiator of its own.
    may_have_one = any(
        "NEGOTIATOR" in each.daemons or each.config.value(_SETTING, "MASTER").doubt for each in (member, *pool)
    )
    is_top = member.name == pools.pool_of(member) and not member.value("CONDOR_VIEW_HOST", "COLLECTOR").text
    if is_top and not may_have_one and not cluster.unread and any("STARTD" in each.daemons for each in pool):
        missing.append("NEGOTIATOR")
    return _Missing(missing, "this is its pool's central manager", Severity.ERROR) if missing else None


def _usual_daemons(condor: HTCondor, members: list[Member]) -> dict[Hashable, list[str]]:
    """By label, the daemons that most hosts run. A label that covers the manager too says nothing of roles."""
    groups: dict[Hashable, list[Member]] = defaultdict(list)
    for member in members:
        groups[member.host.group_label].append(member)
    usual: dict[Hashable, list[str]] = defaultdict(list)
    for label, group in groups.items():
        if not label or len(group) < SMALLEST_GROUP or any(condor.pools.followers.get(each) for each in group):
            continue
        unread = as_one_group(condor.cluster, (each.host for each in group)).unread
        for daemon in ("SCHEDD", "STARTD"):
            most = majority({each.host: daemon in each.daemons for each in group}, unread)
            if most and most.value:
                usual[label].append(daemon)
    return usual


def _undone(config: Config) -> tuple[list[str], Assignment | None]:
    """The daemons that a role, or an addition to the list, had asked for, and the last line to drop one."""
    for line in reversed(_all_lines(config)):
        earlier = line.overrode
        if earlier and not line.base and (earlier.template.startswith("ROLE:") or "$(" in earlier.written):
            lost = [each for each in _MAIN if each in items(earlier.raw.upper()) and each not in config.daemons]
            if lost and earlier.template != "ROLE:Personal":
                return lost, line
    return [], None


def _labels_by_file(members: list[Member]) -> dict[tuple[str, str | None], set[Hashable]]:
    """By the path and content of a file that sets DAEMON_LIST, the labels of the hosts that have that file."""
    found: dict[tuple[str, str | None], set[Hashable]] = defaultdict(set)
    for member in members:
        for line in _all_lines(member.config):
            found[line.path, member.host.file(line.path).content].add(member.host.group_label)
    return found


def _is_specialised(member: Member, undoing: Assignment, labels: dict[tuple[str, str | None], set[Hashable]]) -> bool:
    """Whether a file for every kind of host gives a role, and this host is given another in its place."""
    path = undoing.overrode.path if undoing.overrode else ""
    is_general = len(labels[path, member.host.file(path).content]) > 1 or not member.host.group_label
    return is_general and any(each in member.daemons for each in _MAIN)


def _add(member: Member, missing: list[str], undoing: Assignment | None) -> Fix:
    config, origin = member.config, _origin(member.config)
    if undoing and is_editable(undoing):
        trial = config.with_line(undoing.path, undoing.statement, None)
        if {*config.daemons, *missing} <= {*trial.daemons, "MASTER"}:
            changes = disable(member, undoing.path, undoing.statement)
            return condor_fix(member, FixClass.REVIEW, "comment the line out", changes, [_SETTING])
    if origin and is_editable(origin):
        return set_value(
            member, _SETTING, ", ".join([origin.written.rstrip(", ") or "MASTER", *missing]), FixClass.REVIEW, "MASTER"
        )
    value = ", ".join([f"$({_SETTING})", *missing])
    change = override(member, origin, text("setting", indent="", name=_SETTING, value=value))
    return condor_fix(member, FixClass.REVIEW, f"{_SETTING} = {value}", [change], [_SETTING])


@rule(
    "condor-daemon-unexpected",
    Severity.ERROR,
    "is in the DAEMON_LIST parameter, but there is no executable path",
    system=HTCondor,
    stops=("condor_master",),
)
def hosts_run_no_stray_daemon(cluster: Cluster) -> Iterator[Finding]:
    """DAEMON_LIST has a daemon that there is no program for, so the master exits; or a pool has a second negotiator.

    Two negotiators hand out the same slots, unless HAD controls them or each has a name and a
    constraint of its own. That is a warning, and so is a daemon that `muster_roles` does not allow for.
    """
    condor = cluster.system(HTCondor)
    for member in _with_known_list(condor):
        config, listed = member.config, member.config.value(_SETTING, "MASTER")
        for daemon in member.daemons:
            if daemon in _MAIN:
                found = _out_of_role(condor, member, daemon)
            elif config.value(daemon, "MASTER").known == "" and daemon != "MASTER":
                found = "HTCondor has no program of that name", Severity.ERROR
            else:
                continue
            if not found:
                continue
            why, severity = found
            lines = [each for each in listed.sources if daemon in items(each.written.upper())]
            at = lines[-1] if lines else listed.origin
            if at and at.template.startswith("FEATURE:"):  # The feature's own package may define the program.
                continue
            yield Finding(
                at=member.at(at),
                message=f"DAEMON_LIST has {daemon}, and {why}.",
                severity=severity,
                symptom=None if severity is Severity.ERROR else "",
                fix=_respell(member, at, daemon) or manual("take it off the list, or correct it"),
                explains=[topic(_SETTING)],
                follows=topic(_SETTING) if any(mark in listed.text for mark in '#"') else None,
            )


def _out_of_role(condor: HTCondor, member: Member, daemon: str) -> tuple[str, Severity] | None:
    declared = member.host.variable(ROLES)
    if declared and daemon in DAEMON_OF.values() and not any(DAEMON_OF.get(role) == daemon for role in declared):
        return f"{ROLES.name} does not give the host that role", Severity.WARNING
    managers = condor.pools.managers_of(member) if daemon == "NEGOTIATOR" else []
    if member in managers or not any("NEGOTIATOR" in each.daemons for each in managers):
        return None
    separating = (
        "NEGOTIATOR_NAME",
        "NEGOTIATOR_SLOT_CONSTRAINT",
        "NEGOTIATOR_JOB_CONSTRAINT",
        "MASTER_NEGOTIATOR_CONTROLLER",
        "MASTER_HA_LIST",
    )
    if any(member.value(name, "NEGOTIATOR").known != "" for name in separating):
        return None
    return "the pool's central manager runs one already", Severity.WARNING


def _respell(member: Member, at: Assignment | None, daemon: str) -> Fix | None:
    meant = next((each for each in ("MASTER", *_MAIN, "SHARED_PORT") if is_typo(daemon, each)), None)
    if not meant or not at or at is not _origin(member.config) or not is_editable(at):
        return None
    value = ", ".join(meant if each.upper() == daemon else each for each in items(at.written))
    return set_value(member, _SETTING, value, FixClass.REVIEW, "MASTER")
