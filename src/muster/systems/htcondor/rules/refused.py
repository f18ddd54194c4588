"""Values that a daemon refuses: alone, or beside another."""

import re
from collections.abc import Iterator

from muster.formats.condor.macros import Value
from muster.formats.condor.statements import items
from muster.model.cluster import Cluster
from muster.model.setting_faults import conflicts_in, fault_of_value
from muster.model.settings import Written
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import held, manual
from muster.systems.htcondor import settings
from muster.systems.htcondor.checked_kinds import EVERY_DAEMON, Checked, Readers
from muster.systems.htcondor.conflicts import CONFLICTS, REQUIRED
from muster.systems.htcondor.model.config import Config
from muster.systems.htcondor.model.system import DAEMON_PROGRAMS, HTCondor
from muster.systems.htcondor.rules.edits import class_for, set_value, topic
from muster.systems.htcondor.value_kinds import DEMAND, demand

_PLACEHOLDER = "YOU_MUST_CHANGE_THIS_INVALID_CONDOR_CONFIGURATION_VALUE"
_ON_DEMAND = {"DAGMAN", "GRIDMANAGER"}  # A submit host may never start these.
_OF_GROUPS = re.compile(
    r"GROUP_(?:QUOTA_DYNAMIC|QUOTA|AUTOREGROUP|ACCEPT_SURPLUS)_(.+)"
    r"|NEGOTIATOR_(?:ALLOW_QUOTA_OVERSUBSCRIPTION|STRICT_ENFORCE_QUOTA|USE_WEIGHTED_DEMAND)"
)
_CONFLICTING = list(dict.fromkeys(name for conflict in CONFLICTS for name in conflict.names))


@rule(
    "condor-value-invalid",
    Severity.ERROR,
    ("in the condor configuration is not a valid boolean", "Invalid result (not an integer) for"),
    system=HTCondor,
    omits="settings whose kind or range Muster does not know",
    stops=DAEMON_PROGRAMS,
)
def values_can_be_read(cluster: Cluster) -> Iterator[Finding]:
    """A daemon exits when it reads this value.

    A boolean is `yes`, a number has a unit or is out of its range, a log's size or a daemon's environment is
    malformed, a security demand is none of REQUIRED, PREFERRED, OPTIONAL and NEVER, or a function such as `$INT()`
    fails. It is an error where a daemon of the host reads the setting as it starts, or with every job. It is a
    warning where only some feature reads it, or Muster does not know what does, and advice where nothing on the
    host does.
    """
    for config, members in cluster.system(HTCondor).sound_configs.items():
        seen = set()
        for name, value in sorted(config.settings, key=lambda each: not settings.is_known(each[0])):
            found = _invalid(config, name, value)
            at = (value.fault.at if value.fault else None) or value.origin
            if not found or not at or at.order in seen:
                continue
            seen.add(at.order)
            message, severity, word = found
            for member in members:
                fix = set_value(member, name, word, class_for([name])) if word else manual("correct the value")
                yield Finding(
                    at=member.at(at),
                    message=member.spelt(message),
                    severity=severity,
                    symptom="badly formed value in CONDOR_IDS" if name.upper() == "CONDOR_IDS" else None,
                    fix=fix if severity is Severity.ERROR else held(fix),
                    explains=[topic(name)],
                    follows=topic(name),
                )


def _invalid(config: Config, name: str, value: Value) -> tuple[str, Severity, str | None] | None:
    """The message, the severity and the value that was meant, if HTCondor refuses the value."""
    if value.fault:
        is_program = settings.is_expanded_when_run(name) or any("\n" in each.raw for each in value.sources)
        if value.fault.loop or is_program:
            return None
        severity = Severity.ERROR if settings.is_known(name) else Severity.INFO
        return f"{name} can't be expanded: {value.fault.reason}.", severity, None
    if not value.known:
        return None
    if _PLACEHOLDER in value.text:
        return f"{name} still has the placeholder that HTCondor's daemons refuse.", Severity.ERROR, None
    row = settings.row(name)
    if row.kind is DEMAND and not demand(value.text):
        return f"{name} is {value.text}, and must be REQUIRED, PREFERRED, OPTIONAL or NEVER.", Severity.ERROR, None
    if not isinstance(row.kind, Checked) or not row.is_in(config.version):
        return None
    fault = fault_of_value(settings.table(), Written(name, value.text.strip()), config.version)
    if not fault:
        return None
    severity = severity_of_refusal(config, name, row.kind.readers, value)
    if severity is Severity.ERROR and not fault.is_fatal:
        severity = Severity.WARNING
    return f"{name} is {value.text}, which {fault.reason}.", severity, fault.instead


