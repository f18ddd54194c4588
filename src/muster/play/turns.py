"""Hold each host's fork back until the rollout comes to it.

Ansible starts a task's forks in the order of the play's hosts, and a host waits only for hosts
that come before it in that order, or in an earlier task. So no number of forks can deadlock.
"""

import time
from dataclasses import dataclass

from muster.plan.plan import HostPlan
from muster.plan.rollout import Rollout, kinds_of
from muster.plan.target import Outcome
from muster.play.run_directory import RunDirectory

_POLL, _LONGEST_WAIT = 0.05, 3600


@dataclass(frozen=True)
class Turn:
    is_canary: bool
    after: list[str]  # The wave before its own.
    beside: list[str]  # Those before it in its own.


def hand_out(directory: RunDirectory, rollout: Rollout) -> None:
    waves = rollout.waves
    for index, (before, wave) in enumerate(zip([[], *waves], waves, strict=False)):
        for position, host in enumerate(wave):
            directory.put("turn", host, Turn(index < len(rollout.canaries), before, wave[:position]))


def wait(directory: RunDirectory, plan: HostPlan) -> str | None:
    """Why the host must be left alone, if it must."""
    turn: Turn = directory.get("turn", plan.host)
    deadline = time.monotonic() + _LONGEST_WAIT

    def is_due() -> bool:
        # A canary that was refused has proved nothing, so hosts go one by one until one has.
        is_proved = all(directory.has("proved", kind) for kind in kinds_of(plan))
        return all(directory.has("ended", host) for host in [*turn.after, *([] if is_proved else turn.beside)])

    while not is_due() and not directory.has("halt"):
        if time.monotonic() > deadline:
            return "the hosts before it did not finish"
        time.sleep(_POLL)
    stopper = directory.get("halt")
    return f"the rollout stopped at {stopper}" if stopper else None


def end(directory: RunDirectory, plan: HostPlan, outcome: Outcome) -> None:
    if outcome.halts and not directory.has("halt"):
        directory.put("halt", "", plan.host)
    for kind in kinds_of(plan) if outcome.is_applied else ():
        directory.put("proved", kind, True)
    directory.put("ended", plan.host, True)
