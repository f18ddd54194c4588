"""Start or restart a daemon by its unit, where that is known to end no job. Otherwise it is done by hand."""

import posixpath

from muster.model import running, units
from muster.model.claims import DaemonSystem
from muster.model.host import Host
from muster.model.running import DaemonState, Refresh
from muster.model.terms import Answer, Service, service
from muster.model.units import Daemon
from muster.node.running.services.daemon import RESTART, START
from muster.node.services import STAGE
from muster.rules.claims.unit_starts import has_option
from muster.rules.fixes import Fix, FixClass, manual


def start(system: DaemonSystem, host: Host, daemon: Daemon, state: DaemonState) -> Fix:
    name = daemon.program
    if daemon.started_by:
        return manual(f"mend what its log complains of, or have {daemon.started_by} start it")
    if obstacle := daemon.start_hazard or _obstacle(host, daemon, state):
        return manual(f"start {name}, which Muster does not since {obstacle}")
    if daemon.drops_jobs_by_its_files and state.changed:
        reason = f"{state.changed} has changed since its last start, and it ends the jobs that no longer fit"
        return manual(f"start {name}, which Muster does not since {reason}")
    for other, program in system.needed_daemons(host, daemon):
        if running.is_running(other, program) is Answer.NO:
            return manual(f"start {program}, and then {name}")
    effect = f"{name} ends any saved job that its files no longer allow." if daemon.drops_jobs_by_its_files else ""
    services = (_service(system, host, daemon, START),)
    return Fix(FixClass.REVIEW, f"systemctl start {daemon.unit}", system.role_for(host), (), services, effect=effect)


def refresh(system: DaemonSystem, host: Host, daemon: Daemon, state: DaemonState, how: Refresh) -> Fix:
    services = how.services
    if how.by_restart:
        if obstacle := _obstacle(host, daemon, state) or _restart_obstacle(state):
            return manual(f"{how.advice}, which Muster does not since {obstacle}")
        services = (_service(system, host, daemon, RESTART),)
    if not services:
        return manual(how.advice)
    return Fix(FixClass.REVIEW, how.advice, system.role_for(host), (), services, needs_restart=how.by_restart)


def restart(system: DaemonSystem, host: Host, daemon: Daemon) -> tuple[Service, ...]:
    """The step that restarts a daemon for a repair of its files. None unless it runs, and its unit can do that."""
    state = running.daemon(host, daemon.program)
    if not state or state.pid is None or _obstacle(host, daemon, state) or _restart_obstacle(state):
        return ()
    return (_service(system, host, daemon, RESTART, for_files="yes"),)


def _obstacle(host: Host, daemon: Daemon, state: DaemonState) -> str:
    """Why the unit is not used, in words that follow "since"."""
    unit, name = units.in_use(host, daemon.unit), f"{daemon.unit}.service"
    if unit and unit.is_masked:
        return f"{name} is masked"
    if state.unit is None or unit is None or not unit.is_whole:
        return "no systemd unit is known to start it"
    if state.unit.is_outdated:
        return f"systemd has not read the present {name}"
    if state.pid is None and state.unit.active not in ("inactive", "failed"):
        return f"{name} is {state.unit.active}, and a restart would end what else runs in it"
    if not daemon.job_ending_options:
        return ""
    if posixpath.basename(next(iter(unit.merged.arguments), "")) != daemon.program:
        return f"{name} runs a script, which may tell it to end its jobs"
    option = next((each for each in daemon.job_ending_options if has_option(daemon, unit.merged, (each,))), None)
    return f"{name} gives it {option}, which can end jobs" if option else ""


def _restart_obstacle(state: DaemonState) -> str:
    if state.unit is None or state.unit.main_pid != state.pid:
        return "it was not started by its unit"
    return f"systemd would restart {', '.join(state.unit.pulls_along)} too" if state.unit.pulls_along else ""


def _service(system: DaemonSystem, host: Host, daemon: Daemon, action: str, **more: str) -> Service:
    children = (each.program for each in system.expected_daemons.get(host, ()) if each.started_by == daemon.program)
    options = {
        "action": action,
        "program": daemon.program,
        "unit": daemon.unit,
        "rank": str(daemon.rank),
        "children": " ".join(children),
        "unless_running": " ".join(daemon.signs_of_jobs) if action == RESTART else "",
        STAGE: str(system.stage_of(host) or ""),
        **more,
    }
    return service("daemon", **{key: each for key, each in options.items() if each})
