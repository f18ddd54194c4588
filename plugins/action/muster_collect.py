"""Read one host into the run's directory."""

from pathlib import Path

from muster.failure import describe
from muster.node.survey import Json
from muster.plan import store
from muster.play.gathering import Order
from muster.play.reading import ReadingAction
from muster.play.telling import result_of
from muster.state.memory import Memory
from muster.variables.general import PLAN_FILE


class ActionModule(ReadingAction):
    _VALID_ARGS = frozenset({"for_repair"})

    def act(self) -> Json:
        """It never fails: what went wrong is told once for all hosts, by the task that judges."""
        try:
            if self.host_name == self.variables["ansible_play_batch"][0]:
                self.note_scope()
            return self._collect() if self.variables["groups"].get("all") or self.host_name != "localhost" else {}
        except Exception as error:
            self.directory.put("problem", self.host_name, describe(error))
            return {}

    def _collect(self) -> Json:
        for_repair = self._task.args.get("for_repair")
        saved = self.settings.get(PLAN_FILE.name) if for_repair else None
        is_live = not self.variables.get("muster_root")
        # The rehearsal needs the whole cluster: the plan's hosts as they are, and the others as last read.
        is_bystander = saved and self.host_name not in store.hosts_in(Path(saved))
        if is_bystander and is_live and Memory(self.state).host(self.host_name):
            return {}
        recovers = bool(for_repair) and not is_bystander and not self._task.check_mode
        if is_live and self.route:
            self.directory.put("order", self.host_name, Order(self.describe_host(), self.route, recovers))
            return {}
        host = self.read_host()
        if not recovers or "interrupted" not in host.facts:
            return {}
        outcome = self.target(host).recover()
        self.directory.put("recovery", host.name, outcome)
        self.read_host()
        return {} if outcome.refused else result_of(outcome, with_diff=False)