def severity_of_refusal(config: Config, name: str, readers: Readers, value: Value) -> Severity:
    """How grave a value is that its readers refuse, by whether they surely read it on this host."""
    if _is_feature_used(config, settings.row(name).name):
        readers = Readers((*readers.surely, *readers.maybe))
    return _severity(config, readers, value.origin.name if value.origin else name)


def _is_feature_used(config: Config, name: str) -> bool:
    """For a setting of accounting groups: whether the negotiator has the group that it is for, or has any."""
    match = _OF_GROUPS.fullmatch(name)
    groups = items(config.value("GROUP_NAMES", config.view_of("NEGOTIATOR")).text.upper()) if match else []
    return bool(match and groups and (not match[1] or match[1] in groups))


def _severity(config: Config, readers: Readers, written_name: str) -> Severity:
    prefix = written_name.rpartition(".")[0]
    present = config.programs
    if prefix in settings.SUBSYSTEMS:
        present &= {prefix}
    surely = present if EVERY_DAEMON in readers.surely and prefix not in ("TOOL", "SUBMIT") else set(readers.surely)
    if present.intersection(surely) - _ON_DEMAND:
        return Severity.ERROR if prefix in ("", *settings.SUBSYSTEMS) else Severity.WARNING
    is_possible = present.intersection([*surely, *readers.maybe]) or (present and readers == Readers())
    return Severity.WARNING if is_possible else Severity.INFO


@rule(
    "condor-setting-empty",
    Severity.ERROR,
    ("Required attribute", "Must have the path to"),
    system=HTCondor,
    stops=DAEMON_PROGRAMS,
)
def required_settings_have_values(cluster: Cluster) -> Iterator[Finding]:
    """A setting that a daemon of the host can't do without, such as START, SPOOL or EXECUTE, is empty.

    `START =` does not bring the default back, and neither does `START = $(OURS)` where OURS is not defined.
    """
    for config, members in cluster.system(HTCondor).sound_configs.items():
        needed = {name: daemon for daemon, names in REQUIRED.items() if daemon in config.programs for name in names}
        for name, daemon in needed.items():
            value = config.value(name, config.view_of("MASTER" if name == daemon else daemon))
            if value.known != "" or not value.origin:
                continue
            for member in members:
                yield Finding(
                    at=member.at(value.origin),
                    message=f"{name} is empty, and condor_{daemon.lower()} does not start without it.",
                    fix=manual("give it a value, or take the line out so that the default holds"),
                    follows=topic(name),
                )


@rule("condor-settings-conflict", Severity.ERROR, system=HTCondor)
def settings_can_stand_together(cluster: Cluster) -> Iterator[Finding]:
    """Settings contradict each other, or one needs another that is not set.

    Both IP versions are off, or one is at odds with NETWORK_INTERFACE; persistent configuration has no directory;
    tracking by gid has no range. A range of ports that is backwards or half given is ignored, and is a warning.
    """
    for config, members in cluster.system(HTCondor).sound_configs.items():
        values = {name: config.value(name, config.view_of("MASTER")) for name in _CONFLICTING}
        if any(value.known is None for value in values.values()):
            values = {name: value for name, value in values.items() if _is_decided(name, values)}
        lines = [_written(name, members[0].concrete(value.text), value) for name, value in values.items()]
        for fault in conflicts_in(settings.table(), lines, config.version):
            at, *related = [each for each in (fault.line, *fault.related) if each.path] or [fault.line]
            for member in members:
                yield Finding(
                    at=member.host.at(at.path, at.line),
                    message=fault.reason,
                    severity=None if fault.is_fatal else Severity.WARNING,
                    related=[member.host.at(each.path, each.line) for each in related],
                    fix=manual("change one of them"),
                    follows=topic(at.name),
                )


def _is_decided(name: str, values: dict[str, Value]) -> bool:
    """Whether every setting that may conflict with this one is known."""
    others = (other for conflict in CONFLICTS if name in conflict.names for other in conflict.names)
    return all(values[other].known is not None for other in others)


def _written(name: str, text: str, value: Value) -> Written:
    at = value.origin
    return Written(name, text, at.path, at.statement.line) if at and at.path else Written(name, text)
