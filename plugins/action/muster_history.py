"""Read the inventory's history, and print it or choose a run to roll back."""

from typing import ClassVar

from muster.failure import MusterError
from muster.node.survey import Json
from muster.plan.rollback import find_run
from muster.plan.target import Run
from muster.play.action import MusterAction
from muster.report import run_history
from muster.state import directory, history
from muster.variables.general import ROOT, RUN


class ActionModule(MusterAction):
    ARGUMENT_SPEC: ClassVar[Json] = {"for_rollback": {"type": "bool", "default": False}}
    IS_FOR_ONE_HOST = True

    def act(self) -> Json:
        scope = self.record_scope()
        if not scope.groups.get("all"):
            raise MusterError("the inventory has no hosts")
        variables = (self.variables["hostvars"][name] for name in scope.chosen)
        roots = (self.root_of(each.get(ROOT.name), each.get("inventory_dir")) for each in variables)
        runs = history.read(directory.of_host(root, self.state) for root in roots)
        self.directory.put("history", "", runs)
        if not self.arguments["for_rollback"]:
            self._display.display(f"\n{run_history.render(runs)}\n")
            return {}
        if RUN.name not in self.settings:
            raise MusterError(f"say which run to roll back: -e {RUN.name}=last, or an id that `muster history` prints")
        chosen = find_run(runs, self.settings[RUN.name])
        self.directory.put("rollback", "", (Run("", self.state, rolls_back=chosen.id), chosen))
        return {"run": chosen.id}
