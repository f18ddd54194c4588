"""Carry out one host's plan, when its turn comes."""

import math
import time
from dataclasses import replace

from muster.node.survey import Json
from muster.plan.apply import apply, preview
from muster.plan.plan import HostPlan
from muster.plan.target import Outcome
from muster.play import turns
from muster.play.reading import ReadingAction
from muster.play.telling import result_of
from muster.report.terminal import printable
from muster.variables.schedule import DEADLINE


class ActionModule(ReadingAction):
    _VALID_ARGS = frozenset({"canaries"})

    def act(self) -> Json:
        directory, name = self.directory, self.host_name
        part, turn = directory.get("part", name), directory.get("turn", name)
        if bool(turn and turn.is_canary) != bool(self._task.args.get("canaries")):
            return {}
        outcome = Outcome(name) if part is None else preview(part) if self._task.check_mode else self._repair(part)
        if refusal := directory.get("refusal", name):
            outcome.refused = "; ".join(filter(None, (outcome.refused, refusal)))
        if part or refusal:
            directory.put("outcome", name, outcome)
        if (recovery := directory.get("recovery", name)) and recovery.refused:
            return result_of(recovery, with_diff=False)
        if outcome.is_applied:
            self.read_host()
            for each in part.afterwards:
                self._display.warning(printable(f"{name}: {each}"))
        return result_of(outcome, self._task.diff)

    def _repair(self, part: HostPlan) -> Outcome:
        outcome = Outcome(part.host, halts=True)  # If this fork fails, those that wait for it must stop too.
        try:
            if reason := turns.wait(self.directory, part):
                outcome.refused = reason
            elif time.time() >= self.settings.get(DEADLINE.name, math.inf):
                outcome = Outcome(part.host, refused="the maintenance window closed before its turn")
            else:
                run = replace(self.directory.get("run"), key=self.key)
                outcome = apply(part, self.target(self.directory.get("host", part.host)), run)
        finally:
            turns.end(self.directory, part, outcome)
        return outcome
