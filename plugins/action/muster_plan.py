"""Judge the whole play at once, and choose each host's repairs."""

from muster.node.survey import Json
from muster.plan.apply import new_run_id
from muster.plan.choose import choose
from muster.plan.stage import stage_all
from muster.play.action import MusterAction
from muster.variables.general import APPROVE


class ActionModule(MusterAction):
    _VALID_ARGS = frozenset[str]()

    def act(self) -> Json:
        plans = choose(self.judge_play(), self.muster_variables(for_run=True).get(APPROVE.name, []))
        for plan in plans.values():
            stage_all(plan)  # A site's broken template stops the run here, once, with nothing written.
        for name in self.variables["ansible_play_batch"]:
            for kind in ("plan", "staged", "outcome"):
                self.directory.drop(kind, name)
        for plan in plans.values():
            self.directory.put("plan", plan.host, plan)
        self.directory.put("run id", "", new_run_id())
        return {"hosts_to_repair": sorted(plans)}
