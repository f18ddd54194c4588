"""Let roles that follow one another in a play share one reading, one plan and one report."""

from typing import ClassVar

from muster.node.survey import Json
from muster.play.action import MusterAction, evaluated
from muster.play.neighbours import neighbour_of, variables_of
from muster.snapshot.masking import hiding_with, masked_variables
from muster.variables import schema
from muster.variables.general import PLAN_FILE


class ActionModule(MusterAction):
    ARGUMENT_SPEC: ClassVar[Json] = {"role": {"type": "str"}, "repairs": {"type": "bool", "default": True}}

    def act(self) -> Json:
        # Each earlier role that has left its work to this one. None stands for every role.
        earlier = self.directory.get("left_to", self._task._uuid) or []
        self.directory.clear("left_to")
        if earlier:
            self.directory.put("takes_role_variables", self._task._role._uuid, True)
        else:
            self.directory.clear("role_variables", "takes_role_variables")
        if not self.arguments["repairs"]:
            return {"is_read": bool(earlier) and self._is_reading_current()}
        roles = [*earlier, self.arguments["role"] and f"{self.arguments['role']}"]
        neighbour = neighbour_of(self._task, self.variables)
        if neighbour and neighbour.repairs and neighbour.role in roles:  # It may declare something else this time.
            neighbour = None
        if neighbour:
            self.directory.put("left_to", neighbour.task_id, roles)
            self._hand_on(neighbour.unseen)
        plans = not (neighbour and neighbour.repairs)
        return {"plans": plans, "reports": not neighbour, "roles": roles if all(roles) else []}

    def _hand_on(self, names: set[str]) -> None:
        """Keep each host's values of these variables, for the role that reads the hosts. None: it is not set."""
        if not names:
            return
        for host in self.variables["ansible_play_batch"]:
            raw = variables_of(self._task, host)
            templar = self._templar.copy_with_new_env(available_variables=raw)
            values = schema.checked({name: evaluated(templar, name, raw) for name in names})
            own = dict.fromkeys(names) | masked_variables(values, hiding_with(lambda: self.key))
            self.directory.put("role_variables", host, (self.directory.get("role_variables", host) or {}) | own)

    def _is_reading_current(self) -> bool:
        """A repair of one host may change what is true of another, and a saved plan reads only its own hosts."""
        has_changed = not self._task.check_mode and self.directory.count("host_plan")
        return not has_changed and PLAN_FILE.name not in self.settings
