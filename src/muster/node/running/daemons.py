"""Whether each daemon that a probe watches is installed and running, and has read its present files."""

import contextlib
import functools
import os
import time
from typing import List, Optional

from .. import machine, programs
from ..survey import Json, Survey, Watch
from ..waiting import within_time
from . import selinux, systemctl

TOPIC = "daemons"
RESTARTS_OF_A_LOOP, SHORT_LIFE = 3, 60  # And seconds.
_SLACK = 1  # Seconds. A start time is rounded, and a daemon reads its files just after it.


def proof_topic(program: str) -> str:
    return "loaded by " + program


def ask_about(survey: Survey) -> None:
    """Each proof is a question of its own, so that a hung daemon hides nothing of the others."""
    if survey.watched:
        survey.ask(TOPIC, functools.partial(_states, survey))
    for watch in survey.watched.values():
        process = process_of(survey, watch.program) if watch.prove else None
        if watch.prove and process:
            survey.ask(proof_topic(watch.program), functools.partial(watch.prove, process))


def process_of(survey: Survey, program: str) -> Optional[machine.Process]:
    """A watched daemon's oldest process. One that another user runs, such as a job's own, is not the host's."""
    uids = {0}
    for name in survey.watched[program].users:
        uids.update([int(name)] if name.isdecimal() else survey.facts.get("users", {}).get(name, [])[:1])
    return machine.daemon(program, uids)


def foresee_start(running: Json, program: str) -> None:
    """Change the recorded state to that of a daemon which has just read its files."""
    state = running.get(TOPIC, {}).get(program)
    if state is not None:
        running[TOPIC][program] = {"program": state["program"], "pid": 0, "started": running["at"], "is_foreseen": True}
        running.pop(proof_topic(program), None)


def foresee_reload(running: Json, program: str) -> None:
    state = running.get(TOPIC, {}).get(program, {})
    state.update(changed=None, last_read=running.get("at"))
    running.pop(proof_topic(program), None)


def _states(survey: Survey, seconds: float) -> Json:
    found = {name: _process_state(survey, each) for name, each in survey.watched.items()}
    installed = [each for each in survey.watched.values() if found[each.program]["program"]]
    units = systemctl.show(sorted({each.unit for each in installed if each.unit}), seconds / 3)

    def described(program: str) -> Json:
        watch, state = survey.watched[program], dict(found[program])
        if watch.unit in units:
            state["unit"] = units[watch.unit]
        if "pid" in state:
            state["last_read"] = _last_read(watch, state)
            state.update(changed=_changed_since(watch, state["last_read"]), left_to_do=_left_to_do(survey, state))
        elif state.get("unit", {}).get("tried"):
            state["changed"] = _changed_since(watch, state["unit"]["tried"])
        if "pid" not in state or _restarts_often(state):
            state["log"] = _log(watch, state.get("unit"), seconds / 3)
        if "pid" not in state and state.get("unit", {}).get("result", "success") != "success":
            since = (state["unit"]["tried"] or 0) - (SHORT_LIFE if state["unit"]["restarts"] else 0)
            state["selinux"] = selinux.evidence(survey.root, program, [state["program"], *watch.files], since)
        return {key: each for key, each in state.items() if each or key == "program"}

    return dict(found, **within_time(described, [each.program for each in installed], seconds / 2))


def _process_state(survey: Survey, watch: Watch) -> Json:
    process = process_of(survey, watch.program)
    state: Json = {"program": programs.find(watch.program, watch.directories)}
    if process:
        state.update(pid=process.pid, started=process.started, is_suspended=process.is_suspended)
        state["program"] = state["program"] or machine.executable(process.pid) or watch.program
    elif state["program"]:
        state["runs_apart"] = machine.runs_anywhere(watch.program)
    return state


def _restarts_often(state: Json) -> bool:
    restarts = state.get("unit", {}).get("restarts", 0)
    return bool(restarts >= RESTARTS_OF_A_LOOP and time.time() - state["started"] < SHORT_LIFE)


def _log(watch: Watch, unit: Optional[Json], seconds: float) -> Optional[Json]:
    from . import logs

    if unit and unit["tried"] and unit["result"] == "success" and unit["active"] == "inactive":
        return None  # It was told to stop, so its errors are not why.
    if unit and unit["tried"]:
        # In a loop, the present attempt may not have failed yet.
        since = unit["tried"] - (SHORT_LIFE if unit["restarts"] else 0)
        return logs.last_errors(watch.logs, seconds, watch.unit, since, is_journal_first=watch.is_journal_first)
    own = logs.last_errors(watch.logs, seconds / 2)
    if own or not watch.parents_log:
        return own
    return logs.last_errors(watch.parents_log[:1], seconds / 2, about=watch.parents_log[1])


def _last_read(watch: Watch, state: Json) -> float:
    with contextlib.suppress(OSError, ValueError):
        return float(max(state["started"], os.stat(watch.reload_stamp).st_mtime))
    return float(state["started"])


def _changed_since(watch: Watch, moment: float) -> Optional[str]:
    """The first file that was written later. A copy may bear a time in the future, which its inode's never is."""
    for path in watch.files:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            if min(status.st_mtime, status.st_ctime) > moment + _SLACK:
                return path
    return None


def _left_to_do(survey: Survey, state: Json) -> List[str]:
    """The restarts that repairs have asked for since the daemon started, but for repairs that were rolled back."""
    if not os.path.isdir(survey.state_directory):
        return []
    from .. import journal
    from ..files import Refusal

    try:
        runs = [each for each in journal.journals(survey.state_directory) if each.document.get("state") == "committed"]
    except (OSError, Refusal):  # Another probe reports that.
        return []
    withdrawn = {each.document.get("rolls_back") for each in runs}
    later = (each.document for each in runs if each.run not in withdrawn)
    return [task for each in later if each.get("time", 0) > state["started"] for task in each.get("restarts_left", [])]
