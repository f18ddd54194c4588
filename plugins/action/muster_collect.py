"""Read one host into the run's directory."""

import time
from pathlib import Path
from typing import ClassVar

from muster.failure import describe
from muster.model.facts import Facts
from muster.node.survey import Json
from muster.plan import store
from muster.play.gathering import RelayRequest
from muster.play.reading import ReadingAction
from muster.play.task_result import result_of
from muster.state.memory import Memory
from muster.variables.general import PLAN_FILE, ROOT

_TIME_TO_READ_THE_REST = 3600  # Seconds. A remembered reading must still count when the cluster is judged.


class ActionModule(ReadingAction):
    ARGUMENT_SPEC: ClassVar[Json] = {"for_repair": {"type": "bool", "default": False}}
    IS_FOR_ONE_HOST = True

    def act(self) -> Json:
        """This task never fails. The task that judges reports each problem once for all hosts."""
        try:
            if self.host_name == self.variables["ansible_play_batch"][0]:
                self.record_scope()
            has_empty_inventory = self.host_name == "localhost" and not self.variables["groups"].get("all")
            return {} if has_empty_inventory else self._collect()
        except Exception as error:
            self.directory.put("problem", self.host_name, describe(error))
            return {}

    def _collect(self) -> Json:
        for_repair = self.arguments["for_repair"]
        saved = self.settings.get(PLAN_FILE.name) if for_repair else None
        is_live = not self.variables.get(ROOT.name)
        # The rehearsal needs the whole cluster: the plan's hosts as they are, and the others as last read.
        is_outside_plan = saved and self.host_name not in store.hosts_in(Path(saved))
        if is_outside_plan and is_live and self._is_remembered():
            return {}
        recovers = bool(for_repair) and not is_outside_plan and not self._task.check_mode
        if is_live and self.route:
            self.directory.put(
                "relay_request", self.host_name, RelayRequest(self.describe_host(), self.route, recovers)
            )
            return {}
        host = self.read_host()
        if not recovers or not Facts.read(host.facts).interrupted:
            return {}
        outcome = self.target(host).recover()
        self.directory.put("recovery", host.name, outcome)
        self.read_host()
        return {} if outcome.refused else result_of(outcome, with_diff=False)

    def _is_remembered(self) -> bool:
        host = Memory(self.state).host(self.host_name)
        return host is not None and host.is_recent_at(time.time() + _TIME_TO_READ_THE_REST)
