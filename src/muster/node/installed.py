"""Whether a live host has any sign of a system's programs, beside its configuration."""

from typing import Sequence

from . import machine, programs, units
from .survey import Survey, Watch

SECTION = "installed"


def record(survey: Survey, package: str, names: Sequence[str], directories: Sequence[str] = (), unit: str = "") -> None:
    """Call it once the units are recorded. A unit is named like its program, unless `unit` says otherwise."""
    if not survey.root.is_live:
        return
    known = survey.facts.get(units.SECTION, {})
    survey.facts.setdefault(SECTION, {})[package] = (
        any(name in known for name in (unit, *names))
        or any(programs.find(name, directories) for name in names)
        or any(machine.daemon(name) for name in names)
    )


def record_unconfigured(survey: Survey, package: str, daemon: Watch) -> None:
    """Record what a repair needs to start a daemon, once it has given the host its files."""
    if survey.root.is_live:
        units.record(survey, daemon.unit)
        record(survey, package, (daemon.program,), unit=daemon.unit)
        survey.watch(daemon)
